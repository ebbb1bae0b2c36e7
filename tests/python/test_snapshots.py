"""clone_state, restore_state, pickling and rollouts."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from helpers import ID, SHORT, actions_for, assert_same, play, python

from asteroids_rl import Agent, Game, Policy, Replay, ReplayError, Rules

HARD = {
    "obs_type": "pixels",
    "repeat_action_probability": 0.3,
    "rules": SHORT,
    "render_mode": "rgb_array",
}
MAKERS = {
    "single": lambda **options: gym.make(ID, **options),
    "next": lambda **options: gym.make_vec(ID, 3, **options),
    "same": lambda **options: gym.make_vec(ID, 3, autoreset_mode="SameStep", **options),
}


@pytest.fixture(params=MAKERS)
def env(request):
    env = MAKERS[request.param](**HARD)
    env.reset(seed=4)
    return env


def test_restored_state_has_the_same_observation_picture_and_future(env):
    for steps in (1, 9, 23, 40):
        observation = play(env, actions_for(env, steps))[-1][0]
        state, picture, actions = env.clone_state(), env.render(), actions_for(env, 60, 1)
        future = play(env, actions)
        for twin in (state, pickle.loads(pickle.dumps(state))):
            assert_same(env.restore_state(twin), observation)
            assert_same(env.render(), picture)
            assert_same(play(env, actions), future)


def test_pending_autoreset_is_part_of_the_state():
    envs = gym.make_vec(ID, 2, max_episode_steps=1)
    envs.reset(seed=0)
    envs.step([1, 1])
    twin = pickle.loads(pickle.dumps(envs))
    assert_same(twin.step([0, 0]), envs.step([0, 0]))
    assert twin.game_of(0).tick == 0


def test_deep_copy_goes_on_identically_and_independently(env):
    play(env, actions_for(env, 17))
    twin, actions = copy.deepcopy(env), actions_for(env, 80)
    assert_same(play(twin, actions), play(env, actions))
    assert twin.observation_space == env.observation_space and twin.spec == env.spec


def test_env_pickles_before_its_first_reset():
    twin = pickle.loads(pickle.dumps(gym.make(ID, frameskip=2)))
    assert twin.reset(seed=1)[1]["lives"] == 4 and twin.options["frameskip"] == 2


def test_run_pickled_at_a_random_step_resumes_in_a_new_process(env, tmp_path):
    actions, cut = actions_for(env, 150), np.random.default_rng(0).integers(20, 100)
    play(env, actions[:cut])
    (tmp_path / "in").write_bytes(pickle.dumps((env, actions[cut:])))
    script = """
import pickle, sys, pathlib
sys.path.insert(0, sys.argv[2])
from helpers import play
folder = pathlib.Path(sys.argv[1])
(folder / "out").write_bytes(pickle.dumps(play(*pickle.loads((folder / "in").read_bytes()))))
"""
    result = python("-c", script, tmp_path, __file__.rpartition("test_")[0])
    assert result.returncode == 0, result.stderr
    assert_same(pickle.loads((tmp_path / "out").read_bytes()), play(env, actions[cut:]))


def test_replay_after_a_restore_is_the_whole_episode():
    env, other = gym.make(ID), gym.make(ID)
    env.reset(seed=1)
    play(env, [9] * 200)
    other.restore_state(env.clone_state())
    play(env, [2] * 5), play(other, [4] * 5)
    other.replay().verify()
    assert other.replay().inputs.tolist() == [10] * 800 + [1] * 20


def test_chosen_slots_are_cloned_and_restored():
    envs = gym.make_vec(ID, 4)

    def seeds_after(state, slots):
        envs.reset(seed=[0, 1, 2, 3])
        envs.restore_state(state, slots)
        return [envs.game_of(slot).seed for slot in range(4)]

    envs.reset(seed=[10, 11, 12, 13])
    whole, two, one = envs.clone_state(), envs.clone_state([3, 0]), envs.clone_state([2])
    assert seeds_after(whole, [1, 3]) == [0, 11, 2, 13]
    assert seeds_after(two, np.array([1, 2])) == [0, 13, 10, 3]
    assert seeds_after(one, None) == [12] * 4
    for state, slots in [(two, None), (one, [4]), (one, [True, False, True, False])]:
        with pytest.raises((ValueError, TypeError)):
            envs.restore_state(state, slots)


def test_state_of_an_env_with_other_options_is_refused():
    env = gym.make(ID, frameskip=2)
    env.reset()
    with pytest.raises(ValueError, match="frameskip = 2, but this env has 4"):
        gym.make(ID).restore_state(env.clone_state())


@pytest.mark.parametrize("options", [HARD, {"action_set": "buttons"}], ids=["pixels", "buttons"])
def test_rollouts_equal_stepping_and_leave_the_env_alone(options):
    env = gym.make(ID, **options)
    env.reset(seed=2)
    env.step(env.action_space.sample())
    state, before = env.clone_state(), env.game.hash()
    plans = np.array([actions_for(env, 60, seed) for seed in range(6)])
    rollouts = env.rollouts(plans, reseed=False)
    assert env.game.hash() == before
    for index, plan in enumerate(plans):
        env.restore_state(state)
        results = []
        for action in plan:
            results.append(env.step(action))
            if results[-1][2]:
                break
        assert_same(rollouts.observations[index], results[-1][0])
        expected = [sum(result[1] for result in results), *results[-1][2:4], len(results)]
        assert [rollouts[field][index] for field in (0, 2, 3, 4)] == expected


def test_rollouts_hide_the_true_future_by_default_and_repeatably():
    env = gym.make(ID, rules=Rules(hyperspace_luck=63), obs_type="objects")
    landings = set()
    for seed in range(5):
        env.reset(seed=seed)
        hidden = env.rollouts([[5]]).observations[0]
        assert_same(hidden, copy.deepcopy(env).rollouts([[5]]).observations[0])
        assert (hidden[0] != env.step(5)[0][0]).any()
        landings.add(hidden[0, 1])
    assert len(landings) == 5


def test_reseeded_rollouts_meet_another_future():
    env = gym.make(ID, rules=Rules(hyperspace_luck=63))
    env.reset(seed=2)
    jump = [[5], [5]]
    true, one, same, other = (
        env.rollouts(jump, reseed=seed).observations for seed in (False, 0, 0, 1)
    )
    assert (one == same).all() and (one[0] == one[1]).all()
    assert (one != true).any() and (one != other).any()
    with pytest.raises(ReplayError, match="reseeded"):
        env.game.copy(reseed=5).replay()


@pytest.mark.parametrize(
    "twin_of", [copy.copy, copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))]
)
def test_games_replays_rules_and_agents_pickle_and_copy(twin_of):
    replay = Agent("autopilot").record(1, Rules("arcade", ammo=50, ship={"x": 5}), max_ticks=500)
    assert twin_of(replay) == replay and isinstance(twin_of(replay), Replay)
    assert twin_of(replay.rules) == replay.rules
    game = twin_of(replay.game_at(300))
    for pressed in replay.inputs[300:]:
        game.step(pressed)
    assert isinstance(game, Game) and game.hash() == replay.game_at(500).hash()
    agent = Agent(Policy.load("pretrained"))
    assert twin_of(agent).record(1, max_ticks=200) == agent.record(1, max_ticks=200)
