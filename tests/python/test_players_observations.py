"""Each seat's observations against an independent reading of Game.state(), and under fog."""

import math

import numpy as np
import pytest
from helpers import actions_for, assert_same
from players import FIRE, NOOP, RIGHT, UP, brawl, every_seat, scene
from test_observations import seen_from

from asteroids_rl import layout

FLOATS = ["state", "full_state", "objects"]
LONG = {"ships": 12, "time_limit": 9, "ammo": 30, "hyperspace_recharge": 2, "shot_life": 3}
GAMES = {
    "duel": brawl(**LONG),
    "teams": brawl(6, teams=3, **LONG),
    "crowd": brawl(8, ship_shots=5, ship_radius=12, shots_kill_teammates=True, teams=2, **LONG),
}
NO_SHIP = {"x": 512, "y": 512, "vx": 0, "vy": 0, "heading": 270}


class Seat:
    """What docs/multiplayer.md and docs/environments.md say that one player sees."""

    def __init__(self, game, player):
        self.rules, self.state, self.player = game.rules, game.state(), player
        self.ships, self.players = self.state["ships"], self.state["players"]
        self.others = [(player + it) % len(self.ships) for it in range(1, len(self.ships))]
        eye = self.ships[player] or NO_SHIP
        self.eye = {**eye, "x": eye["x"] * 64 // 1 / 64, "y": eye["y"] * 64 // 1 / 64}
        shots = self.state["shots"]
        self.saucer_shots = [it for it in shots if it["owner"] == "saucer"]
        self.own_shots = [it for it in shots if it["owner"] == "ship" and it["player"] == player]
        self.other_shots = [it for it in shots if it not in self.saucer_shots + self.own_shots]

    def is_teammate(self, other):
        return self.players[other]["team"] == self.players[self.player]["team"]

    def features(self, thing):
        if "ticks_left" in thing:
            return seen_from(self.eye, thing, thing["ticks_left"] / 60 / self.rules.shot_life)
        return seen_from(self.eye, thing, thing["radius"] / 128)

    def rows(self, things, count, nearest_first=True):
        rows = [self.features(thing) for thing in things if thing]
        rows = sorted(rows, key=lambda row: -row[2] * nearest_first)[:count]
        return rows + [[0] * 6] * (count - len(rows))

    def status(self):
        rules, state, eye, own = self.rules, self.state, self.eye, self.players[self.player]
        timers, free = state["timers"] | own["timers"], rules.ship_shots - len(self.own_shots)
        turn = np.exp(-1j * math.radians(eye["heading"]))
        velocity = complex(eye["vx"], eye["vy"]) * turn / 512
        centre = complex(*((1024 - eye[axis]) % 1024 - 512 for axis in "xy")) * turn / 1024
        delays = {
            "gun": rules.gun_cooldown,
            "hyperspace": rules.hyperspace_recharge,
            "ship": rules.ship_delay,
            "wave": rules.wave_delay,
            "saucer": rules.saucer_stay if state["saucer"] else rules.saucer_away,
            "saucer_gun": rules.saucer_fire_interval,
        }
        return [
            *(bool(self.ships[self.player]), velocity.real, velocity.imag),
            *(centre.real, centre.imag, timers["gun"] in (0, 1) and free > 0 and own["ammo"] > 0),
            *(free / rules.ship_shots, own["ammo"] / rules.ammo),
            *(share(timers[name], delay) for name, delay in delays.items()),
            *(len(state["rocks"]) / 64, min(own["lives"], 10) / 10),
        ]

    def standing(self):
        own, leads = self.players[self.player], []
        for key, half in [("lives", 1), ("score", 500)]:
            sums = np.bincount(*([it[name] for it in self.players] for name in ("team", key)))
            lead = sums[own["team"]] - np.delete(sums, own["team"]).max()
            leads.append(lead / (abs(lead) + half))
        time_left = (1 - self.state["tick"] / 60 / self.rules.time_limit) * (not self.state["over"])
        return [share(own["timers"]["shield"], self.rules.shield_time), time_left, *leads]

    def player_row(self, other):
        ship, player = self.ships[other], self.players[other]
        cos, sin = seen_from(ship, self.eye, 0)[:2] if ship else (0, 0)
        return [
            *(self.features(ship) if ship else [0] * 6),
            *(cos, sin, self.is_teammate(other)),
            share(player["timers"]["shield"], self.rules.shield_time),
            *(player["timers"]["gun"] in (0, 1), min(player["lives"], 10) / 10),
        ]

    def floats(self, tables, shot_rows):
        is_deadly = {False: self.rules.shots_kill_opponents, True: self.rules.shots_kill_teammates}
        threats = [it for it in self.other_shots if is_deadly[self.is_teammate(it["player"])]]
        players = sorted(map(self.player_row, self.others), key=lambda row: (row[8], -row[2]))
        parts = [self.standing(), self.rows(threats, shot_rows), players]
        parts = [self.status(), *map(np.transpose, tables), *parts]
        return np.concatenate([np.ravel(part) for part in parts])

    def expected_state(self):
        shots = self.rows(self.saucer_shots, 3, False) + self.rows(self.own_shots, 4, False)
        saucer = self.rows([self.state["saucer"]], 1)
        return self.floats([saucer + shots, self.rows(self.state["rocks"], 16)], 8)

    def expected_full_state(self):
        enemies = self.rows([self.state["saucer"]], 1) + self.rows(self.saucer_shots, 15)
        tables = [enemies, self.rows(self.own_shots, 16), self.rows(self.state["rocks"], 64)]
        return self.floats(tables, 48)

    def expected_objects(self):
        shots = [it for it in self.state["shots"] if it not in self.other_shots]
        blocks = {
            0: [(1, self.ships[self.player]), (2, self.state["saucer"])],
            2: [(3 + (it["owner"] == "saucer"), it) for it in shots],
            18: [(5, it) for it in self.state["rocks"]],
            82: [(9 - self.is_teammate(it["player"]), it) for it in self.other_shots],
            130: [(7 - self.is_teammate(it), self.ships[it]) for it in self.others],
        }
        rows = np.zeros((130 + len(self.others), 8))
        for start, block in blocks.items():
            for row, (kind, thing) in enumerate(block, start):
                if thing:
                    keys = ["x", "y", "vx", "vy", "radius", "heading", "id"]
                    rows[row] = [kind, *(thing.get(key, 0) for key in keys)]
        return rows


def share(ticks, seconds):
    return (ticks or 0) / round(60 * seconds)


def observations(rules, actions, **options):
    """By step and then by player."""
    envs = every_seat(rules, **options)
    return np.array([envs.reset(seed=0)[0][0], *(envs.step([it])[0][0] for it in actions)])


@pytest.mark.parametrize("obs_type", FLOATS)
@pytest.mark.parametrize("name", GAMES)
def test_every_seat_sees_the_game_from_its_own_ship(name, obs_type):
    envs, shots, shipless = every_seat(GAMES[name], obs_type=obs_type, frameskip=12), [], 0
    envs.reset(seed=2)
    for actions in actions_for(envs, 45):
        seen, game = envs.step(actions)[0][0], envs.game_of(0)
        assert seen in envs.single_observation_space
        for player, observation in enumerate(seen):
            seat = Seat(game, player)
            expected, margin = getattr(seat, f"expected_{obs_type}")(), 0.007
            margin = 0.47 if obs_type == "objects" else margin
            np.testing.assert_allclose(observation, expected, atol=margin, err_msg=f"{player=}")
            shipless += not seat.ships[player]
        shots.append(len(seat.state["shots"]))
    assert shipless and (max(shots) > 16) == (name != "duel")


@pytest.mark.parametrize("sight", [{}, {"sight_radius": 900}])
def test_batch_observes_as_single_games_do_on_either_side_of_sixteen_shots(sight):
    seeds, rules = [1, 2, 3], GAMES["crowd"]
    envs, singles = every_seat(rules, 3, **sight), [every_seat(rules, **sight) for _ in seeds]
    envs.reset(seed=seeds), [env.reset(seed=[it]) for env, it in zip(singles, seeds, strict=True)]
    sides = set()
    for actions in actions_for(envs, 40):
        alone = [env.step([it])[0][0] for env, it in zip(singles, actions, strict=True)]
        assert_same(envs.step(actions)[0], np.array(alone))
        sides.add(frozenset(len(it.game_of(0).state()["shots"]) > 16 for it in singles))
    assert len(sides) == 3


@pytest.mark.parametrize("obs_type", FLOATS)
def test_named_parts_pick_out_the_others_shots_and_ships(obs_type):
    rules = scene((200, 200, 0), (200, 500, 0), (200, 800, 0))
    observation = observations(rules, [[NOOP, FIRE, NOOP]], obs_type=obs_type)[-1, 0]
    parts, is_table = layout.others(obs_type, 3), obs_type == "objects"
    widths = (8, 8) if is_table else (layout.FEATURES, layout.PLAYER_FEATURES)
    shots = observation[parts.shots].reshape(-1, widths[0])
    players = observation[parts.players].reshape(-1, widths[1])
    assert shots.any(1).nonzero()[0].tolist() == [0] and players.any(1).tolist() == [True] * 2
    assert len(observation[parts.standing]) == (0 if is_table else 4)
    assert parts.players.stop == len(observation)


@pytest.mark.parametrize("obs_type", ["state", "full_state"])
def test_state_does_not_tell_a_player_its_seat(obs_type):
    ships, actions = [(200, 200, 0), (300, 500, 40), (700, 900, 90)], np.array([FIRE, UP, 9])
    seen = observations(scene(*ships), [actions] * 9, obs_type=obs_type)
    swapped = observations(scene(*ships[::-1]), [actions[::-1]] * 9, obs_type=obs_type)
    assert_same(seen, swapped[:, ::-1].copy())


@pytest.mark.parametrize("obs_type", FLOATS)
@pytest.mark.parametrize("player", range(4))
def test_what_hidden_players_do_changes_no_observation(player, obs_type):
    # Far from the watcher, an opponent can shoot the watcher's team-mate, and another a rock.
    ships = np.roll([(100, 100, 0), (500, 600, 0), (600, 600, 90), (600, 400, 0)], player, 0)
    rocks = [{"x": 100, "y": 200, "size": "small"}, {"x": 700, "y": 400, "size": "small"}]
    rules = scene(*ships.tolist(), teams=2, rocks=rocks, shot_life=0.6)

    def seen(others, **options):
        actions = [np.roll([RIGHT, *others], player)] * 15
        return observations(rules, actions, obs_type=obs_type, **options)[:, player]

    quiet, busy = [NOOP] * 3, [FIRE, UP, FIRE]
    assert_same(seen(quiet, sight_radius=200), seen(busy, sight_radius=200))
    assert not np.array_equal(seen(quiet), seen(busy))


def test_ship_in_sight_shows_its_place_and_aim_but_not_its_gun_or_lives():
    rules, rows = scene((400, 500, 0), (500, 500, 180), (900, 0, 0)), layout.others("state", 3)
    clear, foggy = (
        observations(rules, [], **options)[0, 0, rows.players].reshape(2, -1)
        for options in ({}, {"sight_radius": 200})
    )
    assert_same(foggy[0, :10], clear[0, :10])
    assert clear[:, 10:].all() and not foggy[0, 10:].any() and not foggy[1].any()
