"""Drawn rules and level sets."""

import json
import pickle

import gymnasium as gym
import numpy as np
import pytest
from helpers import ID, actions_for, assert_same, play

from asteroids_rl import FIRST_EVALUATION_SEED, AsteroidsEnv, Game, Policy, Rules, evaluate

DRAWS = {"rock_speed": {"min": 80, "max": 200}, "ship_shots": {"one_of": [1, 2, 4]}}
RADII = {"large_rock_radius": {"min": 30, "max": 80}, "ship_radius": {"one_of": [8, 20]}}
BRIEF = {"max_episode_ticks": 12}


def rules_at(seed, **options):
    env = AsteroidsEnv(**options)
    env.reset(seed=seed)
    return env.game.rules


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_every_automatic_reset_draws_from_its_seed_alone(mode):
    envs = gym.make_vec(ID, 4, random_rules=DRAWS, autoreset_mode=mode, **BRIEF)
    envs.reset(seed=0)
    drawn = {}
    for action in actions_for(envs, 200):
        for slot, seed in enumerate(envs.step(action)[4]["seed"].tolist()):
            drawn[seed] = envs.game_of(slot).rules
    assert len(drawn) > 150
    other_base = {"rock_speed": 10, "ship_shots": 7}
    reordered = dict(reversed(DRAWS.items()))
    assert all(
        it == rules_at(s, random_rules=reordered, rules=other_base) for s, it in drawn.items()
    )
    speeds = [rules.small_rock_max_speed for rules in drawn.values()]
    assert 80 <= min(speeds) < 90 and 190 < max(speeds) <= 200
    assert all(it.large_rock_min_speed == it.small_rock_max_speed for it in drawn.values())
    assert {rules.ship_shots for rules in drawn.values()} == {1, 2, 4}


def test_refused_draws_are_drawn_again():
    wide = {"min": 50, "max": 150}
    draws = {"large_rock_min_speed": wide, "large_rock_max_speed": wide}
    drawn = [rules_at(seed, random_rules=draws) for seed in range(100)]
    assert all(rules.large_rock_min_speed <= rules.large_rock_max_speed for rules in drawn)
    assert len(set(drawn)) == 100


def test_flags_and_none_can_be_drawn():
    draws = {"saucer": {"one_of": [True, False]}, "drag_half_life": {"one_of": [None, 0.5]}}
    drawn = [rules_at(seed, random_rules=draws) for seed in range(40)]
    assert len({(rules.saucer, rules.drag_half_life) for rules in drawn}) == 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"random_rules": {"rock_sped": {"min": 1, "max": 2}}}, 'did you mean "rock_speed"'),
        ({"random_rules": {"ships": {"min": 3, "max": 2}}}, "min is above max"),
        ({"random_rules": {"ships": {"min": 1, "max": 1e9}}}, "ships must be a whole number"),
        ({"random_rules": {"ships": [1, 2]}}, "must have min and max, or one_of"),
        ({"random_rules": {"ships": {"one_of": []}}}, "a list of 1 to 64 values"),
        ({"random_rules": {"ammo": {"min": None, "max": 2}}}, "no end of a range"),
        ({"random_rules": {"rock_speed": {"min": 1900, "max": 2000}}}, "could pass through"),
        ({"random_rules": DRAWS | {"small_rock_max_speed": {"one_of": [9]}}}, "the same rule"),
        ({"evaluation_rules": DRAWS}, "which random_rules lacks"),
        ({"observe_rules": True}, "observe_rules needs random_rules"),
        ({"observe_rules": True, "random_rules": DRAWS, "obs_type": "pixels"}, '"full_state"'),
        ({"num_levels": 2**32}, "num_levels must be from 0"),
    ],
)
def test_what_cannot_work_is_refused_at_once(options, message):
    with pytest.raises(ValueError, match=message):
        gym.make(ID, **options)


def test_rules_that_leave_the_draws_no_room_are_refused():
    draws, crowded = {"ship_shots": {"min": 5, "max": 9}}, {"saucer_shots": 12}
    env = gym.make(ID, random_rules=draws)
    with pytest.raises(ValueError, match="under 2% of the draws"):
        env.reset(options={"rules": crowded})
    with pytest.raises(ValueError, match="under 2% of the draws"):
        evaluate("spin", ID, 1, random_rules=draws, rules=crowded)


@pytest.mark.parametrize("obs_type", ["state", "full_state"])
def test_observed_rules_follow_the_observation_on_a_scale_of_their_ranges(obs_type):
    env = gym.make(ID, random_rules=DRAWS, observe_rules=True, obs_type=obs_type, **BRIEF)
    for seed in range(20):
        seen, rules = env.reset(seed=seed)[0], env.game.rules
        plain = gym.make(ID, rules=rules, obs_type=obs_type).reset(seed=seed)[0]
        scaled = [(rules.ship_shots - 2.5) / 1.5, (rules.small_rock_max_speed - 140) / 60]
        np.testing.assert_allclose(seen, [*plain, *scaled], atol=1e-6)
        assert seen in env.observation_space


def test_policy_that_observes_rules_brings_their_scale():
    layers = [(np.zeros((162, 14)), np.zeros(14))]
    layers[0][0][160, 1] = 1
    policy = Policy.from_layers(layers, random_rules=DRAWS, observe_rules=True, greedy=True)
    for game in evaluate(policy, None, 20, **BRIEF).replays:
        assert game.inputs.any() == (game.rules.ship_shots == 4)
    with pytest.raises(ValueError, match="the agent needs random_rules"):
        evaluate(policy, "Shift-v0", 1)


