"""Limited sight."""

import gymnasium as gym
import numpy as np
import pytest
from helpers import ID, actions_for, assert_same

from asteroids_rl import Policy, evaluate, layout

NEAR = {"x": 512, "y": 400, "size": "medium"}


def observations(rules, actions, **options):
    env = gym.make(ID, rules=rules, **options)
    return np.array([env.reset(seed=0)[0], *(env.step(action)[0] for action in actions)])


@pytest.mark.parametrize(("radius", "angle"), [(250, None), (None, 70), (400, 270), (None, 360)])
def test_objects_are_shown_just_when_their_centres_are_in_sight(radius, angle):
    limited = gym.make(ID, obs_type="objects", sight_radius=radius, sight_angle=angle)
    whole = gym.make(ID, obs_type="objects")
    limited.reset(seed=3), whole.reset(seed=3)
    shown = hidden = 0
    for action in actions_for(whole, 500):
        seen, every = (env.step(action % 5)[0] for env in (limited, whole))
        if not every[layout.SHIP_ROW].any():
            continue
        ship, others = every[0], every[1:][every[1:, 0] > 0]
        x, y = ((others[:, 1:3] - ship[1:3] + 512) % 1024 - 512).T
        bearing = abs((np.degrees(np.arctan2(y, x)) - ship[6] + 180) % 360 - 180)
        spare = np.minimum((radius or 999) - np.hypot(x, y), (angle or 999) / 2 - bearing)
        is_shown = np.array([(seen[:, :7] == row[:7]).all(1).any() for row in others], bool)
        assert (is_shown == (spare > 0))[abs(spare) > 0.5].all()
        assert (seen[:, 0] > 0).sum() == 1 + is_shown.sum()
        shown, hidden = shown + is_shown.sum(), hidden + (~is_shown).sum()
    assert shown > 100 and (hidden > 100 or angle == 360)


@pytest.mark.parametrize("obs_type", ["state", "full_state", "objects", "pixels", "rgb"])
def test_what_is_hidden_changes_no_observation(obs_type):
    far = [{"x": 60, "y": 60, "vx": 5}, {"x": 900, "y": 950}, {"x": 0, "y": 500, "size": "small"}]
    still = {"rock_speed": 0, "saucer_speed": 0, "shot_life": 0.5, "large_saucer_aimed": 0}
    quiet = still | {"rocks": [NEAR], "saucer": False}
    busy = still | {"rocks": [*far, NEAR], "saucer_away": 0.2, "saucer_stay": 0.9}
    # No shot may split the rock: the saucer's draws would change its fragments.
    actions, options = [3] * 8 + [1, 0, 9, 0] * 3, {"obs_type": obs_type}
    seen = [observations(rules, actions, sight_radius=200, **options) for rules in (quiet, busy)]
    assert_same(*seen)
    assert not np.array_equal(*(observations(it, actions, **options) for it in (quiet, busy)))
    empty = observations(quiet | {"rocks": far}, actions, sight_radius=200, **options)
    assert not np.array_equal(seen[0], empty)


def test_wait_for_the_next_wave_does_not_tell_that_no_rock_is_left():
    target = {"x": 512, "y": 400, "size": "small"}
    scenes = [{"rocks": [target]}, {"rocks": [target, {"x": 0, "y": 0}]}]
    seen = [observations(scene, [1] + [0] * 30, sight_radius=200) for scene in scenes]
    assert seen[0][0, 14] > seen[0][-1, 14] == 0
    assert_same(*seen)


def test_vector_env_hides_as_the_single_one_does():
    envs, env = gym.make_vec(ID, 8, sight_angle=90), gym.make(ID, sight_angle=90)
    envs.reset(seed=[7] * 8), env.reset(seed=7)
    for _ in range(50):
        assert_same(envs.step([9] * 8)[0][0], env.step(9)[0])


def test_policy_and_autopilot_see_only_what_the_env_shows():
    blind = {"sight_radius": 1, "max_episode_ticks": 200}
    assert not evaluate("autopilot", ID, 1, **blind).replays[0].inputs.any()
    assert evaluate("autopilot", ID, 1, max_episode_ticks=200).replays[0].inputs.any()
    weights = np.zeros((160, 14))
    weights[14, 1] = 1  # Fires if it counts any rock.
    policy = Policy.from_layers([(weights, np.zeros(14))], greedy=True)
    assert not evaluate(policy, ID, 1, **blind).replays[0].inputs.any()
    assert evaluate(policy, ID, 1, max_episode_ticks=200).replays[0].inputs.any()


def test_render_shows_hidden_objects_faintly():
    def corner(**options):
        env = gym.make(
            ID, render_mode="rgb_array", rules={"rocks": [{"x": 200, "y": 800}]}, **options
        )
        env.reset(seed=0)
        return env.render()[350:450, 50:150].max()

    assert 20 < corner(sight_radius=100) < corner() / 2


@pytest.mark.parametrize(
    "options", [{"sight_radius": 0}, {"sight_angle": 361}, {"sight_angle": "x"}]
)
def test_bad_limit_is_refused(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        gym.make(ID, **options)
