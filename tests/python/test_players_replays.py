"""Replays of several players: recording, transitions, goldens and the commands."""

import json
import pickle

import numpy as np
import pytest
from helpers import actions_for, assert_same, asteroids, play
from players import AMBUSH, FIRE, NOOP, RIGHT, always, brawl, every_seat, one_seat, play_out

from asteroids_rl import Agent, Game, Input, Replay, make_multi_vec
from asteroids_rl.testing import assert_plays_golden, record_golden, rerecord_golden


def ambush(victim=0):
    game = Game(0, AMBUSH)
    for tick in range(30):
        game.step([Input.FIRE, victim if tick >= 9 else 0])
    return game.replay()


@pytest.fixture
def path(tmp_path):
    ambush().save(tmp_path / "ambush.replay")
    return tmp_path / "ambush.replay"


def as_json(*arguments):
    result = asteroids(*arguments, "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


@pytest.mark.parametrize("action_set", ["ale", "buttons", "continuous"])
def test_recording_gives_back_what_each_player_saw_did_and_earned(action_set, tmp_path):
    options = {"action_set": action_set, "repeat_action_probability": 0.3, "cost": {"thrust": 1}}
    envs = make_multi_vec("Teams-v0", rules=brawl(4, teams=2), record_dir=tmp_path, **options)
    opening, actions = envs.reset(seed=0)[0], actions_for(envs, 75)
    results = []
    while not (results and results[-1][2]):
        results.append(envs.step(actions[len(results)]))
    envs.close()
    [replay] = map(Replay.load, Replay.find(tmp_path))
    observations, rewards = (np.array([step[index][0] for step in results]) for index in (0, 1))
    asked = np.array(actions)[: len(results), 0]
    for player in range(4):
        steps = replay.transitions(player=player)
        assert_same(steps.observations, np.concatenate([opening, observations])[:, player].copy())
        assert_same(steps.rewards, rewards[:, player].copy())
        assert steps.costs.tolist() == [step[4]["cost"][0, player] for step in results]
        if action_set == "continuous":
            np.testing.assert_allclose(steps.actions[:, 0], asked[:, player, 0], atol=1 / 255)
        else:
            np.testing.assert_array_equal(steps.actions, asked[:, player])
        assert steps.terminations[-1]


def test_transitions_refuse_a_player_that_the_game_lacks():
    with pytest.raises(ValueError, match="player must be a whole number from 0 to 1, not 2"):
        ambush().transitions(player=2)


def test_inputs_of_a_replay_play_its_game_again():
    replay = Replay.from_bytes(play_out(one_seat(brawl(3)), FIRE).to_bytes())
    game = Game(replay.seed, replay.rules)
    events = [it | {"tick": game.tick} for inputs in replay.inputs for it in game.step(inputs)]
    assert events == replay.events() and events[-1]["winners"] == replay.winners


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_pickled_batch_and_state_go_on_identically(mode):
    options = {"repeat_action_probability": 0.3, "autoreset_mode": mode, "sight_angle": 120}
    envs = every_seat(brawl(3, time_limit=2), 3, **options)
    envs.reset(seed=0)
    actions = actions_for(envs, 80)
    play(envs, actions[:30])
    twin, state = pickle.loads(pickle.dumps((envs, envs.clone_state())))
    future = play(envs, actions[30:])
    assert_same(play(twin, actions[30:]), future)
    assert twin.observation_space == envs.observation_space
    envs.restore_state(state)
    assert_same(play(envs, actions[30:]), future)


@pytest.mark.parametrize("command", ["verify", "info"])
def test_command_gives_every_score_and_the_winner(command, path):
    report = as_json(command, path)
    report = report[0] if command == "verify" else report
    assert (report["scores"], report["winners"]) == ([500, 0], [0])
    assert "won by player 0" in asteroids(command, path).stdout


def test_trace_has_each_players_input_and_ship_and_agrees_with_its_replay(path):
    trace = path.with_suffix(".jsonl")
    trace.write_text(asteroids("trace", path).stdout)
    last = json.loads(trace.read_text().splitlines()[-1])
    assert last["input"] == [Input.FIRE, 0]
    assert last["ships"] == ambush().game_at(30).state()["ships"]
    assert asteroids("diff", path, trace).returncode == 0


def test_diff_finds_the_tick_at_which_only_a_later_player_departs(path):
    ambush(Input.LEFT).save(other := path.with_name("other.replay"))
    result = asteroids("diff", path, other)
    assert result.returncode == 1 and "tick 10" in result.stdout
    assert "tick 10" in ambush().diff(ambush(Input.LEFT))


def test_stats_are_those_of_the_chosen_player(path):
    winner, loser = (as_json("stats", path, "--player", player) for player in (0, 1))
    assert [winner[key] for key in ("mean", "won", "lost", "ships_lost")] == [500, 1, 0, 0]
    assert [loser[key] for key in ("mean", "won", "lost", "ships_lost")] == [0, 0, 1, 1]


def test_stats_refuse_a_player_that_the_game_lacks(path):
    result = asteroids("stats", path, "--player", 2)
    assert result.returncode == 2 and "no player 2" in result.stderr


def test_eval_seats_the_opponent_and_the_teammate(tmp_path):
    (tmp_path / "rules.toml").write_text(brawl(4, teams=2).to_toml())
    task = ["--env", "Teams-v0", "--rules", tmp_path / "rules.toml", "--episodes", 3]
    seats = ["--agent", "autopilot", "--opponent", "spin", "--teammate", "random"]
    report = as_json("eval", *task, *seats, "-o", tmp_path / "games")
    replays = list(map(Replay.load, Replay.find(tmp_path / "games")))
    assert [it.metadata["agents"][1:] for it in replays] == [["spin", "random", "spin"]] * 3
    assert report["won"] == sum(0 in it.winners for it in replays) > 0
    opponent = as_json("stats", tmp_path / "games", "--player", 1)
    assert (opponent["lost"], opponent["sources"]) == (report["won"], {"spin": 3})
    assert opponent["mean_return"] == -report["mean_return"]


def test_golden_command_adds_hashes_and_keeps_every_players_inputs(path):
    assert asteroids("golden", path).returncode == 0
    assert Replay.load(path) == ambush().golden() != ambush()


@pytest.mark.parametrize("teams", [1, 2, None])
def test_functions_golden_is_played_again_with_the_same_agents_in_the_other_seats(teams, tmp_path):
    seats = {"rules": brawl(4, teams=teams), "opponents": "random", "teammates": "autopilot"}
    record_golden(lambda _: FIRE, path := tmp_path / "golden.replay", **seats)
    assert not rerecord_golden(lambda _: FIRE, path)
    with pytest.raises(AssertionError, match="at tick 1 the agent plays RIGHT, but"):
        assert_plays_golden(lambda _: RIGHT, path)


def test_built_in_agents_golden_holds_only_for_that_agent(tmp_path):
    record_golden("autopilot", path := tmp_path / "golden.replay", rules=brawl())
    assert_plays_golden("autopilot", path)
    with pytest.raises(AssertionError, match="the agent plays"):
        assert_plays_golden("spin", path)


def test_golden_of_a_task_has_the_tasks_rules(tmp_path):
    options = {"task": "Duel-v0", "max_episode_ticks": 8}
    assert record_golden(lambda _: FIRE, tmp_path / "golden.replay", **options).rules.players == 2


def test_golden_that_could_not_be_checked_is_not_recorded(tmp_path):
    with pytest.raises(ValueError, match="player 1 was no built-in agent"):
        record_golden(lambda _: FIRE, tmp_path / "it.replay", rules=AMBUSH, opponents=always(NOOP))
    assert not any(tmp_path.iterdir())


def test_golden_against_teams_of_different_agents_is_played_again_with_each(tmp_path):
    options = {"rules": brawl(8, time_limit=0.1), "opponents": ["spin", "random"]}
    golden = record_golden(lambda _: FIRE, tmp_path / "golden.replay", **options)
    assert set(golden.metadata["agents"]) == {None, "spin", "random"}
    assert not rerecord_golden(lambda _: FIRE, tmp_path / "golden.replay")


def test_golden_does_not_open_a_policy_that_its_metadata_names(tmp_path):
    golden = record_golden(lambda _: FIRE, path := tmp_path / "golden.replay", rules=AMBUSH)
    always(NOOP).save(tmp_path / "policy.npz")
    golden.metadata["agents"][1] = str(tmp_path / "policy.npz")
    golden.save(path)
    with pytest.raises(ValueError, match="player 1 was no built-in agent"):
        assert_plays_golden(lambda _: FIRE, path)


@pytest.mark.parametrize("agent", [lambda _: FIRE, Agent("spin")], ids=["function", "built-in"])
@pytest.mark.parametrize("other", ["policy", "caller"])
def test_golden_whose_other_seats_cannot_be_played_again_says_so(agent, other, tmp_path):
    if other == "policy":
        replay = play_out(one_seat(AMBUSH, opponents=always(NOOP)), FIRE)
    else:
        envs = every_seat(AMBUSH)
        envs.reset(seed=0), envs.step([[FIRE, NOOP]])
        replay = envs.replay(0)
    replay.golden().save(tmp_path / "golden.replay")
    with pytest.raises(ValueError, match="player 1 was no built-in agent"):
        assert_plays_golden(agent, tmp_path / "golden.replay")
