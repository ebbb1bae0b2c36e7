"""Learns to play by imitating a folder of replays. It needs the "train" extra.

asteroids eval --agent autopilot --episodes 10 -o lessons
python examples/clone_behaviour.py lessons clone.npz
asteroids eval --agent clone.npz
"""

import argparse
from pathlib import Path
from typing import Any

import jax
import numpy as np
import optax

from asteroids_rl import Policy, Replay
from asteroids_rl.train import ppo
from asteroids_rl.train.networks import Layer, StateNetwork

MINIBATCH = 1024


def clone(folder: Path, passes: int) -> Policy:
    replays = [Replay.load(path) for path in Replay.find(folder)]
    episodes = [replay.transitions(obs_type="state", action_set="ale") for replay in replays]
    frameskips = {episode.options["frameskip"] for episode in episodes}
    if len(frameskips) > 1:
        raise SystemExit(f"these replays were played at different frameskips: {frameskips}")
    network, rng = StateNetwork(), np.random.default_rng(0)
    observations = np.concatenate([network.inputs(it.observations[:-1]) for it in episodes])
    actions = np.concatenate([episode.actions for episode in episodes])

    def loss(layers: list[Layer], seen: jax.Array, chosen: jax.Array) -> Any:
        logits = network.outputs(layers, seen[None])[0][0]
        return optax.softmax_cross_entropy_with_integer_labels(logits, chosen).mean()

    @jax.jit
    def improve(learner: ppo.Learner, seen: jax.Array, chosen: jax.Array, rate: float) -> Any:
        value, gradients = jax.value_and_grad(loss)(learner.layers, seen, chosen)
        return learner.after(gradients, rate), value

    learner = ppo.new_learner(network, rng)
    updates = passes * len(actions) // MINIBATCH + 1
    for update in range(updates):
        rows = rng.integers(len(actions), size=MINIBATCH)
        learner, value = improve(
            learner, observations[rows], actions[rows], 0.02 * (1 - update / updates)
        )
        if update % 1000 == 0 or update == updates - 1:
            print(f"update {update + 1} of {updates}: loss {value:.3f}")
    return network.policy(
        jax.device_get(learner.layers), rules=replays[0].rules, frameskip=frameskips.pop()
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="a folder of .replay files")
    parser.add_argument("output", type=Path, help="the policy file to write")
    parser.add_argument("--passes", type=int, default=8, help="passes over the replays")
    arguments = parser.parse_args()
    clone(arguments.folder, arguments.passes).save(arguments.output)
