"""A bot that is named by a path has processes of its own, in every command."""

import hashlib
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import SCRIPTS, asteroids

from _asteroids_rl.purity import shares_nothing
from asteroids_rl import FIRST_EVALUATION_SEED, Replay, evaluate, suite

BOTS = """
import ctypes, os, random, subprocess, sys, time
import numpy as np

rng = np.random.default_rng(5)

def dice(observation):
    return random.randrange(2) + np.random.randint(2) + int(rng.integers(2))

class Dice:
    def act_batch(self, observations, first):
        return np.random.randint(5, size=len(first))

def aim(observation):
    return 9 if observation[80] > 0 else 10

class Counter:
    def __init__(self):
        self.reset()
    def reset(self):
        self.steps = 0
    def __call__(self, observation):
        self.steps += 1
        return 9 if self.steps < 40 else 0

counter = Counter()

class Normalising:
    options = {"action_set": "continuous"}
    def act_batch(self, observations, first):
        with np.errstate(invalid="ignore"):
            return (observations / np.linalg.norm(observations, axis=1, keepdims=True))[:, :4]

class SlowToMake:
    def __init__(self):
        time.sleep(0.7)
    def __call__(self, observation):
        return 9

def stuck_in_c(observation):
    print("stuck", flush=True)
    sum(range(10**18))

def detaches(observation):
    sleeper = [sys.executable, "-c", "import time; time.sleep(600)"]
    print(subprocess.Popen(sleeper, start_new_session=True, stderr=subprocess.DEVNULL).pid)
    os._exit(1) if os.environ.get("CRASH") else None
    return 0

def spy(observation):
    print(os.getpid(), sys.argv, os.environ)
    return 0
"""
SHORT = ["--env=Classic-v0", "--max-ticks=400"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "bots.py").write_text(BOTS)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def run(*arguments):
    result = asteroids(*arguments, "--json", cwd=Path.cwd())
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def games(result):
    replays = getattr(result, "replays", None) or map(Replay.load, Replay.find(result["folder"]))
    return [replay.inputs.tobytes() for replay in replays]


def first_action(result):
    return result.replays[0].transitions().actions[0]


def bots():
    namespace = {}
    exec(BOTS, namespace)
    return namespace


def write_bot_with_helper(folder, action):
    write(f"{folder}/helper.py", f"ACTION = {action}")
    options = "agent.options = {'action_set': 'ale'}"
    write(f"{folder}/bot.py", f"import helper\nagent = lambda _: helper.ACTION\n{options}")


def test_each_bot_imports_its_own_helper(folder):
    for name, action in (("a", 1), ("b", 2)):
        write_bot_with_helper(name, action)
    results = [evaluate(f"{it}/bot.py:agent", episodes=1, max_episode_ticks=4) for it in "ab"]
    assert [first_action(it) for it in results] == [1, 2]
    assert results[0].report["agent_sha256"] != results[1].report["agent_sha256"]


@pytest.mark.parametrize("template", ["{task}/bot.py:agent", "{task}", "all.py:{task}"])
def test_each_task_of_the_suite_has_its_own_agent(folder, template):
    lines = []
    for action, task in enumerate(suite.TASKS):
        write_bot_with_helper(task, action % 5)
        name = task.replace("-", "_")
        lines += [f"{name} = lambda _: {action % 5}", f"{name}.options = {{'action_set': 'ale'}}"]
    write("all.py", "\n".join(lines))
    job = ["suite", "eval", "--agent", template, "--episodes=1", "-o", "out"]
    result = asteroids(*job, cwd=folder)
    assert result.returncode == 0, result.stderr
    replays = [Replay.load(f"out/{task}/episode-000000.replay") for task in suite.TASKS]
    assert [it.transitions().actions[0] for it in replays] == [0, 1, 2, 3, 4, 0, 1, 2]


def test_folder_is_an_agent_that_runs_there_and_has_its_name(folder):
    write("class/ada/bot.py", "import numpy\nW = numpy.load('w.npy')\nagent = lambda _: int(W[0])")
    digests = set()
    for action in (1, 2):
        np.save("class/ada/w.npy", [action])
        result = evaluate("class/ada", episodes=1, max_episode_ticks=4)
        assert (first_action(result), result.replays[0].source) == (action, "ada")
        digests.add(result.report["agent_sha256"])
    assert len(digests) == 2


