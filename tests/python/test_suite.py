"""The suite: its tasks, its protocol, and the results that it refuses."""

import json
import shutil
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from helpers import ROOT, asteroids

from asteroids_rl import FIRST_EVALUATION_SEED, Game, Replay, evaluate, suite

EPISODES = 3


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    folder = tmp_path_factory.mktemp("suite") / "result"
    return folder, suite.evaluate("autopilot", folder, EPISODES)


@pytest.fixture
def result(honest, tmp_path):
    return shutil.copytree(honest[0], tmp_path / "result")


@pytest.mark.parametrize("task", suite.TASKS)
def test_task_is_one_life_of_a_few_minutes_and_its_file_is_the_whole_of_it(task):
    env = gym.make(f"AsteroidsRL/{task}")
    check_env(env, skip_render_check=True)
    twin = gym.make("AsteroidsRL/Classic-v0", task=ROOT / "src" / "tasks" / f"{task}.toml")
    env.reset(seed=0), twin.reset(seed=0)
    assert (env.options, env.game.rules) == (twin.options, twin.game.rules)
    assert (env.game.rules.ships, env.game.rules.extra_ship_every) == (1, None)
    assert env.options["max_episode_ticks"] == 7200


@pytest.mark.parametrize("task", suite.TASKS)
def test_uniform_random_actions_score_zero(task):
    class Uniform:
        def __init__(self):
            self.space = gym.make_vec(f"AsteroidsRL/{task}", 256).action_space
            self.space.seed(1)

        def act_batch(self, observations, first):
            return self.space.sample()

    games = evaluate(Uniform, task, 256).report["results"]
    mean = np.mean([game.get("return_within_limit", game["return"]) for game in games])
    assert abs(suite.REFERENCES[task].normalised(mean)) < 0.01


def test_score_is_the_plain_mean_of_the_normalised_measures(honest):
    folder, score = honest
    assert json.loads(asteroids("suite", "score", folder, "--json").stdout) == score
    assert list(score["tasks"]) == suite.TASKS
    for task, figures in score["tasks"].items():
        games = evaluate("autopilot", task, EPISODES).report["results"]
        mean = np.mean([game.get("return_within_limit", game["return"]) for game in games])
        assert figures["mean"] == pytest.approx(mean)
        assert figures["normalised"] == pytest.approx(suite.REFERENCES[task].normalised(mean))
        assert figures["ci95"][0] <= figures["normalised"] + 1e-9 <= figures["ci95"][1] + 2e-9
    (row,) = score["matrix"]
    assert row == [figures["normalised"] for figures in score["tasks"].values()]
    assert (score["version"], score["score"]) == (1, pytest.approx(np.mean(row)))
    assert score["iqm"] == pytest.approx(np.mean(sorted(row)[2:6]))
    assert score["iqm_ci95"][0] < score["iqm"] < score["iqm_ci95"][1]
    assert score["ci95"][0] < score["score"] < score["ci95"][1]
    assert (
        not score["standard"] and "no standard result" in asteroids("suite", "score", folder).stdout
    )


def test_some_tasks_can_be_played_and_scored_alone(honest, tmp_path):
    words = ["--agent=autopilot", "--episodes", EPISODES, "--tasks=Fog-v0,Ice-v0", "-o", tmp_path]
    assert "it has 2 of the 8 tasks" in asteroids("suite", "eval", *words).stdout
    alone, chosen = suite.score(tmp_path), suite.score(honest[0], tasks=["Ice-v0", "Fog-v0"])
    assert alone | {"runs": []} == chosen | {"runs": []}
    assert (alone["version"], list(alone["tasks"])) == (1, ["Ice-v0", "Fog-v0"])
    shutil.copytree(honest[0] / "Sparse-v1", tmp_path / "Sparse-v1")
    assert len(suite.score(tmp_path)["tasks"]) == 3
    shutil.rmtree(tmp_path / "Fog-v0")
    with pytest.raises(ValueError, match="Fog-v0: this task is missing"):
        suite.score(tmp_path)


def test_folders_of_plain_evaluations_are_a_result(honest, tmp_path):
    for task in suite.TASKS:
        evaluate("autopilot", task, EPISODES, output=tmp_path / task)
    assert suite.score(tmp_path) | {"runs": []} == honest[1] | {"runs": []}


