"""Rejax's PPO, unmodified: the env, the network and the updates are one compiled program.

pip install rejax
python examples/rejax_ppo.py
"""

import argparse

import jax
import rejax

import asteroids_rl.jax

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=2_000_000)
steps = parser.parse_args().steps

# Rejax unpacks five values from a step.
env, params = asteroids_rl.jax.make(
    "Clear-v0", five_values=True, reward={"points": 0.01}, max_episode_steps=500
)
ppo = rejax.PPO.create(
    env=env,
    env_params=params,
    total_timesteps=steps,
    eval_freq=max(steps // 4, 1),
    num_envs=256,
    num_steps=32,
    num_epochs=2,
    num_minibatches=8,
    learning_rate=2e-3,
)
_, (_, returns) = jax.jit(ppo.train)(jax.random.key(0))
scores = 100 * returns.mean(axis=1)
print("mean score of 128 episodes, before and during training:", scores.round())
