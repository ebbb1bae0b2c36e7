"""Skips the trainer's tests where JAX cannot be installed."""

import platform
import re
import sys

import pytest

IS_INTEL_MAC = (sys.platform, platform.machine()) == ("darwin", "x86_64")


def pytest_collection_modifyitems(items):
    for item in items:
        # By the word in its file's name, its own name or its parameters; "pretrained" is no match.
        if IS_INTEL_MAC and re.search(r"(?<![a-z])train", item.nodeid):
            item.add_marker(pytest.mark.skip("the trainer needs JAX, which has no Intel Mac wheel"))
