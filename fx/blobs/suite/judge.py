"""Hold blobs to the formula in float64."""

from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fx.blobs.field import Blobs
from fx.core import arguments
from fx.core.effect import Effect, Target
from fx.core.implementation import Implementation
from fx.core.judge import Frame, Judge, Verdict, first_wrong
from fx.core.palette import ARGB, pack

#: Beyond this many pixels x charges, one convolution is quicker than a pass per charge.
CONVOLVED_BEYOND = 1e8
#: A convolution needs 150 bytes a pixel, and rounds by about 1e-16 of the total strength.
MOST_CONVOLVED_PIXELS, MOST_CONVOLVED_STRENGTH = 1e7, 1e9


class ZoomedBlobs(Blobs):
    """Blobs that draw with a camera of their own, which a judge can then read."""

    offset_and_zoom: tuple[tuple[float, float], float] = (0, 0), 1

    def draw(self, target: Target, offset: arguments.Pair = (0, 0), zoom: float = 1) -> None:
        super().draw(target, *self.offset_and_zoom)


class BlobJudge(Judge):
    def __init__(self, effect: Effect, companions: Mapping[str, tuple[Effect, Frame]]) -> None:
        assert isinstance(effect, Blobs)
        camera = effect.offset_and_zoom if isinstance(effect, ZoomedBlobs) else ((0, 0), 1)
        self._reference = BlobReference(effect, *camera)

    def judge(self, record: Implementation, effect: Effect, frame: Frame) -> Verdict:
        return self._reference.judge(frame, record.exact)


class BlobReference:
    """The formula in float64, for the charges as they are now and as this camera sees them."""

    def __init__(self, blobs: Blobs, offset: tuple[float, float] = (0, 0), zoom: float = 1) -> None:
        colors = blobs.colors
        shares = np.ones((len(blobs), 1)) if colors is None else colors / 255
        if blobs.subpixel:
            positions = (blobs.positions - offset) * zoom
        else:
            positions = np.floor(blobs.positions * zoom) - np.floor(np.multiply(offset, zoom))
        if colors is not None and blobs.palette[:, 3].min() < 255:
            shares = np.c_[shares, np.ones(len(blobs))]  # The plain sum picks the alpha.
        # One more row and column, which is where interpolation takes its last samples.
        size, strengths = np.add(blobs.size, 1), shares * blobs.strengths[:, None] * zoom
        method = (
            convolved_levels if _suits_convolving(size, positions, strengths) else summed_levels
        )
        self._padded = method(size, positions, strengths)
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
        red, green, blue = levels[:3].astype(np.uint32)
        alpha = self._colors.take(levels[3]) >> 24 if len(levels) == 4 else 255
        return np.asarray(alpha << 24 | red << 16 | green << 8 | blue, np.uint32)

    def _read_levels(self, frame: Frame, expected: NDArray[np.uint8]) -> tuple[Frame, Any]:
        """The levels that these colours stand for, and the places whose colour is none of ours."""
        if len(expected) > 1:
            *channels, alpha = ((frame >> shift).astype(np.uint8) for shift in ARGB)
            if len(expected) == 3:
                return np.stack(channels), alpha != 255
            nearby = (expected[3] + np.array([[[-1]], [[0]], [[1]]])).clip(0, 255)
            return np.stack([*channels, expected[3]]), (self._colors[nearby] >> 24 != alpha).all(0)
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


def _suits_convolving(size: Frame, positions: Frame, strengths: Frame) -> bool:
    return bool(
        CONVOLVED_BEYOND / max(len(positions), 1) < size.prod() < MOST_CONVOLVED_PIXELS
        and np.abs(strengths).max() < MOST_CONVOLVED_STRENGTH / len(positions)
        and ((positions >= 0) & (positions < size) & (positions == np.floor(positions))).all()
    )


def convolved_levels(size: Frame, positions: Frame, strengths: Frame) -> NDArray[np.uint8]:
    """As `summed_levels`, for charges on pixels of the frame."""
    width, height = size
    # Twice the frame, so that nothing wraps round, in lengths with small factors.
    shape = -(-height // 16) * 32, -(-width // 16) * 32
    columns, rows = positions.astype(np.intp).T
    levels = np.empty((strengths.shape[1], height, width), np.uint8)
    for plane, channel in zip(levels, strengths.T, strict=True):
        charge = np.zeros((height, width))
        np.add.at(charge, (rows, columns), channel)
        product = np.fft.rfft2(charge, shape) * _spectrum(*shape)
        plane[:] = np.fft.irfft(np.fft.ifft(product, axis=0)[:height])[:, :width].clip(0, 255)
    return levels


@lru_cache(1)
def _spectrum(height: int, width: int) -> Frame:
    dy, dx = np.ogrid[:height, :width]
    distance = np.sqrt(np.minimum(dx, width - dx) ** 2 + np.minimum(dy, height - dy) ** 2)
    return np.fft.rfft2(1 / np.maximum(distance, 1)).real.copy()


def summed_levels(size: Frame, positions: Frame, strengths: Frame) -> NDArray[np.uint8]:
    """(channels, h, w) levels, from (n, 2) positions and (n, channels) strengths."""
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
