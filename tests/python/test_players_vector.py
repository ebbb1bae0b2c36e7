"""make_multi_vec, and the rewards of several players."""

import numpy as np
import pytest
from helpers import actions_for, assert_same, play
from players import AMBUSH, FIRE, IDS, NOOP, RIGHT, brawl, every_seat, scene

from asteroids_rl import Game, Input, make_multi_vec

# The first env's game is won, while nothing happens in the second.
ONE_WINS = [[FIRE, NOOP], [NOOP, NOOP]]


def step_to_an_end(envs, actions):
    envs.reset(seed=0)
    while not (result := envs.step(actions))[2].any():
        assert not result[3].any()
    return result


def rewards_of(envs, steps=150):
    envs.reset(seed=0)
    return np.array([result[1] for result in play(envs, actions_for(envs, steps))])


@pytest.mark.parametrize("action_set", ["ale", "buttons", "continuous"])
@pytest.mark.parametrize("name", IDS)
def test_everything_but_the_ends_has_an_axis_for_the_players(name, action_set):
    envs = make_multi_vec(name, 3, action_set=action_set)
    envs.reset(seed=0)
    actions, shape = envs.action_space.sample(), (3, envs.players)
    observations, rewards, terminations, truncations, info = envs.step(actions)
    assert actions.shape == (*shape, *envs.player_action_space.shape)
    assert observations.shape == (*shape, *envs.player_observation_space.shape)
    assert observations in envs.observation_space and envs.state()[2] in envs.single_state_space
    assert {rewards.shape, *(it.shape for it in info.values())} == {shape}
    assert terminations.shape == truncations.shape == (3,)


def test_env_plays_the_game_of_its_seed_with_each_players_buttons():
    envs = every_seat(brawl(3), 2, action_set="buttons", frameskip=2)
    games = [Game(seed, brawl(3)) for seed in (5, 6)]
    envs.reset(seed=[5, 6])
    for actions in actions_for(envs, 40):
        info = envs.step(actions)[4]
        for game, inputs in 2 * list(zip(games, actions @ [1, 2, 4, 8, 16], strict=True)):
            game.step(inputs)
        assert info["score"].tolist() == [game.scores for game in games]
    assert info["score"].any()
    assert [envs.game_of(slot).hash() for slot in (0, 1)] == [game.hash() for game in games]


def test_last_info_gives_each_players_own_figures():
    *_, terminations, _, info = step_to_an_end(every_seat(AMBUSH, 2), ONE_WINS)
    assert terminations.tolist() == [True, False]
    assert info["_result"].tolist() == [[True, True], [False, False]]
    expected = {"result": [1, -1], "total_kills": [1, 0], "hits": [1, 0], "lives": [1, 0]}
    assert {key: info[key][0].tolist() for key in expected} == expected
    assert info["deaths"]["ship_shot"][0].tolist() == [0, 1]


def test_next_step_autoreset_starts_every_player_afresh_a_step_later():
    envs = every_seat(AMBUSH, 2)
    opening = envs.reset(seed=0)[0][0]
    step_to_an_end(envs, ONE_WINS)
    observations, rewards, terminations, *_ = envs.step(ONE_WINS)
    assert_same(observations[0], opening)
    assert not rewards.any() and not terminations.any()


def test_same_step_autoreset_keeps_every_players_last_observation_and_info():
    last = step_to_an_end(every_seat(AMBUSH, 2), ONE_WINS)
    envs = every_seat(AMBUSH, 2, autoreset_mode="SameStep")
    opening = envs.reset(seed=0)[0][0]
    observations, rewards, *_, info = step_to_an_end(envs, ONE_WINS)
    assert_same((observations[0], rewards), (opening, last[1]))
    assert_same(np.stack(info["final_obs"][0]), last[0][0])
    assert_same(info["final_info"]["result"], last[4]["result"])


def test_disabled_autoreset_resets_only_the_masked_games():
    envs = every_seat(AMBUSH, 2, autoreset_mode="Disabled")
    last, _, terminations, *_ = step_to_an_end(envs, ONE_WINS)
    observations, info = envs.reset(options={"reset_mask": terminations})
    assert info["_lives"].tolist() == [[True, True], [False, False]]
    assert envs.game_of(0).tick == 0 < envs.game_of(1).tick
    assert_same(observations[1], last[1])


def test_threads_never_change_a_result():
    rules, results = brawl(3, time_limit=0.1), []
    for threads in (1, 3):
        envs = every_seat(rules, 1501, num_threads=threads, autoreset_mode="SameStep")
        results.append([envs.reset(seed=0), play(envs, actions_for(envs, 3)), envs.state()])
    assert any(step[2].any() for step in results[0][1])
    assert_same(*results)


