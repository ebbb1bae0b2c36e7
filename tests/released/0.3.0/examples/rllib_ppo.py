"""RLlib's PPO with two workers, each stepping one native vector env."""

import argparse
from pathlib import Path

import ray
from ray.rllib.algorithms.ppo import PPOConfig

from asteroids_rl.ray import start_local

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--iterations", type=int, default=20)
parser.add_argument("--record-dir", type=Path, help="keep every episode here, as a replay")
arguments = parser.parse_args()

options = {"num_threads": 1, "reward_clip": True, "terminal_on_life_loss": True}
if arguments.record_dir:
    options["record_dir"] = str(arguments.record_dir.resolve())

start_local(num_cpus=2)
config = (
    PPOConfig()
    # The prefix makes each worker import the package, which registers the id.
    .environment("asteroids_rl:AsteroidsRL/Clear-v0", env_config=options)
    .env_runners(
        num_env_runners=2, num_envs_per_env_runner=8, gym_env_vectorize_mode="vector_entry_point"
    )
    .training(train_batch_size_per_learner=4096, minibatch_size=512, num_epochs=3, lr=3e-4)
    # Worker w gets the seed 0 + w. The env mixes that with each index, so no games are shared.
    .debugging(seed=0)
)
algorithm = config.build_algo()
for _ in range(arguments.iterations):
    played = algorithm.train()["env_runners"]
    steps, mean = played["num_env_steps_sampled_lifetime"], played["episode_return_mean"]
    print(f"{steps:.0f} steps: mean return {mean:.1f}")
# Ray ends its workers abruptly, so let them write their last replays first.
algorithm.env_runner_group.foreach_env_runner(lambda runner: runner.stop())
algorithm.stop()
ray.shutdown()
