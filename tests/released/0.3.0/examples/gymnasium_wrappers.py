"""Gymnasium's wrappers for episode statistics, video and normalised observations."""

import gymnasium as gym
from gymnasium import wrappers

import asteroids_rl  # noqa: F401  (registers the ids)

env = gym.make("AsteroidsRL/Classic-v0", render_mode="rgb_array", max_episode_ticks=600)
env = wrappers.RecordVideo(env, "runs/videos", episode_trigger=lambda episode: episode == 0)
env = wrappers.NormalizeObservation(wrappers.RecordEpisodeStatistics(env))
env.reset(seed=0)
env.action_space.seed(0)
done = False
while not done:
    observation, reward, terminated, truncated, info = env.step(env.action_space.sample())
    done = terminated or truncated
env.close()
print(f"one env: return {info['episode']['r']:.0f} in {info['episode']['l']} steps")

envs = gym.make_vec("AsteroidsRL/Classic-v0", num_envs=64)
statistics = wrappers.vector.RecordEpisodeStatistics(envs)
envs = wrappers.vector.NormalizeObservation(statistics)
envs.reset(seed=0)
envs.action_space.seed(0)
for _ in range(1000):
    observations, rewards, terminations, truncations, infos = envs.step(envs.action_space.sample())
returns = statistics.return_queue
print(f"64 envs: mean return {sum(returns) / len(returns):.0f} over {len(returns)} episodes")
