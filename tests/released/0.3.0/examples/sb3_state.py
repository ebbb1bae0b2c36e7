"""Stable-Baselines3's PPO learns to clear a wave from state observations."""

import argparse
from pathlib import Path

import torch
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecMonitor

from asteroids_rl import Policy
from asteroids_rl.sb3 import make_vec_env

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=4_000_000)
parser.add_argument("--output", type=Path, default=Path("runs/sb3"))
arguments = parser.parse_args()
arguments.output.mkdir(parents=True)
torch.set_num_threads(1)  # The network is too small to gain from more.

# Points pay for small rocks and ignore lost ships, which teaches slowly.
envs = make_vec_env("Clear-v0", 256, reward={"rocks_hit": 0.25, "ships_lost": -1.0})
envs = VecMonitor(envs, str(arguments.output), info_keywords=("score", "lives"))
model = PPO(
    "MlpPolicy",
    envs,
    n_steps=64,
    batch_size=1024,
    n_epochs=3,
    learning_rate=lambda remaining: 2e-3 * remaining,
    gamma=0.98,
    gae_lambda=0.9,
    ent_coef=0.005,
    policy_kwargs={"activation_fn": torch.nn.ReLU},
    seed=0,
    device="cpu",
)
model.learn(arguments.steps)
envs.close()

unseen = VecMonitor(make_vec_env("Clear-v0", 50, seed=1))
mean, deviation = evaluate_policy(model, unseen, n_eval_episodes=100, deterministic=False)
print(f"mean score {mean:.0f}, standard deviation {deviation:.0f}")

# As a Policy, `asteroids eval` and `asteroids watch` can play it without PyTorch.
layers = [*model.policy.mlp_extractor.policy_net[::2], model.policy.action_net]
weights = [(layer.weight.detach().numpy().T, layer.bias.detach().numpy()) for layer in layers]
Policy.from_layers(weights, rules="clear").save(arguments.output / "policy.npz")
