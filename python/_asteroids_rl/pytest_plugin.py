"""Collects each ``.replay`` file as a test. pytest finds this plugin through its entry point."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

import pytest

from .text import printable

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from pathlib import Path

    from asteroids_rl.testing import AgentLike, PathLike


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("asteroids-rl").addoption(
        "--rerecord-goldens",
        action="store_true",
        help="make the check_golden fixture overwrite each golden with what its agent plays now",
    )


# pytest loads the plugin in every project, and before version 7 it refuses this hook's arguments.
if hasattr(pytest, "version_tuple"):

    def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> ReplayFile | None:
        if not _is_test(file_path, parent):
            return None
        file = ReplayFile.from_parent(parent, path=file_path)
        if file.nodeid.isprintable():
            return file
        return ReplayFile.from_parent(parent, path=file_path, nodeid=printable(file.nodeid))

else:

    def pytest_report_header() -> str:
        return "asteroids-rl: .replay files are not checked, because that needs pytest 7 or later"


_NUMBERED = re.compile(r"episode-\d{6,}|\d+-[0-9a-f]{12}-\d{9,}")
"""The names that evaluations, tournaments and recording envs give their episodes."""


def _is_test(file: Path, parent: pytest.Collector) -> bool:
    # macOS keeps the attributes of `x` in `._x`.
    if file.suffix.lower() != ".replay" or file.name.startswith("._"):
        return False
    here = parent.config.invocation_params.dir
    below = [path for path in (file, *file.parents) if not here.is_relative_to(path)]
    if any(map(parent.session.isinitpath, below)):
        return True
    # `train` and `eval` write there by default.
    if here / "runs" in below:
        return False
    is_result = _NUMBERED.fullmatch(file.stem) or file.with_name("checkpoint.npz").exists()
    return (
        not is_result or any(path.name in ("test", "tests") for path in below) or _is_golden(file)
    )


def _is_golden(file: Path) -> bool:
    """True of a file that cannot be read, too, since its test must fail."""
    from asteroids_rl import Replay, ReplayError

    try:
        return Replay.load(file).is_golden
    except (ReplayError, OSError):
        return True


class ReplayFile(pytest.File):
    def collect(self) -> Iterator[ReplayTest]:
        yield ReplayTest.from_parent(self, name="verify")


class ReplayTest(pytest.Item):
    def runtest(self) -> None:
        from asteroids_rl import Replay

        Replay.load(self.path).verify()

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        from asteroids_rl import ReplayError

        if isinstance(excinfo.value, ReplayError | OSError):
            return printable(str(excinfo.value).removeprefix(f"{self.path}: "))
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[str, int, str]:
        return printable(self.path), 0, printable(self.path.name)


_RERECORDED = "rerecorded_golden"


@pytest.fixture
def check_golden(request: pytest.FixtureRequest) -> Callable[[AgentLike, PathLike], None]:
    """``check_golden(agent, path)`` fails unless the agent still plays that golden the same.

    Under ``--rerecord-goldens`` it overwrites the golden instead.
    """
    from asteroids_rl import testing

    def check(agent: AgentLike, path: PathLike) -> None:
        __tracebackhide__ = True
        if not request.config.getoption("--rerecord-goldens"):
            testing.assert_plays_golden(agent, path)
        elif testing.rerecord_golden(agent, path):
            # A report's properties reach the summary from pytest-xdist's workers too.
            request.node.user_properties.append((_RERECORDED, printable(path)))

    return check


def pytest_terminal_summary(terminalreporter: Any) -> None:
    for report in terminalreporter.getreports("passed") + terminalreporter.getreports("failed"):
        for name, path in getattr(report, "user_properties", ()):
            if name == _RERECORDED:
                terminalreporter.write_line(f"{path}: recorded again")
