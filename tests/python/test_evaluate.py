"""evaluate(), and Python agents on the command line."""

import hashlib
import json
import multiprocessing
import signal
import subprocess
import traceback
from functools import partial
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from helpers import ID, SCRIPTS, SHORT, asteroids

import asteroids_rl
from asteroids_rl import FIRST_EVALUATION_SEED, Agent, Policy, Replay, Rules, evaluate
from asteroids_rl.testing import assert_plays_golden, record_golden

BOT = """
import time
print("loading")

def spin(observation):
    return 9

class Pixels:
    options = {"obs_type": "pixels", "frameskip": 2}
    def __call__(self, observation):
        assert observation.shape == (4, 84, 84)
        return 1

class Fragile:
    episodes = 0
    def __init__(self):
        Fragile.episodes += 1
    def __call__(self, observation):
        return 1 // (4 - Fragile.episodes)

def stuck(observation):
    print("stuck", flush=True)
    time.sleep(100)

def nonsense(observation):
    return 14
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "bot.py").write_text(BOT)
    return tmp_path


def games(result):
    return [(it.seed, it.inputs.tobytes(), it.score, it.end_reason) for it in result.replays]


def report(*arguments, cwd):
    result = asteroids("eval", *arguments, "--json", cwd=cwd)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_one_network_plays_the_same_as_a_policy_a_function_and_a_batch():
    rng = np.random.default_rng(0)
    policy = Policy.from_layers([(rng.normal(size=(160, 14)), np.zeros(14))], greedy=True)

    class Batched:
        def act_batch(self, observations, first):
            return policy(observations)

    # More episodes than a batch has rows.
    results = [
        evaluate(agent, "Classic-v0", episodes=300, rules=SHORT)
        for agent in (policy, lambda observation: policy(observation), Batched())
    ]
    assert games(results[0]) == games(results[1]) == games(results[2])
    assert [it.seed for it in results[0].replays] == [FIRST_EVALUATION_SEED + k for k in range(300)]
    assert len({it.inputs.tobytes() for it in results[0].replays}) > 250


def test_memory_is_fresh_for_each_episode_in_a_class_and_in_a_batch():
    class Counter:
        made = 0

        def __init__(self):
            self.steps = 0
            Counter.made += 1

        def __call__(self, observation):
            self.steps += 1
            return self.steps % 5

    class Counters:
        steps = None

        def act_batch(self, observations, first):
            self.steps = np.where(first, 0, 0 if self.steps is None else self.steps) + 1
            return self.steps % 5

    one, batch = (evaluate(it, episodes=300, rules=SHORT) for it in (Counter, Counters()))
    assert games(one) == games(batch) and Counter.made == 300


def test_result_is_what_the_env_gives_for_those_seeds():
    options = {"reward": {"ticks_alive": 0.5}, "repeat_action_probability": 0.25, "rules": SHORT}
    result, env = evaluate(lambda _: 9, ID, episodes=3, **options), gym.make(ID, **options)
    for index, episode in enumerate(result.report["results"]):
        env.reset(seed=FIRST_EVALUATION_SEED + index)
        total, ended = 0.0, False
        while not ended:
            _, reward, ended, _, info = env.step(9)
            total += reward
        assert (result.returns[index], result.scores[index]) == (total, info["score"])
        assert episode["deaths"] == info["deaths"]
    assert sum(result.deaths.values()) == 3 and result.mean == result.returns.mean()


def test_agent_is_given_its_observation_alone_and_may_keep_it():
    calls = []
    result = evaluate(lambda *given, **named: calls.append((given, named)) or 0, episodes=1)
    assert all(len(given) == 1 and not named for given, named in calls)
    seen = np.array([given[0] for given, _ in calls])
    assert (seen == result.replays[0].transitions().observations[:-1]).all()


def test_agents_exception_comes_out_with_its_traceback_and_the_finished_episodes(
    folder, monkeypatch
):
    # One process, in which the first instance is made only to read its options.
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    with pytest.raises(ZeroDivisionError) as raised:
        evaluate(f"{folder}/bot.py:Fragile", rules=SHORT, output=folder / "out")
    assert traceback.extract_tb(raised.tb)[-1].filename.endswith("bot.py")
    kept = [Replay.load(path) for path in Replay.find(folder / "out")]
    assert kept == raised.value.finished_replays and len(kept) == 2

    result = asteroids("eval", "--agent", "bot.py:Fragile", "--threads=1", "-o", "cli", cwd=folder)
    assert result.returncode == 2 and "return 1 // (4 - Fragile.episodes)" in result.stderr
    assert "agents.py" not in result.stderr and len(Replay.find(folder / "cli")) == 2
    assert "only 2 of its evaluation's 100" in asteroids("stats", "cli", cwd=folder).stderr


def test_command_and_function_give_one_report_that_names_the_experiment(folder):
    (folder / "task.toml").write_text("max_episode_ticks = 900\n[rules]\nships = 1\n")
    options = ["--env", "task.toml", "--episodes", 3, "--salt", "pepper"]
    told = report("--agent", "bot.py:Pixels", *options, cwd=folder)
    result = evaluate(f"{folder}/bot.py:Pixels", folder / "task.toml", 3, "pepper")
    assert told == result.report | {"folder": told["folder"]}
    assert told["agent_sha256"] == hashlib.sha256((folder / "bot.py").read_bytes()).hexdigest()
    assert told["salt_sha256"] == hashlib.sha256(b"pepper").hexdigest()
    assert (told["rules"], told["version"]) == ("classic with ships = 1", asteroids_rl.__version__)
    assert Rules(told["rule_values"]) == Rules(ships=1)
    assert (told["options"]["frameskip"], told["options"]["max_episode_ticks"]) == (2, 900)
    assert b"pepper" not in json.dumps(told).encode() + result.replays[0].to_bytes()


def test_policy_is_named_by_its_digest(tmp_path):
    Policy.from_layers([(np.zeros((160, 14)), np.zeros(14))]).save(tmp_path / "mine.npz")
    digest = hashlib.sha256((tmp_path / "mine.npz").read_bytes()).hexdigest()
    replay = Agent(tmp_path / "mine.npz").record(1, max_ticks=8)
    assert (replay.source, replay.metadata["agent_sha256"]) == (f"policy-{digest[:12]}", digest)


def test_salted_seeds_are_as_documented():
    seeds = [it.seed for it in evaluate("spin", episodes=3, salt="é", max_episode_ticks=1).replays]
    key = hashlib.sha256("seeds:é".encode()).hexdigest()
    digests = [hashlib.sha256(f"{k}:{key}".encode()).digest() for k in range(3)]
    assert seeds == [2**61 + (int.from_bytes(it[:8], "big") >> 3) for it in digests]


@pytest.mark.parametrize("name", ["random", "spin", "autopilot", "planner", "pretrained"])
def test_built_in_agent_in_an_env_gives_demonstrations_for_its_step_and_actions(name):
    (replay,) = evaluate(name, "Classic-v0", episodes=1, max_episode_ticks=400).replays
    steps, env = replay.transitions(), gym.make(ID, max_episode_ticks=400)
    assert steps.options == env.options and steps.actions.shape == (100,)
    env.reset(seed=replay.seed)
    assert ([env.step(it)[0] for it in steps.actions] == steps.observations[1:]).all()


def test_built_in_agent_with_no_env_plays_as_record_does():
    (replay,) = evaluate("autopilot", episodes=1, max_episode_ticks=600).replays
    assert replay.diff(Agent("autopilot").record(replay.seed, max_ticks=600)) is None


def test_comparison_is_paired_by_seed():
    spin, random = (evaluate(name, episodes=40, rules=SHORT) for name in ("spin", "random"))
    difference = spin.compare(random)
    assert difference.mean == pytest.approx(spin.mean - random.mean)
    assert difference.ci95[0] < difference.mean < difference.ci95[1]
    assert spin.compare(spin) == (0, (0, 0))
    with pytest.raises(ValueError, match="only the first set has the seed"):
        spin.compare(evaluate("spin", episodes=39, rules=SHORT))


def test_comparison_by_survival():
    spin, random = (evaluate(name, "Dodge-v0", 5) for name in ("spin", "random"))
    ticks = [a.ticks - b.ticks for a, b in zip(spin.replays, random.replays, strict=True)]
    assert spin.compare(random, "survival_seconds").mean == pytest.approx(np.mean(ticks) / 60)


def needing(**options):
    return type("Needy", (), {"options": options, "__call__": lambda *_: 0})


def test_agent_may_repeat_what_its_task_says():
    agent = needing(obs_type="objects", reward={"ticks_alive": 1}, max_episode_ticks=108_000)
    assert evaluate(agent, "Dodge-v0", 1).report["options"]["obs_type"] == "objects"


def test_wrapped_agent_has_its_own_files_digest_and_never_a_librarys():
    def hold(action, observation):
        return action

    own = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()
    assert evaluate(partial(hold, 1), ID, 1).report["agent_sha256"] == own
    assert evaluate(np.ndim, ID, 1).report["agent_sha256"] is None


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_agent_in_a_file_may_use_a_pool(tmp_path, method):
    (tmp_path / "pooled.py").write_text(
        "import multiprocessing\n"
        "def choose(_): return 1\n"
        "def agent(_):\n"
        f"    with multiprocessing.get_context('{method}').Pool(1) as pool:\n"
        "        return pool.apply(choose, [0])\n"
    )
    job = ["eval", "--agent=pooled.py:agent", "--episodes=1", "--max-ticks=4"]
    result = asteroids(*job, cwd=tmp_path)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("name", ["spin", "Pixels"])
def test_golden_helpers_take_what_evaluate_takes(folder, name):
    agent, path = f"{folder / 'bot.py'}:{name}", folder / "golden.replay"
    golden = record_golden(agent, path, max_episode_ticks=40)
    assert set(golden.inputs) == {{"spin": 10, "Pixels": 8}[name]}
    assert_plays_golden(agent, path)
    batched = type("Batched", (), {"act_batch": lambda _, seen, first: [2] * len(first)})
    with pytest.raises(AssertionError, match="plays THRUST"):
        assert_plays_golden(batched, path)


@pytest.mark.parametrize(
    ("agent", "keywords", "error", "message"),
    [
        ("pretrained", {"frameskip": 2}, ValueError, "needs frameskip=4, but the env has 2"),
        ("spin", {"episodes": 0}, ValueError, "episodes must be"),
        ("spin", {"salt": ""}, ValueError, "salt is empty"),
        ("spin", {"episode": 3}, TypeError, 'did you mean "episodes"'),
        ("spin", {"env": "Clasic-v0"}, ValueError, 'did you mean "Classic-v0"'),
        (3, {}, TypeError, "is no agent"),
        (lambda _: None, {}, TypeError, "<lambda> returned None: actions must be integers"),
        (needing(max_episode_ticks=500_000), {"env": ID}, ValueError, "the env has 108000"),
        (needing(reward={"points": 9}), {"env": ID}, ValueError, "the agent needs reward"),
        ("spin", {"record_dir": "x"}, TypeError, "output="),
        ("spin", {"env": 100}, TypeError, "env must be an id"),
        (type("Short", (), {"act_batch": lambda *_: [0]}), {}, ValueError, "shape"),
    ],
)
def test_bad_evaluation_names_its_cause(agent, keywords, error, message):
    with pytest.raises(error, match=message):
        evaluate(agent, **keywords)


def test_folder_with_replays_is_refused(tmp_path):
    evaluate("spin", episodes=1, output=tmp_path)
    with pytest.raises(FileExistsError, match="already holds replays"):
        evaluate("random", episodes=1, output=tmp_path)


@pytest.mark.parametrize(
    ("agent", "message"),
    [
        ("bot.py", "as in bot.py:agent"),
        ("bot.py:missing", "bot.py has no 'missing'"),
        ("absent.py:spin", "absent.py: No such file"),
        ("absent.module:spin", "No module named 'absent'"),
        ("bot.py:nonsense", "from 0 to 13, not 14"),
    ],
)
def test_bad_python_agent_gets_one_line(folder, agent, message):
    result = asteroids("eval", "--agent", agent, cwd=folder)
    (line,) = result.stderr.replace("loading\n", "").splitlines()
    assert result.returncode == 2 and message in line


def test_record_and_golden_take_a_file_or_a_module(folder):
    options = ["--seed", 1, "--max-ticks", 80, "--env", "Arcade-v0"]
    for index, agent in enumerate(["bot.py:spin", "bot:spin"]):
        asteroids("record", "--agent", agent, *options, "-o", f"{index}.replay", cwd=folder)
        replay = Replay.load(folder / f"{index}.replay")
        assert (replay.source, replay.rules.name) == (agent, "arcade")
        assert replay.transitions().actions.tolist() == [9] * 20
    result = asteroids("golden", "--agent", "bot.py:spin", ".", cwd=folder)
    assert "0.replay: recorded again" in result.stdout and "1.replay: left" in result.stdout


def test_golden_tells_apart_two_files_of_one_name(folder):
    (folder / "other").mkdir()
    (folder / "other/bot.py").write_text("def spin(observation):\n    return 1\n")
    asteroids("record", "--agent=./bot.py:spin", "--max-ticks=8", "-o", "a.replay", cwd=folder)
    result = asteroids("golden", "--agent=other/bot.py:spin", "a.replay", cwd=folder)
    assert result.returncode == 2 and "left as it is" in result.stdout
    result = asteroids("golden", "--agent", f"{folder}/bot.py:spin", "a.replay", cwd=folder)
    assert "recorded again" in result.stdout


def test_what_an_agents_subprocess_or_c_code_prints_stays_out_of_the_json(folder):
    (folder / "noisy.py").write_text(
        "import os\n"
        "def agent(observation):\n"
        "    os.write(1, b'from C')\n"
        "    return os.system('echo from a child')\n"
    )
    job = ["eval", "--agent=noisy.py:agent", "--episodes=1", "--max-ticks=4", "--json"]
    result = asteroids(*job, cwd=folder)
    assert json.loads(result.stdout)["episodes"] == 1
    assert "from C" in result.stderr and "from a child" in result.stderr


def test_eval_that_fails_at_once_removes_only_a_folder_that_it_made(folder):
    (folder / "mine").mkdir()
    for output in ([], ["-o", "new"], ["-o", "mine"]):
        assert asteroids("eval", "--agent=bot.py:nonsense", *output, cwd=folder).returncode == 2
    assert [(folder / it).exists() for it in ("runs/eval", "new", "mine")] == [False, False, True]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_signal_stops_an_agent_that_is_stuck(folder, stop):
    command = [SCRIPTS / "asteroids", "eval", "--agent", "bot.py:stuck"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
        assert [process.stderr.readline() for _ in range(2)] == ["loading\n", "stuck\n"]
        process.send_signal(stop)
        assert "Traceback" not in process.communicate(timeout=30)[1]
    assert process.returncode == 128 + stop
