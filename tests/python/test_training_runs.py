"""A training run's options, and what its folder holds after a stop, a kill or a resume."""

import contextlib
import csv
import os
import shutil
import signal
import struct
import subprocess
import sys
import time
from pathlib import Path, PureWindowsPath
from types import MappingProxyType

import numpy as np
import pytest
from helpers import RESULTS, ROOT, SCRIPTS, SHORT

from asteroids_rl import Agent, Policy, Replay, Rules, evaluate
from asteroids_rl.train import (
    checkpoint,
    folders,
    ppo,
    report,
    schedule,
    selection,
    terminal,
    train,
)
from asteroids_rl.train.actor import Episode
from asteroids_rl.train.log import COLUMNS, Log

# The steps of an update in a run of few steps, and in a timed run.
UPDATE, TIMED_UPDATE = 4096, 12288
# Of `asteroids train --steps 40000000`, by version 0.1.0 with optax 0.2.9.
RELEASED_CHECKPOINT = ROOT / "tests" / "released" / "0.1.0" / "checkpoint.npz"
AS_RELEASED = {"encoded": 32, "own_shots": 0}
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals or file names")


def names(folder):
    return {path.name for path in folder.iterdir()}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def steps_logged(folder):
    with (folder / "log.csv").open() as file:
        return [int(row["steps"]) for row in csv.DictReader(file)]


def weights(path):
    with np.load(path) as file:
        return np.concatenate([file[key].ravel() for key in file if "weights" in key])


@pytest.fixture
def few_games(monkeypatch):
    monkeypatch.setattr(selection, "VALIDATION_GAMES", 2)
    monkeypatch.setattr(report, "FINAL_GAMES", 2)
    monkeypatch.setattr(report, "GIF_TICKS", 2)


@pytest.fixture
def script(monkeypatch, few_games):
    """Stands in for PPO. Each update applies the list's next function, if any, to the layers."""
    changes = []

    def learn(actor, learner, *_):
        while True:
            if changes:
                learner = learner._replace(layers=changes.pop(0)(learner.layers))
            yield ppo.Update(learner, [Episode(10, 0, 0, 10)], 0.0, 1.0, 1.0)

    monkeypatch.setattr(ppo, "learn", learn)
    # Enough to tell a trained policy from a wrecked one.
    monkeypatch.setattr(selection, "VALIDATION_GAMES", 32)
    return changes


def trained(layers):
    with np.load(RELEASED_CHECKPOINT) as file:
        return [(file[f"arr_{2 * k}"], file[f"arr_{2 * k + 1}"]) for k in range(len(layers))]


def wrecked(layers):
    return [(0 * weights, 0 * biases) for weights, biases in layers]


def signalled(number):
    def change(layers):
        signal.raise_signal(number)
        return layers

    return change


# The best policy


def test_worse_policy_replaces_neither_the_best_nor_its_replay(tmp_path, script, capsys):
    script.append(trained)
    before = contents(train(steps=1, rules=SHORT, hyperparameters=AS_RELEASED, output=tmp_path))
    first_report = capsys.readouterr().out.splitlines()[-5:]
    script.append(wrecked)
    after = contents(train(steps=1, resume=tmp_path))
    changed = {name for name in before if before[name] != after[name]}
    assert changed == {"checkpoint.npz", "log.csv", "curve.png", "report.html"}
    output = capsys.readouterr().out
    assert "Kept" in output and output.splitlines()[-5:] == first_report


def test_better_policy_replaces_the_best_and_its_replay(tmp_path, script):
    script.extend([wrecked, trained])
    train(steps=1, rules=SHORT, hyperparameters=AS_RELEASED, output=tmp_path)
    train(steps=1, resume=tmp_path)
    assert weights(tmp_path / "policy.npz").any()
    best = Replay.load(tmp_path / "best.replay")
    assert Agent(tmp_path).record(best.seed) == best


