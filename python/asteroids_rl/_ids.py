"""The Gymnasium ids. Each is a rules preset and a reward, and never changes once released."""

from typing import Any

import gymnasium as gym

NAMESPACE = "AsteroidsRL"

TASKS: dict[str, dict[str, Any]] = {
    "Classic-v0": {"rules": "classic"},
    "Arcade-v0": {"rules": "arcade"},
    "Dodge-v0": {"rules": "dodge", "reward": {"ticks_alive": 1.0}},
    "Clear-v0": {"rules": "clear"},
}


def register() -> None:
    for name, kwargs in TASKS.items():
        gym.register(
            f"{NAMESPACE}/{name}",
            entry_point="asteroids_rl:AsteroidsEnv",
            vector_entry_point="asteroids_rl:AsteroidsVectorEnv",
            kwargs=kwargs,
            # These wrappers would cost more than the step, and the env raises their errors itself.
            order_enforce=False,
            disable_env_checker=True,
        )


def spec(env_id: str) -> gym.envs.registration.EnvSpec:
    """The registration of one of our ids, with or without its namespace."""
    name = env_id.removeprefix(f"{NAMESPACE}/")
    if name not in TASKS:
        raise ValueError(f"unknown env id {env_id!r}: there are {', '.join(TASKS)}")
    return gym.spec(f"{NAMESPACE}/{name}")
