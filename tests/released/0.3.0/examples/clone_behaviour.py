"""Learns to play by imitating replays. It needs the "train" extra.

asteroids collect --agent autopilot --steps 200000 -o lessons.zip
python examples/clone_behaviour.py lessons.zip clone.npz
asteroids eval --agent clone.npz
"""

import argparse
from itertools import pairwise
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from asteroids_rl import Dataset, Policy, layout

MINIBATCH, ENCODED, HIDDEN, ACTIONS = 1024, 32, 96, 14
# The indices of each object's features: the saucer, two of its shots, and the 8 nearest rocks.
INDICES = np.arange(layout.STATE_SIZE)
OTHERS, ROCKS = (INDICES[it].reshape(layout.FEATURES, -1).T for it in (layout.OTHERS, layout.ROCKS))
OBJECTS = np.vstack([OTHERS[:3], ROCKS[:8]])
KINDS = np.array([[1, 0]] + [[0, 1]] * 2 + [[0, 0]] * 8, np.float32)
# The inputs are scaled to a spread near 1. The trunk sees only the nearest few objects.
ENCODER_SCALE = np.array([1.5, 1.5, 4, 4, 4, 4, 1, 1], np.float32)
TRUNK_SCALE = np.zeros(layout.STATE_SIZE + ENCODED, np.float32)
TRUNK_SCALE[layout.STATUS], TRUNK_SCALE[layout.STATE_SIZE :] = 2, 1
TRUNK_SCALE[OBJECTS[[0, 3, 4]]] = ENCODER_SCALE[: layout.FEATURES]


def new_layers(rng: np.random.Generator, *sizes: int) -> list[Any]:
    return [
        (rng.normal(0, (2 / inputs) ** 0.5, (inputs, outputs)), np.zeros(outputs))
        for inputs, outputs in pairwise(sizes)
    ]


def dense(layers: list[Any], x: jax.Array) -> jax.Array:
    for weights, biases in layers[:-1]:
        x = jax.nn.relu(x @ weights + biases)
    return x @ layers[-1][0] + layers[-1][1]


def scaled(network: Any) -> Any:
    """The encoder and the trunk, with the scales taken into their first weights."""
    return [
        [(scale[:, None] * layers[0][0], layers[0][1]), *layers[1:]]
        for layers, scale in zip(network, [ENCODER_SCALE, TRUNK_SCALE], strict=True)
    ]


def loss(network: Any, observations: jax.Array, actions: jax.Array) -> jax.Array:
    """All objects share one encoder, so what is learnt about one rock holds for every rock."""
    encoder, trunk = scaled(network)
    kinds = jnp.broadcast_to(KINDS, (len(observations), *KINDS.shape))
    pooled = dense(encoder, jnp.concatenate([observations[:, OBJECTS], kinds], 2)).max(1)
    logits = dense(trunk, jnp.concatenate([observations, pooled], 1))
    return optax.softmax_cross_entropy_with_integer_labels(logits, actions).mean()


def clone(replays: Path, passes: int) -> Policy:
    data = Dataset(replays, obs_type="state", action_set="ale", seed=0)
    rng, updates = np.random.default_rng(0), passes * len(data) // MINIBATCH + 1
    network = (
        new_layers(rng, layout.FEATURES + KINDS.shape[1], ENCODED, ENCODED),
        new_layers(rng, layout.STATE_SIZE + ENCODED, HIDDEN, HIDDEN, ACTIONS),
    )
    optimiser = optax.contrib.muon(optax.linear_schedule(0.02, 0, updates), beta=0.9)
    moments = optimiser.init(network)

    @jax.jit
    def improve(network: Any, moments: Any, seen: jax.Array, chosen: jax.Array) -> Any:
        value, gradients = jax.value_and_grad(loss)(network, seen, chosen)
        changes, moments = optimiser.update(gradients, moments, network)
        return optax.apply_updates(network, changes), moments, value

    for update in range(updates):
        batch = data.sample(MINIBATCH)
        seen, chosen = batch.observations[:, 0], batch.actions[:, 0]
        network, moments, value = improve(network, moments, seen, chosen)
        if update % 1000 == 0 or update == updates - 1:
            print(f"update {update + 1} of {updates}: loss {value:.3f}")
    encoder, trunk = jax.device_get(scaled(network))
    return Policy.from_layers(
        trunk,
        encoder=(encoder, list(zip(OBJECTS, KINDS, strict=True))),
        rules=data.replay(0).rules,
        frameskip=data.options["frameskip"],
        greedy=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("replays", type=Path, help="a folder or .zip of replays")
    parser.add_argument("output", type=Path, help="the policy file to write")
    parser.add_argument("--passes", type=int, default=8, help="passes over the replays")
    arguments = parser.parse_args()
    clone(arguments.replays, arguments.passes).save(arguments.output)
