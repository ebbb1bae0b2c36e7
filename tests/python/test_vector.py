"""The native vector env."""

import os
import sys
import threading
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from helpers import ID, SHORT, actions_for, assert_same, play, python

from asteroids_rl import AsteroidsVectorEnv, Rules


def hashes(envs):
    return [envs.game_of(slot).hash() for slot in range(envs.num_envs)]


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"repeat_action_probability": 0.3, "max_episode_ticks": 90},
        {"repeat_action_probability": 0.3, "action_set": "buttons", "obs_type": "pixels"},
        {"obs_type": "objects", "max_episode_ticks": 4},
        {"obs_type": "rgb", "screen_size": 32},
    ],
    ids=str,
)
def test_equals_sync_vector_env_step_for_step(mode, options):
    options = {**options, "rules": SHORT}
    ours = gym.make_vec(ID, 4, autoreset_mode=mode, **options)
    theirs = gym.make_vec(ID, 4, "sync", {"autoreset_mode": mode}, **options)
    assert isinstance(ours, AsteroidsVectorEnv)
    assert ours.metadata["autoreset_mode"] is ours.autoreset_mode is mode
    assert (ours.observation_space, ours.action_space) == (
        theirs.observation_space,
        theirs.action_space,
    )
    seeds = [3, 0, 2**64 - 1, 7]
    assert_same(ours.reset(seed=seeds), theirs.reset(seed=seeds))
    ends = 0
    for step, action in enumerate(actions_for(ours, 200)):
        result = ours.step(action)
        assert_same(result, theirs.step(action), f"step {step}")
        ended = result[2] | result[3]
        ends += ended.sum()
        if mode is AutoresetMode.DISABLED and ended.any():
            assert_same(*(envs.reset(options={"reset_mask": ended}) for envs in (ours, theirs)))
    assert ends > 8


def scribble_on(value):
    if isinstance(value, dict):
        for item in value.values():
            scribble_on(item)
    else:
        value[...] = 1


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize("info", [None, "full"])
def test_threads_give_the_same_infos_in_arrays_that_are_used_again(mode, info):
    options = {"rules": SHORT, "frameskip": 16, "cost": {"ships_lost": 1}, "info": info}
    ours, theirs = (
        gym.make_vec(ID, 701, num_threads=threads, autoreset_mode=mode, **options)
        for threads in (3, 1)
    )
    assert_same(ours.reset(seed=0), theirs.reset(seed=0))
    steps_with_ends = 0
    for step, action in enumerate(actions_for(ours, 15)):
        result = ours.step(action)
        assert_same(result, theirs.step(action), f"step {step}")
        steps_with_ends += result[2].any()
        scribble_on(result[4])
    assert steps_with_ends > 5


def test_int_seeds_share_no_games_and_unseeded_batches_differ():
    runs = [
        gym.make_vec(ID, 64).reset(seed=seed)[1]["seed"]
        for seed in (0, 1, np.int64(2), None, None, [None] * 64)
    ]
    seeds = np.concatenate(runs).tolist()
    assert len(set(seeds)) == 6 * 64 and all(2**62 <= seed < 2**63 for seed in seeds)
    assert gym.make_vec(ID, 8).reset(seed=0)[1]["seed"].tolist() == seeds[:8]


def test_max_episode_steps_truncates():
    envs = gym.make_vec(ID, 2, max_episode_steps=3)
    envs.reset(seed=0)
    assert [envs.step([0, 0])[3].all() for _ in range(8)] == [0, 0, 1, 0, 0, 0, 1, 0]


@pytest.mark.parametrize(("count", "options"), [(3000, {}), (200, {"obs_type": "pixels"})])
def test_threads_never_change_a_result(count, options):
    runs = []
    for threads in (1, 2, 7):
        envs = gym.make_vec(
            ID, count, num_threads=threads, rules=SHORT, autoreset_mode="SameStep", **options
        )
        runs.append([envs.reset(seed=1), *play(envs, actions_for(envs, 25))[::8], hashes(envs)])
    assert_same(runs[0], runs[1])
    assert_same(runs[0], runs[2])


def arrays_in(value):
    if isinstance(value, np.ndarray) and value.dtype != object:
        yield value
    elif isinstance(value, dict | tuple | list | np.ndarray):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from arrays_in(inner)