def test_policy_that_peaks_within_a_run_is_kept(tmp_path, script, monkeypatch):
    monkeypatch.setattr(selection, "MIN_UPDATES_PER_VALIDATION", 1)
    script.extend([trained, wrecked])
    train(steps=2 * UPDATE, rules=SHORT, hyperparameters=AS_RELEASED, output=tmp_path)
    assert weights(tmp_path / "policy.npz").any()


def test_replaced_policy_leaves_no_replay_of_its_own(tmp_path, script):
    train(steps=1, rules=SHORT, output=tmp_path)
    assert selection.BestPolicy(tmp_path, checkpoint.load(tmp_path)[0]).offer(
        Policy.load("pretrained")
    )
    assert names(tmp_path) == RESULTS - {"best.replay", "best.gif"}
    assert not names(tmp_path / folders.GAMES)


@pytest.mark.parametrize(
    ("rules", "better", "worse"),
    [("dodge", "autopilot", "spin"), ("clear", "autopilot", "random")],
)
def test_equal_scores_go_to_the_longer_life_or_the_quicker_win(rules, better, worse):
    rules = Rules(rules, large_rock_points=0, medium_rock_points=0, small_rock_points=0)
    first, second = (
        list(np.mean(selection.merits(evaluate(name, episodes=8, rules=rules)), 0))
        for name in (better, worse)
    )
    assert first[:2] == second[:2] and first > second


# Resuming


def test_short_resume_of_a_released_checkpoint_only_fine_tunes(tmp_path, few_games):
    shutil.copy(RELEASED_CHECKPOINT, tmp_path / "checkpoint.npz")
    run, before = checkpoint.load(tmp_path)
    train(steps=4 * 16_384, resume=tmp_path)
    resumed, after = checkpoint.load(tmp_path)
    assert resumed.steps == run.steps + 4 * 16_384
    assert 0 < np.linalg.norm(after[6] - before[6]) < 0.1


@pytest.mark.parametrize("release", ["0.2.0", "0.3.0"])
def test_released_checkpoint_with_a_memory_or_a_cost_resumes(tmp_path, few_games, release):
    shutil.copy(ROOT / "tests" / "released" / release / "checkpoint.npz", tmp_path)
    run, _ = checkpoint.load(tmp_path)
    train(steps=1, resume=tmp_path)
    assert checkpoint.load(tmp_path)[0].steps > run.steps > 0


def test_resumed_rate_warms_up_to_the_line_of_one_long_run():
    resumed = [schedule.rate_scale(k / 100, 1, schedule.FINAL_SCALE) for k in range(101)]
    whole = [schedule.rate_scale(0.5 + k / 200, 0, 1) for k in range(101)]
    assert resumed[0] == schedule.FINAL_SCALE and np.diff(resumed).max() < 0.025
    assert resumed[25:] == pytest.approx(whole[25:])


def test_interrupted_run_goes_on_at_its_rate():
    rate = schedule.rate_scale(0.2, 0, 1)
    assert schedule.rate_scale(0, 0.2 / 0.8, rate) == pytest.approx(rate)


# Signals


@contextlib.contextmanager
def training(folder, **streams):
    """A run in another process, once it has logged a row."""
    rules = folder.with_suffix(".toml")
    rules.write_text(SHORT.to_toml())
    command = [SCRIPTS / "asteroids", "train", "--rules", rules, "-o", folder]
    with subprocess.Popen(command, **streams) as process:
        try:
            while not ((folder / "log.csv").exists() and steps_logged(folder)):
                assert process.poll() is None
                time.sleep(0.05)
            yield process
        finally:
            process.kill()