def test_version_0_keeps_its_tasks_and_its_scale(honest, tmp_path):
    old = suite.evaluate("autopilot", tmp_path / "old", EPISODES, version=0)
    assert (old["version"], list(old["tasks"])) == (0, list(suite.VERSIONS[0]))
    ice = old["tasks"]["Ice-v0"]
    assert ice["normalised"] == pytest.approx((ice["mean"] - 163) / (8931 - 163))
    (tmp_path / "old" / "suite.json").unlink()
    assert suite.score(tmp_path / "old") == old
    assert "Suite version 0" in asteroids("suite", "score", tmp_path / "old").stdout
    assert suite.score(tmp_path / "old", tasks="Ice-v0")["version"] == 0
    assert suite.score(honest[0], tasks="Ice-v0", version=0)["tasks"]["Ice-v0"] == ice
    assert suite.evaluate("spin", tmp_path / "one", 1, tasks=["Sparse-v0"])["version"] == 0
    with pytest.raises(ValueError, match=r"it has version 1's .* has version 0's"):
        suite.score(tmp_path / "old", honest[0])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--tasks=Ice"], 'did you mean "Ice-v0"'),
        (["--tasks=Shift-v0,Shift-v1"], 'in version 1 of the suite: unknown task "Shift-v0"'),
        (["--version=2"], "the versions 0 to 1, and not 2"),
    ],
)
def test_part_that_the_suite_lacks_is_refused(honest, tmp_path, words, message):
    for command in (["score", honest[0]], ["eval", "--agent=spin", "-o", tmp_path / "out"]):
        refusal = asteroids("suite", *command, *words)
        assert refusal.returncode == 2 and message in refusal.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("text", ["{", '{"version": 9}', '{"tasks": []}'])
def test_damaged_manifest_is_named(result, text):
    (result / "suite.json").write_text(text)
    with pytest.raises(ValueError, match=r"suite\.json: "):
        suite.score(result)


def test_stats_names_a_tasks_rules_and_gives_its_returns_and_costs(honest):
    def stats(task):
        return json.loads(asteroids("stats", honest[0] / task, "--json").stdout)

    careful = honest[1]["tasks"]["Careful-v1"]
    ours = [stats("Careful-v1")[key] for key in ("mean_return_within_limit", "mean_cost")]
    assert ours == pytest.approx([careful["mean"], careful["mean_cost"]])
    assert stats("Shift-v1")["rules"] == {"Shift-v1": EPISODES}


def holding(action, **options):
    options["action_set"] = "ale"
    return type("Bot", (), {"options": options, "__call__": lambda *_: action})


def test_runs_are_rows_whatever_their_folders_are_called(tmp_path):
    names = ["seed-0", "Seed-2", "seed_3", "seed-2 (1)", "the-last-run"]
    runs = [suite.evaluate(holding(8 + at), tmp_path / name, 2) for at, name in enumerate(names)]
    rows = dict(zip(names, (run["matrix"][0] for run in runs), strict=True))
    together = suite.score(tmp_path)
    assert together["matrix"] == [rows.pop(Path(it).name) for it in together["runs"]] and not rows
    (tmp_path / "seed-7").mkdir()
    with pytest.raises(ValueError, match=r"seed-7.*this task is missing"):
        suite.score(tmp_path)


def test_runs_must_be_different_runs_of_one_method(honest, result, tmp_path):
    agents = {"spin": "spin", "state": holding(9), "pixels": holding(9, obs_type="pixels")}
    for name, agent in agents.items():
        suite.evaluate(agent, tmp_path / name, EPISODES)
    suite.evaluate("autopilot", tmp_path / "short", 1)
    for one, other, message in [
        (result, result, "same games"),
        (result, honest[0], "same games"),
        (result, "short", "it has 1 episodes a task"),
        (result, "spin", "its agent is spin, against autopilot"),
        ("state", "pixels", 'obs_type = "pixels", against "full_state"'),
    ]:
        with pytest.raises(ValueError, match=message):
            suite.score(tmp_path / one, tmp_path / other)


def replace(path, new, **options):
    """Puts `new` in the place of an episode, with its metadata but for these options."""
    metadata = Replay.load(path).metadata
    new.metadata.update(metadata | {"env": metadata["env"] | options})
    new.save(path)


def first_game(task="Ice-v0", **options):
    return evaluate("autopilot", task, 1, **options).replays[0]


def by_hand(inputs, seed=FIRST_EVALUATION_SEED):
    game = Game(seed, first_game().rules)
    for held in inputs:
        game.step(held)
    return game.replay()


def with_more_ticks(path):
    short = evaluate("spin", "Ice-v0", 1).replays[0]
    replace(path, by_hand([*short.inputs, *[short.inputs[-1]] * 8]))


CHEATS = {
    "episode 0 is missing": lambda path: path.unlink(),
    "episode 2 is missing": lambda path: path.with_name("episode-000002.replay").unlink(),
    "this task is missing": lambda path: shutil.rmtree(path.parent.with_name("Fog-v0")),
    "repeats the seed": lambda path: shutil.copy(path, path.with_name("episode-000001.replay")),
    "is not one of the evaluation's": lambda path: replace(path, by_hand([0], seed=5)),
    "the rule rock_speed|the rule large_rock_min_speed = 5": lambda path: replace(
        path, first_game(rules={"rock_speed": 5})
    ),
    "max_episode_ticks = 40": lambda path: replace(
        path, first_game(max_episode_ticks=40), max_episode_ticks=40
    ),
    "cut short at tick 40": lambda path: replace(path, first_game(max_episode_ticks=40)),
    "the time limit is 7200": lambda path: replace(path, by_hand([0] * 7204)),
    "goes on after its end": with_more_ticks,
    "frameskip = 1": lambda path: replace(path, first_game(frameskip=1), frameskip=1),
    "changes within the step": lambda path: replace(path, first_game(frameskip=1)),
    'action_set = "continuous"': lambda path: replace(
        path, first_game(action_set="continuous"), action_set="continuous"
    ),
    'no "ale" action': lambda path: replace(path, first_game(action_set="continuous")),
    "is not the first episode's": lambda path: (
        evaluate("spin", "Ice-v0", EPISODES).replays[0].save(path)
    ),
    "reward = ": lambda path: replace(path, Replay.load(path), reward={"points": 9}),
    "incomplete": lambda path: path.write_bytes(path.read_bytes()[:-5]),
    "damaged": lambda path: path.write_bytes(path.read_bytes()[:-1] + b"xx"),
    "no episode of an evaluation": lambda path: by_hand([0]).save(path),
    "another salt or number": lambda path: first_game().save(path.with_name("episode-9.replay")),
}


