"""SIGTERM and SIGHUP are as safe as Ctrl-C."""

import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from helpers import SCRIPTS

from asteroids_rl import Agent, Replay

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="they read /proc")
each_signal = pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])

ENDLESS = ["--agent=planner", "--rules=endless.toml", "--max-ticks=21600000"]


def wait_for(condition, process):
    deadline = time.monotonic() + 60
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.01)


def has_signal(process, field, number):
    """``field`` is SigCgt for the signals that are caught, or SigIgn for those that are ignored."""
    mask = Path(f"/proc/{process.pid}/status").read_text().partition(f"{field}:")[2].split()[0]
    return bool(int(mask, 16) >> (number - 1) & 1)


@contextmanager
def started(folder, *arguments, ignoring=()):
    """The command, once it has its handlers."""

    def set_signals():
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.SIG_IGN if number in ignoring else signal.SIG_DFL)

    (folder / "endless.toml").write_text("ships = 1000")
    command = [SCRIPTS / "asteroids", *arguments]
    with subprocess.Popen(command, cwd=folder, preexec_fn=set_signals) as process:
        try:
            wait_for(lambda: has_signal(process, "SigCgt", signal.SIGTERM), process)
            if signal.SIGHUP not in ignoring:
                wait_for(lambda: has_signal(process, "SigCgt", signal.SIGHUP), process)
            yield process
        finally:
            process.kill()


def stop(process, name):
    process.send_signal(signal.Signals[name])
    assert process.wait(60) == 128 + signal.Signals[name]


def names(folder):
    return {path.name for path in folder.iterdir()} - {"endless.toml"}


@each_signal
def test_stopped_record_keeps_the_older_game_and_its_own(tmp_path, name):
    for _ in range(2):
        with started(tmp_path, "record", *ENDLESS, "-o", "best.replay") as process:
            stop(process, name)
    assert names(tmp_path) == {"best.replay", "best-stopped.replay"}
    first, second = (Replay.load(tmp_path / it) for it in names(tmp_path))
    first.verify(), second.verify()
    assert first.seed != second.seed and first.end_reason == second.end_reason == "stopped"


@each_signal
def test_stopped_eval_leaves_only_whole_episodes(tmp_path, name):
    arguments = ["eval", "--agent=spin", "--episodes=100000", "--max-ticks=600", "-o", "out"]
    with started(tmp_path, *arguments) as process:
        wait_for(lambda: any(tmp_path.glob("out/*.replay")), process)
        stop(process, name)
    assert {Replay.load(path).ticks for path in (tmp_path / "out").iterdir()} == {600}


@each_signal
def test_stopped_export_and_golden_leave_the_folder_as_it_was(tmp_path, name):
    replay = Agent("spin").record(1, {"ships": 1000}, max_ticks=60_000)
    replay.metadata["agent"] = "planner"
    replay.save(tmp_path / "a.replay")
    for command in ("export a.replay -o a.gif", "golden --agent planner a.replay"):
        with started(tmp_path, *command.split()) as process:
            stop(process, name)
        assert names(tmp_path) == {"a.replay"} and Replay.load(tmp_path / "a.replay") == replay


@pytest.mark.parametrize("command", [["record", *ENDLESS, "-o", "a"], ["bench", "--seconds=0.1"]])
def test_signals_that_were_ignored_at_the_start_stay_ignored(tmp_path, command):
    ignored = [signal.SIGINT, signal.SIGHUP]
    with started(tmp_path, *command, ignoring=ignored) as process:
        assert all(has_signal(process, "SigIgn", number) for number in ignored)
        stop(process, "SIGTERM")
