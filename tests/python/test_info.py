"""The info of single and vector envs."""

import json
import pickle

import gymnasium as gym
import pytest
from helpers import ID, SHORT, actions_for, assert_same, play

WEIGHTS = {
    "points": 1,
    "rocks_hit": 1e4,
    "ships_lost": 1e6,
    "shots_fired": 1e8,
    "ticks_alive": 0.25,
}


@pytest.mark.parametrize("seed", [0, 2**64 - 1])
@pytest.mark.parametrize("detail", [None, "full"])
def test_one_envs_info_is_json(seed, detail):
    env = gym.make(ID, rules=SHORT, repeat_action_probability=0.25, info=detail)
    infos = [env.reset(seed=seed)[1], *(it[-1] for it in play(env, actions_for(env, 300)))]
    assert json.loads(json.dumps(infos)) == infos == pickle.loads(pickle.dumps(infos))
    assert infos[0]["seed"] == seed and any("deaths" in info for info in infos)


def test_gymnasiums_own_vector_env_holds_any_seed():
    seeds = [1, 2**64 - 1, 2**63]
    assert gym.make_vec(ID, 3, "sync").reset(seed=seeds)[1]["seed"].tolist() == seeds


def test_full_info_has_the_same_keys_always_and_the_terms_of_the_reward():
    env = gym.make(ID, rules=SHORT, repeat_action_probability=0.25, reward=WEIGHTS, info="full")
    keys, results = list(env.reset(seed=0)[1]), play(env, actions_for(env, 1000))
    assert all(list(result[-1]) == keys for result in results)
    steps = [result for result in results if len(result) == 5]
    for _, reward, _, _, info in steps:
        assert reward == sum(weight * info[term] for term, weight in WEIGHTS.items())
    assert all(any(step[4][term] for step in steps) for term in WEIGHTS)
    assert list(pickle.loads(pickle.dumps(env)).reset()[1]) == keys


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_full_info_of_the_native_vector_env_is_gymnasiums(mode):
    options = {"rules": SHORT, "repeat_action_probability": 0.25, "info": "full"}
    native = gym.make_vec(ID, 5, autoreset_mode=mode, **options)
    sync = gym.make_vec(ID, 5, "sync", vector_kwargs={"autoreset_mode": mode}, **options)
    assert_same(native.reset(seed=list(range(5))), sync.reset(seed=list(range(5))))
    actions = actions_for(native, 200)
    assert_same(play(native, actions), play(sync, actions))


def test_unknown_detail_is_refused():
    with pytest.raises(ValueError, match='info must be "full" or None'):
        gym.make(ID, info="all")
