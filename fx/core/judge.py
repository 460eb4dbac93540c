"""What it means to judge a frame. Each effect has its own judge, which all the tools use."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fx.core.effect import Effect
from fx.core.implementation import Implementation

#: (h, w) uint8 levels or palette indices, or (h, w) uint32 0xAARRGGBB.
Frame = NDArray[Any]

OPAQUE_BLACK = 0xFF000000
#: In every byte of a frame that must be overwritten, so that a pixel left out is not taken as dark.
UNWRITTEN = 0xA5

_ERROR_STOPS = {
    0: (0, 0, 0, 255),
    1: (47, 95, 224, 255),
    4: (245, 69, 58, 255),
    8: (255, 224, 48, 255),
    13: (255, 255, 255, 255),
}
#: The RGBA colour of each size of difference, in a picture of them.
ERROR_COLORS = np.transpose(
    [
        np.interp(range(256), list(_ERROR_STOPS), row)
        for row in zip(*_ERROR_STOPS.values(), strict=True)
    ]
).astype(np.uint8)


@dataclass(frozen=True)
class Verdict:
    """`error` is the largest difference from the formula in levels, or for particles the
    percentage of lit pixels that differ. `problem` says what is out of tolerance, if anything."""

    error: float
    differences: NDArray[np.uint8] = field(repr=False)
    problem: str | None = None
    #: For blobs, the (channels, h, w) levels that the frame's pixels stand for.
    levels: NDArray[np.uint8] | None = field(default=None, repr=False)

    @property
    def kind(self) -> Literal["identical", "within tolerance", "different"]:
        return "different" if self.problem else "within tolerance" if self.error else "identical"


class Judge(ABC):
    """What is expected at one moment. It keeps no effect, so it can be stored and used later."""

    #: Set it to what the frames are drawn over, where that is not black.
    backdrop: Frame | None = None

    @staticmethod
    def companions(records: Iterable[Implementation]) -> list[str]:
        """The implementations to run in step with these, or with none named, with any."""
        return []

    @abstractmethod
    def __init__(self, effect: Effect, companions: Mapping[str, tuple[Effect, Frame]]) -> None:
        """From any effect that is at this moment, and each companion with its frame."""

    @abstractmethod
    def judge(self, record: Implementation, effect: Effect, frame: Frame) -> Verdict:
        """`frame` is what `effect`, an instance of `record`, has just drawn."""


class Wrong(ValueError):
    """An implementation failed a judge. The message says how."""


class Shot(NamedTuple):
    """Asks that the effect be drawn on a copy of `frame`, and judged."""

    effect: Effect
    frame: Frame
    offset: tuple[int, int] | None = None
    zoom: float | None = None


class Check(NamedTuple):
    """A small test for the implementations that declare all of `features`.

    `play` makes an effect with the implementation that it is given, and yields what to judge.
    """

    name: str
    features: Iterable[str]
    play: Callable[[str], Iterator[Shot]]


def first_wrong(wrong: NDArray[np.bool_], expected: Frame, actual: Frame) -> str:
    y, x = np.unravel_index(wrong.argmax(), wrong.shape)
    style = "d" if actual.dtype == np.uint8 else "#010x"
    return (
        f"first wrong pixel at x={x}, y={y}: expected {expected[y, x]:{style}}, "
        f"got {actual[y, x]:{style}} ({np.count_nonzero(wrong):,} wrong in all)"
    )
