"""Data-parallel PPO under shard_map: each device plays its own envs, and all share the weights.

python examples/jax_sharded_ppo.py --devices 2
"""

import argparse

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax.sharding import NamedSharding, PartitionSpec

import asteroids_rl.jax

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--devices", type=int, default=2)
parser.add_argument("--steps", type=int, default=2_000_000)
arguments = parser.parse_args()
jax.config.update("jax_num_cpu_devices", arguments.devices)

ENVS, HORIZON, HIDDEN, EPOCHS, MINIBATCHES = 256, 32, 64, 2, 8
DISCOUNT, GAE_LAMBDA, CLIP = 0.98, 0.9, 0.2
env, params = asteroids_rl.jax.make(
    "Clear-v0", five_values=True, reward={"rocks_hit": 0.25, "ships_lost": -1}, num_threads=1
)
optimiser = optax.adam(2e-3)


def initial_weights(key):
    inputs = env.observation_space(params).shape[0]
    first = jax.random.normal(key, (inputs, HIDDEN)) * 2 / inputs**0.5
    return first, jnp.zeros((HIDDEN, env.num_actions + 1))


def network(weights, observations):
    """The logarithms of the actions' probabilities, and the values."""
    outputs = jax.nn.relu(observations @ weights[0]) @ weights[1]
    return jax.nn.log_softmax(outputs[..., :-1]), outputs[..., -1]


def start(key):
    return *env.reset(key), jax.random.fold_in(key, 1)


def play(weights, game):
    """One env's rollout. Each env has its own key, so it plays the same on any device."""

    def step(game, _):
        observation, state, key = game
        key, draw = jax.random.split(key)
        log_policy, value = network(weights, observation)
        action = jax.random.categorical(draw, log_policy)
        after, state, reward, done, _ = env.step(None, state, action)
        return (after, state, key), (observation, action, log_policy[action], value, reward, done)

    def back_up(later, step):
        value, reward, done = step
        target = reward + DISCOUNT * later * ~done
        return value + GAE_LAMBDA * (target - value), target

    game, steps = jax.lax.scan(step, game, length=HORIZON)
    _, targets = jax.lax.scan(back_up, network(weights, game[0])[1], steps[3:], reverse=True)
    return game, (*steps[:4], targets), steps[4]


def mean(values):
    """Over the envs of every device."""
    return jax.lax.pmean(values.mean(), "devices")


def loss(weights, observations, actions, old_log_probs, old_values, targets):
    log_policy, values = network(weights, observations)
    ratio = jnp.exp(jnp.take_along_axis(log_policy, actions[..., None], -1)[..., 0] - old_log_probs)
    advantages = targets - old_values - mean(targets - old_values)
    advantages /= mean(advantages**2) ** 0.5 + 1e-8
    gain = jnp.minimum(ratio * advantages, ratio.clip(1 - CLIP, 1 + CLIP) * advantages)
    entropy = -(jnp.exp(log_policy) * log_policy).sum(-1)
    return mean((values - targets) ** 2 / 2 - gain - entropy / 200)


def improve(learner, minibatch):
    weights, moments = learner
    gradients = jax.grad(loss)(weights, *minibatch)
    changes, moments = optimiser.update(gradients, moments)
    return (optax.apply_updates(weights, changes), moments), gradients


def train(devices, updates):
    """The mean reward of each update's rollout, and the first gradient of each."""

    def update(carry, _):
        learner, games = carry
        games, batch, rewards = jax.vmap(play, (None, 0), (0, 1, 1))(learner[0], games)
        minibatches = [it.reshape(MINIBATCHES, -1, *it.shape[1:]) for it in batch]
        learner, gradients = jax.lax.scan(
            lambda learner, _: jax.lax.scan(improve, learner, minibatches), learner, length=EPOCHS
        )
        return (learner, games), (mean(rewards), [it[0, 0] for it in gradients])

    def on_one_device(keys):
        weights = initial_weights(jax.random.key(0))
        carry = (weights, optimiser.init(weights)), jax.vmap(start)(keys)
        return jax.lax.scan(update, carry, length=updates)[1]

    mesh, split = jax.make_mesh((devices,), ("devices",)), PartitionSpec("devices")
    keys = jax.device_put(jax.random.split(jax.random.key(1), ENVS), NamedSharding(mesh, split))
    sharded = jax.shard_map(on_one_device, mesh=mesh, in_specs=split, out_specs=PartitionSpec())
    return jax.jit(sharded)(keys)


rewards, _ = train(arguments.devices, max(arguments.steps // (ENVS * HORIZON), 5))
curve = [100 * float(part.mean()) for part in np.array_split(np.asarray(rewards), 5)]
print("reward in 100 steps, as training went on:", np.round(curve, 2))
