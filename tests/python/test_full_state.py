"""The "full_state" observation, against "objects" and "state"."""

import gymnasium as gym
import numpy as np
import pytest
from helpers import ID, actions_for, assert_same

from asteroids_rl import layout

BUSY = {"ships": 99, "saucer_away": 0.1, "saucer_shots": 11, "saucer_fire_interval": 0.1}
BUSY |= {"ship_shots": 5, "large_rock_radius": 20, "medium_rock_radius": 16}


def table(observation, part):
    return observation[part].reshape(layout.FEATURES, -1).T


@pytest.mark.parametrize("rocks", [3, 20, 60])
def test_it_has_every_object_nearest_first(rocks):
    kinds = ("full_state", "state", "objects")
    envs = [gym.make(ID, obs_type=it, rules=BUSY | {"first_wave_rocks": rocks}) for it in kinds]
    for env in envs:
        env.reset(seed=1)
    most = np.zeros(3, int)
    for action in actions_for(envs[0], 700):
        full, state, objects = (env.step(action)[0] for env in envs)
        assert full in envs[0].observation_space
        assert_same(full[layout.STATUS], state[layout.STATUS])
        assert_same(table(full, layout.FULL_ROCKS)[:16], table(state, layout.ROCKS))
        enemies = table(full, layout.FULL_ENEMIES)
        assert_same(enemies[0], table(state, layout.OTHERS)[layout.SAUCER_COLUMN])
        eye = objects[0, 1:3] if objects[0, 0] else [512, 512]
        parts = [table(full, layout.FULL_OWN_SHOTS), enemies[1:], table(full, layout.FULL_ROCKS)]
        for index, rows in enumerate(parts):
            offsets = (objects[objects[:, 0] == 3 + index, 1:3] - eye + 512) % 1024 - 512
            nearness = np.sort(128 / (128 + np.hypot(*offsets.T)))[::-1]
            np.testing.assert_allclose(rows[: len(nearness), 2], nearness, atol=1e-3)
            assert not rows[len(nearness) :].any()
            most[index] = max(most[index], len(nearness))
        shots = np.concatenate([enemies[1:], parts[0]])
        assert all((shots == row).all(1).any() for row in table(state, layout.OTHERS)[1:])
    assert (most >= [5, 5, rocks]).all()
