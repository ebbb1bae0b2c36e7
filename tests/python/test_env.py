"""The single env."""

import os
import pickle
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from helpers import ID, SHORT, actions_for, assert_same, play, python

from asteroids_rl import Agent, Game, Input, Rules, pettingzoo
from asteroids_rl._shared import NativeEnv

L, R, U, F, D = Input.LEFT, Input.RIGHT, Input.THRUST, Input.FIRE, Input.HYPERSPACE
ALE_INPUTS = [0, F, U, R, L, D, U | R, U | L, U | F, R | F, L | F, D | F, U | R | F, U | L | F]


@pytest.mark.parametrize(
    ("name", "options"),
    [(name, {}) for name in ("Classic", "Arcade", "Dodge", "Clear")]
    + [("Classic", {"obs_type": kind}) for kind in ("objects", "pixels", "rgb")]
    + [("Classic", {"action_set": "buttons", "repeat_action_probability": 0.25})],
)
def test_check_env_passes_with_no_warning(name, options):
    env = gym.make(f"AsteroidsRL/{name}-v0", **options)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(env)


@pytest.mark.parametrize("seed", [0, 7, np.int32(7), 2**63, np.uint64(2**64 - 1), 2**64 - 1])
def test_reset_starts_the_game_of_that_seed(seed):
    env = gym.make(ID)
    assert env.reset(seed=seed)[1]["seed"] == seed
    assert env.unwrapped.game.hash() == Game(seed=seed).hash()


@pytest.mark.parametrize(
    ("seed", "error"), [(-1, ValueError), (2**64, ValueError), (1.5, TypeError)]
)
def test_bad_seed_is_refused(seed, error):
    with pytest.raises(error, match="seed must be a whole number"):
        gym.make(ID).reset(seed=seed)


def test_unseeded_envs_differ_and_later_seeds_are_derived_outside_the_evaluation_range():
    assert gym.make(ID).reset()[1]["seed"] != gym.make(ID).reset()[1]["seed"]
    env = gym.make(ID)
    env.reset(seed=0)
    seeds = [int(env.reset()[1]["seed"]) for _ in range(200)]
    assert len(set(seeds)) == 200 and all(2**62 <= seed < 2**63 for seed in seeds)
    env.reset(seed=seeds[10])
    assert env.reset()[1]["seed"] == seeds[11]


def test_info_seed_recreates_an_episode_with_sticky_actions():
    env = gym.make(ID, repeat_action_probability=0.5)
    env.reset(seed=1)
    first, actions = env.reset(), actions_for(env, 200)
    results = play(env, actions)
    assert_same(env.reset(seed=first[1]["seed"]), first)
    assert_same(play(env, actions), results)


@pytest.mark.parametrize("action", range(14))
def test_ale_actions_and_buttons_press_the_same_inputs(action):
    buttons = [ALE_INPUTS[action] >> bit & 1 for bit in range(5)]
    for action_set, given in [
        ("ale", action),
        ("buttons", buttons),
        ("buttons", Input(ALE_INPUTS[action])),
    ]:
        env = gym.make(ID, action_set=action_set, frameskip=3)
        env.reset(seed=0)
        env.step(given)
        assert env.unwrapped.replay().inputs.tolist() == [ALE_INPUTS[action]] * 3


def test_truncated_exactly_at_the_limit_even_within_a_step():
    env = gym.make(ID, max_episode_ticks=1e1)
    env.reset(seed=0)
    results = [env.step(0) for _ in range(3)]
    assert [result[2:4] for result in results] == [(False, False), (False, False), (False, True)]
    assert results[-1][4]["ticks"] == 10
    assert env.unwrapped.replay().end_reason == "truncated"


def test_step_stops_on_the_tick_the_game_ends():
    env = gym.make(ID, rules=SHORT, frameskip=600)
    env.reset(seed=0)
    _, _, terminated, truncated, info = env.step(0)
    replay = env.unwrapped.replay()
    assert (terminated, truncated, info["lives"], replay.end_reason) == (
        True,
        False,
        0,
        "game over",
    )
    assert not replay.game_at(info["ticks"] - 1).over


def test_rewards_and_statistics_count_the_games_events():
    weights = {
        "points": 1,
        "rocks_hit": 1e4,
        "ships_lost": 1e6,
        "shots_fired": 1e8,
        "ticks_alive": -0.25,
    }
    env = gym.make(ID, reward=weights)
    env.reset(seed=3)
    total, info = 0, {}
    for action in actions_for(env, 10_000):
        _, reward, terminated, _, info = env.step(action)
        total += reward
        if terminated:
            break
    game, events, alive = Game(seed=3), [], 0
    for pressed in env.unwrapped.replay().inputs:
        events += game.step(pressed)
        alive += game.state()["ship"] is not None

    def count(kind, **fields):
        return sum(
            e["type"] == kind and fields.items() <= {**e, **e["object"]}.items()
            for e in events
            if "object" in e
        )

    rocks, shots = count("rock_destroyed", by="ship_shot"), count("shot_fired", owner="ship")
    hits = sum(count("shot_hit", owner="ship", target=target) for target in ("rock", "saucer"))
    assert total == game.score + 1e4 * rocks + 1e6 * 4 + 1e8 * shots - 0.25 * alive
    assert rocks > 0
    assert [info[key] for key in ("score", "ticks", "wave", "shots", "hits")] == [
        game.score,
        game.tick,
        game.wave,
        shots,
        hits,
    ]


