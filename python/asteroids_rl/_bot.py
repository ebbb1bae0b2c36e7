"""``@bot``, and the view that it is given. Rust fills the view, in the order of these fields."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from ._native import Body, OtherShip

_Agent = TypeVar("_Agent", bound=Callable[..., Any])


def bot(agent: _Agent) -> _Agent:
    """Marks a function or a class as an agent that takes a ``View`` and returns an ``Input``.

    In place of an ``Input`` it may return ``(turn, thrust, fire, hyperspace)``, each from -1 to 1.
    Either becomes the task's nearest action.
    """
    # A bound method takes no attribute, but shows those of its function.
    marked: Any = getattr(agent, "__func__", agent)
    marked.takes_view = True
    return agent


@dataclass(slots=True)
class Ship:
    """Your own ship. While it is not alive, you look up from the centre of the field.

    ``velocity`` is (ahead, right), in px/s. ``lives`` counts this one, and stops at 10.
    The rest are shares: of the ``ammo`` that is left, of the ``hyperspace_wait`` that is left,
    and, on a task with ``observe_cost``, of the limit on ``cost`` that is spent.
    """

    is_alive: bool
    velocity: tuple[float, float]
    can_fire: bool
    has_shield: bool
    lives: int
    ammo: float
    hyperspace_wait: float
    cost: float

    def __repr__(self) -> str:
        return (
            f"Ship(is_alive={self.is_alive}, velocity=({self.velocity[0]:.0f}, "
            f"{self.velocity[1]:.0f}), can_fire={self.can_fire}, has_shield={self.has_shield}, "
            f"lives={self.lives}, ammo={self.ammo:.2g}, "
            f"hyperspace_wait={self.hyperspace_wait:.2g}, cost={self.cost:.2g})"
        )


@dataclass(slots=True)
class View:
    """Your ship, and all that is in its sight. Each list is nearest first.

    ``shots`` are those of the saucer and the other players that would destroy your ship.
    """

    ship: Ship
    rocks: list[Body]
    saucers: list[Body]
    shots: list[Body]
    own_shots: list[Body]
    opponents: list[OtherShip]
    teammates: list[OtherShip]

    def __str__(self) -> str:
        lines = [f"ship = {self.ship}"]
        for name in self.__match_args__[1:]:
            lines += (f"{name}[{index}] = {it}" for index, it in enumerate(getattr(self, name)))
        return "\n".join(lines)


Ship.__module__ = View.__module__ = "asteroids_rl"
