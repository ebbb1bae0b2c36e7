"""The built-in trainer, behind ``asteroids train``. It needs the "train" extra.

``ppo.py`` is the algorithm, ``actor.py`` plays for it, ``networks.py`` is what it trains, and
``trainer.py`` is the loop.
"""

from .run import train

__all__ = ["train"]