def test_global_state_is_every_players_state_with_full_sight():
    clear, foggy = (
        every_seat(brawl(4), 2, **options)
        for options in ({}, {"sight_radius": 50, "obs_type": "objects"})
    )
    clear.reset(seed=0), foggy.reset(seed=0)
    for actions in actions_for(clear, 40):
        foggy.step(actions)
        assert_same(foggy.state(), clear.step(actions)[0].reshape(2, -1))


def test_duel_is_zero_sum():
    rewards = rewards_of(make_multi_vec("Duel-v0", 8, rules=brawl()))
    assert rewards.any() and (rewards[..., 0] == -rewards[..., 1]).all()


def test_teams_share_a_reward_that_the_other_team_loses():
    rewards = rewards_of(make_multi_vec("Teams-v0", 8, rules=brawl(4, teams=2)))
    assert rewards.any() and (rewards == rewards[..., :1] * [1, -1, 1, -1]).all()


def test_coop_pays_both_players_the_same():
    rewards = rewards_of(make_multi_vec("Coop-v0", 8, rules=brawl(teams=1)))
    assert rewards.any() and (rewards[..., 0] == rewards[..., 1]).all()


def test_weights_add_the_teammates_sum_and_the_mean_of_the_other_teams_sums():
    rules, reward = brawl(6, teams=3), {"kills": 8, "wins": 32, "shots_fired": 1}
    own = rewards_of(every_seat(rules, 4, reward=reward))
    team = own + np.roll(own, 3, -1)
    others = (own.sum(-1, keepdims=True) - team) / 2
    shared = every_seat(rules, 4, reward=reward, teammate_weight=0.5, opponent_weight=-0.25)
    assert own.max() >= 32
    assert_same(rewards_of(shared), own + 0.5 * (team - own) - 0.25 * others)


def test_kills_and_wins_go_to_the_player_who_earned_them():
    envs = every_seat(AMBUSH, 2, reward={"kills": 1, "wins": 10, "ships_lost": -100})
    assert step_to_an_end(envs, ONE_WINS)[1].tolist() == [[11, -100], [0, 0]]


def test_cost_is_each_players_own_whatever_the_weights():
    envs = every_seat(AMBUSH, 2, cost={"ships_lost": 1}, opponent_weight=-1)
    assert step_to_an_end(envs, ONE_WINS)[4]["cost"].tolist() == [[0, 1], [0, 0]]


def test_any_players_loss_ends_the_episode_under_terminal_on_life_loss():
    envs = every_seat(AMBUSH.replace(ships=3), 2, terminal_on_life_loss=True)
    assert step_to_an_end(envs, ONE_WINS)[4]["lives"][0].tolist() == [3, 2]


def test_actions_stick_for_each_player_by_its_own_chance():
    rules = scene((300, 300, 0), (700, 700, 0), gun=False)
    envs = every_seat(rules, repeat_action_probability=0.5, frameskip=1)
    envs.reset(seed=0)
    infos = [envs.step([[action] * 2])[4] for action in [RIGHT, NOOP] * 200]
    turned = np.array([info["executed_action"][0] for info in infos]) == RIGHT
    assert_same(envs.replay(0).inputs == Input.RIGHT, turned)
    # Independent players would differ in 4 ticks of 9.
    assert 0.3 < (turned[:, 0] != turned[:, 1]).mean() < 0.6


def test_analogue_turn_is_each_players_own():
    rules = scene((300, 300, 0), (700, 700, 0), ship_turn_rate=60)
    envs = every_seat(rules, action_set="continuous", frameskip=60)
    envs.reset(seed=0)
    envs.step([[[0.5, 0, 0, 0], [-0.25, 0, 0, 0]]])
    headings = [ship["heading"] for ship in envs.game_of(0).state()["ships"]]
    assert headings == pytest.approx([30, 345], abs=0.5)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda envs: envs.step([0, 0]), r"shape \(2, 2\)"),
        (lambda envs: envs.step([[1, 1], [1, 14]]), "from 0 to 13, not 14"),
        (lambda envs: envs.reset(options={"rules": "classic"}), "players = 1, but this env has 2"),
        (lambda envs: envs.set_opponents("spin"), "no seats for opponents"),
        (lambda envs: envs.rollouts(np.zeros((3, 4), int)), "rollouts need opponents"),
    ],
)
def test_misuse_is_named_and_moves_no_env(misuse, message):
    envs = every_seat(AMBUSH, 2)
    envs.reset(seed=0)
    envs.step(ONE_WINS)
    with pytest.raises(ValueError, match=message):
        misuse(envs)
    assert envs.game_of(0).tick == envs.game_of(1).tick == 4


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"opponents": "spin"}, TypeError, "you play every seat"),
        ({"random_rules": {"teams": {"one_of": [1, 2]}}}, ValueError, "teams cannot be drawn"),
        ({"opponent_weight": np.nan}, ValueError, "opponent_weight must be from"),
    ],
)
def test_option_that_cannot_apply_is_refused(options, error, message):
    with pytest.raises(error, match=message):
        make_multi_vec("Duel-v0", **options)
