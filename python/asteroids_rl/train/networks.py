"""The networks: one for state observations, and two for pixels.

Each has a body, an optional memory, and a head that gives an action distribution and a value.
``policy`` turns one into a file that runs without JAX.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray

from .. import Policy, layout
from . import symmetry
from .distributions import Categorical, Distribution, Gaussian
from .hyperparameters import Hyperparameters
from .symmetry import Reflection, joined, paired

Layer = tuple[Any, Any]
"""Weights and biases."""


def _layer(rng: np.random.Generator, *shape: int, gain: float = 2**0.5) -> Layer:
    weights = rng.normal(0, gain / np.sqrt(np.prod(shape[:-1])), shape)
    return weights.astype(np.float32), np.zeros(shape[-1], np.float32)


def _dense(layers: list[Layer], x: jax.Array) -> jax.Array:
    for weights, biases in layers[:-1]:
        x = jax.nn.relu(x @ weights + biases)
    output: jax.Array = x @ layers[-1][0] + layers[-1][1]
    return output


def _gru(layers: list[Layer], x: jax.Array, memory: jax.Array, first: jax.Array) -> jax.Array:
    """A GRU's state after each step of ``x``, which is (steps, envs, features)."""

    def step(state: jax.Array, now: tuple[jax.Array, jax.Array]) -> tuple[jax.Array, jax.Array]:
        state = jnp.where(now[1][:, None], 0, state)
        x_reset, x_update, x_new = jnp.split(now[0], 3, 1)
        h_reset, h_update, h_new = jnp.split(_dense(layers[1:], state), 3, 1)
        reset, update = jax.nn.sigmoid(x_reset + h_reset), jax.nn.sigmoid(x_update + h_update)
        candidate = jnp.tanh(x_new + reset * h_new)
        state = candidate + update * (state - candidate)
        return state, state

    return jax.lax.scan(step, memory, (_dense(layers[:1], x), first))[1]


class Network(ABC):
    """Its layers are a list: the body's three, the head's, and then any memory's two."""

    HEAD_LAYERS: int
    COMPILES_LOOP: bool
    """Whether an update's minibatches are one compiled loop."""

    def __init__(self, settings: Hyperparameters, actions: Distribution) -> None:
        self.actions, self.hidden, self.memory = actions, settings.hidden, settings.memory
        self.is_mirrored, self.temperature = bool(settings.mirror), settings.temperature

    @abstractmethod
    def _new_body(self, rng: np.random.Generator) -> list[Layer]: ...

    @abstractmethod
    def _body(self, layers: list[Layer], inputs: jax.Array) -> jax.Array: ...

    @abstractmethod
    def _body_for_file(self, layers: list[Layer]) -> tuple[list[Layer], dict[str, Any]]:
        """The layers, and the other keywords, for ``Policy.from_layers``."""

    def _body_reflections(self) -> list[tuple[Reflection, Reflection]]:
        """Of each layer's inputs and outputs. Only a body that can be mirrored has them."""
        raise NotImplementedError

    def inputs(self, observations: NDArray[Any]) -> NDArray[Any]:
        """The part of some observations that it reads."""
        return observations

    def playing_device(self) -> Any:
        """Where it chooses actions. It learns on JAX's default device."""
        return jax.devices()[0]

    def initial(self, rng: np.random.Generator) -> list[Layer]:
        layers, width = self._new_body(rng), self.hidden + self.memory
        if self.HEAD_LAYERS > 1:
            layers, width = [*layers, _layer(rng, width, self.hidden)], self.hidden
        layers.append(_layer(rng, width, self.actions.size + 1, gain=0.05))
        layers[-1][1][:-1] = self.actions.first_biases
        if self.memory:
            layers += [
                _layer(rng, it, 3 * self.memory, gain=1) for it in (self.hidden, self.memory)
            ]
            # The update gates start out keeping the state for between 2 and 20 steps.
            layers[-1][1][self.memory : -self.memory] = np.linspace(0, 3, self.memory)
        # The mean of two random weights has half their variance.
        gain = 2**0.5 if self.is_mirrored else 1
        return [(gain * weights, biases) for weights, biases in self.tied(layers)]

    def tied(self, layers: list[Layer]) -> list[Layer]:
        """These weights or gradients, made symmetric if the network is mirrored."""
        if not self.is_mirrored:
            return layers
        hidden, memory = paired(self.hidden), paired(self.memory)
        head = [joined(hidden, memory), *[hidden] * (self.HEAD_LAYERS - 1)]
        head.append(joined(self.actions.reflection, symmetry.negating(1)))
        sides = [*self._body_reflections(), *pairwise(head)]
        if self.memory:
            sides += [(it, joined(memory, memory, memory)) for it in (hidden, memory)]
        return [symmetry.symmetrised(it, *side) for it, side in zip(layers, sides, strict=True)]

    def outputs(
        self, layers: list[Layer], inputs: Any, memory: Any = None, first: Any = None
    ) -> tuple[jax.Array, jax.Array, Any]:
        """For inputs of (steps, envs, ...): the actions' outputs, the values and the last memory.

        ``first`` marks the steps that begin an episode, where the memory is cleared.
        """
        shape = inputs.shape[:2]
        x = jax.nn.relu(self._body(layers[:3], inputs.reshape(-1, *inputs.shape[2:])))
        if self.memory:
            states = _gru(layers[-2:], x.reshape(*shape, -1), memory, first)
            x, memory = jnp.concatenate([x, states.reshape(len(x), -1)], 1), states[-1]
        outputs = _dense(layers[3 : 3 + self.HEAD_LAYERS], x).reshape(*shape, -1)
        return outputs[..., :-1], outputs[..., -1], memory

    def policy(self, layers: list[Layer], **options: Any) -> Policy:
        """``options`` are the rules and env options that the file keeps."""
        body, keywords = self._body_for_file(layers[:3])
        *head, last = layers[3 : 3 + self.HEAD_LAYERS]
        weights, biases = self.actions.for_file(last[0][:, :-1], last[1][:-1], self.temperature)
        if self.memory:
            keywords["memory"] = (len(body) - 1, layers[-2:])
        options |= keywords | {"action_set": self.actions.action_set}
        return Policy.from_layers([*body, *head, (weights, biases)], **options)


