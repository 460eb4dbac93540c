"""Hold a frame to the float64 reference. Tests, benchmarks and the viewer all judge by this."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from fx.blobs.field import Blobs
from fx.palette import ARGB, pack

#: (h, w) uint8 levels or palette indices, or (h, w) uint32 0xAARRGGBB.
Frame = NDArray[Any]

#: The share of lit pixels that may lie over a pixel from their place: a bounce can be a tick late.
STRAY_SHARE = 0.01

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
            problem = _first(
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


def judge_particles(frame: Frame, expected: Frame, twin: Frame | None = None) -> Verdict:
    """Compare with the float64 reference's frame. Both must have been drawn on the same colour.

    Nearly every lit pixel must have its colour within a pixel in the other frame. `twin` is
    another fixed-point implementation's frame, which a fixed-point one must match exactly.
    """
    differs = frame != expected
    differences = differs.view(np.uint8) * np.uint8(255)
    error, problem = 0.0, None
    if differs.any():
        visible = 0xFFFFFF if frame.dtype == np.uint32 else 0xFF
        lit = max(int(np.count_nonzero((frame | expected) & visible)), 1)
        y, x = np.divmod(np.flatnonzero(differs), frame.shape[1])
        stray = _is_stray(frame, expected, y, x, visible) | _is_stray(
            expected, frame, y, x, visible
        )
        error = min(100 * len(y) / lit, 100)
        if stray.sum() > 2 * max(STRAY_SHARE * lit, 1):
            differs[y, x] = stray
            problem = _first(differs, expected, frame)
    if problem is None and twin is not None and not np.array_equal(frame, twin):
        problem = _first(frame != twin, twin, frame)
    return Verdict(error, differences, problem)


def _is_stray(frame: Frame, other: Frame, y: Frame, x: Frame, visible: int) -> NDArray[np.bool_]:
    height, width = frame.shape
    rows = (y + np.array([[[-1]], [[0]], [[1]]])).clip(0, height - 1)
    columns = (x + np.array([[-1], [0], [1]])).clip(0, width - 1)
    colors = frame[y, x]
    unmatched = (other[rows, columns] != colors).all(axis=(0, 1))
    return np.asarray(unmatched & (colors & visible != 0))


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


def _first(wrong: NDArray[np.bool_], expected: Frame, actual: Frame) -> str:
    y, x = np.unravel_index(wrong.argmax(), wrong.shape)
    style = "d" if actual.dtype == np.uint8 else "#010x"
    return (
        f"first wrong pixel at x={x}, y={y}: expected {expected[y, x]:{style}}, "
        f"got {actual[y, x]:{style}} ({np.count_nonzero(wrong):,} wrong in all)"
    )
