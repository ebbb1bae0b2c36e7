"""PPO with a Tanh network in PyTorch, in one file as CleanRL has it.

It trains, scores the network by the protocol of `asteroids eval`, and exports its best game.
"""

import argparse
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from torch import nn

import asteroids_rl

ENV = "AsteroidsRL/Clear-v0"
NUM_ENVS, HORIZON, MINIBATCH, EPOCHS = 256, 32, 1024, 2
LEARNING_RATE, DISCOUNT, GAE_LAMBDA, CLIP = 2e-3, 0.98, 0.9, 0.2
VALUE_WEIGHT, ENTROPY_WEIGHT = 0.5, 0.005


def network(outputs: int) -> nn.Module:
    inputs = asteroids_rl.layout.STATE_SIZE
    return nn.Sequential(
        nn.Linear(inputs, 64), nn.Tanh(), nn.Linear(64, 64), nn.Tanh(), nn.Linear(64, outputs)
    )


class Agent(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.actor, self.critic = network(14), network(1)

    def policy(self, observations: torch.Tensor) -> torch.distributions.Categorical:
        return torch.distributions.Categorical(logits=self.actor(observations))

    @torch.no_grad()
    def act_batch(self, observations: np.ndarray, first: np.ndarray) -> Any:
        """This is all that `evaluate` needs. A recurrent network would clear the `first` rows."""
        return self.policy(torch.from_numpy(observations)).sample().numpy()


def train(agent: Agent, steps: int) -> None:
    # Points pay for small rocks and ignore lost ships, which teaches slowly.
    reward = {"rocks_hit": 0.25, "ships_lost": -1.0}
    envs = gym.make_vec(ENV, NUM_ENVS, reward=reward, autoreset_mode="SameStep", num_threads=1)
    optimiser = torch.optim.Adam(agent.parameters())
    observation = torch.from_numpy(envs.reset(seed=0)[0])
    updates = max(1, steps // (NUM_ENVS * HORIZON))
    for update in range(updates):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - update / updates)
        played, rewards, goes_on = [], [], []
        with torch.no_grad():
            for _ in range(HORIZON):
                policy = agent.policy(observation)
                action = policy.sample()
                played.append((observation, action, policy.log_prob(action)))
                after, step_rewards, terminated, truncated, _ = envs.step(action.numpy())
                observation = torch.from_numpy(after)
                rewards.append(torch.from_numpy(step_rewards).float())
                goes_on.append(torch.from_numpy(~(terminated | truncated)))
            observations, actions, old_log_probs = map(torch.stack, zip(*played, strict=True))
            values = agent.critic(torch.cat([observations, observation[None]]))[..., 0]
            advantages = torch.zeros_like(values)
            for t in reversed(range(HORIZON)):
                ahead = values[t + 1] + GAE_LAMBDA * advantages[t + 1]
                advantages[t] = rewards[t] + DISCOUNT * goes_on[t] * ahead - values[t]

        columns = (observations, actions, old_log_probs, advantages[:-1], values[:-1])
        batch = [column.flatten(0, 1) for column in columns]
        for _ in range(EPOCHS):
            for rows in torch.randperm(NUM_ENVS * HORIZON).split(MINIBATCH):
                seen, action, old_log_prob, advantage, value = (column[rows] for column in batch)
                value_loss = (agent.critic(seen)[:, 0] - (value + advantage)).square()
                advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
                policy = agent.policy(seen)
                ratio = (policy.log_prob(action) - old_log_prob).exp()
                gain = torch.min(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
                loss = VALUE_WEIGHT * value_loss - ENTROPY_WEIGHT * policy.entropy() - gain
                optimiser.zero_grad()
                loss.mean().backward()
                nn.utils.clip_grad_norm_(agent.parameters(), 0.5)
                optimiser.step()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=2_000_000)
    parser.add_argument("--output", type=Path, default=Path("runs/torch"))
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True)
    torch.manual_seed(0)
    torch.set_num_threads(1)  # The network is too small to gain from more.

    agent = Agent()
    train(agent, arguments.steps)
    torch.save(agent.state_dict(), arguments.output / "agent.pt")

    result = asteroids_rl.evaluate(agent, ENV, output=arguments.output / "eval")
    gain = result.compare(asteroids_rl.evaluate("random", ENV))
    print(f"mean score {result.mean:.0f}, {gain.mean:+.0f} against random; {result.deaths}")
    best = max(result.replays, key=lambda replay: (replay.score, -replay.ticks))
    best.export(arguments.output / "best.gif", size=256, fit=15)