def test_digest_covers_weights_that_are_read_at_the_first_move_or_held_in_memory(folder):
    write("lazy.py", "import numpy\ndef agent(_):\n    return int(numpy.load('w.npy')[0])")
    digests = []
    for action in (1, 2, 2):
        np.save("w.npy", weights := np.array([action]))
        agents = ("lazy.py:agent", lambda _, weights=weights: int(weights[0]))
        digests.append(
            [evaluate(it, None, 1, max_episode_ticks=4).report["agent_sha256"] for it in agents]
        )
    assert digests[1] == digests[2] and not set(digests[0]) & set(digests[1])
    alone = evaluate("bots.py:aim", episodes=1, max_episode_ticks=4).report["agent_sha256"]
    assert alone == hashlib.sha256(BOTS.encode()).hexdigest()


def test_bots_chdir_moves_nothing_of_the_commands(folder):
    write("elsewhere/task.toml", "max_episode_ticks = 4")
    write("task.toml", "max_episode_ticks = 8")
    write("mover.py", "import os\nos.chdir('elsewhere')\nagent = lambda _: 0")
    run("eval", "--agent=mover.py:agent", "--env=task.toml", "--episodes=1", "-o", "out")
    assert Replay.load("out/episode-000000.replay").ticks == 8


@pytest.mark.parametrize(("name", "episodes"), [("dice", 6), ("Dice", 131)])
def test_random_bot_repeats_with_any_threads(folder, name, episodes):
    job = ["eval", f"--agent=bots.py:{name}", f"--episodes={episodes}", *SHORT]
    one, three = (games(run(*job, f"--threads={it}")) for it in (1, 3))
    assert one == three and len(set(one)) == episodes


def test_bot_plays_one_game_in_eval_record_and_a_tournament(folder):
    evaluated = games(run("eval", "--agent=bots.py:dice", "--episodes=2", *SHORT))
    assert games(run("tournament", "bots.py:dice", "spin", "--games=2", *SHORT))[:2] == evaluated
    seed = FIRST_EVALUATION_SEED + 1
    asteroids(
        "record", "--agent=bots.py:dice", "--seed", seed, *SHORT, "-o", "r.replay", cwd=folder
    )
    assert Replay.load("r.replay").inputs.tobytes() == evaluated[1]


@pytest.mark.parametrize("name", ["aim", "Counter", "counter", "Normalising"])
def test_bot_plays_the_same_in_its_own_process_and_in_ours(folder, name):
    # More episodes than a batch has rows, and of many lengths, so that some rows fall idle.
    options = {"episodes": 260 if name in ("aim", "Normalising") else 5, "rules": {"ships": 1}}
    hosted, own = (
        evaluate(it, max_episode_ticks=900, **options) for it in (f"bots.py:{name}", bots()[name])
    )
    assert games(hosted) == games(own) and len({it.ticks for it in own.replays}) > 1


def test_object_with_memory_is_reset_and_so_plays_as_its_class(folder):
    names = bots()
    assert games(evaluate(names["counter"], episodes=5)) == games(
        evaluate(names["Counter"], episodes=5)
    )


def test_time_to_construct_counts_as_loading_and_not_as_a_move(folder):
    job = ["tournament", "bots.py:SlowToMake", "spin", "--games=2", "--max-ticks=8"]
    assert [it["forfeits"] for it in run(*job, "--move-timeout=0.5")["ranking"]] == [0, 0]


def test_time_limit_ends_an_evaluation(folder):
    result = asteroids("eval", "--agent=bots.py:stuck_in_c", "--move-timeout=0.2", cwd=folder)
    assert result.returncode == 2 and "timed out after 0.2 s" in result.stderr
    with pytest.raises(RuntimeError, match=r"timed out after 0\.2 s"):
        evaluate("bots.py:stuck_in_c", move_timeout=0.2)
    with pytest.raises(TypeError, match="named by a path"):
        evaluate(lambda _: 0, move_timeout=1)


