"""The public Look: checked arguments that compare by value."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from fx.core import arguments, palette
from fx.particles.looks import images
from fx.particles.looks.texture import texture_of
from fx.particles.looks.timeline import timeline_of

BLENDS = ("alpha", "add", "replace")
MAX_SIZE = 4096
MAX_STOPS = 256
MAX_SPIN = 36_000
WHITE = ((255.0, 255.0, 255.0, 255.0),)

type NumberOrRange = float | tuple[float, float]


@dataclass(frozen=True, init=False)
class Look:
    """What a particle shows from birth to death: an image that changes colour, size and angle.

    A look is immutable and compares by value. Give it to `emit`, `emitter` or `add` as `look`.

    Parameters
    ----------
    image : str, pygame.Surface, array or list of those
        "square", "disc", "glow", a Surface, or an (h, w, 4) RGBA array of 0 to 255. A list of up
        to 1,024 is played over a life. Images are copied.
    colors : colour or list of colours, optional
        Multiplies the image, alpha included. A list is evenly spaced stops from birth to death.
    size : float or list of floats, optional
        Pixels along the longer side of the largest image, from 0 to 4,096: one value, or stops.
        By default an image has its own size, and a shape has 8.
    blend : {"alpha", "add", "replace"}
        Paint over the target, add light to it, or replace its pixels.
    spin : float or (low, high)
        Degrees turned clockwise over a life. From a range, each particle draws its own. A sprite
        that spins starts at a random angle, unless it is given a `rotation` or is aligned.
    align : bool
        Point the image's right along the velocity. A sprite that stops keeps its last angle.
    scale : float or (low, high)
        Multiplies `size`. From a range, each particle draws its own.
    pivot : (x, y)
        The point of the image that lies on the particle, and about which it turns, as shares of
        its width and height from 0 to 1.
    smooth : bool, optional
        Whether to filter an image that is scaled or turned. If False, only its own colours
        appear. The default is True, except with `blend="replace"`.

    Examples
    --------
    >>> import fx
    >>> smoke = fx.Look("glow", colors=[(180, 180, 180), (60, 60, 60, 0)], size=(8, 48))
    >>> confetti = fx.Look("square", "gold", size=6, scale=(0.5, 1.5), spin=(-720, 720))
    >>> fx.Particles((320, 200)).emit(100, look=[smoke, confetti])
    100
    """

    image: tuple[images.Image, ...]
    colors: tuple[tuple[float, ...], ...]
    size: tuple[float, ...] | None
    blend: str
    spin: NumberOrRange
    align: bool
    scale: NumberOrRange
    pivot: tuple[float, float]
    smooth: bool
    _timeline: object = field(init=False, repr=False, compare=False)

    def __init__(
        self,
        image: Any = "disc",
        colors: palette.PaletteLike | palette.ColorLike | None = None,
        size: arguments.Range | None = None,
        blend: str = "alpha",
        spin: arguments.Range = 0,
        align: bool = False,
        scale: arguments.Range = 1,
        pivot: arguments.Pair = (0.5, 0.5),
        smooth: bool | None = None,
    ) -> None:
        pictures = images.read(image)
        settings: dict[str, Any] = {
            "colors": WHITE if colors is None else _color_stops(colors),
            "size": None if size is None else _size_stops(size),
            "blend": arguments.choice("blend", blend, BLENDS),
            "spin": _range("spin", spin, -MAX_SPIN, MAX_SPIN),
            "align": arguments.flag("align", align),
            "scale": _range("scale", scale, 0, MAX_SIZE),
            "pivot": arguments.pair("pivot", pivot, 0, 1),
            "smooth": blend != "replace" if smooth is None else arguments.flag("smooth", smooth),
        }
        side = max(settings["size"] or [max(images.own_size(each)) for each in pictures])
        if side > MAX_SIZE:
            raise ValueError(f"image is {side:,} px across: give a size of at most {MAX_SIZE:,}")
        if (side := side * settings["scale"][1]) > MAX_SIZE:
            raise ValueError(f"scale makes a sprite {side:,g} px across: the most is {MAX_SIZE:,}")
        textures = tuple(texture_of(each, blend == "replace") for each in pictures)
        vars(self).update(
            settings,
            # The texture's copy, so that many looks of one image hold it once.
            image=tuple(texture.image for texture in textures),
            spin=_number_if_fixed(settings["spin"]),
            scale=_number_if_fixed(settings["scale"]),
            _timeline=timeline_of(textures, **settings),
        )

    @cached_property
    def _values(self) -> tuple[Any, ...]:
        return tuple(getattr(self, name) for name in self.__match_args__)

    @cached_property
    def _hash(self) -> int:
        return hash(self._values)

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return Look, self._values


type Looks = Look | Iterable[Look] | None


def checked_looks(value: Any) -> Look | tuple[Look, ...] | None:
    """The argument `look`, with a list as a tuple."""
    if value is None or isinstance(value, Look):
        return value
    looks = tuple(value) if np.iterable(value) and not isinstance(value, str) else (value,)
    for look in looks:
        if not isinstance(look, Look):
            raise TypeError(
                f"look must be an fx.Look, a list of them or None, not {type(look).__name__}"
            )
    if not looks:
        raise ValueError("look must list at least one fx.Look")
    return looks


def _color_stops(value: Any) -> tuple[tuple[float, ...], ...]:
    stops = [value] if isinstance(value, str) or not np.iterable(value) else list(value)
    if len(stops) > 1 and isinstance(stops[0], Real):
        stops = [stops]
    return tuple(map(tuple, palette.colors("colors", _counted("colors", stops)).tolist()))


def _size_stops(value: Any) -> tuple[float, ...]:
    stops = [value] if isinstance(value, str) or not np.iterable(value) else list(value)
    return tuple(arguments.number("size", stop, 0, MAX_SIZE) for stop in _counted("size", stops))


def _counted(name: str, stops: list[Any]) -> list[Any]:
    if not 1 <= len(stops) <= MAX_STOPS:
        raise ValueError(f"{name} must hold 1 to {MAX_STOPS} stops, not {len(stops):,}")
    return stops


def _range(name: str, value: Any, least: float, most: float) -> tuple[float, float]:
    return arguments.pair(name, arguments.span(name, value), least, most)


def _number_if_fixed(span: tuple[float, float]) -> NumberOrRange:
    return span[0] if span[0] == span[1] else span
