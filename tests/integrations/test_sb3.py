"""The Stable-Baselines3 adapter."""

import pickle

import gymnasium as gym
import numpy as np
import pytest
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor, VecNormalize

from asteroids_rl import Replay
from asteroids_rl.sb3 import make_vec_env

ID = "AsteroidsRL/Classic-v0"


def pair(count=4, seed=7, **options):
    """Ours, and SB3's own over single envs, with the same seed for each env."""
    ours = make_vec_env(ID, count, **options)
    theirs = DummyVecEnv([lambda: gym.make(ID, **options)] * count)
    theirs._seeds = list(ours.seed(seed))
    return ours, theirs


def assert_same(ours, theirs):
    assert type(ours) is type(theirs)
    if isinstance(ours, dict):
        assert ours.keys() == theirs.keys()
        for key in ours:
            assert_same(ours[key], theirs[key])
    elif isinstance(ours, list | tuple):
        for one, other in zip(ours, theirs, strict=True):
            assert_same(one, other)
    else:
        np.testing.assert_array_equal(ours, theirs, strict=True)


def play_both(ours, theirs, steps):
    """Returns the `TimeLimit.truncated` of each episode that ended."""
    ours.action_space.seed(0)
    assert_same(ours.reset(), theirs.reset())
    assert_same(ours.reset_infos, theirs.reset_infos)
    endings = []
    for _ in range(steps):
        actions = np.array([ours.action_space.sample() for _ in range(ours.num_envs)])
        _, _, dones, infos = result = ours.step(actions)
        assert_same(result, theirs.step(actions))
        assert_same(ours.reset_infos, theirs.reset_infos)
        endings += [infos[index]["TimeLimit.truncated"] for index in np.flatnonzero(dones)]
    return endings


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"obs_type": "objects", "reward_clip": True},
        {"obs_type": "pixels", "repeat_action_probability": 0.25},
        {"obs_type": "rgb", "screen_size": 64},
        {"action_set": "buttons", "repeat_action_probability": 0.25, "reward": {"points": 0.1}},
    ],
)
def test_it_equals_dummy_vec_env_through_terminations_and_truncations(options):
    ours, theirs = pair(terminal_on_life_loss=True, max_episode_ticks=150, **options)
    assert (ours.observation_space, ours.action_space) == (
        theirs.observation_space,
        theirs.action_space,
    )
    assert set(play_both(ours, theirs, 160)) == {False, True}


def test_a_step_limit_truncates_as_gymnasiums_wrapper_does():
    ours, theirs = pair(max_episode_steps=5)
    ours.reset(), theirs.reset()
    for _ in range(12):
        mine, other = ours.step(np.ones(4, int)), theirs.step(np.ones(4, int))
        assert_same(mine[:3], other[:3])
        assert [it["TimeLimit.truncated"] for it in mine[3]] == list(other[2])


def test_seeds_and_options_apply_once_at_the_next_reset():
    ours, theirs = pair(2, seed=[0, 2**64 - 1])
    for envs in (ours, theirs):
        envs.set_options([{"rules": {"ships": 9}}, {}])
    play_both(ours, theirs, 3)
    assert [(it["seed"], it["lives"]) for it in ours.reset_infos] == [(0, 9), (2**64 - 1, 4)]
    play_both(ours, theirs, 3)
    assert ours.reset_infos[0]["seed"] != 0

    ours.seed([5, 6])
    assert ours.step(np.zeros(2, int))[3][0]["seed"] != 5
    ours.reset()
    assert [game.tick for game in ours.get_attr("game")] == [0, 0]
    assert [it["seed"] for it in ours.reset_infos] == [5, 6]


def test_neighbouring_and_absent_seeds_share_no_games():
    seeds = set()
    for seed in (0, 1, None, None):
        envs = make_vec_env("Classic-v0", 8, seed)
        envs.reset()
        seeds |= {info["seed"] for info in envs.reset_infos}
    assert len(seeds) == 32


def test_a_seed_gives_the_games_of_the_gymnasium_vector_env():
    assert_same(make_vec_env(ID, 3, seed=0).reset(), gym.make_vec(ID, 3).reset(seed=0)[0])


def test_a_later_step_leaves_earlier_results_alone():
    envs = make_vec_env(ID, 2, seed=0)
    envs.reset()
    result = envs.step(np.array([2, 3]))
    kept = pickle.loads(pickle.dumps(result))
    envs.step(np.array([8, 9]))
    assert_same(result, kept)


