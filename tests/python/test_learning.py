"""The trainer's memory, continuous actions, constraint and settings."""

import csv
import json
import pickle

import gymnasium as gym
import numpy as np
import pytest
from helpers import SHORT, asteroids

from asteroids_rl import Agent, Policy, evaluate, suite
from asteroids_rl.train import checkpoint, options, ppo, report, selection, train
from asteroids_rl.train.trainer import Trainer

TINY = {"num_envs": 32, "horizon": 8, "minibatch": 128, "hidden": 16}
CONVOLUTIONS = {"patches": 0, "mirror": 0}


@pytest.fixture(autouse=True)
def few_games(monkeypatch):
    monkeypatch.setattr(selection, "VALIDATION_GAMES", 2)
    monkeypatch.setattr(report, "FINAL_GAMES", 2)
    monkeypatch.setattr(report, "GIF_TICKS", 2)


def trainer_for(env, hyperparameters=(), **keywords):
    changes = TINY | dict(hyperparameters)
    return Trainer(options.new_run(0, env, hyperparameters=changes, **keywords))


def updates(trainer, count):
    stream = ppo.learn(trainer.actor, trainer.learner, trainer.rng, lambda: 1.0)
    made = [next(stream) for _ in range(count)]
    trainer.learner = made[-1].learner
    return made


def shaken(trainer):
    """The policy, with no layer left near zero."""
    rng, layers = trainer.rng, trainer.learner.layers
    layers = [
        tuple(it + rng.normal(0, 0.05, it.shape).astype("f4") for it in one) for one in layers
    ]
    trainer.learner = trainer.learner._replace(layers=layers)
    return trainer.policy()


@pytest.mark.parametrize(
    ("env", "keywords"),
    [
        ("Classic-v0", {}),
        ("Classic-v0", {"obs_type": "pixels"}),
        ("Classic-v0", {"obs_type": "pixels", "hyperparameters": CONVOLUTIONS}),
        ("Sniper-v0", {}),
        ("Fog-v0", {}),
        ("Fog-v0", {"obs_type": "pixels"}),
        ("Stick-v0", {}),
        ("Shift-v0", {"env_options": {"observe_rules": True}}),
    ],
)
def test_saved_policy_gives_the_trained_networks_outputs(env, keywords):
    trainer = trainer_for(env, **keywords)
    policy, envs, network = shaken(trainer), trainer.envs, trainer.network
    envs.reset(seed=0), envs.action_space.seed(0)
    seen = np.array([envs.step(envs.action_space.sample())[0] for _ in range(130)][-6:])
    first = trainer.rng.random(seen.shape[:2]) < 0.2
    first[0] = True
    memory = np.ones((envs.num_envs, network.memory), "f4")
    theirs = network.outputs(trainer.learner.layers, network.inputs(seen), memory, first)[0]
    ours = np.array([policy.logits(*step) for step in zip(seen, first, strict=True)])
    temperature = trainer.settings.temperature
    if env == "Stick-v0":
        units = network.actions.units
        log_deviations = ours[..., 4:] - np.log(units * temperature**0.5)
        ours = np.concatenate([ours[..., :4] / units, log_deviations], -1)
    else:
        ours *= temperature
    np.testing.assert_allclose(ours[..., : theirs.shape[-1]], theirs, atol=1e-3, rtol=1e-3)


def test_policy_with_memory_plays_the_same_called_or_natively():
    layers = [(np.random.default_rng(0).normal(size=(592, 8)), np.zeros(8))]
    layers.append((np.random.default_rng(1).normal(size=(12, 14)), np.zeros(14)))
    gru = [(np.random.default_rng(2).normal(size=(it, 12)), np.zeros(12)) for it in (8, 4)]
    fog = gym.make("AsteroidsRL/Fog-v0").options
    policy = Policy.from_layers(layers, memory=(0, gru), greedy=True, **fog)
    batched = type("Batch", (), {"act_batch": staticmethod(policy)})()
    native, called = (evaluate(agent, "Fog-v0", 3).replays for agent in (policy, batched))
    assert all(one.diff(other) is None for one, other in zip(native, called, strict=True))
    assert Agent(policy).record(native[0].seed, native[0].rules).diff(native[0]) is None

    seen = native[0].transitions().observations[0]
    with pytest.raises(TypeError, match="has a memory"):
        policy(seen)
    with pytest.raises(ValueError, match="number of rows is new"):
        policy(seen, first=False)
    fresh = policy.logits(seen, first=True)
    twin = pickle.loads(pickle.dumps(policy))
    later = policy.logits(seen, first=False)
    assert (later == twin.logits(seen, first=False)).all() and (later != fresh).any()
    for memory in [(1, gru), (0, gru[::-1])]:
        with pytest.raises(ValueError, match="its memory must"):
            Policy.from_layers(layers, memory=memory, **fog)


