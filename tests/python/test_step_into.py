"""Stepping into the caller's own array."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from helpers import ID, SHORT, actions_for, assert_same

from asteroids_rl import make_multi_vec

SHAPE = (4, 160)


class Tensor:
    """Lends its memory to numpy in the way that PyTorch's CPU tensors do."""

    def __init__(self, array):
        self.array = array

    def __array__(self, dtype=None, copy=None):
        return self.array.view()


class Copying(Tensor):
    def __array__(self, dtype=None, copy=None):
        return self.array.copy().view()


class OnAnotherDevice(Tensor):
    def __array__(self, dtype=None, copy=None):
        raise RuntimeError("it is on a GPU")


def started():
    envs = gym.make_vec(ID, SHAPE[0])
    envs.reset(seed=0)
    return envs


def assert_equals_step(make, steps):
    ours, theirs = make(), make()
    assert_same(ours.reset(seed=1), theirs.reset(seed=1))
    space = ours.observation_space
    # Only the middle row is given, and all of it must be overwritten.
    buffer = np.full((3, *space.shape), 77, space.dtype)
    row, ends = buffer[1], 0
    for action in actions_for(ours, steps):
        row[...] = 77
        result = ours.unwrapped.step_into(action, row)
        assert result[0] is row
        assert_same(result, theirs.step(action))
        ends += (result[2] | result[3]).sum()
    assert ends > 0
    assert (buffer[::2] == 77).all()


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize("obs_type", ["state", "full_state", "objects", "pixels", "rgb"])
def test_equals_step(obs_type, mode):
    options = {"obs_type": obs_type, "autoreset_mode": mode, "max_episode_ticks": 60}
    assert_equals_step(lambda: gym.make_vec(ID, 3, rules=SHORT, **options), 40)


@pytest.mark.parametrize("obs_type", ["state", "pixels"])
def test_equals_step_for_every_seat(obs_type):
    options = {"obs_type": obs_type, "max_episode_ticks": 60}
    assert_equals_step(lambda: make_multi_vec("Teams-v0", 3, **options), 40)


@pytest.mark.parametrize("task", ["Classic-v0", "Duel-v0"])
def test_equals_step_whatever_the_threads(task):
    threads = iter([3, 1])
    options = {"max_episode_ticks": 400, "frameskip": 40, "rules": {"rock_speed": 300}}
    assert_equals_step(lambda: make_multi_vec(task, 1001, num_threads=next(threads), **options), 12)


@pytest.mark.parametrize("lend", [Tensor, memoryview])
def test_writes_into_the_memory_of_a_tensor_or_buffer(lend):
    array, actions = np.zeros(SHAPE, np.float32), np.ones(4, int)
    given = lend(array)
    assert started().step_into(actions, given)[0] is given
    assert_same(array, started().step(actions)[0])


def test_a_later_step_leaves_the_array_alone():
    envs, actions = started(), np.ones(4, int)
    array = envs.step(actions)[0]
    kept = envs.step_into(actions, array)[0].copy()
    for _ in range(4):
        envs.step(actions)
    assert_same(array, kept)


def read_only():
    array = np.zeros(SHAPE, np.float32)
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    ("given", "error", "message"),
    [
        (np.zeros((5, 160), np.float32), ValueError, r"shape \(4, 160\), not \(5, 160\)"),
        (np.zeros(640, np.float32), ValueError, r"shape \(4, 160\), not \(640\)"),
        (np.zeros(SHAPE), TypeError, "dtype float32, not float64"),
        (np.zeros(SHAPE, np.int32), TypeError, "dtype float32, not int32"),
        (np.zeros(SHAPE, np.dtype("f4").newbyteorder()), TypeError, "dtype float32, not .f4"),
        (np.zeros((4, 2, 160), np.float32)[:, 0], ValueError, "C-contiguous"),
        (np.zeros(SHAPE, np.float32, order="F"), ValueError, "C-contiguous"),
        (np.zeros(2561, np.uint8)[1:].view(np.float32).reshape(SHAPE), ValueError, "aligned"),
        (read_only(), ValueError, "read-only"),
        (Tensor(read_only()), ValueError, "read-only"),
        (list(np.zeros(SHAPE, np.float32)), TypeError, "memory of this list"),
        (None, TypeError, "memory of this NoneType"),
        (Copying(np.zeros(SHAPE, np.float32)), TypeError, "memory of this Copying"),
        (OnAnotherDevice(None), TypeError, "memory of this OnAnotherDevice"),
    ],
)
def test_an_unfit_array_is_refused_before_any_env_moves(given, error, message):
    envs = started()
    with pytest.raises(error, match=message):
        envs.step_into(np.ones(4, int), given)
    assert [envs.game_of(slot).tick for slot in range(4)] == [0] * 4


def test_bad_actions_leave_the_array_alone():
    array = np.zeros(SHAPE, np.float32)
    with pytest.raises(ValueError, match="from 0 to 13"):
        started().step_into([0, 0, 0, 14], array)
    assert not array.any()
