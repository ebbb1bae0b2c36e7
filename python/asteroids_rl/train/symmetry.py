"""The game is the same in a mirror, so a network can be tied to play its mirror image alike.

Hidden units come in pairs that a reflection swaps. Every step then teaches the network about its
mirror image too, at no cost, and the weights are still those of a plain network.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Reflection(NamedTuple):
    """What a mirror does to a vector: it becomes ``vector[order] * signs``."""

    order: NDArray[np.intp]
    signs: NDArray[np.float32]

    def __call__(self, vectors: Any) -> Any:
        return vectors[..., self.order] * self.signs


def permuting(order: ArrayLike) -> Reflection:
    order = np.asarray(order, np.intp).ravel()
    return Reflection(order, np.ones(len(order), np.float32))


def negating(size: int, *indices: int) -> Reflection:
    reflection = permuting(range(size))
    reflection.signs[list(indices)] = -1
    return reflection


def paired(size: int) -> Reflection:
    """Swaps each unit with its neighbour. The last of an odd number is its own image."""
    return permuting(np.minimum(np.arange(size) ^ 1, size - 1))


def of_picture(side: int, pixel: Reflection) -> Reflection:
    """For a square of (rows, columns, channels), where ``pixel`` reflects the channels."""
    indices = np.arange(side * side * len(pixel.order)).reshape(side, side, -1)
    return Reflection(indices[:, ::-1, pixel.order].ravel(), np.tile(pixel.signs, side * side))


def joined(*parts: Reflection) -> Reflection:
    """For the parts' vectors, concatenated."""
    starts = np.cumsum([0, *(len(part.order) for part in parts)])
    orders = [part.order + start for part, start in zip(parts, starts, strict=False)]
    return Reflection(np.concatenate(orders), np.concatenate([part.signs for part in parts]))


def symmetrised(layer: tuple[Any, Any], inputs: Reflection, outputs: Reflection) -> tuple[Any, Any]:
    """The nearest weights and biases for which reflected inputs give reflected outputs."""
    weights, biases = layer
    image = outputs(weights[inputs.order] * inputs.signs[:, None])
    return (weights + image) / 2, (biases + outputs(biases)) / 2
