"""The Gymnasium envs of one seat, whose other seats are played in Rust."""

import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from helpers import ROOT, actions_for, assert_same, play
from players import AMBUSH, FIRE, IDS, NOOP, RIGHT, UP, always, brawl, one_seat, play_out, scene

from asteroids_rl import Input, evaluate, make_multi_vec

RECURRENT = ROOT / "tests/determinism/recurrent.npz"
APART = scene((200, 200, 0), (200, 800, 0), (800, 200, 0), (800, 800, 0), teams=2, time_limit=0.2)


def name_of(agent):
    return getattr(agent, "stem", agent)


def names(env):
    return env.replay().metadata["agents"]


@pytest.mark.parametrize("name", IDS)
def test_gymnasiums_checker_passes(name):
    check_env(gym.make(f"AsteroidsRL/{name}"), skip_render_check=True)


@pytest.mark.parametrize("obs_type", ["state", "full_state", "objects"])
def test_it_is_the_first_seat_of_the_env_of_every_seat(obs_type):
    options = {"rules": brawl(4, teams=2), "obs_type": obs_type, "repeat_action_probability": 0.2}
    env = gym.make("AsteroidsRL/Teams-v0", opponents="autopilot", teammates="random", **options)
    opening, results = env.reset(seed=4)[0], []
    for action in actions_for(env, 75):
        results.append(env.step(action))
        if results[-1][2]:
            break
    actions = np.array([env.replay().transitions(player=it).actions for it in range(4)]).T
    envs = make_multi_vec("Teams-v0", **options)
    assert_same(envs.reset(seed=[4])[0][0, 0], opening)
    for (observation, reward, terminated, _, info), each in zip(results, actions, strict=True):
        theirs = envs.step([each])
        assert_same(theirs[0][0, 0], observation)
        assert (theirs[1][0, 0], theirs[2][0]) == (reward, terminated)
        assert theirs[4]["score"][0, 0] == info["score"]
    assert terminated and envs.game_of(0).hash() == env.game.hash()


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_native_vector_env_equals_gymnasiums_over_single_envs(mode):
    options = {"rules": brawl(), "opponents": ["spin", "random", "autopilot", RECURRENT]}
    mode = gym.vector.AutoresetMode(mode)
    native = gym.make_vec("AsteroidsRL/Duel-v0", 3, autoreset_mode=mode, **options)
    theirs = gym.vector.SyncVectorEnv([lambda: one_seat(**options)] * 3, autoreset_mode=mode)
    actions = actions_for(native, 160)
    assert_same(*([it.reset(seed=[1, 2, 3]), play(it, actions)] for it in (native, theirs)))


def test_threads_never_change_what_opponents_do():
    def results(threads):
        options = {"rules": brawl(time_limit=0.1), "opponents": ["random", "autopilot"]}
        envs = gym.make_vec("AsteroidsRL/Duel-v0", 1501, num_threads=threads, **options)
        return envs.reset(seed=0), play(envs, actions_for(envs, 4))

    assert_same(results(1), results(3))


def test_opponents_and_teammates_take_their_teams_seats():
    replay = play_out(one_seat(APART, opponents=always(RIGHT), teammates=always(UP)), FIRE)
    assert (replay.inputs == [Input.FIRE, Input.RIGHT, Input.THRUST, Input.RIGHT]).all()


def test_other_seats_are_the_autopilots_unless_given():
    assert play_out(one_seat(APART)).metadata["agents"] == [None, *["autopilot"] * 3]


def test_pool_gives_each_team_one_agent_that_the_seed_draws():
    env = one_seat(APART, opponents=["spin", "random"], teammates="autopilot")
    drawn = [tuple(play_out(env, seed=seed).metadata["agents"]) for seed in 2 * list(range(20))]
    assert drawn[:20] == drawn[20:]
    assert set(drawn) == {(None, it, "autopilot", it) for it in ("spin", "random")}


def test_new_opponents_play_from_the_next_episode():
    env = one_seat(APART, opponents="spin")
    env.reset(seed=0)
    env.set_opponents("random")
    assert names(env) == [None, "spin", "spin", "spin"]
    env.reset()
    assert names(env) == [None, "random", "random", "random"]


def test_new_opponents_leave_chosen_teammates_in_their_seats():
    env = one_seat(APART, opponents="spin", teammates="autopilot")
    env.set_opponents("random")
    assert play_out(env).metadata["agents"] == [None, "random", "autopilot", "random"]


