"""Stable-Baselines3 on the suite's small budget. It needs the "sb3" extra.

python examples/sb3_suite.py ppo -o results/sb3     # PPO on every task, and its score
python examples/sb3_suite.py sac                    # SAC on Stick-v0, with no wrapper
"""

import argparse
from pathlib import Path
from typing import Any

from stable_baselines3 import PPO, SAC
from stable_baselines3.common.base_class import BaseAlgorithm

from asteroids_rl import evaluate, suite
from asteroids_rl.sb3 import make_vec_env

# What the built-in baseline learns from. The sparse task must keep its own reward.
SHAPED = {"points": 0.002, "rocks_hit": 0.4, "ships_lost": -8}
ENVS, HORIZON = 64, 64


class Agent:
    def __init__(self, model: BaseAlgorithm) -> None:
        self.model = model

    def act_batch(self, observations: Any, first: Any) -> Any:
        return self.model.predict(observations)[0]


def ppo(task: str, steps: int) -> Agent:
    envs = make_vec_env(task, ENVS, reward=None if task.startswith("Sparse") else SHAPED)
    settings = {"n_steps": HORIZON, "batch_size": 512, "n_epochs": 4, "ent_coef": 0.01}
    model = PPO("MlpPolicy", envs, lambda left: 1e-3 * left, seed=0, device="cpu", **settings)
    # Whole updates, within the budget.
    return Agent(model.learn(max(1, steps // (ENVS * HORIZON)) * ENVS * HORIZON))


def sac(steps: int) -> Agent:
    # Ships are lost so often at first that a price on them would teach it not to shoot.
    envs = make_vec_env("Stick-v0", ENVS, obs_type="state", reward={"points": 0.01, "rocks_hit": 1})
    settings = {"gamma": 0.95, "n_steps": 5, "ent_coef": "auto_0.05", "buffer_size": 300_000}
    model = SAC("MlpPolicy", envs, 1e-3, policy_kwargs={"net_arch": [96, 96]}, seed=0, **settings)
    agent = Agent(model.learn(steps))
    agent.options = {"obs_type": "state"}
    return agent


def main(learner: str, steps: int, episodes: int, output: Path) -> None:
    if learner == "sac":
        result = evaluate(sac(steps), "Stick-v0", episodes)
        print(f"mean score {result.mean:.0f}, 95% interval {result.ci95}")
        print(f"random has {suite.REFERENCES['Stick-v0'].random}")
    else:
        score = suite.evaluate({task: ppo(task, steps) for task in suite.TASKS}, output, episodes)
        print(f"suite score {score['score']:.3f}, 95% interval {score['ci95']}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("learner", choices=["ppo", "sac"])
    parser.add_argument("--steps", type=int, default=1_000_000)
    parser.add_argument("--episodes", type=int, default=suite.EPISODES)
    parser.add_argument("-o", "--output", type=Path, default=Path("results/sb3"))
    main(**vars(parser.parse_args()))
