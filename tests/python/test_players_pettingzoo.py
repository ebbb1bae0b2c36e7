"""asteroids_rl.pettingzoo, against PettingZoo's own tests and against the native batch."""

import pickle

import numpy as np
import pytest
from helpers import actions_for, assert_same
from pettingzoo import test as theirs
from players import AMBUSH, FIRE, IDS, NOOP, brawl

import asteroids_rl
from asteroids_rl import make_multi_vec
from asteroids_rl.pettingzoo import env as turn_based_env
from asteroids_rl.pettingzoo import parallel_env

KILL = {"player_0": FIRE, "player_1": NOOP}


def play(env, steps):
    """Every result of random play, through the ends of episodes."""
    results = []
    for actions in np.random.default_rng(0).integers(14, size=(steps, env.max_num_agents)):
        if not env.agents:
            results.append(env.reset())
        results.append(env.step(dict(zip(env.agents, actions, strict=True))))
    return results


@pytest.mark.parametrize("name", IDS)
def test_pettingzoos_own_tests_pass(name):
    def parallel():
        return parallel_env(name, max_episode_ticks=120)

    def turn_based():
        return turn_based_env(name, max_episode_ticks=120)

    theirs.parallel_api_test(parallel(), 100)
    theirs.parallel_seed_test(parallel)
    theirs.api_test(turn_based(), 100)
    theirs.seed_test(turn_based, 100)
    theirs.state_test(turn_based(), parallel())


def test_seed_decides_many_episodes():
    def episodes(seed):
        env = parallel_env(rules=brawl(3), repeat_action_probability=0.25)
        return [env.reset(seed=seed), *play(env, 400)]

    first = episodes(1)
    assert len({result[-1]["player_0"]["seed"] for result in first}) > 5
    assert_same(first, episodes(1))
    assert not np.array_equal(first[-1][0]["player_0"], episodes(2)[-1][0]["player_0"])


@pytest.mark.parametrize("action_set", ["ale", "buttons", "continuous"])
def test_it_equals_the_native_batch(action_set):
    options = {"rules": brawl(4, teams=2), "action_set": action_set, "info": "full"}
    env, envs = parallel_env("Teams-v0", **options), make_multi_vec("Teams-v0", **options)
    env.reset(seed=3), envs.reset(seed=[3])
    for actions in actions_for(envs, 75):
        ours = env.step(dict(zip(env.agents, actions[0], strict=True)))
        *arrays, info = envs.step(actions)
        for by_name, array in zip(ours, arrays, strict=False):
            assert (np.array(list(by_name.values())) == array[0]).all()
        for key in ("score", "lives", "kills", "result"):
            assert [it[key] for it in ours[4].values()] == info[key][0].tolist()
        assert_same(env.state(), envs.state()[0])
        if not env.agents:
            break
    assert env.game.over and env.replay() == envs.replay(0)


@pytest.mark.parametrize("info", [None, "full"])
@pytest.mark.parametrize("action_set", ["ale", "continuous"])
def test_infos_are_flat_and_a_resets_has_every_key(info, action_set):
    options = {"info": info, "action_set": action_set, "repeat_action_probability": 0.1}
    env = parallel_env(rules=AMBUSH, cost={"thrust": 1}, **options)
    first = env.reset(seed=0)[1]["player_1"]
    fire = FIRE if action_set == "ale" else [0, 0, 1, 0]
    while env.agents:
        last = env.step({"player_0": fire, "player_1": np.zeros_like(fire)})[4]["player_1"]
    assert {key: np.shape(it) for key, it in first.items()} == {
        key: np.shape(it) for key, it in last.items()
    }
    assert [first[key] for key in ("ticks", "result", "deaths_ship_shot")] == [0, 0, 0]
    assert [last[key] for key in ("result", "deaths_ship_shot")] == [-1, 1]


def test_player_with_no_ship_left_stays_an_agent_until_all_end():
    env = parallel_env(rules=AMBUSH.replace(last_team_wins=False, time_limit=2))
    env.reset(seed=0)
    for _ in range(29):
        *_, terminations, _, infos = env.step(KILL)
    assert infos["player_1"]["lives"] == 0 and not any(terminations.values())
    assert env.agents == ["player_0", "player_1"]
    assert all(env.step(KILL)[2].values()) and env.agents == []


def test_restoring_a_state_brings_the_agents_back():
    env = parallel_env(rules=AMBUSH)
    opening, state = env.reset(seed=0)[0], env.clone_state()
    while env.agents:
        env.step(KILL)
    assert_same(env.restore_state(state), opening)
    assert env.agents == env.possible_agents


def turns(env, count):
    """What `last()` gives at each turn, where player 0 fires."""
    seen = []
    for agent in env.agent_iter(count):
        seen.append((agent, list(env.agents), dict(env.rewards), env.last()))
        env.step(None if any(seen[-1][-1][2:4]) else KILL[agent])
    return seen


def test_turn_based_env_goes_on_from_a_state_of_any_turn():
    env, other = (turn_based_env(rules=AMBUSH, reward={"ticks_alive": 1}) for _ in range(2))
    env.reset(seed=0), other.reset(seed=1)
    expected = turns(env, 1000)
    assert not env.agents and expected[-1][-1][-1]["result"] == -1
    for turn in [0, 1, 2, 5, len(expected) - 2, len(expected) - 1]:
        env.reset(seed=0), turns(env, turn)
        other.unwrapped.restore_state(pickle.loads(pickle.dumps(env.unwrapped.clone_state())))
        assert_same(turns(other, 1000), expected[turn:])


def test_max_cycles_is_pettingzoos_limit():
    theirs.max_cycles_test(asteroids_rl.pettingzoo)
    with pytest.raises(TypeError, match="give only one"):
        parallel_env(max_cycles=1, max_episode_steps=2)


def test_a_reset_laid_over_the_last_info_keeps_the_result():
    env = parallel_env(rules=AMBUSH)
    env.reset(seed=0)
    while env.agents:
        last = env.step(KILL)[4]["player_0"]
    first = env.reset()[1]["player_0"]
    assert first.keys() == last.keys() and first["seed"] == env.replay().seed != last["seed"]
    assert (last | first)["result"] == 1 and (last | first)["ticks"] == last["ticks"]


def test_pickled_env_goes_on_identically():
    env = parallel_env(rules=brawl(3), repeat_action_probability=0.25)
    env.reset(seed=0), play(env, 20)
    twin = pickle.loads(pickle.dumps(env))
    assert_same(play(twin, 100), play(env, 100))


@pytest.mark.parametrize(
    ("actions", "error"),
    [({"player_0": 0}, ValueError), (KILL | {"player_2": 0}, ValueError), ([0, 0], TypeError)],
)
def test_actions_must_name_every_player(actions, error):
    env = parallel_env(rules=AMBUSH)
    env.reset(seed=0)
    with pytest.raises(error, match=r"keys \('player_0', 'player_1'\)"):
        env.step(actions)
    assert env.game.tick == 0
