"""The shapes that particles can be launched from."""

import reprlib
import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from fx.core import arguments

if TYPE_CHECKING:
    import pygame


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


type Area = "Line | Rectangle | Disc | pygame.Rect | pygame.FRect | None"


class Extent(NamedTuple):
    """Every area is the sum of a disc, a line and a drop straight down."""

    radius: float = 0
    dx: float = 0
    dy: float = 0
    height: float = 0
    #: The place of an area that has one of its own.
    corner: tuple[float, float] | None = None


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
    # Only a program that has imported pygame can hold a Rect.
    module = sys.modules.get("pygame")
    if isinstance(area, (getattr(module, "Rect", ()), getattr(module, "FRect", ()))):
        width, height = arguments.pair("area", area.size)
        return Extent(0, width, 0, height, arguments.place("area", area.topleft))
    raise TypeError(
        "area must be an fx.Line, fx.Rectangle, fx.Disc, pygame.Rect or None, "
        f"not {reprlib.repr(area)}"
    )
