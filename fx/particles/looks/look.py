"""The public Look: checked arguments that compare by value."""

import reprlib
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from fx.core import arguments, palette
from fx.particles.looks import images
from fx.particles.looks.frames import Baked
from fx.particles.looks.plan import Plan, Recipe, plan_for

BLENDS = ("alpha", "add", "replace")
MAX_SIZE = 512
MAX_STOPS = 256
MAX_SPIN = 36_000
WHITE = ((255.0, 255.0, 255.0, 255.0),)


@dataclass(frozen=True, init=False)
class Look:
    """What a particle shows from birth to death. It is immutable, and equal looks share frames.

    `image` is "square", "disc", "glow", a Surface, an (h, w, 4) RGBA array, or a list of those to
    play over a life. `colors`, which multiply it, and `size`, in pixels along its longer side, are
    one value or evenly spaced stops. `spin` is degrees turned over a life, from a random start.
    `align` points the image's right along the velocity.

    >>> smoke = Look("glow", colors=[(180, 180, 180), (60, 60, 60, 0)], size=(8, 48))
    >>> smoke.size
    (8.0, 48.0)
    """

    image: tuple[images.Image, ...]
    colors: tuple[tuple[float, ...], ...]
    size: tuple[float, ...] | None
    blend: str
    spin: float
    align: bool
    _plan: Plan = field(init=False, repr=False, compare=False)

    def __init__(
        self,
        image: Any = "disc",
        colors: palette.PaletteLike | palette.ColorLike | None = None,
        size: arguments.Range | None = None,
        blend: str = "alpha",
        spin: float = 0,
        align: bool = False,
    ) -> None:
        if align not in (True, False):
            raise TypeError(f"align must be True or False, not {reprlib.repr(align)}")
        vars(self).update(
            image=images.read(image),
            colors=WHITE if colors is None else _color_stops(colors),
            size=None if size is None else _size_stops(size),
            blend=arguments.choice("blend", blend, BLENDS),
            spin=arguments.number("spin", spin, -MAX_SPIN, MAX_SPIN),
            align=bool(align),
        )
        sizes = tuple(map(images.own_size, self.image))
        if size is None and (side := max(map(max, sizes))) > MAX_SIZE:
            raise ValueError(f"image is {side:,} px across: give a size of at most {MAX_SIZE}")
        is_round = all(image in images.ROUND_SHAPES for image in self.image)
        turning = (0, False) if is_round else (self.spin, self.align)
        vars(self)["_plan"] = plan_for(Recipe(sizes, self.colors, self.size, *turning))

    @cached_property
    def _values(self) -> tuple[Any, ...]:
        return self.image, self.colors, self.size, self.blend, self.spin, self.align

    @cached_property
    def _baked(self) -> dict[Any, Baked]:
        """Its frames in each painter's form, so that a look that is kept is baked only once."""
        return {}

    @cached_property
    def _hash(self) -> int:
        return hash(self._values)

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return Look, self._values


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