@posix
def test_sigterm_saves_everything_though_the_pipe_has_closed(tmp_path):
    folder = tmp_path / "run"
    with training(folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        process.stdout.close()
        process.terminate()
        assert process.wait(120) == -signal.SIGTERM
    assert names(folder) == RESULTS
    assert checkpoint.load(folder)[0].steps == steps_logged(folder)[-1]


@posix
def test_sighup_saves_everything_though_the_terminal_has_gone(tmp_path):
    folder, (window, tty) = tmp_path / "run", os.openpty()
    # The tests themselves may run under nohup.
    with (
        handled(signal.SIGHUP, signal.SIG_DFL),
        training(folder, stdout=tty, stderr=tty) as process,
    ):
        os.close(tty)
        os.close(window)
        process.send_signal(signal.SIGHUP)
        assert process.wait(120) == -signal.SIGHUP
    assert names(folder) == RESULTS


@contextlib.contextmanager
def handled(number, handler):
    previous = signal.signal(number, handler)
    try:
        yield
    finally:
        signal.signal(number, previous)


@posix
def test_ignored_sighup_stays_ignored(tmp_path, script):
    script.append(signalled(signal.SIGHUP))
    with handled(signal.SIGHUP, signal.SIG_IGN):
        train(steps=3 * UPDATE, rules=SHORT, output=tmp_path)
    assert steps_logged(tmp_path)[-1] == 3 * UPDATE


def test_callers_handler_gets_the_signal_after_the_files_are_written(tmp_path, script):
    script.append(signalled(signal.SIGTERM))
    seen = []
    with handled(signal.SIGTERM, lambda *_: seen.append(names(tmp_path))):
        train(steps=3 * UPDATE, rules=SHORT, output=tmp_path)
    assert seen == [RESULTS] and steps_logged(tmp_path) == [UPDATE]


@posix
def test_folder_is_locked_until_its_run_is_killed_and_then_resumes(tmp_path, script):
    folder = tmp_path / "run"
    with training(folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        for option in ("resume", "output"):
            with pytest.raises(OSError, match="another run is training in"):
                train(steps=1, **{option: folder})
    with pytest.raises(FileExistsError, match="--resume"):
        train(steps=1, output=folder)
    train(steps=1, resume=folder)
    assert names(folder) == RESULTS and steps_logged(folder) == [TIMED_UPDATE]


@pytest.mark.parametrize("name", ["log.csv", "policy.npz", "events.out.tfevents.1.host"])
def test_folder_with_no_checkpoint_is_refused_without_advice_to_resume(tmp_path, name):
    (tmp_path / name).write_text("work")
    with pytest.raises(FileExistsError, match=f"holds {name}: name another folder, or move"):
        train(steps=1, output=tmp_path)
    assert contents(tmp_path) == {name: b"work"}


# Options


@pytest.mark.parametrize(
    "option",
    [{"output": "b"}, {"rules": "arcade"}, {"seed": 0}, {"env": "Dodge-v0"}, {"obs_type": "state"}],
)
def test_resume_refuses_what_it_would_ignore(tmp_path, option):
    with pytest.raises(ValueError, match=f"resume cannot be used with {next(iter(option))}"):
        train(resume=tmp_path, **option)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"minutes": 5, "steps": 1}, "not both"),
        *[({"minutes": bad}, "minutes must") for bad in (0, -1, np.nan, np.inf, "5", True)],
        *[({"steps": bad}, "steps must") for bad in (0, -1, 1.5)],
        *[({"seed": bad}, "seed must") for bad in (-1, 2**64, 0.5)],
        ({"obs_type": "rgb"}, "obs_type must"),
        ({"env": ""}, "unknown env"),
        ({"rules": {"shps": 1}}, "ships"),
        ({"output": ""}, "output is empty"),
    ],
)
def test_bad_option_is_refused_before_a_folder_is_made(tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises((TypeError, ValueError), match=message):
        train(**options)
    assert not names(tmp_path)


def test_mapping_changes_the_ids_rules(tmp_path, script):
    changes = MappingProxyType({"first_wave_rocks": 12})
    train(steps=1e3, seed=np.int64(1), env="Dodge-v0", rules=changes, output=tmp_path)
    assert Policy.load(tmp_path).rules == Rules("dodge", first_wave_rocks=12)


def test_tilde_is_the_home_folder(tmp_path, script, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    train(steps=1, rules=SHORT, output="~/run")
    train(steps=1, resume=Path("~/run"))
    assert steps_logged(tmp_path / "home" / "run") == [UPDATE, 2 * UPDATE]


# The log

# As version 0.1.0 wrote it.
LOG = "steps,seconds,score,episodes,reward,entropy,value_loss\n"
LOG += "1,0.5,,0,0.1,2.6,0.3\n2,1.5,20.0,3,0.1,2.5,0.3\n"


def figures(steps):
    return dict.fromkeys(COLUMNS, 1) | {"steps": steps}


@pytest.mark.parametrize(
    "text", ["\ufeff" + LOG, LOG.replace("\n", "\r\n"), LOG.strip(), LOG + "\n,,,,,,\n"]
)
def test_log_that_was_saved_again_goes_on(tmp_path, text):
    (tmp_path / "log.csv").write_bytes(text.encode())
    Log(tmp_path, tensorboard=False, steps=2).add(figures(3))
    rows = [",".join(COLUMNS), *(f"{row},,," for row in LOG.split()[1:]), "3" + ",1" * 9]
    assert (tmp_path / "log.csv").read_text().split() == rows


def test_log_with_a_return_and_no_measure_goes_on(tmp_path):
    # As version 0.2.0 wrote it.
    (tmp_path / "log.csv").write_text(LOG.split()[0] + ",return,cost\n1,2,3,4,5,6,7,8,9\n")
    Log(tmp_path, tensorboard=False, steps=1)
    assert (tmp_path / "log.csv").read_text().split() == [",".join(COLUMNS), "1,2,3,4,5,6,7,8,9,"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (LOG.replace(",", ";").encode(), "line 1: the header must be steps,"),
        (LOG.encode("utf-16"), "line 1: "),
        (LOG.replace("20.0", '"20,0"').encode(), "line 3: score is '20,0'"),
        (LOG.encode() + b"3,2.5", "line 4: it has 2 values"),
    ],
)
def test_fault_in_the_log_is_named_before_training(tmp_path, data, message):
    shutil.copy(RELEASED_CHECKPOINT, tmp_path / "checkpoint.npz")
    (tmp_path / "log.csv").write_bytes(data)
    before = contents(tmp_path)
    with pytest.raises(ValueError, match=f"log.csv: {message}"):
        train(steps=1, resume=tmp_path)
    assert contents(tmp_path) == before


def test_tensorboard_gets_no_step_that_a_resume_would_take_back(tmp_path):
    from tensorboardX.proto.event_pb2 import Event

    with contextlib.closing(Log(tmp_path, tensorboard=True)) as log:
        log.add(figures(1))
        log.publish()
        log.add(figures(2))
    (path,) = tmp_path.glob("events.*")
    data, steps = path.read_bytes(), set()
    while data:
        # A record is a length, a checksum, an event and a checksum.
        (length,) = struct.unpack_from("<Q", data)
        event, data = Event.FromString(data[12 : 12 + length]), data[16 + length :]
        steps |= {event.step for _ in event.summary.value}
    assert steps == {1}


# Names


@posix
def test_folders_name_prints_as_text(tmp_path, script, capsys):
    folder = tmp_path / "a\x1b[2J\n$\\x$\u202e"
    train(steps=1, rules=SHORT, output=folder)
    with pytest.raises(FileExistsError) as error, folders.new(folder):
        pass
    lines = [line for line in capsys.readouterr().out.splitlines() if str(tmp_path) in line]
    assert len(lines) == 5
    assert all(r"a\u001b[2J\u000a$\x$\u202e" in line for line in [*lines, str(error.value)])


@pytest.mark.parametrize(
    ("path", "word"),
    [
        (r"runs\train\best.replay", r"runs\train\best.replay"),
        (r"C:\My runs\it's", 'C:\\"My runs"\\"it\'s"'),
        (r"R&D\policy.npz", r'"R&D"\policy.npz'),
    ],
)
def test_suggested_commands_are_quoted_for_cmd_on_windows(monkeypatch, path, word):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        quoted = terminal.argument(PureWindowsPath(path))
    assert quoted == word