def test_attributes_and_methods_reach_the_chosen_games():
    ours, theirs = pair(render_mode="rgb_array")
    play_both(ours, theirs, 10)
    for name in ("render_mode", "options", "metadata", "action_space"):
        assert ours.get_attr(name, [1, 3]) == theirs.get_attr(name, [1, 3])
    assert ours.get_attr("game", 2)[0].hash() == theirs.get_attr("game", 2)[0].hash()
    for name in ("replay", "get_action_meanings"):
        assert ours.env_method(name, indices=[3, 0]) == theirs.env_method(name, indices=[3, 0])
    plans = np.ones((2, 9), int)
    assert_same(ours.env_method("rollouts", plans), theirs.env_method("rollouts", plans))
    assert_same(ours.render(), theirs.render())
    assert (ours.has_attr("replay"), ours.has_attr("action_masks")) == (True, False)


def test_one_game_goes_back_to_its_cloned_state():
    envs = make_vec_env(ID, 3, seed=0)
    first = envs.reset()
    [state] = envs.env_method("clone_state", indices=1)
    envs.step(np.full(3, 8))
    assert_same(envs.env_method("restore_state", state, indices=1), [first[1]])
    assert [game.tick for game in envs.get_attr("game")] == [4, 0, 4]


def test_set_attr_keeps_your_values_and_refuses_settings_that_it_cannot_change():
    envs = make_vec_env(ID, 2)
    envs.set_attr("level", 1)
    envs.set_attr("level", 2, indices=1)
    assert envs.get_attr("level") == [1, 2]
    for name in ("frameskip", "rules", "render_mode"):
        with pytest.raises(AttributeError, match=name):
            envs.set_attr(name, 1)


def test_vec_normalize_sees_what_it_sees_over_dummy_vec_env():
    ours, theirs = map(VecNormalize, pair(max_episode_ticks=40))
    assert_same(ours.reset(), theirs.reset())
    for step in range(25):
        assert_same(ours.step(np.full(4, step % 14)), theirs.step(np.full(4, step % 14)))


def test_evaluate_policy_reports_the_scores_of_the_recorded_replays(tmp_path):
    class Spinner:
        def predict(self, observations, **_):
            return np.full(len(observations), 9), None

    envs = VecMonitor(make_vec_env(ID, 1, seed=0, record_dir=tmp_path))
    scores, _ = evaluate_policy(Spinner(), envs, 3, return_episode_rewards=True)
    envs.close()
    replays = [Replay.load(path) for path in Replay.find(tmp_path)]
    assert sorted(scores) == sorted(it.score for it in replays if it.end_reason == "game over")


def test_a_pickled_copy_goes_on_identically():
    envs = make_vec_env(ID, 2, seed=0, repeat_action_probability=0.5)
    envs.reset()
    envs.step(np.array([8, 9]))
    assert_same(pickle.loads(pickle.dumps(envs)).step([1, 2]), envs.step([1, 2]))


def test_misuse_is_refused_by_name():
    with pytest.raises(TypeError, match="copy"):
        make_vec_env(ID, 2, copy=False)
    with pytest.raises(ValueError, match="seed"):
        make_vec_env(ID, 2, seed=-1)
    envs = make_vec_env(ID, 2)
    with pytest.raises(gym.error.ResetNeeded):
        envs.step(np.zeros(2, int))
    envs.set_options({"ships": 2})
    with pytest.raises(ValueError, match="ships"):
        envs.reset()


def test_unseeded_envs_draw_from_numpys_generator_as_sb3s_own_do():
    def seeds(numpy_seed):
        np.random.seed(numpy_seed)  # noqa: NPY002
        envs = make_vec_env(ID, 3)
        envs.reset()
        return [info["seed"] for info in envs.reset_infos], envs.seed()

    assert seeds(1) == seeds(1) != seeds(2)


def test_wrapper_attributes_are_reached_as_on_any_gymnasium_env():
    envs = make_vec_env(ID, 2, frameskip=3)
    assert [it["frameskip"] for it in envs.env_method("get_wrapper_attr", "options")] == [3, 3]
    envs.env_method("set_wrapper_attr", "level", 7, indices=1)
    assert envs.env_method("has_wrapper_attr", "level") == [False, True]


def test_one_seat_of_a_duel_steps_as_dummy_vec_env_does():
    duel, options = "AsteroidsRL/Duel-v0", {"opponents": "random", "rules": {"time_limit": 2}}
    ours = make_vec_env(duel, 3, **options)
    theirs = DummyVecEnv([lambda: gym.make(duel, **options)] * 3)
    theirs._seeds = list(ours.seed(7))
    assert_same(ours.reset(), theirs.reset())
    assert play_both(ours, theirs, 70) == [False] * 6


def test_opponents_can_be_changed_through_a_wrapper():
    envs = VecMonitor(make_vec_env("Duel-v0", 2))
    envs.set_opponents("spin")
    envs.reset()
    assert [it.metadata["agents"] for it in envs.env_method("replay")] == [[None, "spin"]] * 2
