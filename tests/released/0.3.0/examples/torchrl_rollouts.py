"""TorchRL collects rollouts from one env, and from the native vector env."""

import gymnasium as gym
import torch
from torchrl.envs import GymEnv, GymWrapper, RewardSum, TransformedEnv

import asteroids_rl  # noqa: F401  (registers the ids)

torch.manual_seed(0)

# GymEnv hands its frame_skip, which is 1 unless given, to the env as `frameskip`.
env = GymEnv("AsteroidsRL/Classic-v0", frame_skip=4, categorical_action_encoding=True)
env.set_seed(0)
episode = env.rollout(27_000)
print(f"one env: {len(episode)} steps, score {episode['next', 'reward'].sum():.0f}")

# TorchRL resets finished envs itself, and refuses the default, next-step mode.
native = gym.make_vec("AsteroidsRL/Classic-v0", num_envs=32, autoreset_mode="Disabled")
envs = TransformedEnv(GymWrapper(native, categorical_action_encoding=True), RewardSum())
envs.set_seed(0)
batch = envs.rollout(600, break_when_any_done=False)
scores = batch["next", "episode_reward"][batch["next", "done"]]
print(f"32 envs: {len(scores)} episodes, mean score {scores.mean():.0f}")
