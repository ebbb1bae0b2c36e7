"""What all the tests need of the machine."""

import platform
import re
import signal
import sys

import pytest

IS_INTEL_MAC = (sys.platform, platform.machine()) == ("darwin", "x86_64")


def pytest_configure():
    # A background job ignores SIGINT, and one under nohup SIGHUP. The commands that the tests stop
    # with these would inherit that, but they inherit no handler.
    for number in signal.Signals:
        if number.name in ("SIGINT", "SIGHUP") and signal.getsignal(number) is signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ASTEROIDS_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


def pytest_collection_modifyitems(items):
    for item in items:
        # By the word in its file's name, its own name or its parameters; "pretrained" is no match.
        if IS_INTEL_MAC and re.search(r"(?<![a-z])train", item.nodeid):
            item.add_marker(pytest.mark.skip("the trainer needs JAX, which has no Intel Mac wheel"))
