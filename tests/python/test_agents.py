"""Agent.act, however it is called."""

import gymnasium as gym
import numpy as np
import pytest
from helpers import ID

from asteroids_rl import Agent, Game, Policy


def pixel_policy():
    weights = np.random.default_rng(0).normal(0, 0.01, (4 * 16 * 16, 14))
    return Policy.from_layers([(weights, np.zeros(14))], obs_type="pixels", screen_size=16)


AGENTS = {"planner": lambda: "planner", "pretrained": lambda: "pretrained", "pixels": pixel_policy}


def opening(agent, seed, ticks, rules=None):
    """The first inputs of a long game. The planner takes more risks near a time limit."""
    return agent.record(seed, rules, max_ticks=7200 + ticks).inputs[:ticks]


@pytest.mark.parametrize("kind", AGENTS)
def test_agent_asked_at_each_step_of_an_env_plays_as_it_records(kind):
    agent, env = Agent(AGENTS[kind]()), gym.make(ID, action_set="buttons")
    env.reset(seed=1)
    for _ in range(60):
        env.step(agent.act(env.unwrapped.game))
    recorded = opening(agent, 1, 240)
    assert (env.unwrapped.replay().inputs == recorded).all() and len(set(recorded)) > 3


@pytest.mark.parametrize("kind", AGENTS)
def test_one_agent_plays_several_games_in_turn_as_it_plays_each_alone(kind):
    agent = Agent(AGENTS[kind]())
    games = [Game(seed=1), Game(seed=2), Game(seed=1), Game(seed=1, rules="arcade")]
    for _ in range(120):
        for game in games:
            game.step(agent.act(game))
    for game in games:
        assert (game.replay().inputs == opening(agent, game.seed, 120, game.rules)).all()


@pytest.mark.parametrize("frameskip", [3, 7])
def test_uniform_policy_stays_uniform_at_any_pace(frameskip):
    agent = Agent(Policy.from_layers([(np.zeros((160, 14)), np.zeros(14))]))
    env = gym.make(ID, action_set="buttons", frameskip=frameskip, rules={"ships": 1000})
    env.reset(seed=0)
    for _ in range(300):
        env.step(agent.act(env.unwrapped.game))
    assert len(set(env.unwrapped.replay().inputs)) == 14


@pytest.mark.parametrize("kind", AGENTS)
def test_looking_ahead_on_a_copy_does_not_disturb_the_game(kind):
    agent, game = Agent(AGENTS[kind]()), Game(seed=1)
    for _ in range(80):
        choice, twin = agent.act(game), game.copy()
        for _ in range(5):
            twin.step(16)
            agent.act(twin)
        game.step(choice)
    assert (game.replay().inputs == opening(agent, 1, 80)).all()