@pytest.mark.parametrize(
    "make", [gym.make, lambda *a, **k: gym.make_vec(*a, 3, autoreset_mode="SameStep", **k)]
)
def test_nothing_returned_shares_memory_with_an_earlier_return(make):
    env = make(ID, max_episode_ticks=8, repeat_action_probability=0.1, action_set="buttons")
    arrays = list(arrays_in([env.reset(seed=0), play(env, actions_for(env, 4))]))
    assert not any(np.shares_memory(a, b) for i, a in enumerate(arrays) for b in arrays[:i])


@pytest.mark.parametrize(
    "hold", [lambda it: it, lambda it: it[1:][..., 3:], memoryview, np.from_dlpack]
)
@pytest.mark.parametrize("make", [gym.make, lambda id: gym.make_vec(id, 3)])
def test_observations_are_not_overwritten_while_anything_refers_to_them(make, hold):
    env = make(ID)
    held = hold(env.reset(seed=0)[0])
    before = np.array(held)
    for action in actions_for(env, 10):
        env.step(action)
    assert_same(np.array(held), before)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    "spoil",
    [
        lambda it: it.setflags(write=False),
        lambda it: it.resize(1, refcheck=False),
        lambda it: setattr(it, "dtype", f"u{it.itemsize}"),
        lambda it: it.fill(1),
    ],
)
def test_what_is_done_to_a_step_s_arrays_does_not_reach_later_steps(spoil):
    spoilt, clean = (gym.make_vec(ID, 3, max_episode_ticks=12) for _ in range(2))
    spoilt.reset(seed=0), clean.reset(seed=0)
    for action in actions_for(clean, 12):
        result = spoilt.step(action)
        assert_same(result, clean.step(action))
        assert all(array.flags.writeable for array in arrays_in(result))
        for array in arrays_in(result):
            spoil(array)


@pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="needs /proc and two cores"
)
@pytest.mark.parametrize(("share", "helpers"), [("1", 0), ("2", 1)])
def test_default_threads_keep_to_a_worker_s_share(monkeypatch, share, helpers):
    monkeypatch.setenv("OMP_NUM_THREADS", share)
    before = set(Path("/proc/self/task").iterdir())
    envs = gym.make_vec(ID, 8192)
    envs.reset(seed=0)
    assert len(set(Path("/proc/self/task").iterdir()) - before) == helpers


def test_copy_false_reuses_the_observations():
    reusing, copying = gym.make_vec(ID, 3, copy=False), gym.make_vec(ID, 3)
    first = reusing.reset(seed=0)[0]
    copying.reset(seed=0)
    assert reusing.step([1, 2, 3])[0] is first
    assert_same(first, copying.step([1, 2, 3])[0])
    first.flags.writeable, before = False, first.copy()
    assert_same(reusing.step([1, 2, 3])[0], copying.step([1, 2, 3])[0])
    assert_same(first, before)


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", ">i4"])
def test_any_integer_dtype_and_layout_works(dtype):
    for action_set in ("ale", "buttons"):
        one, other = (gym.make_vec(ID, 6, action_set=action_set) for _ in range(2))
        one.reset(seed=0), other.reset(seed=0)
        action = actions_for(one, 1)[0]
        odd = np.asfortranarray(action[::-1].astype(dtype))[::-1]
        assert_same(one.step(action.tolist()), other.step(odd))


@pytest.mark.parametrize(
    ("action_set", "action"),
    [
        ("ale", a)
        for a in (
            [0, 0],
            [[0, 0, 0]],
            0,
            [0, 0, 14],
            [0, -1, 0],
            [0.0, 1.0, 2.0],
            [True] * 3,
            ["a"] * 3,
            None,
        )
    ]
    + [("ale", np.array([0, 0, 2**64 - 1], np.uint64)), ("ale", np.array([0, 0, 2**32], np.int64))]
    + [
        ("buttons", a)
        for a in ([0, 1, 0], np.full((3, 5), 2), np.full((3, 5), 0.5), np.zeros((5, 3), int))
    ],
)
def test_misused_step_raises_and_no_slot_has_moved(action_set, action):
    envs = gym.make_vec(ID, 3, action_set=action_set)
    with pytest.raises(gym.error.ResetNeeded):
        envs.step(envs.action_space.sample())
    envs.reset(seed=0)
    before = hashes(envs)
    with pytest.raises((ValueError, TypeError)):
        envs.step(action)
    assert hashes(envs) == before