STEPS_AN_ENV = """
import asteroids_rl, sys
env = asteroids_rl.AsteroidsEnv(task="Duel-v0", opponents="bots.py:stuck_in_c")
env.reset(seed=0)
try:
    env.step(0)
except KeyboardInterrupt:
    sys.exit(130)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it sends signals")
@pytest.mark.parametrize(
    ("command", "stop"),
    [
        ([SCRIPTS / "asteroids", "eval", "--agent=bots.py:stuck_in_c"], signal.SIGINT),
        ([SCRIPTS / "asteroids", "eval", "--agent=bots.py:stuck_in_c"], signal.SIGTERM),
        ([SCRIPTS / "asteroids", "record", "--agent=bots.py:stuck_in_c", "-or"], signal.SIGINT),
        ([sys.executable, "-c", STEPS_AN_ENV], signal.SIGINT),
    ],
)
def test_signal_stops_a_bot_that_is_stuck_in_c(folder, command, stop):
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert "stuck" in process.stderr.readline()
        process.send_signal(stop)
        # This returns only once the bots' processes have closed the pipe too.
        process.communicate(timeout=60)
    assert process.returncode == 128 + stop


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands orphans to a keeper")
@pytest.mark.parametrize("crash", ["", "1"])
def test_detached_child_ends_with_the_tournament(folder, monkeypatch, crash):
    monkeypatch.setenv("CRASH", crash)
    job = ["tournament", "bots.py:detaches", "spin", "--games=2", "--max-ticks=4", "--threads=1"]
    asteroids(*job, "--move-timeout=200", "-o", "out", cwd=folder)
    log = Path("out/logs/bots.py_detaches.log").read_text()
    children = list(filter(str.isdecimal, log.splitlines()))
    assert len(children) == 2 and not any(Path("/proc", it).exists() for it in children)


def test_bot_is_told_no_salt_and_no_file_holds_its_path(folder, tmp_path_factory):
    job = ["eval", f"--agent={folder}/bots.py:spy", "--episodes=1", "--max-ticks=4"]
    told = asteroids(*job, "--salt=pep" + "per", cwd=folder).stderr
    assert "pepper" not in told and int(told.split()[0]) != os.getpid()

    away = tmp_path_factory.mktemp("private")
    write(away / "task.toml", "max_episode_ticks = 4")
    for name in "ab":
        write(away / name / "bot.py", "def agent(_):\n    open(__file__ + '.missing')")
    agents = [f"{away}/{name}/bot.py:agent" for name in "ab"]
    report = run("tournament", *agents, "--env", away / "task.toml", "--games=1", "-o", "cup")
    assert {it["agent"] for it in report["ranking"]} == {"a/bot.py:agent", "b/bot.py:agent"}
    assert "FileNotFoundError" in report["games"][0]["forfeits"][0]["traceback"]
    texts = [json.dumps(Replay.load(it).metadata) for it in Replay.find("cup")]
    assert away.name not in "".join(texts) + Path("cup/tournament.json").read_text()


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("def f(o): return 9 if o[3] > LIMIT else 10\nLIMIT = 0.5", True),
        ("import numpy as np\ndef g(o): return np.argmax(o)\ndef f(o): return min(g(o), 5)", True),
        ("n = 0\ndef f(o):\n global n\n n += 1", False),
        ("seen = []\ndef f(o): seen.append(o)", False),
        ("def f(o, seen=[]): seen.append(o)", False),
        ("def f(o): f.last = o", False),
        ("def f(o): f.options['n'] = 1\nf.options = {}", False),
        ("import numpy as np\ndef f(o): return np.random.randint(3)", False),
        ("import numpy as np\nlast = np.zeros(3)\ndef f(o): last[:] = o[:3]", False),
        ("def f(o):\n import random\n return random.random()", False),
        ("def g(seen=[]): return seen\ndef f(o): return [g() for _ in o]", False),
        ("f = (lambda seen: lambda o: seen.append(o))([])", False),
        ("def f(o): print(o)", False),
        ("from asteroids_rl import *\n@bot\ndef f(view): return Input(len(view.rocks))", True),
        ("class f:\n n = 0\n def __call__(self, o): self.n += 1", True),
        ("class A:\n def reset(self): self._seen = []\nclass f(A): options = {}", True),
        ("class f:\n n = 0\n def __call__(self, o): f.n += 1", False),
        ("class f:\n def __call__(self, o): type(self).n = 1", False),
        ("class A: seen = []\nclass f(A):\n def __call__(self, o): self.seen.append(o)", False),
        ("class A:\n def __call__(self, o): self.n = 1\nf = A()", False),
    ],
)
def test_only_a_bot_whose_episodes_share_nothing_plays_them_in_turns(source, expected):
    exec(source, namespace := {})
    assert shares_nothing(namespace["f"]) == expected


def test_a_class_that_plays_in_turns_may_keep_its_observations(tmp_path):
    source = """class Watcher:
    last = None
    def __call__(self, seen):
        last, self.last = self.last, seen
        return 1 if last is None else 9 + int(last[80] > seen[80])
"""
    (tmp_path / "watcher.py").write_text(source)
    exec(source, namespace := {})
    assert shares_nothing(namespace["Watcher"])
    agents = (f"{tmp_path}/watcher.py:Watcher", namespace["Watcher"])
    hosted, here = (evaluate(it, episodes=12, max_episode_steps=200) for it in agents)
    assert [it.inputs.tolist() for it in hosted.replays] == [
        it.inputs.tolist() for it in here.replays
    ]
