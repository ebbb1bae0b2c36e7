"""The Gymnasium ids. Each is a task file, and never changes once released."""

import os

import gymnasium as gym

from . import _native


def register() -> None:
    for name in _native.IDS:
        gym.register(
            _native.NAMESPACE + name,
            entry_point="asteroids_rl:AsteroidsEnv",
            vector_entry_point="asteroids_rl:AsteroidsVectorEnv",
            kwargs={"task": name},
            # These wrappers would cost more than the step, and the env raises their errors itself.
            order_enforce=False,
            disable_env_checker=True,
        )


def making(env: str | os.PathLike[str]) -> tuple[str, str]:
    """The id and the ``task`` keyword that make an id, with or without its namespace, or a file."""
    name, _, _ = _native.load_task(env)
    return _native.NAMESPACE + (name if name in _native.IDS else _native.IDS[0]), name
