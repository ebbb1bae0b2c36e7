"""Continuous actions."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from helpers import ID, actions_for, assert_same, asteroids

from asteroids_rl import Game, Input, Replay, Rules, evaluate
from asteroids_rl.testing import assert_plays_golden, record_golden


def played(actions, **options):
    env = gym.make(ID, **{"action_set": "continuous"} | options)
    env.reset(seed=4)
    for action in actions:
        env.step(action)
    return env.replay()


def version(replay):
    return replay.to_bytes()[8]


def test_space_passes_gymnasiums_checks():
    env = gym.make(ID, action_set="continuous")
    assert env.action_space == gym.spaces.Box(-1, 1, (4,), np.float32)
    check_env(env, skip_render_check=True)


def test_controls_at_their_limits_are_the_buttons_bit_for_bit():
    buttons = np.random.default_rng(0).integers(0, 2, (300, 5))
    buttons[:, 1] &= ~buttons[:, 0]
    buttons[20:, 4] = 0
    left, right, *rest = buttons.T
    # Beyond a limit is at it.
    at_limits = played(np.column_stack([3.0 * (right - left), *(2 * it - 1 for it in rest)]))
    assert at_limits.diff(played(buttons, action_set="buttons")) is None
    assert version(at_limits) == 1


def test_replay_of_analogue_play_is_exact_and_small(tmp_path):
    actions = actions_for(gym.make(ID, action_set="continuous"), 150)
    replay = played(actions, rules={"ships": 50})
    assert version(replay) == 2 and Replay.from_bytes(replay.to_bytes()) == replay
    assert len(replay.to_bytes()) < 700 + 3 * 150
    replay.golden().verify()
    game = Game(replay.seed, replay.rules)
    for row in replay.inputs:
        game.step(row)
    assert game.hash() == Game.from_replay(replay).hash()

    again = replay.transitions().actions
    np.testing.assert_allclose(again[:, 0], np.array(actions)[:, 0], atol=1 / 256)
    assert played(again, rules={"ships": 50}) == replay
    replay.export(tmp_path / "a.npz")
    assert_same(np.load(tmp_path / "a.npz")["actions"], again)
    with pytest.raises(ValueError, match='use action_set="continuous"'):
        replay.transitions(action_set="buttons")


def test_game_that_is_stepped_by_hand_takes_continuous_actions():
    game = Game(0, Rules(ship_turn_rate=600))
    game.step([0.5, 0, 0, 0]), game.step(Input.RIGHT)
    assert game.state()["ship"]["heading"] == pytest.approx(285, abs=0.05)
    assert game.replay().transitions().actions[:, 0].tolist() == [0.5, 1]


def test_diff_and_trace_show_levels(tmp_path):
    one, other = played([[0.5, 0, 0, 0]]), played([[0.25, 0, 0, 0]])
    assert one.diff(other) == "tick 1: levels[0]: 64 against 32"
    one.save(tmp_path / "a.replay")
    assert '"levels":[64,0]' in asteroids("trace", tmp_path / "a.replay").stdout


@pytest.mark.parametrize("action", [[np.nan, 0, 0, 0], [0, 0, 0], 3, "left"])
def test_bad_action_is_refused_and_moves_nothing(action):
    env = gym.make(ID, action_set="continuous")
    env.reset(seed=0)
    with pytest.raises((ValueError, TypeError), match="action"):
        env.step(action)
    assert env.game.tick == 0


@pytest.mark.parametrize("agent", ["random", "autopilot", "planner"])
def test_built_in_agents_use_analogue_controls_only_where_there_are_some(agent):
    def game(action_set):
        return evaluate(agent, ID, 1, action_set=action_set, max_episode_ticks=240).replays[0]

    assert (version(game("continuous")), version(game("ale"))) == (2, 1)


def test_golden_of_a_continuous_agent_notices_a_small_change(tmp_path):
    path, options = tmp_path / "g.replay", {"action_set": "continuous", "max_episode_ticks": 40}
    record_golden(lambda _: [0.5, 1, 1, 0], path, **options)
    assert_plays_golden(lambda _: [0.5, 1, 1, 0], path)
    for turn in (0.51, 1):
        with pytest.raises(AssertionError, match="at tick 1 the agent plays"):
            assert_plays_golden(lambda _, turn=turn: [turn, 1, 1, 0], path)
