"""What the trainer adds to plain PPO, and its defaults."""

import dataclasses

import numpy as np
import pytest
from test_learning import CONVOLUTIONS, TINY, few_games, shaken, trainer_for, updates  # noqa: F401

from asteroids_rl import AsteroidsVectorEnv, Rules, layout
from asteroids_rl.train import baseline, checkpoint, credit, networks, options, run, train
from asteroids_rl.train.trainer import Trainer

SWAPPED_ACTIONS = [0, 1, 2, 4, 3, 5, 7, 6, 8, 10, 9, 11, 13, 12]
FIRING_ACTIONS = [1, 8, 9, 10, 11, 12, 13]


def in_a_mirror(observations):
    if observations.dtype == np.uint8:
        return observations[..., ::-1].copy()
    image = observations.copy()
    image[:, [2, 4]] *= -1
    for table in (layout.OTHERS, layout.ROCKS):
        image[:, np.arange(layout.STATE_SIZE)[table].reshape(layout.FEATURES, -1)[[1, 4]]] *= -1
    return image


@pytest.mark.parametrize(
    ("changes", "keywords"),
    [
        ({}, {}),
        ({"memory": 5, "hidden": 15}, {"env_options": {"action_set": "continuous"}}),
        ({}, {"obs_type": "pixels"}),
    ],
)
def test_trained_policy_plays_a_mirror_image_with_left_and_right_swapped(changes, keywords):
    trainer = trainer_for("Classic-v0", changes, **keywords)
    updates(trainer, 5)
    policy, image_policy = trainer.policy(), trainer.policy()
    envs = trainer_for("Classic-v0", **keywords).envs
    envs.reset(seed=0), envs.action_space.seed(0)
    for step in range(20):
        seen = envs.step(envs.action_space.sample())[0]
        outputs = policy.logits(seen, step == 0)
        image = image_policy.logits(in_a_mirror(seen), step == 0)
    assert np.abs(image - outputs).max() > 0.01
    expected = outputs[:, SWAPPED_ACTIONS] if not changes else outputs * [-1, *[1] * 7]
    np.testing.assert_allclose(image, expected, atol=1e-3)


@pytest.mark.parametrize(("rules", "obs_type"), [("classic", "state"), ("arcade", "full_state")])
def test_hits_are_rewarded_at_steps_that_fired(rules, obs_type):
    reward = {"rocks_hit": 1, "ships_lost": -100}
    envs = AsteroidsVectorEnv(8, rules=rules, reward=reward, obs_type=obs_type)
    backdating = credit.backdating(Rules(rules).to_dict(), envs.options)
    rng, lives = np.random.default_rng(0), [backdating.lives(envs.reset(seed=0)[0])]
    actions, rewards = rng.choice([3, 9], (500, 8), p=[0.8, 0.2]), []
    for action in actions:
        seen, reward, *_ = envs.step(action)
        lives.append(backdating.lives(seen)), rewards.append(reward)
    rewards, moved, fired = np.array(rewards), np.array(rewards), np.isin(actions, FIRING_ACTIONS)
    backdating.move(moved, np.array(lives))
    np.testing.assert_allclose(moved.sum(0), rewards.sum(0))
    assert ((moved < -50) == (rewards < -50)).all()
    gains, before = np.maximum(moved, 0), np.maximum(rewards, 0)
    assert before[fired].sum() < 0.5 * before.sum() and gains[fired].sum() > 0.95 * gains.sum()


@pytest.mark.parametrize(
    ("held", "expected"), [(0, [1, 0, 0, 2]), (6, [2, 0, 0, 0, 0, 0, 1, 0, 0, 0])]
)
def test_hit_moves_only_as_far_back_as_the_steps_that_are_held(held, expected):
    lives = np.array([[0.5, 0], [0.4, 0.95], [0.3, 0.85], [0.3 - 0.1, 0], [0, 0]])[:, None]
    rewards = np.array([0.0] * held + [0, 0, 1, 2])[:, None]
    credit.Backdating(None, 10).move(rewards, lives)
    assert rewards.ravel().tolist() == expected


def test_batches_follow_on_from_each_other_with_the_memory_that_played():
    trainer = trainer_for("Fog-v0")
    actor, network, layers = trainer.actor, trainer.network, trainer.learner.layers
    actor.reset(0)
    noises = [network.actions.noise(trainer.rng, (8, TINY["num_envs"])) for _ in range(3)]
    _, second, third = (actor.play(layers, noise, 0)[0] for noise in noises)
    outputs, _, memory = network.outputs(layers, second.inputs, second.memory[0], second.first)
    chances = network.actions.log_probability(outputs, second.actions)
    np.testing.assert_allclose(chances, second.log_probabilities, atol=1e-5)
    np.testing.assert_allclose(memory, third.memory[0], atol=1e-5)


def test_temperature_narrows_a_saved_gaussian():
    def outputs(temperature):
        trainer = trainer_for("Stick-v0", {"temperature": temperature})
        return shaken(trainer).logits(trainer.envs.reset(seed=0)[0])

    change = outputs(0.25) - outputs(1)
    np.testing.assert_allclose(change - ([0] * 4 + [np.log(0.5)] * 4), 0, atol=1e-5)


@pytest.mark.parametrize(("obs_type", "steps"), [(None, 10**6), (None, 10**8), ("pixels", 10**7)])
def test_train_and_suite_train_have_the_same_defaults(tmp_path, monkeypatch, obs_type, steps):
    jobs, runs = [], []
    monkeypatch.setattr(baseline, "_run_all", lambda left, _: jobs.extend(left))
    monkeypatch.setattr(baseline, "_plot", lambda *_: None)
    monkeypatch.setattr(run, "_run", lambda trainer, *_: runs.append(trainer.run))
    baseline.train(tmp_path / "suite", steps=steps, obs_type=obs_type, tasks=["Ice-v0"])
    train(env="Ice-v0", steps=steps, obs_type=obs_type, output=tmp_path / "one")
    assert runs == [jobs[0].run]


def test_pixel_checkpoint_with_no_hyperparameters_resumes_on_its_convolutions(tmp_path):
    first = CONVOLUTIONS | {"temperature": 1}
    old = Trainer(options.new_run(0, obs_type="pixels", hyperparameters=first))
    checkpoint.save(tmp_path, dataclasses.replace(old.run, hyperparameters={}), old.learner)
    resumed = Trainer(*checkpoint.load(tmp_path))
    assert isinstance(resumed.network, networks.PixelNetwork)
    seen = old.envs.reset(seed=0)[0]
    assert (resumed.policy().logits(seen) == old.policy().logits(seen)).all()


def test_each_seed_builds_one_trainer(tmp_path, monkeypatch):
    built = []
    monkeypatch.setattr(run, "Trainer", lambda it: built.append(it.seed) or Trainer(it))
    monkeypatch.setattr(run, "_run", lambda *_: 0.0)
    monkeypatch.setattr(run.curves, "plot", lambda *_: None)
    train(steps=1, seed=3, seeds=2, hyperparameters=TINY, output=tmp_path)
    assert built == [3, 4]