def test_opponent_is_held_to_the_envs_sight():
    rules = AMBUSH.replace(time_limit=1)
    sighted, blind = (play_out(one_seat(rules, sight_radius=it)).inputs[:, 1] for it in (2000, 1))
    # With nothing in sight it cruises, and neither turns nor fires.
    assert set(blind) <= {0, Input.THRUST} < set(sighted) | {0, Input.THRUST}


@pytest.mark.parametrize("opponent", ["random", "autopilot", "planner", RECURRENT], ids=name_of)
def test_opponent_in_a_pickled_env_goes_on_identically(opponent):
    rules = AMBUSH.replace(ships=3, hyperspace=False)
    env = one_seat(rules, opponents=opponent, repeat_action_probability=0.2)
    env.reset(seed=1)
    play(env, [RIGHT] * 3)
    twin = pickle.loads(pickle.dumps(env))
    assert_same(play(twin, [UP] * 9), play(env, [UP] * 9))
    assert len(np.unique(env.replay().inputs[12:, 1])) > 1


@pytest.mark.parametrize("opponent", ["random", RECURRENT], ids=name_of)
def test_pickle_keeps_the_opponent_in_play_after_another_is_set(opponent):
    env = one_seat(brawl(), opponents=opponent)
    env.reset(seed=1)
    play(env, [RIGHT] * 3)
    env.set_opponents("spin")
    twin = pickle.loads(pickle.dumps(env))
    assert names(twin) == names(env) != [None, "spin"]
    assert_same(play(twin, [UP] * 90), play(env, [UP] * 90))
    assert names(twin) == [None, "spin"]


@pytest.mark.parametrize("opponent", ["random", RECURRENT], ids=name_of)
def test_restored_state_rewinds_the_opponents_memory(opponent):
    env = one_seat(brawl(), opponents=opponent)
    env.reset(seed=1)
    actions = actions_for(env, 120)
    play(env, actions[:11])
    state, future = env.clone_state(), play(env, actions[11:])
    env.restore_state(state)
    assert_same(play(env, actions[11:]), future)


def test_state_passes_between_one_seat_and_every_seat():
    options = {"rules": brawl(), "action_set": "continuous"}
    env, envs = one_seat(opponents=RECURRENT, **options), make_multi_vec("Duel-v0", **options)
    env.reset(seed=1)
    actions = actions_for(env, 30)
    observation = play(env, actions[:11])[-1][0]
    seen = envs.restore_state(env.clone_state())[0]
    assert_same(list(seen), [observation, env.replay().transitions(player=1).observations[-1]])
    future = play(env, actions[11:])
    assert_same(env.restore_state(envs.clone_state()), observation)
    assert_same(play(env, actions[11:]), future)


def test_state_of_other_players_is_refused():
    env = one_seat(brawl(3))
    env.reset(seed=0)
    with pytest.raises(ValueError, match="players = 3, but this env has 2"):
        one_seat(brawl()).restore_state(env.clone_state())


def test_rollouts_meet_the_opponent():
    env = one_seat(scene((500, 500, 270), (400, 500, 0)), opponents=always(FIRE))
    env.reset(seed=0)
    result = env.rollouts([[NOOP] * 10])
    assert result.terminations.all() and result.returns[0] < 0


def test_evaluation_plays_the_first_seat_against_the_opponents():
    result = evaluate(lambda _: FIRE, "Duel-v0", 2, rules=AMBUSH, opponents=always(NOOP))
    assert result.scores.tolist() == [500, 500] and result.report["won"] == 2


def test_evaluation_does_not_call_a_game_won_that_the_opponent_won():
    rules = scene((500, 500, 270), (400, 500, 0))
    [game] = evaluate(lambda _: NOOP, "Duel-v0", 1, rules=rules, opponents=always(FIRE)).report[
        "results"
    ]
    assert (game["end_reason"], game["result"]) == ("lost", -1)


def test_evaluation_names_its_opponents():
    result = evaluate("spin", "Duel-v0", 2, opponents="random")
    assert [it["other_agents"] for it in result.report["results"]] == [["random"]] * 2


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"opponents": "nobody"}, ValueError, 'unknown agent "nobody"'),
        ({"teammates": []}, ValueError, "teammates is empty"),
        ({"opponents": 3}, TypeError, "is no agent"),
        ({"opponents": "spin", "rules": "classic"}, ValueError, "need a game of several players"),
    ],
)
def test_seats_that_cannot_be_filled_are_refused(options, error, message):
    with pytest.raises(error, match=message):
        gym.make("AsteroidsRL/Duel-v0", **options)
