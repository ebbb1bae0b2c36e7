"""Games of several players: rules, events and the built-in agents."""

import pickle

import numpy as np
import pytest
from helpers import asteroids
from players import AMBUSH, NOOP, brawl, one_seat, play_out, scene

from asteroids_rl import Agent, Game, Input, Rules

FACING = (400, 500, 0), (500, 500, 180)


def events_of(game, inputs, ticks, *types):
    events = [event for _ in range(ticks) for event in game.step(inputs)]
    return [event for event in events if event["type"] in types]


def test_each_player_has_a_ship_and_a_team():
    state = Game(1, Rules(players=6, teams=3)).state()
    assert [player["team"] for player in state["players"]] == [0, 1, 2, 0, 1, 2]
    distances = [np.hypot(ship["x"] - 512, ship["y"] - 512) for ship in state["ships"]]
    assert distances == pytest.approx([256] * 6, abs=0.05)


def test_input_moves_only_its_own_players_ship():
    game = Game(1, Rules(players=3))
    before = game.state()["ships"]
    game.step([0, Input.LEFT, 0])
    assert [a == b for a, b in zip(before, game.state()["ships"], strict=True)] == [1, 0, 1]


def test_kill_names_its_victim_and_its_credit_and_wins_the_game():
    game = Game(0, AMBUSH.replace(ship_points=70))
    lost, ended = events_of(game, [Input.FIRE, 0], 30, "ship_lost", "game_ended")
    assert [lost[key] for key in ("player", "by", "credit", "points")] == [1, "ship_shot", [0], 70]
    assert ended["winners"] == game.winners == game.replay().winners == [0]
    assert game.scores == game.replay().scores == [70, 0]
    assert game.state()["ships"][1] is None


def test_last_ships_that_kill_each_other_draw():
    game = Game(0, scene(*FACING))
    assert len(events_of(game, [Input.FIRE] * 2, 30, "ship_lost")) == 2
    assert (game.over, game.winners, game.scores) == (True, [], [500, 500])


@pytest.mark.parametrize("kills", [False, True])
def test_shot_kills_a_teammate_only_under_that_rule_and_earns_nothing(kills):
    game = Game(0, AMBUSH.replace(teams=1, shots_kill_teammates=kills))
    assert len(events_of(game, [Input.FIRE, 0], 60, "ship_lost")) == kills
    assert game.scores == [0, 0]


def test_ship_returns_on_time_and_shielded_while_shots_fly():
    game = Game(0, AMBUSH.replace(ships=2, ship_delay=1, shield_time=2))
    while game.state()["ships"][1]:
        game.step([Input.FIRE, 0])
    assert not events_of(game, [Input.FIRE, 0], 59, "ship_emerged")
    assert [it["player"] for it in events_of(game, [Input.FIRE, 0], 1, "ship_emerged")] == [1]
    assert game.state()["shots"] and game.state()["players"][1]["timers"]["shield"] == 120


def test_time_limit_gives_the_game_to_the_whole_leading_team():
    ships = (200, 200, 0), (400, 500, 0), (500, 500, 90), (800, 800, 0)
    game = Game(0, scene(*ships, teams=2, time_limit=1))
    assert not events_of(game, [0, Input.FIRE, 0, 0], 59, "game_ended")
    game.step()
    assert game.winners == [1, 3]


def test_pickled_game_goes_on_identically_with_analogue_and_button_inputs():
    game, inputs = Game(3, brawl()), [[0.3, 0.6, 1, 0], Input.FIRE | Input.LEFT]
    fired = events_of(game, inputs, 50, "shot_fired")
    assert {0, 1} <= {event.get("player") for event in fired}
    twin = pickle.loads(pickle.dumps(game))
    assert events_of(twin, inputs, 50, "shot_fired") == events_of(game, inputs, 50, "shot_fired")
    assert twin.hash() == game.hash()
    assert game.replay().inputs.shape == (100, 2, 4)


@pytest.mark.parametrize("inputs", [Input.FIRE, [0], [0, 0, 0], [0, 32]])
def test_inputs_that_do_not_fit_the_players_are_refused_before_the_tick(inputs):
    game = Game(0, AMBUSH)
    with pytest.raises(ValueError, match=r"a list of 2 inputs|from 0 to 31"):
        game.step(inputs)
    assert game.tick == 0


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"players": 9}, "players must be a whole number from 1 to 8"),
        ({"players": 3, "teams": 2}, "3 players do not make 2 equal teams"),
        ({"players": 8, "ship_shots": 6}, "add up to 50; the most is 48"),
        ({"players": 3, "ship": [{}, {}]}, "place that many ships, not 2"),
    ],
)
def test_rules_that_cannot_seat_their_players_are_refused(changes, message):
    with pytest.raises(ValueError, match=message):
        Rules(**changes)


def test_rule_file_places_a_ship_for_each_player(tmp_path):
    path = tmp_path / "two.toml"
    path.write_text("players = 2\n[[ship]]\nx = 100\n[[ship]]\nx = 900\nheading = 90\n")
    ships = Game(0, path).state()["ships"]
    assert [(ship["x"], ship["heading"]) for ship in ships] == [(100, 270), (900, 90)]
    assert Rules.from_toml(asteroids("rules", path).stdout) == Rules(path)


@pytest.mark.parametrize("agent", ["autopilot", "planner"])
def test_agent_shoots_down_an_opponent(agent):
    rules = scene((420, 500, 180), (500, 500, 135), time_limit=2, hyperspace=False)
    replay = play_out(one_seat(rules, opponents=agent), NOOP)
    lost = [event for event in replay.events() if event["type"] == "ship_lost"]
    assert [(event["player"], event["credit"]) for event in lost] == [(0, [1])]


@pytest.mark.parametrize("agent", ["autopilot", "planner"])
@pytest.mark.parametrize("is_deadly", [False, True])
def test_agent_holds_fire_only_if_it_would_kill_the_teammate_in_the_way(agent, is_deadly):
    rock = {"x": 600, "y": 500, "size": "small"}
    changes = {"teams": 1, "rocks": [rock], "shots_kill_teammates": is_deadly, "ship_thrust": 0}
    game = Game(0, scene((500, 500, 180), (400, 500, 0), hyperspace=False, **changes))
    mind = Agent(agent)
    for _ in range(120):
        game.step([0, mind.act(game, player=1)])
    assert all(game.state()["ships"])
    assert (game.scores[1] == 0) == is_deadly


def test_agent_refuses_a_seat_that_the_game_lacks():
    with pytest.raises(ValueError, match="player must be a whole number from 0 to 1, not 2"):
        Agent("autopilot").act(Game(0, AMBUSH), player=2)
