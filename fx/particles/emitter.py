"""Where, how fast and how often particles are launched."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeAlias, TypeVar

from fx.core import arguments

#: A radius, then x and y of two sides: every area is the sum of a disc and a parallelogram.
Extent: TypeAlias = tuple[float, float, float, float, float]
Checked = TypeVar("Checked")

DEFAULT_SPEED = (0.0, 240.0)
DEFAULT_ANGLE = (0.0, 360.0)
DEFAULT_LIFE = 5.0


@dataclass(frozen=True)
class Line:
    """From the position to the position plus (dx, dy)."""

    dx: float
    dy: float

    def __post_init__(self) -> None:
        arguments.number("dx", self.dx)
        arguments.number("dy", self.dy)


@dataclass(frozen=True)
class Rectangle:
    """With the position as its top left corner."""

    width: float
    height: float

    def __post_init__(self) -> None:
        arguments.number("width", self.width, 0)
        arguments.number("height", self.height, 0)


@dataclass(frozen=True)
class Disc:
    """With the position as its centre."""

    radius: float

    def __post_init__(self) -> None:
        arguments.number("radius", self.radius, 0)


Area: TypeAlias = Line | Rectangle | Disc | None


def extent(area: Area) -> Extent:
    match area:
        case None:
            return 0, 0, 0, 0, 0
        case Line():
            return 0, area.dx, area.dy, 0, 0
        case Rectangle():
            return 0, area.width, 0, 0, area.height
        case Disc():
            return area.radius, 0, 0, 0, 0
    raise TypeError(f"area must be an fx.Line, fx.Rectangle, fx.Disc or None, not {area!r}")


class _Setting(Generic[Checked]):
    """An attribute that is checked when set. Reading it costs no more than reading any other."""

    def __init__(self, check: Callable[[str, Any], Checked]) -> None:
        self.check = check

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __set__(self, instance: object, value: object) -> None:
        vars(instance)[self.name] = self.check(self.name, value)


class Emitter:
    """A steady stream of particles, made by `Particles.emitter`. Set any attribute to change it."""

    rate: Any = _Setting(partial(arguments.number, low=0))
    position: Any = _Setting(arguments.pair)
    speed: Any = _Setting(partial(arguments.span, low=0))
    angle: Any = _Setting(arguments.span)
    life: Any = _Setting(partial(arguments.span, low=0))

    def __init__(
        self,
        rate: float,
        position: arguments.Pair,
        speed: arguments.Range,
        angle: arguments.Range,
        life: arguments.Range,
        area: Area,
    ) -> None:
        self.rate, self.position, self.area = rate, position, area
        self.speed, self.angle, self.life = speed, angle, life
        self._owed = 0.0
        self._stopped = False

    @property
    def area(self) -> Area:
        return self._area

    @area.setter
    def area(self, area: Area) -> None:
        self._extent, self._area = extent(area), area

    def stop(self) -> None:
        """End the stream for good. To pause it, set `rate` to 0."""
        self._stopped = True

    def _due(self, tick_rate: float) -> int:
        """How many to launch on this tick. Fractions are carried to the next."""
        owed = self._owed + min(self.rate / tick_rate, arguments.MAX_PARTICLES)
        count = int(owed + 1e-9)
        self._owed = owed - count
        return count