class StateNetwork(Network):
    """One small encoder is shared by all objects, and its outputs are max-pooled over them.

    What is learnt about one rock then holds for all of them. For the same time spent, that scores
    several times what a plain network on the whole observation does.
    """

    HEAD_LAYERS = 2
    COMPILES_LOOP = True
    # These bring each feature's spread near 1.
    OBJECT_SCALE = np.array([1.5, 1.5, 4, 4, 4, 4], np.float32)
    STATUS_SCALE = np.array([1, 4, 4, 4, 4, 1, 2, 1, 2, 2, 2, 2, 2, 2, 4, 1], np.float32)
    # These features point to the right, or clockwise.
    OBJECT_REFLECTION = symmetry.negating(len(OBJECT_SCALE), 1, 4)
    STATUS_REFLECTION = symmetry.negating(len(STATUS_SCALE), 2, 4)

    def __init__(
        self,
        settings: Hyperparameters,
        actions: Distribution,
        obs_type: str,
        size: int,
        has_saucer: bool,
        players: int,
    ) -> None:
        super().__init__(settings, actions)
        self.obs_type, self.size, self.encoded = obs_type, size, settings.encoded

        def table(part: slice) -> NDArray[np.intp]:
            return np.arange(size)[part].reshape(layout.FEATURES, -1).T

        if obs_type == "state":
            enemies = table(layout.OTHERS)[: layout.SAUCER_SHOT_COLUMNS.stop]
            own_shots = table(layout.OTHERS)[layout.SHIP_SHOT_COLUMNS]
            rocks, end = table(layout.ROCKS), layout.STATE_SIZE
        else:
            enemies, own_shots = table(layout.FULL_ENEMIES), table(layout.FULL_OWN_SHOTS)
            rocks, end = table(layout.FULL_ROCKS), layout.FULL_STATE_SIZE
        enemies, rocks = enemies[: has_saucer * (1 + settings.shots)], rocks[: settings.rocks]
        # The saucer, its shots and the nearest rocks, with two flags for their kinds.
        objects = [*enemies, *rocks]
        kinds = [[1, 0], *[[0, 1]] * settings.shots][: len(enemies)] + [[0, 0]] * len(rocks)
        # The trunk also sees the status, the saucer, the two nearest rocks, the ship's own shots,
        # and any drawn rules or cost.
        shown, plain = [*enemies[:1], *rocks[:2], *own_shots[: settings.own_shots]], [np.arange(0)]
        if players > 1:
            # Other players' shots count as the saucer's. Their ships go straight to the trunk.
            others = layout.others(obs_type, players)
            standing, shots, ships = (np.arange(size)[part] for part in others)
            shots = shots.reshape(-1, layout.FEATURES)[: settings.shots]
            ships = ships.reshape(-1, layout.PLAYER_FEATURES)
            objects, kinds = [*objects, *shots], kinds + [[0, 1]] * len(shots)
            shown += [*shots[:1], *ships[:, : layout.FEATURES]]
            plain, end = [standing, *ships[:, layout.FEATURES :]], others.players.stop
        self.objects, self.kinds = np.array(objects), np.array(kinds, np.float32)
        unscaled = np.concatenate([*plain, np.arange(end, size)])
        self.direct = np.concatenate([np.arange(size)[layout.STATUS], *shown, unscaled])
        scales: list[Any] = [
            self.STATUS_SCALE,
            *[self.OBJECT_SCALE] * len(shown),
            np.ones(len(unscaled)),
        ]
        self.direct_scale = np.concatenate(scales).astype(np.float32)
        self._direct_reflection = joined(
            self.STATUS_REFLECTION,
            *[self.OBJECT_REFLECTION] * len(shown),
            symmetry.negating(len(unscaled)),
        )
        self._read = np.concatenate([self.direct, *self.objects])

    def inputs(self, observations: NDArray[Any]) -> NDArray[Any]:
        return observations.take(self._read, -1)

    def playing_device(self) -> Any:
        # It is so small that a round trip to a GPU at every step would take longer.
        has_cpu = "cpu" in (jax.config.values["jax_platforms"] or "cpu")
        return jax.devices("cpu" if has_cpu else None)[0]

    def _new_body(self, rng: np.random.Generator) -> list[Layer]:
        return [
            _layer(rng, 8, self.encoded),
            _layer(rng, self.encoded, self.encoded),
            _layer(rng, len(self.direct) + self.encoded, self.hidden),
        ]

    def _body_reflections(self) -> list[tuple[Reflection, Reflection]]:
        encoded = paired(self.encoded)
        return [
            (joined(self.OBJECT_REFLECTION, symmetry.negating(2)), encoded),
            (encoded, encoded),
            (joined(self._direct_reflection, encoded), paired(self.hidden)),
        ]

    def _body(self, layers: list[Layer], inputs: jax.Array) -> jax.Array:
        count, (direct, objects) = len(inputs), jnp.split(inputs, [len(self.direct)], 1)
        objects = objects.reshape(count, -1, layout.FEATURES) * self.OBJECT_SCALE
        kinds = jnp.broadcast_to(self.kinds, (count, *self.kinds.shape))
        rows = jnp.concatenate([objects, kinds], 2).swapaxes(0, 1).reshape(-1, 8)
        pooled = _dense(layers[:2], rows).reshape(-1, count, self.encoded).max(0)
        return _dense(layers[2:], jnp.concatenate([direct * self.direct_scale, pooled], 1))

    def _body_for_file(self, layers: list[Layer]) -> tuple[list[Layer], dict[str, Any]]:
        """Folds the scales and the choice of inputs into the weights."""
        first, second, third = layers
        first = (first[0] * np.append(self.OBJECT_SCALE, [1, 1])[:, None], first[1])
        weights: NDArray[np.float32] = np.zeros((self.size + self.encoded, self.hidden), np.float32)
        weights[self.direct] = third[0][: len(self.direct)] * self.direct_scale[:, None]
        weights[self.size :] = third[0][len(self.direct) :]
        encoder = ([first, second], list(zip(self.objects, self.kinds, strict=True)))
        return [(weights, third[1])], {"encoder": encoder, "obs_type": self.obs_type}


