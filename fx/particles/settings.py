"""The settings that govern how particles move, in pixels and seconds."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil, log2

from fx.core import arguments
from fx.particles.tiles import Tiles

MAX_TICK_RATE = 10_000
#: In pixels per tick per tick. It keeps speeds within what 16.16 fixed point holds.
MAX_ACCELERATION = 1_024
#: Above this many ticks a second, a tick's move is too small for 16.16 or float32 to keep.
COARSE_TICK_RATE = 240


def fine_bits(tick_rate: float) -> int:
    """How many more bits of fraction a velocity needs at this rate."""
    return max(ceil(log2(tick_rate / COARSE_TICK_RATE)), 0)


@dataclass(slots=True)
class Settings:
    """They are checked when made. To change one, make new Settings with `dataclasses.replace`."""

    size: tuple[int, int]
    tick_rate: float
    gravity: tuple[float, float]
    drag: float
    floor: float | None
    walls: bool
    restitution: float
    rest_speed: float
    at_rest: str
    at_hit: str
    tiles: Tiles | None = None

    def __post_init__(self) -> None:
        self.tick_rate = arguments.number("tick_rate", self.tick_rate, 1, MAX_TICK_RATE)
        strongest = self.max_acceleration
        self.gravity = arguments.pair("gravity", self.gravity, -strongest, strongest)
        self.drag = arguments.number("drag", self.drag, 0)
        self.walls = arguments.flag("walls", self.walls)
        if self.floor is not None:
            highest = 0.5 if self.walls else -arguments.MAX_COORDINATE
            self.floor = arguments.number("floor", self.floor, highest, arguments.MAX_COORDINATE)
        self.restitution = arguments.number("restitution", self.restitution, 0, 1)
        self.rest_speed = arguments.number("rest_speed", self.rest_speed, 0)
        arguments.choice("at_rest", self.at_rest, ("die", "stick"))
        arguments.choice("at_hit", self.at_hit, ("bounce", "die", "stick"))
        if not isinstance(self.tiles, Tiles | None):
            raise TypeError(f"tiles must be an fx.Tiles or None, not {type(self.tiles).__name__}")

    @property
    def max_acceleration(self) -> float:
        """In px/s²."""
        return MAX_ACCELERATION * (self.tick_rate / (1 << fine_bits(self.tick_rate))) ** 2

    def walls_along(self, axis: int) -> tuple[float | None, float | None]:
        """Where the low and the high wall stand, in pixels. The floor is the high wall along y."""
        low, high = (0, self.size[axis]) if self.walls else (None, None)
        if axis == 1 and self.floor is not None:
            return low, self.floor if high is None else min(high, self.floor)
        return low, high

    def features(self) -> Iterator[str]:
        used = {
            "gravity": any(self.gravity),
            "drag": self.drag,
            "floor": self.floor is not None,
            "walls": self.walls,
            "stick": self.at_rest == "stick",
            "at_hit": self.at_hit != "bounce",
            "tiles": self.tiles,
        }
        return filter(used.get, used)
