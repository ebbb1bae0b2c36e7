"""Threads, forks, Ctrl-C, full disks, closed pipes and too little memory."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from helpers import ID, SCRIPTS, asteroids, python

from asteroids_rl import Agent, Game, Policy, Replay, Rules

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these use Linux's limits")

IMPORTS = "import os, resource, signal, sys, gymnasium as gym, numpy as np, asteroids_rl\n"
BUFFERED = {key: value for key, value in os.environ.items() if key != "PYTHONUNBUFFERED"}
# Nothing moves, so a game goes on for ever.
STILL = Rules(rock_speed=0, saucer=False)


def in_two_threads(work):
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(2) as pool:
            return [future.result() for future in [pool.submit(work), pool.submit(work)]]
    finally:
        sys.setswitchinterval(interval)


def test_threads_share_a_policy_and_its_draws():
    shared, alone = Policy.load("pretrained"), Policy.load("pretrained")
    seen = np.zeros((2000, 160), np.float32)
    actions = in_two_threads(lambda: [shared(seen) for _ in range(3)])
    assert sorted(np.ravel(actions)) == sorted(np.ravel([alone(seen) for _ in range(6)]))
    assert (shared(seen) == alone(seen)).all()


def test_threads_share_a_game():
    game, agent = Game(1), Agent("spin")
    in_two_threads(lambda: [game.step(agent.act(game)) for _ in range(20_000)])
    assert game.tick == 40_000


@pytest.mark.parametrize("maker", ["parent", "worker"])
def test_worker_that_never_closes_its_env_loses_no_episode(maker, tmp_path):
    script = f"""
import multiprocessing
def make():
    global envs
    envs = gym.make_vec("{ID}", 400, record_dir=sys.argv[1], max_episode_steps=1)
def work():
    if sys.argv[2] == "worker":
        make()
    envs.reset(seed=0)
    envs.step(np.zeros(400, int))
if sys.argv[2] == "parent":
    make()
multiprocessing.get_context("fork").Process(target=work).start()
"""
    assert python("-c", IMPORTS + script, tmp_path, maker).returncode == 0
    assert len(Replay.find(tmp_path)) == 400


def test_child_forked_during_a_step_is_told_so_and_exits_quietly(tmp_path):
    script = f"""
import threading
envs = gym.make_vec("{ID}", 4096, frameskip=600, record_dir=sys.argv[1], record_every=10**6)
envs.reset(seed=0)
# Only the step itself then lets go of the GIL.
sys.setswitchinterval(100)
threading.Thread(target=envs.step, args=[np.zeros(4096, int)]).start()
if os.fork() == 0:
    try:
        envs.reset()
    except RuntimeError as error:
        print(error)
else:
    os.wait()
"""
    result = python("-W", "ignore", "-c", IMPORTS + script, tmp_path)
    assert "was forked" in result.stdout and result.stderr == ""


def test_ctrl_c_before_the_first_array_is_no_panic():
    script = """
replay = asteroids_rl.Agent("spin").record(1, {"ships": 1000}, max_ticks=300_000)
signal.signal(signal.SIGALRM, signal.default_int_handler)
replay.to_bytes()
signal.setitimer(signal.ITIMER_REAL, 0.002)
replay.transitions()
"""
    result = python("-c", IMPORTS + script)
    assert result.stderr.endswith("\nKeyboardInterrupt\n") and "panic" not in result.stderr


def test_ctrl_c_ends_the_wait_for_the_writer_and_loses_nothing(tmp_path):
    envs = gym.make_vec(ID, 400, rules=STILL, frameskip=600, record_dir=tmp_path)
    envs.reset(seed=0)
    for _ in range(179):
        envs.step(np.zeros(400, int))
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    envs.reset()
    with pytest.raises(KeyboardInterrupt):
        signal.setitimer(signal.ITIMER_REAL, 0.01)
        envs.close()
    signal.signal(signal.SIGALRM, previous)
    assert len(list(tmp_path.iterdir())) < 400
    envs.close()
    assert len(Replay.find(tmp_path)) == 400


def test_ctrl_c_lets_golden_finish_its_file(tmp_path):
    replay = Agent("spin").record(1, max_ticks=60).to_bytes()
    for index in range(2000):
        (tmp_path / f"{index}.replay").write_bytes(replay)
    with subprocess.Popen(
        [SCRIPTS / "asteroids", "golden", tmp_path], stdout=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        process.communicate()
    assert process.returncode == 130
    assert len(list(tmp_path.iterdir())) == 2000


def test_what_does_not_fit_raises_memory_error():
    script = f"""
envs = gym.make_vec("{ID}", 2)
envs.reset(seed=0)
plans = np.zeros((1, 2**29), np.int32)
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**28,) * 2)
for call in (
    lambda: envs.clone_state([0] * 10**6),
    lambda: envs.rollouts(plans),
    lambda: gym.make_vec("{ID}", 50_000, obs_type="pixels", screen_size=16, frame_stack=32),
):
    try:
        call()
    except MemoryError as error:
        print(error)
"""
    assert python("-c", IMPORTS + script).stdout.count("not enough memory") == 3


def test_python_s_commands_report_a_closed_pipe_or_full_disk_as_the_others_do():
    def bench(output):
        options = ["--only", "Game.step", "--rounds", "1", "--seconds", "0.01"]
        command = [SCRIPTS / "asteroids", "bench", *options]
        result = subprocess.run(
            command, stdout=output, stderr=subprocess.PIPE, text=True, env=BUFFERED
        )
        return result.returncode, result.stderr

    reader, writer = os.pipe()
    os.close(reader)
    assert bench(writer) == (141, "")
    os.close(writer)
    with Path("/dev/full").open("w") as full:
        assert bench(full) == (2, "asteroids: cannot write the output: No space left on device\n")


def test_training_that_cannot_report_saves_what_it_has(tmp_path, monkeypatch):
    from asteroids_rl.train import ppo, train

    def learn(*_):
        raise BrokenPipeError

    monkeypatch.setattr(ppo, "learn", learn)
    with pytest.raises(BrokenPipeError):
        train(output=tmp_path)
    assert (tmp_path / "policy.npz").exists() and (tmp_path / "checkpoint.npz").exists()


def test_full_disk_leaves_no_half_row_in_the_log(tmp_path):
    import resource

    from asteroids_rl.train.log import COLUMNS, Log

    log, header = Log(tmp_path, tensorboard=False), (tmp_path / "log.csv").read_bytes()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(header) + 5, limits[1]))
    try:
        with pytest.raises(OSError, match=r"log\.csv"):
            log.add(dict.fromkeys(COLUMNS, 1.0))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (tmp_path / "log.csv").read_bytes() == header


def test_ctrl_c_during_a_command_s_imports_is_not_dropped(tmp_path):
    (tmp_path / "jax.py").write_text(
        "import signal\ntry:\n    signal.raise_signal(signal.SIGINT)\nexcept KeyboardInterrupt:\n"
        "    pass\n"
    )
    result = asteroids("train", cwd=tmp_path, env={**os.environ, "PYTHONPATH": str(tmp_path)})
    assert result.returncode == -signal.SIGINT
