"""The shapes that particles can be launched from. Each is filled evenly."""

import reprlib
import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fx.core import arguments
from fx.core.arguments import MAX_COORDINATE

if TYPE_CHECKING:
    import pygame

#: As many as a random float32 can choose among evenly.
MAX_POINTS = 1_000_000


@dataclass(frozen=True)
class Line:
    """A line that starts at the position.

    Parameters
    ----------
    dx, dy : float
        Where it ends, in pixels from the position.

    Examples
    --------
    >>> import fx
    >>> fx.Particles((320, 200)).emit(10, (0, 0), area=fx.Line(320, 0))
    10
    """

    dx: float
    dy: float

    def __post_init__(self) -> None:
        arguments.number("dx", self.dx, -MAX_COORDINATE, MAX_COORDINATE)
        arguments.number("dy", self.dy, -MAX_COORDINATE, MAX_COORDINATE)


@dataclass(frozen=True)
class Rectangle:
    """A rectangle with the position as its top left corner.

    Parameters
    ----------
    width, height : float
        In pixels.

    Examples
    --------
    >>> import fx
    >>> fx.Particles((320, 200)).emit(10, (0, 0), area=fx.Rectangle(320, 200))
    10
    """

    width: float
    height: float

    def __post_init__(self) -> None:
        arguments.number("width", self.width, 0, MAX_COORDINATE)
        arguments.number("height", self.height, 0, MAX_COORDINATE)


@dataclass(frozen=True)
class Disc:
    """A disc with the position as its centre.

    Parameters
    ----------
    radius : float
        In pixels.

    Examples
    --------
    >>> import fx
    >>> fx.Particles((320, 200)).emit(10, area=fx.Disc(20))
    10
    """

    radius: float

    def __post_init__(self) -> None:
        arguments.number("radius", self.radius, 0, MAX_COORDINATE)


@dataclass(frozen=True)
class Ring:
    """A ring with the position as its centre.

    Parameters
    ----------
    inner, outer : float
        Its radii in pixels. Equal ones give a circle.

    Examples
    --------
    >>> import fx
    >>> fx.Particles((320, 200)).emit(10, angle=0, area=fx.Ring(18, 20), radial=True)
    10
    """

    inner: float
    outer: float

    def __post_init__(self) -> None:
        inner = arguments.number("inner", self.inner, 0, MAX_COORDINATE)
        arguments.number("outer", self.outer, inner, MAX_COORDINATE)


class Points:
    """A set of points around the position. Each particle starts at a random one.

    Parameters
    ----------
    xy : (n, 2) array_like
        In pixels from the position, such as the outline of a `pygame.Mask`. It is copied.

    Examples
    --------
    >>> import fx
    >>> fx.Particles((320, 200)).emit(10, area=fx.Points([(-9, 0), (9, 0)]))
    10
    """

    __slots__ = ("_xy",)

    def __init__(self, xy: ArrayLike) -> None:
        self._xy = arguments.points("xy", xy, MAX_POINTS).copy(order="C")
        if not len(self._xy):
            raise ValueError("xy must hold at least one point")
        arguments.number("xy", np.abs(self._xy).max(), 0, MAX_COORDINATE)
        self._xy.flags.writeable = False

    @property
    def xy(self) -> NDArray[np.float64]:
        """The points, as a read-only (n, 2) array."""
        return self._xy

    def __reduce__(self) -> tuple[Any, ...]:
        return Points, (self._xy,)

    def __repr__(self) -> str:
        return f"<{len(self._xy):,} Points>"


type Area = Line | Rectangle | Disc | Ring | Points | pygame.Rect | pygame.FRect | None


class Extent(NamedTuple):
    """Every area is the sum of a ring, a line, a drop straight down and a choice of points."""

    radius: float = 0
    dx: float = 0
    dy: float = 0
    height: float = 0
    #: The place of an area that has one of its own.
    corner: tuple[float, float] | None = None
    #: The inner radius, as a share of `radius`.
    hole: float = 0
    points: NDArray[np.float64] | None = None


POINT = Extent()


def extent(area: Area) -> Extent:
    match area:
        case None:
            return POINT
        case Line():
            return Extent(0, area.dx, area.dy)
        case Rectangle():
            return Extent(0, area.width, 0, area.height)
        case Disc():
            return Extent(area.radius)
        case Ring():
            return Extent(area.outer, hole=area.inner / (area.outer or 1))
        case Points():
            return Extent(points=area.xy)
    # Only a program that has imported pygame can hold a Rect.
    module = sys.modules.get("pygame")
    if isinstance(area, (getattr(module, "Rect", ()), getattr(module, "FRect", ()))):
        width, height = arguments.place("area", area.size)
        return Extent(0, width, 0, height, arguments.place("area", area.topleft))
    raise TypeError(
        "area must be an fx.Line, Rectangle, Disc, Ring or Points, a pygame.Rect or None, "
        f"not {reprlib.repr(area)}"
    )
