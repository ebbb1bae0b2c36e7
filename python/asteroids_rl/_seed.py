"""The type of one env's ``info["seed"]``."""

import numpy as np


class _PassesForInt(type):
    def __eq__(cls, other: object) -> bool:
        return other is cls or other is int

    __hash__ = type.__hash__


class Seed(int, metaclass=_PassesForInt):
    """An ``int`` that Gymnasium's vector envs collect in a ``uint64`` array.

    They would put a plain one in an ``int64`` array, which cannot hold half of the seeds, and JSON
    takes no ``numpy.uint64``. For a type that equals ``int`` they use its ``dtype``.
    """

    __slots__ = ()
    dtype = np.dtype(np.uint64)


class SplitSeed(Seed):
    """A seed of which PyTorch makes a vector of four 16-bit digits, the highest first.

    TorchRL keeps every value of a PettingZoo info as ``float32``, which would round the seed.
    """

    __slots__ = ()

    def __len__(self) -> int:
        return 4

    def __getitem__(self, place: int) -> int:
        return self >> (48, 32, 16, 0)[place] & 0xFFFF