class PixelNetwork(Network):
    """A small CNN over the stack of four 84×84 frames."""

    HEAD_LAYERS = 1
    COMPILES_LOOP = False  # On a CPU, convolutions are many times slower inside one.
    STRIDES = (4, 2)
    SCALE = 1 / 64

    def _new_body(self, rng: np.random.Generator) -> list[Layer]:
        return [
            _layer(rng, 8, 8, 4, 16),
            _layer(rng, 4, 4, 16, 32),
            _layer(rng, 9 * 9 * 32, self.hidden),
        ]

    def _body(self, layers: list[Layer], inputs: jax.Array) -> jax.Array:
        x = inputs.transpose(0, 2, 3, 1).astype(jnp.float32) * self.SCALE
        axes = ("NHWC", "HWIO", "NHWC")
        for (weights, biases), stride in zip(layers, self.STRIDES, strict=False):
            x = jax.lax.conv_general_dilated(
                x, weights, (stride, stride), "VALID", None, None, axes
            )
            x = jax.nn.relu(x + biases)
        return _dense(layers[len(self.STRIDES) :], x.reshape(len(x), -1))

    def _body_for_file(self, layers: list[Layer]) -> tuple[list[Layer], dict[str, Any]]:
        (weights, biases), *rest = layers
        keywords = {"strides": list(self.STRIDES), "obs_type": "pixels"}
        return [(weights * self.SCALE, biases), *rest], keywords


