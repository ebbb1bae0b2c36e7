"""The built-in trainer, behind ``asteroids train``. It needs the "train" extra.

``ppo.py`` is the algorithm, ``networks.py`` what it trains, and ``trainer.py`` the loop.
"""

from .run import train

__all__ = ["train"]
