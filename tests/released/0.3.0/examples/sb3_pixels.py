"""Stable-Baselines3's PPO with its Atari CNN, on stacks of four 84×84 frames."""

import argparse

from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecMonitor

from asteroids_rl.sb3 import make_vec_env

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=1_000_000)
parser.add_argument("--episodes", type=int, default=8, help="to evaluate on")
arguments = parser.parse_args()

# The env skips, shrinks and stacks frames itself: it needs no AtariWrapper or VecFrameStack.
envs = VecMonitor(make_vec_env("Classic-v0", 8, obs_type="pixels", reward_clip=True))
model = PPO("CnnPolicy", envs, n_steps=32, batch_size=128, n_epochs=4, clip_range=0.1, seed=0)
model.learn(arguments.steps)

unseen = VecMonitor(make_vec_env("Classic-v0", arguments.episodes, seed=1, obs_type="pixels"))
mean, deviation = evaluate_policy(model, unseen, arguments.episodes, deterministic=False)
print(f"mean score {mean:.0f}, standard deviation {deviation:.0f}")