class PatchNetwork(Network):
    """A CNN whose windows do not overlap, so that each layer is a reshape and a matrix product.

    On a CPU, XLA takes many times as long over a convolution's gradient.
    """

    HEAD_LAYERS = 1
    COMPILES_LOOP = False  # It would gain nothing, and take longer to compile.
    FRAMES = slice(0, 4, 3)
    """The oldest and the newest. Little moves by a whole pixel in one step."""
    DEPTH = 2
    # A patch is 6×6 pixels, a cell 2×2 patches, and the picture 7×7 cells.
    PATCH, CELL, GRID = 6, 2, 7
    PATCH_CHANNELS, CELL_CHANNELS = 16, 32
    SCALE = 1 / 64

    def inputs(self, observations: NDArray[Any]) -> NDArray[Any]:
        """As (cell's row and column, patch's row and column, frame, pixel's row and column)."""
        # A patch's row moves as one item, which is several times as fast as byte by byte.
        rows = observations.view(f"V{self.PATCH}")[..., self.FRAMES, :, :]
        rows = rows.reshape(-1, self.DEPTH, self.GRID, self.CELL, self.PATCH, self.GRID, self.CELL)
        ordered = np.ascontiguousarray(rows.transpose(0, 2, 5, 3, 6, 1, 4))
        return ordered.view(np.uint8).reshape(*observations.shape[:-3], -1)

    def _new_body(self, rng: np.random.Generator) -> list[Layer]:
        return [
            _layer(rng, self.DEPTH * self.PATCH**2, self.PATCH_CHANNELS),
            _layer(rng, self.CELL**2 * self.PATCH_CHANNELS, self.CELL_CHANNELS),
            _layer(rng, self.GRID**2 * self.CELL_CHANNELS, self.hidden),
        ]

    def _body_reflections(self) -> list[tuple[Reflection, Reflection]]:
        frame = symmetry.of_picture(self.PATCH, symmetry.negating(1))
        patch, cell = paired(self.PATCH_CHANNELS), paired(self.CELL_CHANNELS)
        return [
            (joined(*[frame] * self.DEPTH), patch),
            (symmetry.of_picture(self.CELL, patch), cell),
            (symmetry.of_picture(self.GRID, cell), paired(self.hidden)),
        ]

    def _body(self, layers: list[Layer], inputs: jax.Array) -> jax.Array:
        def cells(pictures: jax.Array) -> jax.Array:
            x = pictures.astype(jnp.float32) * self.SCALE
            for weights, biases in layers[:2]:
                x = jax.nn.relu(x.reshape(-1, len(weights)) @ weights + biases)
            return x.reshape(len(pictures), -1)

        if jax.default_backend() != "cpu":
            return _dense(layers[2:], cells(inputs))
        # A few pictures' floats stay in the cache. Making them again for the gradient is quicker
        # than storing them.
        groups = inputs.reshape(-1, math.gcd(len(inputs), 4), inputs.shape[1])
        x = jax.lax.map(jax.checkpoint(cells, prevent_cse=False), groups)
        return _dense(layers[2:], x.reshape(len(inputs), -1))

    def _body_for_file(self, layers: list[Layer]) -> tuple[list[Layer], dict[str, Any]]:
        """As convolutions whose strides are their sizes, with zeros for the unread frames."""
        first, second, third = layers
        by_frame = np.zeros((4, self.PATCH, self.PATCH, self.PATCH_CHANNELS), np.float32)
        by_frame[self.FRAMES] = first[0].reshape(self.DEPTH, *by_frame.shape[1:]) * self.SCALE
        first = (by_frame.transpose(1, 2, 0, 3), first[1])
        second = (second[0].reshape(self.CELL, self.CELL, self.PATCH_CHANNELS, -1), second[1])
        return [first, second, third], {"strides": [self.PATCH, self.CELL], "obs_type": "pixels"}


def for_envs(envs: Any, rules: Mapping[str, Any], settings: Hyperparameters) -> Network:
    """The network for these envs' observations and actions."""
    is_continuous = envs.options["action_set"] == Gaussian.action_set
    actions = Gaussian(rules["ship_turn_rate"]) if is_continuous else Categorical()
    obs_type, size = envs.options["obs_type"], envs.single_observation_space.shape[0]
    if obs_type == "pixels":
        return (PatchNetwork if settings.patches else PixelNetwork)(settings, actions)
    # One ship's checkpoints for "state" have a place for the saucer, whatever the rules.
    may_come = rules["saucer"] or "saucer" in envs.options.get("random_rules", {})
    has_saucer = may_come or (obs_type == "state" and envs.players == 1)
    return StateNetwork(settings, actions, obs_type, size, has_saucer, envs.players)
