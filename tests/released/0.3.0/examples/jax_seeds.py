"""Trains an actor-critic on several seeds at once under vmap, and saves a game of the best.

python examples/jax_seeds.py --seeds 4
"""

import argparse
from pathlib import Path

import jax
import jax.numpy as jnp
import optax

import asteroids_rl.jax

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--seeds", type=int, default=4)
parser.add_argument("--steps", type=int, default=2_000_000, help="for each seed")
arguments = parser.parse_args()

ENVS, HORIZON, HIDDEN, DISCOUNT = 64, 16, 64, 0.97
env, params = asteroids_rl.jax.make(
    "Clear-v0", five_values=True, reward={"points": 0.01}, max_episode_steps=500
)
optimiser = optax.adam(3e-3)


def initial_weights(key):
    inputs = env.observation_space(params).shape[0]
    first = jax.random.normal(key, (inputs, HIDDEN)) * 2 / inputs**0.5
    return first, jnp.zeros((HIDDEN, env.num_actions + 1))


def network(weights, observations):
    """The logits and the values."""
    outputs = jax.nn.relu(observations @ weights[0]) @ weights[1]
    return outputs[..., :-1], outputs[..., -1]


def play(weights, observations, states, key, steps):
    def step(carry, key):
        observations, states = carry
        actions = jax.random.categorical(key, network(weights, observations)[0])
        *carry, rewards, dones, info = jax.vmap(env.step)(None, states, actions)
        return tuple(carry), (observations, actions, rewards, dones, info["score"])

    return jax.lax.scan(step, (observations, states), jax.random.split(key, steps))


def loss(weights, observations, actions, returns):
    logits, values = network(weights, observations)
    log_policy, advantages = jax.nn.log_softmax(logits), returns - values
    chosen = jnp.take_along_axis(log_policy, actions[..., None], -1)[..., 0]
    entropy = -(jnp.exp(log_policy) * log_policy).sum(-1)
    return (advantages**2 / 2 - jax.lax.stop_gradient(advantages) * chosen - entropy / 100).mean()


def update(carry, key):
    weights, moments, envs = carry
    envs, (observations, actions, rewards, dones, _) = play(weights, *envs, key, HORIZON)

    def back_up(later, step):
        return (step[0] + DISCOUNT * later * ~step[1],) * 2

    _, returns = jax.lax.scan(back_up, network(weights, envs[0])[1], (rewards, dones), reverse=True)
    gradients = jax.grad(loss)(weights, observations, actions, returns)
    changes, moments = optimiser.update(gradients, moments)
    return (optax.apply_updates(weights, changes), moments, envs), None


def start(key):
    return jax.vmap(env.reset)(jax.random.split(key, ENVS))


def evaluate(weights, key):
    """The score of each env's first episode, with the first states and the actions."""
    observations, states = start(key)
    _, (_, actions, _, dones, scores) = play(
        weights, observations, states, key, params.max_steps_in_episode
    )
    return scores[dones.argmax(0), jnp.arange(ENVS)], states, actions.T


def train(key):
    keys = jax.random.split(key, 4)
    weights = initial_weights(keys[0])
    carry = (weights, optimiser.init(weights), start(keys[1]))
    updates = max(arguments.steps // (ENVS * HORIZON), 1)
    (trained, *_), _ = jax.lax.scan(update, carry, jax.random.split(keys[2], updates))
    return evaluate(weights, keys[3])[0], *evaluate(trained, keys[3])


seeds = jax.random.split(jax.random.key(0), arguments.seeds)
before, after, first_states, actions = jax.jit(jax.vmap(train))(seeds)
for seed in range(arguments.seeds):
    print(f"seed {seed}: mean score {before[seed].mean():.0f} -> {after[seed].mean():.0f}")

best = jnp.unravel_index(after.argmax(), after.shape)
replay = env.replay(jax.tree.map(lambda words: words[best], first_states), actions[best])
Path("runs").mkdir(exist_ok=True)
replay.save("runs/jax-best.replay")
print(f"runs/jax-best.replay scores {replay.score}")
