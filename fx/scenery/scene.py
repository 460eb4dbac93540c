"""The record that describes a scene."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fx.core.effect import Effect

Size = tuple[int, int]

CLASSIC_SIZE, SVGA, HD, FULL_HD, UHD = (
    (320, 200),
    (800, 600),
    (1280, 720),
    (1920, 1080),
    (3840, 2160),
)


class Case(NamedTuple):
    """A size and a count at which the suite races a scene. `wide` asks for 32-bit pixels."""

    size: Size
    number: int
    wide: bool = False


@dataclass(frozen=True)
class Scene:
    """How to build a ready-made effect, and the cases in which the suite times it."""

    effect: str
    summary: str
    #: Takes size, count and seed, and by keyword impl, threads and the effect's own options.
    build: Callable[..., Effect]
    count: int
    #: Seconds from the start to a frame that is typical of the scene.
    lead_in: float = 0
    #: Whether it goes on like that for ever, rather than dying out.
    steady: bool = True
    #: Whether it is timed drawing 8-bit levels, rather than 32-bit pixels.
    levels: bool = False
    #: What an implementation must be able to do to run it.
    features: frozenset[str] = frozenset()
    #: Paints the (height, width, 3) RGB picture that it is shown over.
    background: Callable[[Size], NDArray[np.uint8]] | None = None
    #: Raised when its work changes, so that history does not compare across the change.
    version: int = 1
    suite: tuple[Case, ...] = ()
