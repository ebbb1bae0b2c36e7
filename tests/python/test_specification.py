"""The fine print of docs/rules.md, environments.md and multiplayer.md."""

import gymnasium as gym
import numpy as np
import pytest
from helpers import ID

from asteroids_rl import Rules, layout, make_multi_vec

FIRE = 1
MASK = 2**64 - 1
FAR_ROCK = {"size": "small", "x": 900, "y": 950}


def scramble(z):
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 & MASK
    z = (z ^ z >> 27) * 0x94D049BB133111EB & MASK
    return z ^ z >> 31


def word(stream, index):
    return scramble(stream + (index + 1) * 0x9E3779B97F4A7C15 & MASK)


def every_seat(ships, rocks=(FAR_ROCK,), teams=None, **options):
    rules = Rules(players=len(ships), teams=teams, saucer=False, ship=ships, rocks=list(rocks))
    envs = make_multi_vec("Classic-v0", num_envs=1, rules=rules, **options)
    return envs, envs.reset(seed=0)[0][0]


def rows_of_others(observation, players):
    return observation[layout.others("state", players).players].reshape(-1, layout.PLAYER_FEATURES)


def test_rock_speed_takes_one_draw_at_its_first_tag_and_one_of_keeps_its_order():
    # By their tags: 17, 18, 27 to 32, and 36.
    choices = {"ship_shots": [4, 1, 4, 2], "shot_radius": [2], "rock_speed": [90, 30, 60]}
    choices["first_wave_rocks"] = [9, 3, 5]
    env = gym.make(ID, random_rules={key: {"one_of": choices[key]} for key in reversed(choices)})
    for seed in range(20):
        env.reset(seed=seed)
        rules, stream = env.unwrapped.game.rules.to_dict(), word(scramble(seed), 5)
        rules["rock_speed"] = rules["small_rock_max_speed"]
        for index, (key, values) in enumerate(choices.items()):
            assert rules[key] == values[word(stream, index) * len(values) >> 64]


@pytest.mark.parametrize(("levels", "nearest"), [(0.5, 1), (-0.5, -1), (2.5, 3), (0.499, 0)])
def test_continuous_halves_round_away_from_zero(levels, nearest):
    def after(turn):
        env = gym.make(ID, action_set="continuous")
        env.reset(seed=0), env.step(np.array([turn / 128, 0, 0, 0], np.float32))
        return env.unwrapped.game.hash()

    assert after(levels) == after(nearest) != after(nearest + 1)


@pytest.mark.parametrize(
    ("offset", "sight", "is_seen"),
    [
        # The edge is at 11.953°, and not at 12°.
        ((400, 400 * np.tan(np.radians(11.93))), {"sight_angle": 24}, True),
        ((400, 400 * np.tan(np.radians(11.98))), {"sight_angle": 24}, False),
        ((100, 0), {"sight_radius": 99.993}, True),
        ((100, 0), {"sight_radius": 99.992}, False),
    ],
)
def test_limits_of_sight_are_rounded(offset, sight, is_seen):
    rock = {"x": 512 + offset[0], "y": round(512 + float(offset[1]), 3)}
    env = gym.make(ID, rules={"ship": {"heading": 0}, "rocks": [rock]}, **sight)
    assert env.reset(seed=0)[0][layout.ROCKS].any() == is_seen


def test_rocks_are_nearest_first_coarsely_and_players_exactly():
    # The squares of their distances differ by 1, in units of 1/64 px.
    further, nearer = {"x": 612, "y": 512 + 1 / 64}, {"x": 412, "y": 512}
    further["y"] = round(further["y"], 3)
    seen = every_seat([{"heading": 0}, further, nearer], [further, nearer])[1][0]
    assert seen[layout.ROCKS].reshape(layout.FEATURES, -1)[0, :2].round().tolist() == [1, -1]
    assert rows_of_others(seen, 3)[:, 0].round().tolist() == [-1, 1]


def test_of_equally_near_players_the_next_by_number_comes_first():
    seen = every_seat([{"x": 612}, {"heading": 0}, {"x": 412}])[1][1]
    assert rows_of_others(seen, 3)[:, 0].tolist() == [-1, 1]


def test_players_aim_is_from_the_observers_offset_reversed():
    # Half a field apart, each has the other behind it.
    first, second = every_seat([{"x": 0, "heading": 0}, {"x": 512, "heading": 0}])[1]
    assert (rows_of_others(first, 2)[0, 6], rows_of_others(second, 2)[0, 0]) == (1, -1)


def test_teammates_are_each_paid_for_one_rock_and_everyone_for_the_wave():
    ships = [{"x": 412, "heading": 0}, {"y": 100}, {"x": 612, "heading": 180}, {"y": 900}]
    reward = {"points": 1, "rocks_hit": 1000, "waves_cleared": 10_000}
    envs, _ = every_seat(ships, [{"size": "small", "x": 512, "y": 512}], teams=2, reward=reward)
    total = sum(envs.step(np.array([[FIRE, 0, FIRE, 0]]) * (step == 0))[1] for step in range(10))
    assert total.tolist() == [[11_100, 10_000, 11_100, 10_000]]


def test_saucers_shots_count_towards_the_48_only_while_it_is_on():
    assert Rules(players=4, ship_shots=12, saucer=False).saucer_shots == 2
    for rules in ({"ship_shots": 12}, {"ship_shots": 13, "saucer": False}):
        with pytest.raises(ValueError, match="the most is 48"):
            Rules(players=4, **rules)
