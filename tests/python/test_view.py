"""``@bot`` and its view."""

import copy
import math
from functools import partial

import numpy as np
import pytest
from helpers import steps

from asteroids_rl import AsteroidsEnv, Input, View, _native, bot, evaluate

KINDS = {
    "saucers": [2],
    "own_shots": [3],
    "shots": [4, 8, 9],
    "rocks": [5],
    "teammates": [6],
    "opponents": [7],
}


def views_and_replay(task, buttons=Input.THRUST | Input.LEFT | Input.FIRE, **options):
    views = []
    agent = bot(lambda view: views.append(view) or buttons)
    return views, evaluate(agent, task, 1, max_episode_ticks=600, **options).replays[0]


def from_ship(ship, vector):
    turned = complex(*vector) * np.exp(-1j * math.radians(ship[6]))
    return turned.real, turned.imag


@pytest.mark.parametrize("task", ["Swarm-v0", "Sniper-v0", "Fog-v0", "Duel-v0", "Teams-v0"])
def test_view_has_the_objects_that_the_table_of_them_has(task):
    views, replay = views_and_replay(task, rules={"ships": 3, "ship_thrust": 20})
    tables, compared = replay.transitions(obs_type="objects").observations, 0
    for view, table in zip(views, tables[:-1], strict=True):
        ship = table[0]
        assert view.ship.is_alive == bool(ship[0])
        if not view.ship.is_alive:
            continue
        assert view.ship.velocity == pytest.approx(from_ship(ship, ship[3:5]), abs=0.5)
        for name, kinds in KINDS.items():
            rows, bodies = table[np.isin(table[:, 0], kinds)], getattr(view, name)
            offsets = (rows[:, 1:3] - ship[1:3] + 512) % 1024 - 512
            distances = np.hypot(*offsets.T)
            assert [it.distance for it in bodies] == pytest.approx(sorted(distances), abs=0.02)
            for row, offset in zip(rows, offsets, strict=True):
                place, velocity = from_ship(ship, offset), from_ship(ship, row[3:5] - ship[3:5])
                # The halves of a rock start at one place.
                errors = [math.dist(it.offset + it.velocity, place + velocity) for it in bodies]
                body = bodies[np.argmin(errors)]
                # The engine's directions are 0.7 degrees apart.
                assert math.dist(body.offset, place) < 0.01 * body.distance + 0.1
                assert body.bearing == pytest.approx(
                    math.degrees(math.atan2(*body.offset[::-1])), abs=0.01
                )
                assert body.radius == (0 if "shots" in name else row[5])
                if math.hypot(*velocity) < 511:
                    assert math.dist(body.velocity, velocity) < 0.01 * math.hypot(*velocity) + 0.1
                if name in ("opponents", "teammates"):
                    ahead, right = from_ship(row, -offset)
                    assert (
                        abs((body.aim - math.degrees(math.atan2(right, ahead)) + 180) % 360 - 180)
                        < 1
                    )
                compared += 1
    assert compared > 50


def test_ship_tells_of_its_gun_lives_jump_shield_and_cost():
    views, _ = views_and_replay("Classic-v0", Input.FIRE, rules={"ammo": 10})
    assert [(it.ship.can_fire, it.ship.ammo, it.ship.lives) for it in views[:2]] == [
        (True, 1, 4),
        (False, pytest.approx(0.9), 4),
    ]
    views, _ = views_and_replay("Classic-v0", Input.HYPERSPACE, rules={"hyperspace_luck": 63})
    assert views[0].ship.hyperspace_wait == 0 and views[1].ship.hyperspace_wait > 0.9
    views, _ = views_and_replay("Duel-v0", Input(0))
    assert {it.ship.has_shield for it in views} == {False, True}
    views, _ = views_and_replay("Careful-v1", Input.FIRE, cost={"shots_fired": 1})
    assert [it.ship.cost for it in views[:2]] == pytest.approx([0, 1 / 5])


@pytest.mark.parametrize("task", _native.IDS)
def test_one_bot_plays_every_task_and_every_seat(task):
    exec(next(text for language, text in steps("docs/first-bot.md")), page := {})
    seats = {"opponents": page["agent"]} if task in ("Duel-v0", "Coop-v0", "Teams-v0") else {}
    replay = evaluate(page["agent"], task, 1, max_episode_ticks=240, **seats).replays[0]
    replay.verify()
    assert replay.inputs.any()


def test_what_it_returns_becomes_the_tasks_nearest_action():
    def first_action(task, returned):
        return views_and_replay(task, returned)[1].transitions().actions[0].tolist()

    assert first_action("Stick-v0", (0.25, 0, 1, 0)) == [0.25, 0, 1, -1]
    assert first_action("Stick-v0", Input.LEFT) == [-1, 0, -1, -1]
    assert first_action("Classic-v0", (0.75, 0, 1, 0)) == 9
    assert first_action("Classic-v0", Input.HYPERSPACE | Input.LEFT) == 5
    with pytest.raises(TypeError, match=r"returned None, and not buttons such as Input\.LEFT"):
        first_action("Classic-v0", None)


class Remembering:
    def reset(self):
        self.last = None

    def decide(self, view, buttons=Input.FIRE):
        assert isinstance(view, View)
        self.last = copy.deepcopy(view)
        return buttons

    __call__ = bot(decide)


@bot
class Marked:
    def __call__(self, view):
        return Input.FIRE if view.ship else None


@pytest.mark.parametrize(
    "agent", [Marked, Marked(), Remembering(), Remembering().decide, partial(Marked())]
)
def test_class_method_or_partial_can_be_a_bot(agent):
    env = AsteroidsEnv(task="Teams-v0", opponents=agent, obs_type="pixels")
    env.reset(seed=0)
    env.step(0)
    assert env.replay().inputs[0].tolist() == [0] + [Input.FIRE] * 3


def test_printed_view_is_as_the_walkthrough_shows_it():
    views, _ = views_and_replay("Duel-v0", Input.FIRE)
    shown = next(text for language, text in steps("docs/first-bot.md") if language == "text")
    assert any(set(shown.splitlines()) <= set(str(view).splitlines()) for view in views)


def test_walkthroughs_bot_of_25_lines_scores_five_times_random():
    source = [text for language, text in steps("docs/first-bot.md") if language == "python"][-1]
    exec(source, page := {})
    assert len(source.splitlines()) <= 25
    ours, random = (evaluate(it, "Classic-v0", 30).mean for it in (page["agent"], "random"))
    assert ours > 5 * random
