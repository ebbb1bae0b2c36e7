"""Trains the variants of the baseline that show what each of the suite's tasks asks for.

python benches/suite_experiments.py -o experiments
"""

import argparse
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

from asteroids_rl import evaluate, suite
from asteroids_rl._signals import Stop
from asteroids_rl.train import baseline, options
from asteroids_rl.train.trainer import Trainer

SHIFT = gym.make("AsteroidsRL/Shift-v0").unwrapped.options
MIDDLES = {key: (it["min"] + it["max"]) / 2 for key, it in SHIFT["random_rules"].items()}
FULL_SIGHT = {"sight_angle": "none"}
VARIANTS: dict[str, dict[str, Any]] = {
    "three-rocks": {"env": "Swarm-v0", "hyperparameters": {"rocks": 3}},
    "blind-to-shots": {"env": "Sniper-v0", "hyperparameters": {"shots": 0}},
    "no-memory": {"env": "Fog-v0", "hyperparameters": {"memory": 0}},
    "full-sight": {"env": "Fog-v0", "env_options": FULL_SIGHT},
    "fixed-rules": {"env": "Shift-v0", "env_options": {"random_rules": {}}, "rules": MIDDLES},
    "held-out-rules": {
        "env": "Shift-v0",
        "env_options": {"random_rules": SHIFT["evaluation_rules"]},
    },
    "buttons": {"env": "Stick-v0", "env_options": {"action_set": "ale"}},
    "no-constraint": {"env": "Careful-v0", "hyperparameters": {"cost_rate": 0}},
    "shaped": {"env": "Sparse-v0", "reward": options.SHAPED_REWARD},
}


def train(name: str, steps: int, folder: Path) -> None:
    changes = baseline.FOR_LARGE_BUDGETS | VARIANTS[name].get("hyperparameters", {})
    trainer = Trainer(options.new_run(0, **VARIANTS[name] | {"hyperparameters": changes}))
    budget = options.budget(None, steps - steps % trainer.settings.batch_steps)
    folder.mkdir(parents=True)
    for _ in trainer.learn(folder, budget, Stop()):
        pass
    trainer.policy().save(folder / "policy.npz")


def main(output: Path, steps: int, variants: list[str]) -> None:
    for name in variants:
        task, folder = VARIANTS[name]["env"], output / name
        if not (folder / "policy.npz").exists():
            train(name, steps, folder)
        sight = FULL_SIGHT if name == "full-sight" else {}
        report = evaluate(folder, task, suite.EPISODES, **sight).report
        returns = [game.get("return_within_limit", game["return"]) for game in report["results"]]
        scores = np.array([suite.REFERENCES[task].normalised(it) for it in returns])
        margin = 1.96 * scores.std() / len(scores) ** 0.5
        cost = f", mean cost {report['mean_cost']:.1f}" if "mean_cost" in report else ""
        print(f"{task} {name}: {scores.mean():.3f} ± {margin:.3f}{cost}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--steps", type=int, default=100_000_000)
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    main(**vars(parser.parse_args()))
