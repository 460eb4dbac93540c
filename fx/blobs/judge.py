"""Hold blobs to the formula in float64."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fx.blobs.field import Blobs
from fx.core.effect import Effect
from fx.core.implementation import Implementation
from fx.core.judge import Frame, Judge, Verdict, first_wrong
from fx.core.palette import ARGB, pack


class BlobJudge(Judge):
    def __init__(self, effect: Effect, companions: Mapping[str, tuple[Effect, Frame]]) -> None:
        assert isinstance(effect, Blobs)
        self._reference = BlobReference(effect)

    def judge(self, record: Implementation, effect: Effect, frame: Frame) -> Verdict:
        return self._reference.judge(frame, record.exact)


class BlobReference:
    """The formula in float64, for the charges as they are now."""

    def __init__(self, blobs: Blobs) -> None:
        colors = blobs.colors
        shares = np.ones((len(blobs), 1)) if colors is None else colors / 255
        positions = blobs.positions if blobs.subpixel else np.floor(blobs.positions)
        # One more row and column, which is where interpolation takes its last samples.
        self._padded = _levels(np.add(blobs.size, 1), positions, shares * blobs.strengths[:, None])
        self._colors = pack(blobs.palette, ARGB)

    @cached_property
    def levels(self) -> NDArray[np.uint8]:
        """(channels, h, w)."""
        return np.ascontiguousarray(self._padded[:, :-1, :-1])

    @cached_property
    def interpolated(self) -> NDArray[np.uint8]:
        levels = self._padded.astype(np.uint16)
        levels[:, ::2, 1:-1:2] = (levels[:, ::2, :-2:2] + levels[:, ::2, 2::2]) >> 1
        levels[:, 1:-1:2] = (levels[:, :-2:2] + levels[:, 2::2]) >> 1
        return levels[:, :-1, :-1].astype(np.uint8)

    @cached_property
    def pixels(self) -> NDArray[np.uint32]:
        return self._paint(self.levels)

    def judge(self, frame: Frame, exact: bool = True) -> Verdict:
        """Exact frames must be within a level of the formula, others of its interpolation."""
        expected = self.levels if exact else self.interpolated
        if frame.dtype == np.uint8:
            actual, foreign = frame[None], None
        else:
            actual, foreign = self._read_levels(frame, expected)
        differences = _distance(actual, self.levels).max(axis=0)
        wrong = (differences if exact else _distance(actual, expected).max(axis=0)) > 1
        if foreign is not None:
            differences[foreign], wrong[foreign] = 255, True
        problem = None
        if wrong.any():
            problem = first_wrong(
                wrong, expected[0] if foreign is None else self._paint(expected), frame
            )
        return Verdict(int(differences.max()), differences, problem, actual)

    def _paint(self, levels: NDArray[np.uint8]) -> NDArray[np.uint32]:
        if len(levels) == 1:
            return np.asarray(self._colors.take(levels[0]))
        red, green, blue = levels.astype(np.uint32)
        return np.asarray(red << 16 | green << 8 | blue | 0xFF000000, np.uint32)

    def _read_levels(self, frame: Frame, expected: NDArray[np.uint8]) -> tuple[Frame, Any]:
        """The levels that these colours stand for, and the places whose colour is none of ours."""
        if len(expected) == 3:
            channels = np.stack([(frame >> shift).astype(np.uint8) for shift in ARGB[:3]])
            return channels, frame < 0xFF000000
        levels = expected.copy()
        painted = self.pixels if expected is self.levels else self._paint(expected)
        places, colors, flat = np.flatnonzero(frame != painted), frame.ravel(), levels.ravel()
        # A palette can repeat a colour, so take the level nearest to the expected one.
        for gap in range(2, 512):
            if not len(places):
                break
            nearby = (flat[places] + np.int16(gap // 2 * (-1) ** gap)).clip(0, 255)
            found = self._colors[nearby] == colors[places]
            flat[places[found]] = nearby[found]
            places = places[~found]
            if gap == 3 and len(places):
                unknown = ~np.isin(colors[places], self._colors)
                if unknown.any():
                    return levels, np.unravel_index(places[unknown], frame.shape)
        return levels, np.unravel_index(places, frame.shape)


def _levels(size: Frame, positions: Frame, strengths: Frame) -> NDArray[np.uint8]:
    width, height = size
    levels = np.empty((strengths.shape[1], height, width), np.uint8)
    band = max(1, 32_768 // width)  # Keeps the temporaries in cache.
    # Squares of far-off coordinates would overflow, and only they need the much slower hypot.
    far = np.abs(positions).max(axis=1) > 1e150
    columns = np.arange(width)
    with np.errstate(over="ignore"):
        for top in range(0, height, band):
            rows = np.arange(top, min(top + band, height))[:, None]
            sums = np.zeros((len(levels), len(rows), width))
            for (x, y), strength, is_far in zip(positions, strengths, far, strict=True):
                dx, dy = columns - x, rows - y
                if is_far:
                    radius = np.hypot(dx, dy)
                else:
                    radius = dx * dx + dy * dy
                    np.sqrt(radius, out=radius)
                nearest = int(y) - top if not is_far else -9
                close = radius[max(nearest - 1, 0) : max(nearest + 2, 0)]
                np.maximum(close, 1, out=close)
                sums += strength[:, None, None] / radius
            levels[:, top : top + band] = sums.clip(0, 255, out=sums)
    return levels


def _distance(first: Frame, second: Frame) -> NDArray[np.uint8]:
    distance: NDArray[np.uint8] = np.maximum(first, second) - np.minimum(first, second)
    return distance
