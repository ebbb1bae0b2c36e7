"""Writes the policy file, which Rust reads."""

import io
import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

Layers = Sequence[tuple[ArrayLike, ArrayLike]]
Encoder = tuple[Layers, Sequence[tuple[Sequence[int], Sequence[float]]]]
"""Its layers, and for each object the observation's indices and the constants that it reads."""
Memory = tuple[int, Layers]
"""The layer that it follows, and its two layers: from that one's outputs, and from its state."""


def pack(
    layers: Layers,
    strides: list[int],
    encoder: Encoder | None,
    memory: Memory | None,
    settings: dict[str, Any],
) -> bytes:
    encoder_layers, objects = encoder or ([], [])
    settings["strides"] = strides + [1] * (len(layers) - len(strides))
    settings["encoder_layers"] = len(encoder_layers)
    settings["encoder_objects"] = [[np.asarray(part).tolist() for part in one] for one in objects]
    memory_layers: Layers = []
    if memory is not None:
        settings["memory_layer"], memory_layers = int(memory[0]), memory[1]
    arrays: dict[str, Any] = {"settings": np.array(json.dumps(settings))}
    for prefix, stack in [("encoder_", encoder_layers), ("memory_", memory_layers), ("", layers)]:
        for index, (weights, biases) in enumerate(stack):
            arrays[f"{prefix}weights_{index}"] = np.ascontiguousarray(weights, np.float32)
            arrays[f"{prefix}biases_{index}"] = np.ascontiguousarray(biases, np.float32)
    file = io.BytesIO()
    np.savez(file, **arrays)
    return file.getvalue()
