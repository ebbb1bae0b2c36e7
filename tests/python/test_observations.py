"""Each observation against an independent reading of Game.state()."""

import math

import gymnasium as gym
import numpy as np
import pytest
from helpers import ID, actions_for

from asteroids_rl import Rules, layout

CROWDED = Rules(
    first_wave_rocks=50, large_rock_radius=20, ships=50, ship_shots=9, saucer_shots=6, ammo=90
)


def states(rules, **options):
    env = gym.make(ID, rules=rules, **options)
    env.reset(seed=5)
    for action in actions_for(env, 1200):
        observation, _, terminated, _, _ = env.step(action)
        assert observation in env.observation_space
        yield observation, env.unwrapped.game
        if terminated:
            env.reset()


def seen_from(eye, thing, size):
    """The six features, as docs/environments.md gives them."""
    dx, dy = ((thing[axis] - eye[axis] + 512) % 1024 - 512 for axis in "xy")
    vx, vy = thing["vx"] - eye["vx"], thing["vy"] - eye["vy"]
    distance = math.hypot(dx, dy)
    bearing = math.atan2(dy, dx) - math.radians(eye["heading"])
    speeds = np.array([-(vx * dx + vy * dy), vy * dx - vx * dy]) / distance / 512
    return [math.cos(bearing), math.sin(bearing), 128 / (128 + distance), *speeds.clip(-1, 1), size]


@pytest.mark.parametrize(
    "rules", [Rules(), Rules("arcade"), CROWDED], ids=["classic", "arcade", "crowded"]
)
def test_state_is_the_world_in_the_ships_frame(rules):
    for observation, game in states(rules):
        state = game.state()
        ship, saucer, timers = state["ship"], state["saucer"], state["timers"]
        eye = ship or {"x": 512, "y": 512, "vx": 0, "vy": 0, "heading": 270}
        # The observation is made from the ship's position rounded down to 1/64 px.
        eye = {**eye, "x": eye["x"] * 64 // 1 / 64, "y": eye["y"] * 64 // 1 / 64}

        rocks = [seen_from(eye, rock, rock["radius"] / 128) for rock in state["rocks"]]
        rocks = sorted(rocks, key=lambda features: -features[2])[:16]
        expected = np.array(rocks + [[0] * 6] * (16 - len(rocks))).T
        np.testing.assert_allclose(observation[64:].reshape(6, 16), expected, atol=0.006)

        others = np.zeros((8, 6))
        if saucer:
            others[0] = seen_from(eye, saucer, saucer["radius"] / 128)
        for owner, columns in [("saucer", [1, 2, 3]), ("ship", [4, 5, 6, 7])]:
            shots = [shot for shot in state["shots"] if shot["owner"] == owner]
            for column, shot in zip(columns, shots, strict=False):
                others[column] = seen_from(eye, shot, shot["ticks_left"] / 60 / rules.shot_life)
        np.testing.assert_allclose(observation[16:64].reshape(6, 8), others.T, atol=0.006)

        cos, sin = math.cos(math.radians(eye["heading"])), math.sin(math.radians(eye["heading"]))
        x, y = 512 - eye["x"], 512 - eye["y"]
        x, y = (-512 if part == 512 else part for part in (x, y))
        free = rules.ship_shots - sum(shot["owner"] == "ship" for shot in state["shots"])
        delays = {
            "gun": rules.gun_cooldown,
            "hyperspace": rules.hyperspace_recharge,
            "ship": rules.ship_delay,
            "wave": rules.wave_delay,
            "saucer": rules.saucer_stay if saucer else rules.saucer_away,
            "saucer_gun": rules.saucer_fire_interval,
        }
        status = [
            ship is not None,
            (eye["vx"] * cos + eye["vy"] * sin) / 512,
            (eye["vy"] * cos - eye["vx"] * sin) / 512,
            (x * cos + y * sin) / 1024,
            (y * cos - x * sin) / 1024,
            timers["gun"] in (0, 1) and free > 0 and state["ammo"] != 0,
            free / rules.ship_shots,
            state["ammo"] / rules.ammo if rules.ammo else 1,
            *((timers[name] or 0) / round(60 * delay) for name, delay in delays.items()),
            len(state["rocks"]) / 64,
            min(state["lives"], 10) / 10,
        ]
        np.testing.assert_allclose(observation[:16], status, atol=0.006)


def test_objects_lists_everything_in_world_coordinates():
    for observation, game in states(CROWDED, obs_type="objects"):
        state, expected = game.state(), np.zeros((82, 8))
        rows = [(0, 1, state["ship"]), (1, 2, state["saucer"])]
        rows += [
            (2 + i, 3 + (shot["owner"] == "saucer"), shot) for i, shot in enumerate(state["shots"])
        ]
        rows += [(18 + i, 5, rock) for i, rock in enumerate(state["rocks"])]
        for row, kind, thing in rows:
            if thing:
                keys = ["x", "y", "vx", "vy", "radius", "heading", "id"]
                expected[row] = [kind, *(thing.get(key, 0) for key in keys)]
        np.testing.assert_allclose(observation, expected, atol=0.47)


def test_pixels_stack_the_latest_frames_oldest_first():
    env = gym.make(ID, obs_type="pixels", frame_stack=3, screen_size=64)
    first, _ = env.reset(seed=0)
    second, third = env.step(3)[0], env.step(3)[0]
    assert first.shape == (3, 64, 64) and (first == first[0]).all()
    assert (third[:2] == second[1:]).all() and (third[0] == first[0]).all()
    assert (third[2] != third[1]).any()


def test_picture_at_a_tick_is_the_same_however_it_was_reached():
    for index, (observation, game) in enumerate(states(Rules(), obs_type="rgb", screen_size=96)):
        if index % 10 == 0:
            assert (observation == game.render(96)).all()
            assert (observation == game.replay().game_at(game.tick).render(96)).all()


def test_named_slices_pick_out_what_they_name():
    env = gym.make(ID, rules={"saucer_away": 0.1, "rock_speed": 0})
    env.reset(seed=1)
    for _ in range(10):
        observation = env.step(1)[0]
    others, rocks = (
        observation[it].reshape(layout.FEATURES, -1) for it in (layout.OTHERS, layout.ROCKS)
    )
    present, objects = others[2] > 0, env.replay().transitions(obs_type="objects").observations[-1]
    columns = (layout.SAUCER_COLUMN, layout.SAUCER_SHOT_COLUMNS, layout.SHIP_SHOT_COLUMNS)
    assert [present[it].sum() for it in columns] == [1, 1, 4]
    assert (rocks[2] > 0).sum() == 64 * observation[layout.STATUS][14] == 4
    rows = (layout.SHIP_ROW, layout.SAUCER_ROW, layout.SHOT_ROWS, layout.ROCK_ROWS)
    assert [set(np.ravel(objects[it, 0])) - {0} for it in rows] == [{1}, {2}, {3, 4}, {5}]
