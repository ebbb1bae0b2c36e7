"""A DQN whose replay buffer is a Dataset: it holds replays, not observations. It needs "train".

python examples/dqn.py dqn.npz --steps 1000000
asteroids eval --agent dqn.npz
"""

import argparse
from itertools import pairwise
from pathlib import Path
from typing import Any

import gymnasium as gym
import jax
import jax.numpy as jnp
import numpy as np
import optax

from asteroids_rl import Dataset, Policy, Samples, layout

ENVS, MINIBATCH, HIDDEN, ACTIONS = 64, 256, 64, 14
LOOKAHEAD, DISCOUNT, TARGET_RATE = 10, 0.97, 0.02
RULES, REWARD = {"hyperspace": False}, {"rocks_hit": 1, "ships_lost": -3}
# It learns faster from the status, the saucer and the nearest rocks alone, with spreads near 1.
SCALE = np.zeros(layout.STATE_SIZE, np.float32)
SCALE[layout.STATUS] = 2
SCALE[layout.OTHERS].reshape(layout.FEATURES, -1)[:, layout.SAUCER_COLUMN] = 2
SCALE[layout.ROCKS].reshape(layout.FEATURES, -1)[:, :2] = 3


def scaled(layers: list[Any]) -> list[Any]:
    return [(SCALE[:, None] * layers[0][0], layers[0][1]), *layers[1:]]


def values(layers: list[Any], x: jax.Array) -> jax.Array:
    for weights, biases in scaled(layers)[:-1]:
        x = jax.nn.relu(x @ weights + biases)
    return x @ layers[-1][0] + layers[-1][1]


def loss(network: Any, target: Any, batch: Samples) -> jax.Array:
    """Double Q-learning. A run of steps stays within its episode, so only its last can end it."""
    first, last = batch.observations[:, 0], batch.observations[:, -1]
    rows = jnp.arange(MINIBATCH)
    later = values(target, last)[rows, values(network, last).argmax(1)]
    aim = batch.rewards @ DISCOUNT ** jnp.arange(LOOKAHEAD)
    aim += DISCOUNT**LOOKAHEAD * ~batch.terminations[:, -1] * later
    chosen = values(network, first)[rows, batch.actions[:, 0]]
    return optax.huber_loss(chosen, jax.lax.stop_gradient(aim)).mean()


def train(steps: int) -> Policy:
    # An episode joins the buffer when it ends, so short ones keep the buffer fresh.
    options = {"rules": RULES, "reward": REWARD, "max_episode_steps": 300}
    envs = gym.make_vec("AsteroidsRL/Classic-v0", ENVS, **options)
    buffer, rng = Dataset(max_steps=1_000_000, seed=0), np.random.default_rng(0)
    target = network = [
        (rng.normal(0, (2 / inputs) ** 0.5, (inputs, outputs)), np.zeros(outputs))
        for inputs, outputs in pairwise([layout.STATE_SIZE, HIDDEN, HIDDEN, ACTIONS])
    ]
    optimiser = optax.adam(optax.linear_schedule(2e-3, 0, steps // ENVS))
    moments = optimiser.init(network)
    best_actions = jax.jit(lambda network, seen: values(network, seen).argmax(1))

    @jax.jit
    def improve(network: Any, target: Any, moments: Any, batch: Samples) -> Any:
        changes, moments = optimiser.update(jax.grad(loss)(network, target, batch), moments)
        network = optax.apply_updates(network, changes)
        return network, optax.incremental_update(network, target, TARGET_RATE), moments

    observations, _ = envs.reset(seed=0)
    for step in range(0, steps, ENVS):
        explores = rng.random(ENVS) < max(0.05, 1 - 4 * step / steps)
        best = best_actions(network, observations)
        actions = np.where(explores, rng.integers(ACTIONS, size=ENVS), best)
        observations, _, terminated, truncated, _ = envs.step(actions)
        buffer.add(envs.replay(slot) for slot in np.flatnonzero(terminated | truncated))
        if len(buffer) >= 10 * MINIBATCH:
            batch = buffer.sample(MINIBATCH, length=LOOKAHEAD)
            network, target, moments = improve(network, target, moments, batch)
    print(buffer)
    return Policy.from_layers(scaled(jax.device_get(network)), rules=RULES, greedy=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("output", type=Path, help="the policy file to write")
    parser.add_argument("--steps", type=int, default=1_000_000, help="env steps to learn from")
    arguments = parser.parse_args()
    train(arguments.steps).save(arguments.output)