@pytest.mark.parametrize("message", CHEATS)
def test_result_that_breaks_the_protocol_is_refused(result, message):
    CHEATS[message](result / "Ice-v0" / "episode-000000.replay")
    with pytest.raises(ValueError, match=message):
        suite.score(result)


@pytest.mark.parametrize(
    ("task", "options", "message"),
    [
        ("Fog-v0", {"sight_angle": 360}, "sight_angle = 360"),
        ("Shift-v1", {"evaluation_rules": {}}, "evaluation_rules = "),
        ("Shift-v1", {"observe_rules": True}, "observe_rules = true"),
        ("Careful-v1", {"cost_limit": 99}, "cost_limit = 99"),
    ],
)
def test_easier_options_are_refused(result, task, options, message):
    evaluate("autopilot", task, EPISODES, **options).replays[1].save(
        result / task / "episode-000001.replay"
    )
    refusal = asteroids("suite", "score", result, "--json")
    assert (refusal.returncode, refusal.stdout) == (1, "")
    assert "episode-000001.replay" in refusal.stderr and message in refusal.stderr


def test_training_rules_cannot_pass_for_the_held_out_ones(result):
    replace(
        result / "Shift-v1" / "episode-000000.replay", first_game("Shift-v1", evaluation_rules={})
    )
    with pytest.raises(ValueError, match="it has the rule"):
        suite.score(result)


def test_salted_result_is_checked_without_giving_its_salt_away(tmp_path):
    salt, folder = "a long secret", tmp_path / "salted"
    played = asteroids(
        "suite", "eval", "--agent", "spin", "--episodes", 2, "--salt", salt, "-o", folder
    )
    assert played.returncode == 0 and suite.score(folder, salt=salt)["seeds"] == "salted"
    assert suite.score(folder)["seeds"] == "unchecked"
    assert "Without --salt" in asteroids("suite", "score", folder).stdout
    assert not any(salt.encode() in path.read_bytes() for path in folder.rglob("*.*"))
    with pytest.raises(ValueError, match="not played with this salt"):
        suite.score(folder, salt="another")
    (folder / "seeds.json").write_text('{"key": "0"}')
    with pytest.raises(ValueError, match="not one of the evaluation's"):
        suite.score(folder)
    (folder / "seeds.json").unlink()
    with pytest.raises(ValueError, match="needs this file, or its salt"):
        suite.score(folder)


def test_agent_chooses_its_observations_and_may_be_one_for_each_task(tmp_path):
    lines = ["class Bot:", "    options = {'obs_type': 'pixels', 'action_set': 'ale'}"]
    lines += ["    def __call__(self, seen):", "        return {}"]
    for action, task in enumerate(suite.TASKS):
        (tmp_path / f"{task}.py").write_text("\n".join(lines).replace("{}", str(action % 2)))
    words = ["--agent", "{task}.py:Bot", "--episodes", 1, "-o", "out"]
    assert asteroids("suite", "eval", *words, cwd=tmp_path).returncode == 0
    for action, (task, figures) in enumerate(suite.score(tmp_path / "out")["tasks"].items()):
        assert (figures["agents"], figures["obs_types"]) == ([f"{task}.py:Bot"], ["pixels"])
        (path,) = Replay.find(tmp_path / "out" / task)
        assert Replay.load(path).inputs.any() == action % 2


@pytest.mark.parametrize("options", [{"frameskip": 1}, {"action_set": "continuous"}])
def test_agent_that_the_protocol_forbids_is_refused_before_any_play(tmp_path, options):
    agent = type("Bot", (), {"options": options, "__call__": lambda *_: 0})
    with pytest.raises(ValueError, match=f"Ice-v0: .*{next(iter(options))}"):
        suite.evaluate(agent, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_folder_that_is_no_result_or_is_taken_is_named(result, tmp_path):
    (tmp_path / "empty").mkdir()
    for folder, message in [("empty", "holds no result"), ("absent", "No such file")]:
        refusal = asteroids("suite", "score", tmp_path / folder)
        assert refusal.returncode == 2 and message in refusal.stderr
    assert (
        "already holds replays"
        in asteroids("suite", "eval", "--agent", "spin", "-o", result).stderr
    )