def test_disabled_autoreset_refuses_to_step_an_ended_env():
    envs = gym.make_vec(ID, 2, autoreset_mode="Disabled", max_episode_steps=1)
    envs.reset(seed=0)
    envs.step([0, 0])
    envs.reset(options={"reset_mask": np.array([True, False])})
    with pytest.raises(gym.error.ResetNeeded, match="env 1"):
        envs.step([0, 0])


def test_misused_reset_raises_and_no_slot_has_moved():
    envs = gym.make_vec(ID, 3)
    envs.reset(seed=0)
    before = hashes(envs)
    for keywords in (
        {"seed": [1, 2]},
        {"seed": [1, 2, -3]},
        {"options": {"reset_mask": [0, 1, 0]}},
        {"options": {"rules": ["classic", "arcade", {"ships": -1}]}},
    ):
        with pytest.raises((ValueError, TypeError)):
            envs.reset(**keywords)
    assert hashes(envs) == before


def test_each_slot_keeps_its_own_rules_across_autoresets():
    envs = gym.make_vec(ID, 3, max_episode_steps=1, obs_type="pixels")
    envs.reset(options={"rules": [{"ships": 1}, "arcade", None]})
    envs.step([0] * 3)
    assert envs.step([0] * 3)[4]["lives"].tolist() == [1, 3, 4]
    assert envs.replay(1).rules == Rules("arcade")


def test_observation_space_is_an_ordinary_batched_box():
    envs = gym.make_vec(ID, 3, obs_type="objects")
    assert envs.observation_space == batch_space(envs.single_observation_space, 3)
    assert envs.observation_space.sample() in envs.observation_space


def test_render_gives_each_envs_picture():
    envs = gym.make_vec(ID, 2, render_mode="rgb_array")
    envs.reset(seed=0)
    play(envs, actions_for(envs, 100))
    assert_same(envs.render(), tuple(envs.game_of(slot).render() for slot in range(2)))


@pytest.mark.parametrize(
    "options", [{"num_envs": 0}, {"num_envs": 10**12}, {"num_envs": 10**6, "obs_type": "rgb"}]
)
def test_absurd_size_is_refused(options):
    with pytest.raises(ValueError, match=r"num_envs must be|exceed the limit"):
        gym.make_vec(ID, **options)


def test_step_releases_the_gil_and_a_second_thread_gets_an_error():
    envs = gym.make_vec(ID, 4096, frameskip=600, num_threads=1, rules=Rules(ships=1000))
    envs.reset(seed=0)
    errors, stop = [], threading.Event()

    def look():
        while not stop.is_set():
            try:
                envs.game_of(0)
            except RuntimeError as error:
                errors.append(str(error))
                return

    thread = threading.Thread(target=look)
    thread.start()
    for _ in range(50):
        if not errors:
            envs.step(np.zeros(4096, int))
    stop.set()
    thread.join()
    assert errors == ["this env is in use by another thread"]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this platform has no fork")
def test_forked_child_steps_records_closes_and_exits(tmp_path):
    script = f"""
import os, sys, gymnasium as gym, numpy as np, asteroids_rl
recording = dict(record_dir=sys.argv[1], record_every=256)
envs = gym.make_vec("{ID}", 2048, num_threads=2, max_episode_steps=2, **recording)
envs.reset(seed=0)
actions = np.ones(2048, int)
for _ in range(3): envs.step(actions)
child = os.fork()
for _ in range(3): observations = envs.step(actions)[0]
envs.close()
if child: assert os.waitpid(child, 0)[1] == 0
print(observations.sum(), flush=True)
"""
    result = python("-c", script, tmp_path)
    assert result.returncode == 0, result.stderr
    child, parent = result.stdout.split()
    assert child == parent
    assert len(list(tmp_path.iterdir())) == 3 * 8


@pytest.mark.parametrize(
    "options", [{"obs_type": "pixels"}, {"obs_type": "rgb", "screen_size": 97}]
)
def test_batch_too_large_for_the_cache_has_the_pictures_of_a_small_one(options):
    small, large = (gym.make_vec(ID, count, **options) for count in (7, 700))
    small.reset(seed=0)
    large.restore_state(small.clone_state(np.arange(700) % 7))
    for actions in np.random.default_rng(0).integers(0, 14, (5, 7)):
        expected = np.tile(small.step(actions)[0], (100, 1, 1, 1))
        assert (large.step(np.tile(actions, 100))[0] == expected).all()
