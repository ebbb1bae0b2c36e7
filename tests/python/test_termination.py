"""Recording envs lose nothing to SIGTERM, SIGHUP or a terminated pool."""

import os
import signal

import pytest
from helpers import ID, python

from asteroids_rl import Replay

pytestmark = pytest.mark.skipif(os.name != "posix", reason="Windows has no such signals")

START = f"""
import multiprocessing, os, signal, sys, threading, time
import gymnasium as gym, numpy as np, asteroids_rl

STILL = dict(rock_speed=0, saucer=False, hyperspace=False)

def make(count, **options):
    global envs
    envs = gym.make_vec("{ID}", count, rules=STILL, record_dir=sys.argv[1], **options)
    envs.reset(seed=os.getpid())

def step(_=None):
    envs.step(np.zeros(envs.num_envs, int))
"""


def ticks_in(folder):
    return sorted(Replay.load(path).ticks for path in folder.iterdir())


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
@pytest.mark.parametrize("then", ["time.sleep(60)", "while True: envs.game_of(0)", "pass"])
def test_signal_writes_ended_episodes_and_those_in_play(tmp_path, name, then):
    script = f"""
thread = threading.Thread(target=make, args=[64], kwargs=dict(frameskip=600, max_episode_steps=20))
thread.start(), thread.join()
for _ in range(22): step()
os.kill(os.getpid(), signal.{name})
{then}
"""
    result = python("-c", START + script, tmp_path)
    assert (result.returncode, result.stderr) == (-getattr(signal, name), "")
    assert ticks_in(tmp_path) == [600] * 64 + [12_000] * 64


@pytest.mark.parametrize("maker", ["worker", "parent"])
def test_terminated_pool_writes_every_episode_once(tmp_path, maker):
    script = """
def work(_):
    for _ in range(22): step()
options = dict(frameskip=600, max_episode_steps=20)
if sys.argv[2] == "parent": make(64, **options)
start = (lambda: make(64, **options)) if sys.argv[2] == "worker" else None
with multiprocessing.get_context("fork").Pool(1, start) as pool:
    pool.map(work, [0])
    pool.apply_async(time.sleep, [60])
"""
    assert python("-W", "ignore", "-c", START + script, tmp_path, maker).returncode == 0
    assert ticks_in(tmp_path) == [600] * 64 + [12_000] * 64


def test_forked_child_that_does_not_step_writes_nothing_and_dies_of_its_signal(tmp_path):
    script = """
make(3), step()
for end in (lambda: None, lambda: (os.kill(os.getpid(), signal.SIGTERM), time.sleep(60))):
    child = multiprocessing.get_context("fork").Process(target=end)
    child.start(), child.join()
    print(child.exitcode)
"""
    assert python("-W", "ignore", "-c", START + script, tmp_path).stdout == "0\n-15\n"
    assert ticks_in(tmp_path) == [4] * 3


def test_programs_own_choice_for_a_signal_stands(tmp_path):
    script = """
signal.signal(signal.SIGHUP, signal.SIG_IGN)
signal.signal(signal.SIGTERM, lambda *_: sys.exit(7))
make(3), step()
os.kill(os.getpid(), signal.SIGHUP), step()
os.kill(os.getpid(), signal.SIGTERM), time.sleep(60)
"""
    assert python("-c", START + script, tmp_path).returncode == 7
    assert ticks_in(tmp_path) == [8] * 3


def test_signal_writes_the_episodes_that_an_evaluation_has_finished(tmp_path):
    script = """
class Agent:
    def act_batch(self, observations, first):
        if first.any() and hasattr(self, "has_begun"):
            os.kill(os.getpid(), signal.SIGTERM)
        self.has_begun = True
        return np.zeros(len(first), int)

asteroids_rl.evaluate(Agent(), None, 300, output=sys.argv[1], rules=STILL, frameskip=600)
"""
    result = python("-c", START + script, tmp_path)
    assert (result.returncode, result.stderr) == (-signal.SIGTERM, "")
    assert ticks_in(tmp_path) == [108_000] * 256


def test_look_ahead_in_a_worker_is_not_recorded(tmp_path):
    script = """
def look_ahead(twin):
    twin.step([0]), twin.close()

with multiprocessing.get_context("fork").Pool(1) as pool:
    make(1), step(), pool.apply(look_ahead, [envs])
"""
    assert python("-c", START + script, tmp_path).returncode == 0
    assert ticks_in(tmp_path) == [4]


@pytest.mark.parametrize(
    "script",
    [
        "make(3); signal.signal(signal.SIGTERM, signal.signal(signal.SIGTERM, print))",
        "old = signal.signal(signal.SIGTERM, print); make(3); signal.signal(signal.SIGTERM, old)\n"
        "time.sleep(2)",
    ],
)
def test_handler_that_is_saved_and_put_back_still_writes_every_episode(tmp_path, script):
    script += "\nstep(); os.kill(os.getpid(), signal.SIGTERM); time.sleep(60)"
    assert python("-c", START + script, tmp_path).returncode == -signal.SIGTERM
    assert ticks_in(tmp_path) == [4] * 3


def test_programs_own_handler_may_call_the_one_before_it(tmp_path):
    script = """
make(3)
old = signal.signal(signal.SIGTERM, lambda *given: callable(old) and old(*given))
os.kill(os.getpid(), signal.SIGTERM), time.sleep(0.3), step()
"""
    assert python("-c", START + script, tmp_path).returncode == 0
