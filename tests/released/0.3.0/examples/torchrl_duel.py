"""TorchRL's PPO plays both seats of Duel-v0 with one network, through PettingZoo's parallel API."""

import argparse

import torch
from tensordict.nn import TensorDictModule
from torchrl.envs import PettingZooWrapper
from torchrl.modules import MultiAgentMLP, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss

from asteroids_rl.pettingzoo import parallel_env

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--iterations", type=int, default=50)
parser.add_argument("--steps", type=int, default=2048, help="env steps in each iteration")
parser.add_argument("--seconds", type=float, default=30, help="the time limit of a duel")
arguments = parser.parse_args()

torch.manual_seed(0)
# A win alone is too rare a signal for a short run. Each player still loses what the other gains.
reward = {"wins": 1, "ships_lost": -1, "rocks_hit": 0.1}
duel = parallel_env("Duel-v0", reward=reward, rules={"time_limit": arguments.seconds})
env = PettingZooWrapper(duel, categorical_actions=True, return_state=False, seed=0)


def network(outputs, key):
    """Every seat has the same layout, so one set of weights serves them all."""
    [inputs] = duel.observation_space("player_0").shape
    layers = MultiAgentMLP(
        inputs, outputs, duel.players, centralized=False, share_params=True, num_cells=[64, 64]
    )
    return TensorDictModule(layers, [("player", "observation")], [("player", key)])


actor = ProbabilisticActor(
    network(14, "logits"),
    in_keys={"logits": ("player", "logits")},
    out_keys=[env.action_key],
    distribution_class=torch.distributions.Categorical,
    return_log_prob=True,
)
loss = ClipPPOLoss(actor, network(1, "value"))
keys = {key: ("player", key) for key in ("action", "reward", "value", "done", "terminated")}
loss.set_keys(**keys)
loss.make_value_estimator(gamma=0.99, lmbda=0.95)
optimiser = torch.optim.Adam(loss.parameters(), 1e-3)

start = env.reset()
for iteration in range(arguments.iterations):
    with torch.no_grad():
        batch = env.rollout(
            arguments.steps, actor, auto_reset=False, tensordict=start, break_when_any_done=False
        )
        start = env.maybe_reset(env.step_mdp(batch[-1]))
        loss.value_estimator(batch)
    for _ in range(4):
        for rows in torch.randperm(len(batch)).split(256):
            terms = loss(batch[rows])
            optimiser.zero_grad()
            (terms["loss_objective"] + terms["loss_critic"] + terms["loss_entropy"]).backward()
            optimiser.step()
    print(f"iteration {iteration + 1}: entropy {terms['entropy']:.3f}")