def test_continuous_policy_samples_its_gaussian():
    biases = np.array([0.25, 0.5, 0.5, -9, np.log(0.1), np.log(0.01), 0, 0])
    layers, seen = [(np.zeros((160, 8)), biases)], np.zeros((20_000, 160), "f4")
    actions = Policy.from_layers(layers, action_set="continuous")(seen)
    np.testing.assert_allclose(actions.mean(0), [0.25, 0.5, 2 * 0.6915 - 1, -1], atol=0.02)
    np.testing.assert_allclose(actions.std(0)[:2], [0.1, 0.01], rtol=0.05)
    greedy = Policy.from_layers(layers, action_set="continuous", greedy=True)
    assert greedy(seen[0]).tolist() == [0.25, 0.5, 1, -1]


def test_continuous_learner_finds_the_level_that_pays():
    # Each tick of thrust pays, and each shot costs.
    reward = {"thrust": 0.25, "shots_fired": -1}
    trainer = trainer_for("Stick-v0", {"discount": 0.5}, reward=reward)
    updates(trainer, 60)
    actions = trainer.policy()(trainer.envs.reset(seed=1)[0])
    assert actions[:, 1].mean() > 0.7 and (actions[:, 2] > 0).mean() < 0.2


def test_constraint_holds_a_learner_to_a_limit_that_it_would_break():
    task = {"cost": {"thrust": 1}, "cost_limit": 10, "max_episode_ticks": 32}

    def cost(cost_rate):
        changes = {"cost_rate": cost_rate, "discount": 0.5}
        trainer = trainer_for("Classic-v0", changes, env_options=task, reward={"thrust": 0.1})
        return np.mean([game.cost for it in updates(trainer, 300)[100:] for game in it.episodes])

    assert cost(0.2) < 10 < 25 < cost(0)


def test_settings_are_kept_with_each_seeds_run_and_logged_at_fixed_steps(tmp_path):
    keywords = {"hyperparameters": TINY, "reward": {"points": 0.5}, "rules": SHORT}
    train(steps=2048, seed=3, seeds=2, output=tmp_path, **keywords)
    assert {path.name for path in tmp_path.iterdir()} == {"seed-3", "seed-4", "curve.png"}
    train(steps=1024, resume=tmp_path / "seed-4")
    for seed, steps in [(3, [1024, 2048]), (4, [1024, 2048, 3072])]:
        folder = tmp_path / f"seed-{seed}"
        settings, run = (
            json.loads((folder / "settings.json").read_text()),
            checkpoint.load(folder)[0],
        )
        assert (settings["seed"], settings["reward"], run.reward) == (seed, *[{"points": 0.5}] * 2)
        assert TINY.items() <= settings["hyperparameters"].items() == run.hyperparameters.items()
        with (folder / "log.csv").open() as file:
            assert [int(row["steps"]) for row in csv.DictReader(file)] == steps


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--set learnig_rate=1", "did you mean 'learning_rate'"),
        ("--set rocks=2.5", "rocks must be a whole number from 1 to 64"),
        ("--set rocks=17", 'for more, use "full_state"'),
        ("--env Duel-v0 --set mirror=1", "needs a game of one player"),
        ("--obs-type pixels --set patches=0", "needs mirror = 0"),
        ("--set memory=8,minibatch=100", "a multiple of horizon"),
        ("--reward point=1", 'did you mean "points"'),
        ("--set discount", "a name, = and a number"),
    ],
)
def test_bad_setting_is_refused_before_a_folder_is_made(tmp_path, words, message):
    result = asteroids("train", *words.split(), cwd=tmp_path)
    assert result.returncode == 2 and message in result.stderr and not list(tmp_path.iterdir())


def test_baseline_learns_each_task_as_it_is_and_validates_on_no_held_out_rules():
    runs = {task: options.new_run(0, task) for task in suite.TASKS}
    assert runs["Sparse-v1"].reward == {"waves_cleared": 1}
    assert [task for task, run in runs.items() if run.hyperparameters["memory"]] == ["Fog-v0"]
    shift = runs["Shift-v1"]
    for game in selection.play("spin", shift, 5, selection.VALIDATION_SALT).replays:
        assert game.rules.shot_speed <= shift.options["random_rules"]["shot_speed"]["max"]
