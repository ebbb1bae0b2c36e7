"""Shows what each of the suite's tasks asks for.

python benches/suite_experiments.py variants -o experiments            # trains ablations
python benches/suite_experiments.py transfer baselines/ppo-10M/seed-0  # each policy on each task
python benches/suite_experiments.py clone lessons.zip                  # imitates, from pixels too
"""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import Any

import gymnasium as gym
import jax

from asteroids_rl import Dataset, Policy, evaluate, suite
from asteroids_rl._signals import Stop
from asteroids_rl.train import options, ppo
from asteroids_rl.train.trainer import Trainer

SHIFT = gym.make("AsteroidsRL/Shift-v1").unwrapped.options
MIDDLES = {key: (it["min"] + it["max"]) / 2 for key, it in SHIFT["random_rules"].items()}
FULL_SIGHT = {"sight_angle": "none"}
VARIANTS: dict[str, dict[str, Any]] = {
    "three-rocks": {"env": "Swarm-v0", "hyperparameters": {"rocks": 3}},
    "blind-to-shots": {"env": "Sniper-v0", "hyperparameters": {"shots": 0}},
    "no-memory": {"env": "Fog-v0", "hyperparameters": {"memory": 0}},
    "full-sight": {"env": "Fog-v0", "env_options": FULL_SIGHT},
    "fixed-rules": {"env": "Shift-v1", "env_options": {"random_rules": {}}, "rules": MIDDLES},
    "held-out-rules": {
        "env": "Shift-v1",
        "env_options": {"random_rules": SHIFT["evaluation_rules"]},
    },
    "buttons": {"env": "Stick-v0", "env_options": {"action_set": "ale"}},
    "no-constraint": {"env": "Careful-v1", "hyperparameters": {"cost_rate": 0}},
    "shaped": {"env": "Sparse-v1", "reward": {"rocks_hit": 1, "waves_cleared": 5}},
}


def train(name: str, steps: int, folder: Path) -> None:
    trainer = Trainer(options.new_run(0, **VARIANTS[name], steps=steps))
    budget = options.budget(None, steps - steps % trainer.settings.batch_steps)
    folder.mkdir(parents=True)
    for _ in trainer.learn(folder, budget, Stop()):
        pass
    trainer.policy().save(folder / "policy.npz")


def variants(output: Path, steps: int, names: list[str]) -> None:
    for name in names or VARIANTS:
        task, folder = VARIANTS[name]["env"], output / name
        if not (folder / "policy.npz").exists():
            train(name, steps, folder)
        sight = FULL_SIGHT if name == "full-sight" else {}
        report(name, folder, task, **sight)


def report(name: str, policy: Policy | Path, task: str, **changes: Any) -> None:
    result = evaluate(policy, task, suite.EPISODES, **changes)
    figures = map(suite.REFERENCES[task].normalised, (result.mean, *result.ci95))
    cost = f", mean cost {result.costs.mean():.1f}" if "mean_cost" in result.report else ""
    print(task, name, "{:.3f} ({:.3f} to {:.3f})".format(*figures) + cost, flush=True)


def imitate(lessons: Path, task: str, obs_type: str, samples: int) -> Policy:
    """The trainer's own network and optimiser, fitted to the actions in some replays."""
    trainer = Trainer(options.new_run(0, task, obs_type=obs_type))
    network, settings, learner = trainer.network, trainer.settings, trainer.learner
    data = Dataset(lessons, obs_type=obs_type, action_set="ale", seed=0)

    def loss(layers: Any, inputs: jax.Array, actions: jax.Array) -> jax.Array:
        outputs = network.outputs(layers, inputs[None])[0][0]
        return -network.actions.log_probability(outputs, actions).mean()

    @jax.jit
    def descend(learner: ppo.Learner, inputs: Any, actions: Any, rate: float) -> ppo.Learner:
        gradients = network.tied(jax.grad(loss)(learner.layers, inputs, actions))
        return learner.after(gradients, rate, settings.weight_decay)

    for done in range(0, samples, settings.minibatch):
        batch, rate = data.sample(settings.minibatch), settings.learning_rate * (1 - done / samples)
        learner = descend(learner, network.inputs(batch.observations[:, 0]), batch.actions, rate)
    return trainer.policy(learner.layers)


def clone(lessons: Path, task: str, samples: int) -> None:
    for obs_type in ("full_state", "pixels"):
        report(f"cloned from {obs_type}", imitate(lessons, task, obs_type, samples), task)


def score_on(task: str, policy: Path, episodes: int) -> str:
    """There is none where the protocol refuses the policy's observations or actions."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            score = suite.evaluate(policy, folder, episodes, tasks=[task])["score"]
            return f"{score:.2f}".replace("-0.00", "0.00")
        except ValueError as error:
            print(f"{policy.stem} on {error}", file=sys.stderr)
            return "–"


def transfer(policies: Path, episodes: int) -> None:
    print(f"| trained on | {' | '.join(task.split('-')[0] for task in suite.TASKS)} |")
    print("|---|" + "---:|" * len(suite.TASKS))
    for trained in suite.TASKS:
        cells = [score_on(task, policies / f"{trained}.npz", episodes) for task in suite.TASKS]
        print(f"| `{trained}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    commands = parser.add_subparsers(dest="command", required=True)
    command = commands.add_parser("variants")
    command.add_argument("names", nargs="*", help=f"some of {', '.join(VARIANTS)}")
    command.add_argument("-o", "--output", type=Path, required=True)
    command.add_argument("--steps", type=int, default=10_000_000)
    command = commands.add_parser("transfer")
    command.add_argument("policies", type=Path)
    command.add_argument("--episodes", type=int, default=200)
    command = commands.add_parser("clone")
    command.add_argument("lessons", type=Path, help="what `asteroids collect` made on the task")
    command.add_argument("--task", default="Ice-v0")
    command.add_argument("--samples", type=int, default=10_000_000)
    arguments = vars(parser.parse_args())
    globals()[arguments.pop("command")](**arguments)