def test_reward_clip_and_terminal_on_life_loss():
    env = gym.make(ID, reward_clip=True, terminal_on_life_loss=True)
    env.reset(seed=0)
    results = [env.step(9)]
    while not results[-1][2]:
        results.append(env.step(9))
    assert {result[1] for result in results} == {0.0, 1.0}
    assert [result[4]["lives"] for result in results[-2:]] == [4, 3]


def test_sticky_actions_repeat_at_their_rate_and_show_in_info_and_replay():
    env = gym.make(ID, repeat_action_probability=0.25, frameskip=1, rules=Rules(ships=1000))
    env.reset(seed=0)
    executed, stuck = [0], 0
    for _ in range(4000):
        asked = 3 if executed[-1] != 3 else 4
        executed.append(env.step(asked)[4]["executed_action"])
        stuck += executed[-1] != asked
    assert 900 < stuck < 1100
    assert env.unwrapped.replay().inputs.tolist() == [ALE_INPUTS[action] for action in executed[1:]]


def test_dodge_has_no_gun_and_pays_for_staying_alive():
    env = gym.make("AsteroidsRL/Dodge-v0")
    env.reset(seed=0)
    assert env.step(11)[1] == 4.0
    state = env.unwrapped.game.state()
    assert (state["shots"], state["ship"]["x"], len(state["rocks"])) == ([], 512, 8)


def test_clear_ends_when_its_one_wave_is_cleared():
    env, pilot = (
        gym.make("AsteroidsRL/Clear-v0", action_set="buttons", frameskip=1),
        Agent("autopilot"),
    )
    env.reset(seed=0)
    while not (result := env.step(pilot.act(env.unwrapped.game)))[2]:
        pass
    assert (result[4]["score"], env.unwrapped.replay().end_reason) == (2080, "won")


def test_reset_options_change_the_rules_from_then_on():
    env = gym.make("AsteroidsRL/Arcade-v0")
    assert env.reset(options={"rules": {"ships": 9}})[1]["lives"] == 9
    env.reset()
    assert env.unwrapped.replay().rules == Rules("arcade", ships=9)
    with pytest.raises(ValueError, match=r"options=\{'rules': \{'ships'"):
        env.reset(options={"ships": 1})


def test_misused_step_raises_and_moves_nothing():
    env = gym.make(ID, max_episode_ticks=8)
    with pytest.raises(gym.error.ResetNeeded):
        env.step(0)
    env.reset(seed=0)
    for action in (14, -1, 2**70, 1.0, "FIRE", None, [1, 2], Input.FIRE):
        with pytest.raises((ValueError, TypeError)):
            env.step(action)
    assert env.unwrapped.game.tick == 0
    env.step(np.uint8(1))
    env.step(np.array(1))
    with pytest.raises(gym.error.ResetNeeded):
        env.step(0)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"frame_skip": 2}, TypeError, 'did you mean "frameskip"'),
        ({"recorddir": "x"}, TypeError, 'did you mean "record_dir"'),
        ({"obs_type": "ram"}, ValueError, "pixels"),
        ({"frameskip": 0}, ValueError, "frameskip must be from 1 to 600"),
        ({"frameskip": (2, 5)}, ValueError, "frameskip cannot be .* expected a whole number"),
        ({"max_episode_ticks": None}, ValueError, "cannot be None"),
        ({"difficulty": 1}, TypeError, "there are obs_type, "),
        ({"repeat_action_probability": float("nan")}, ValueError, "from 0 to 1"),
        ({"reward": {"point": 1}}, ValueError, "points"),
        ({"screen_size": 64}, ValueError, "pixels"),
        (
            {"obs_type": "rgb", "screen_size": 10**6},
            ValueError,
            "screen_size must be from 16 to 4096",
        ),
        ({"rules": "clasic"}, ValueError, 'did you mean "classic"'),
        ({"rules": "missing.toml"}, FileNotFoundError, "missing.toml"),
        ({"record_every": 5}, ValueError, "record_dir"),
    ],
)
def test_bad_option_names_its_cause(options, error, message):
    with pytest.raises(error, match=message):
        gym.make(ID, **options)


def test_rgb_array_needs_no_display_and_human_says_that_it_does():
    script = f"""
import gymnasium as gym, asteroids_rl
env = gym.make("{ID}", render_mode="rgb_array"); env.reset(seed=0)
print(env.render().shape, env.render().max() > 100)
gym.make("{ID}", render_mode="human").reset()
"""
    result = python("-c", script, env={k: v for k, v in os.environ.items() if "DISPLAY" not in k})
    assert result.stdout == "(512, 512, 3) True\n"
    assert result.stderr.splitlines()[-1].startswith('RuntimeError: render_mode="human"')


@pytest.mark.parametrize("make", [lambda: gym.make(ID), lambda: gym.make_vec(ID), pettingzoo.env])
def test_render_mode_can_be_changed(make, monkeypatch):
    env = make()
    env.reset(seed=0)
    env.render_mode = "rgb_array"
    assert np.shape(pickle.loads(pickle.dumps(env)).render())[-3:] == (512, 512, 3)
    with pytest.raises(ValueError, match="render_mode must be one of"):
        env.render_mode = "ansi"

    shown = []
    monkeypatch.setattr(NativeEnv, "render", lambda env: shown.append(env.render_mode))
    for mode in ("human", None):
        env.render_mode = mode
        env.reset()
    assert shown == ["human"]