def test_only_evaluation_seeds_draw_the_held_out_rules():
    held_out = {"rock_speed": {"min": 250, "max": 260}}
    options = {"random_rules": DRAWS, "evaluation_rules": held_out, "observe_rules": True}
    speeds = [
        game.rules.small_rock_max_speed for game in evaluate("spin", ID, 9, **options).replays
    ]
    assert min(speeds) >= 250 > rules_at(5, **options).small_rock_max_speed
    env = gym.make(ID, **options)
    seen = env.reset(seed=FIRST_EVALUATION_SEED)[0]
    assert env.game.rules.small_rock_max_speed == speeds[0]
    assert seen[-1] > 1 and seen in env.observation_space


def test_a_tasks_draws_can_be_replaced_alone():
    env = gym.make("AsteroidsRL/Shift-v0", random_rules={"rock_speed": {"one_of": [50]}})
    assert (
        list(env.options["random_rules"]) == ["rock_speed"]
        and "evaluation_rules" not in env.options
    )
    assert "evaluation_rules" not in gym.make("AsteroidsRL/Shift-v0", random_rules={}).options


def test_pictures_follow_drawn_radii_across_resets():
    envs = gym.make_vec(ID, 1, obs_type="pixels", random_rules=RADII, max_episode_ticks=4)
    envs.reset(seed=0)
    for _ in range(20):
        envs.step([0])
        seen, _, _, _, info = envs.step([0])
        fixed = gym.make(ID, obs_type="pixels", rules=envs.game_of(0).rules)
        assert_same(seen[0], fixed.reset(seed=int(info["seed"][0]))[0])


def test_levels_are_a_finite_set_that_every_env_keeps_drawing_from():
    options = {"num_levels": 7, "start_level": 100, "random_rules": DRAWS}
    envs = gym.make_vec(ID, 1, **options, max_episode_ticks=4)
    envs.reset(seed=0)
    levels = []
    for action in actions_for(envs, 400):
        info, game = envs.step(action)[4], envs.game_of(0)
        assert info["level"][0] == game.seed == 100 + int(info["seed"][0]) % 7
        assert game.rules == rules_at(game.seed, random_rules=DRAWS)
        levels.append(game.seed)
    assert set(levels[-150:]) == set(range(100, 107))
    env = gym.make(ID, num_levels=7, start_level=100)
    assert env.reset(seed=3)[1]["level"] == 103 and env.game.hash() == Game(seed=103).hash()


@pytest.mark.parametrize(
    "options",
    [
        {"random_rules": DRAWS, "observe_rules": True},
        {"random_rules": RADII, "obs_type": "pixels", "sight_radius": 300},
        {"num_levels": 3, "random_rules": DRAWS, "repeat_action_probability": 0.3},
        {"action_set": "continuous", "repeat_action_probability": 0.3, "cost": {"thrust": 1}},
        {"obs_type": "rgb", "screen_size": 64, "sight_angle": 100},
        {"obs_type": "full_state", "sight_angle": 200, "cost": {"near_misses": 1}, "info": "full"},
    ],
    ids=json.dumps,
)
def test_options_hold_in_pickles_snapshots_and_transitions(options):
    env = gym.make(ID, **options, max_episode_ticks=400)
    actions = actions_for(env, 260)
    first = env.reset(seed=2**40 + 1)[0]
    steps = play(env, actions[:60])
    made = env.replay().transitions()
    assert_same(made.observations, np.array([first, *(step[0] for step in steps)]))
    assert made.rewards.tolist() == [step[1] for step in steps]
    if "cost" in options:
        assert made.costs.tolist() == [step[4]["cost"] for step in steps]

    twin, state = pickle.loads(pickle.dumps(env)), env.clone_state()
    later = play(env, actions[60:])
    assert_same(play(twin, actions[60:]), later)
    env.restore_state(pickle.loads(pickle.dumps(state)))
    assert_same(play(env, actions[60:]), later)
    assert (
        gym.make(gym.envs.registration.EnvSpec.from_json(env.spec.to_json())).options == env.options
    )


def test_transitions_refuse_options_that_would_make_another_game():
    env = gym.make(ID, rules=Rules(ship_shots=9))
    env.reset(seed=50), env.step(0)
    for options in ({"random_rules": DRAWS}, {"num_levels": 3}):
        with pytest.raises(ValueError, match="another level, or draw other rules"):
            env.replay().transitions(**options)


@pytest.mark.parametrize(
    "change",
    [
        {"rules": {"shot_speed": 700}},
        {
            "rules": gym.make("AsteroidsRL/Shift-v0")
            .unwrapped._settings["rules"]
            .replace(shot_speed=700)
        },
        {"random_rules": {"shot_speed": {"one_of": [700]}}},
    ],
)
def test_rule_that_the_user_sets_is_played_although_the_task_draws_it(change):
    result = evaluate("spin", "Shift-v0", 2, max_episode_ticks=4, **change)
    env = gym.make("AsteroidsRL/Shift-v0", **change)
    env.reset(seed=0)
    assert {it.rules.shot_speed for it in (*result.replays, env.unwrapped.replay())} == {700}
    if "rules" in change:
        assert len({it.rules.ship_turn_rate for it in result.replays}) == 2


def test_reset_refuses_a_rule_that_is_drawn():
    with pytest.raises(ValueError, match="draws shot_speed for each episode"):
        gym.make("AsteroidsRL/Shift-v0").reset(options={"rules": {"shot_speed": 700}})
