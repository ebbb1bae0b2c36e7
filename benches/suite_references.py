"""Measures the suite's references again, beside the frozen ones in src/arena/suite/mod.rs.

python benches/suite_references.py
"""

import argparse
from typing import Any

import gymnasium as gym
import numpy as np

from asteroids_rl import evaluate, suite

RANDOM_EPISODES = 20_000
PLANNER_EPISODES = dict.fromkeys(suite.TASKS, 160) | {
    "Ice-v0": 200,
    "Stick-v0": 60,
    "Sparse-v0": 400,
}


class Uniform:
    """Samples the task's action space."""

    def __init__(self, task: str) -> None:
        self.space = gym.make_vec(f"AsteroidsRL/{task}", 256).action_space
        self.space.seed(0)

    def act_batch(self, observations: Any, first: Any) -> Any:
        return self.space.sample()


def mean_return(agent: Any, task: str, episodes: int) -> str:
    games = evaluate(agent, task, episodes).report["results"]
    returns = np.array([game.get("return_within_limit", game["return"]) for game in games])
    return f"{returns.mean():.5g} ± {1.96 * returns.std() / episodes**0.5:.2g}"


def main(agents: list[str], tasks: list[str]) -> None:
    for task in tasks:
        frozen = suite.REFERENCES[task]
        if "random" in agents:
            measured = mean_return(Uniform(task), task, RANDOM_EPISODES)
            print(f"{task} random {measured}, frozen at {frozen.random}", flush=True)
        if "planner" in agents:
            measured = mean_return("planner", task, PLANNER_EPISODES[task])
            print(f"{task} planner {measured}, frozen at {frozen.planner}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--agents", nargs="+", default=["random", "planner"])
    parser.add_argument("--tasks", nargs="+", default=suite.TASKS)
    main(**vars(parser.parse_args()))
