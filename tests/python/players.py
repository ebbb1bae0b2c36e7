"""What the test_players modules share. Their scenes do not depend on the ids' values."""

import gymnasium as gym
import numpy as np

from asteroids_rl import Policy, Rules, make_multi_vec

IDS = ["Duel-v0", "Coop-v0", "Teams-v0"]
NOOP, FIRE, UP, RIGHT = range(4)
FAR_ROCK = {"x": 0, "y": 0, "size": "small"}


def scene(*ships, **changes):
    """Ships at rest at (x, y, heading), with one life each and nothing else near them."""
    placed = [dict(zip(("x", "y", "heading"), ship, strict=True)) for ship in ships]
    usual = {"players": len(ships), "ships": 1, "saucer": False, "rocks": [FAR_ROCK]}
    return Rules(ship=placed, **usual | changes)


def brawl(players=2, **changes):
    """Games of at most 75 steps, in which random play has kills, returns and winners."""
    usual = {"ships": 2, "time_limit": 5, "ship_delay": 0.3, "shield_time": 0.3, "ship_radius": 40}
    usual |= {"shot_speed": 600, "shot_life": 0.8, "saucer_away": 1, "hyperspace_luck": 63}
    return Rules(players=players, **usual | changes)


# The first player has the second in its sights.
AMBUSH = scene((400, 500, 0), (500, 500, 270))


def one_seat(rules, **options):
    return gym.make("AsteroidsRL/Duel-v0", rules=rules, **options)


def every_seat(rules, num_envs=1, **options):
    """With Classic-v0's options: points for a reward, none of it shared, and full sight."""
    return make_multi_vec("Classic-v0", num_envs, rules=rules, **options)


def always(action):
    """A policy for one ship that takes the same action whatever it sees."""
    return Policy.from_layers([(np.zeros((160, 14)), np.eye(14)[action])], greedy=True)


def play_out(env, action=NOOP, seed=0):
    """A one-seat env's episode, as a replay."""
    env.reset(seed=seed)
    while not any(env.step(action)[2:4]):
        pass
    return env.replay()
