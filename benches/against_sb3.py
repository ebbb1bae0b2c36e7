"""Trains Stable-Baselines3's PPO with `asteroids train`'s env, reward and network, for comparison.

pip install ".[train,sb3]"
python benches/against_sb3.py --minutes 10 -o sb3.npz
asteroids eval --agent sb3.npz
"""

import argparse
import time
from pathlib import Path

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import nn

from asteroids_rl import Rules
from asteroids_rl.sb3 import make_vec_env
from asteroids_rl.train.networks import StateNetwork
from asteroids_rl.train.options import SHAPED_REWARD

OURS = StateNetwork()


class Body(BaseFeaturesExtractor):
    """StateNetwork but for its last layer, shared by actor and critic as it is there."""

    def __init__(self, space: spaces.Box) -> None:
        super().__init__(space, OURS.hidden)
        width, hidden, inputs = OURS.ENCODED, OURS.hidden, len(OURS.direct) + OURS.ENCODED
        self.encoder = nn.Sequential(nn.Linear(8, width), nn.ReLU(), nn.Linear(width, width))
        self.trunk = nn.Sequential(
            nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, hidden), nn.ReLU()
        )

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        objects = observations[:, torch.as_tensor(OURS.objects)] * torch.as_tensor(
            OURS.OBJECT_SCALE
        )
        kinds = torch.as_tensor(OURS.kinds).expand(len(objects), -1, -1)
        strongest = self.encoder(torch.cat([objects, kinds], 2)).amax(1)
        direct = observations[:, torch.as_tensor(OURS.direct)] * torch.as_tensor(OURS.direct_scale)
        return self.trunk(torch.cat([direct, strongest], 1))


class Until(BaseCallback):
    def __init__(self, deadline: float) -> None:
        super().__init__()
        self.deadline = deadline

    def _on_step(self) -> bool:
        return time.monotonic() < self.deadline


def main(minutes: float, epochs: int, output: Path) -> None:
    deadline = time.monotonic() + 60 * minutes
    model = PPO(
        "MlpPolicy",
        make_vec_env("Classic-v0", 512, reward=SHAPED_REWARD),
        policy_kwargs={"features_extractor_class": Body, "net_arch": []},
        learning_rate=lambda _: 2e-3 * max(0.02, (deadline - time.monotonic()) / (60 * minutes)),
        n_steps=32,
        batch_size=2048,
        n_epochs=epochs,
        gae_lambda=0.9,
        ent_coef=0.01,
        vf_coef=0.25,
        seed=0,
        device="cpu",
    )
    start = time.monotonic()
    model.learn(10**12, Until(deadline))
    rate = model.num_timesteps / (time.monotonic() - start)
    print(f"{model.num_timesteps:,} steps, {rate:,.0f} a second")

    modules = [*model.policy.features_extractor.modules(), model.policy.action_net]
    linear = [module for module in modules if isinstance(module, nn.Linear)]
    layers = [(it.weight.detach().numpy().T, it.bias.detach().numpy()) for it in linear]
    # Ours has the value as its last output.
    layers[-1] = tuple(np.insert(part, part.shape[-1], 0, -1) for part in layers[-1])
    OURS.policy(layers, rules=Rules()).save(output)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument(
        "--epochs", type=int, default=4, help="4 is usual for Atari; SB3's default is 10"
    )
    parser.add_argument("-o", "--output", type=Path, required=True)
    main(**vars(parser.parse_args()))
