"""Blobs as a convolution of the charges with 1/r, which costs the same for any number of them."""

import itertools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fx.blobs.kernel import Floats, Levels
from fx.blobs.kernels.numpy_rows import Direct

#: A pixel's error is at most this many roundings of the charges' 2-norm times the potential's.
ROUNDINGS = 8
#: The error that is allowed, in levels.
ROUNDING_BUDGET = 0.75
#: This many columns are transformed, multiplied and transformed back while they are in cache.
BLOCK_COLUMNS = 32


class Convolution(Direct):
    """Charges outside the frame lie on no pixel, so they are added by the formula."""

    def prepare(self) -> None:
        super().prepare()
        # Twice the frame, so that no charge's potential wraps round into it.
        self.periods = [fast_length(2 * side - 1) for side in (self.height, self.width)]
        fold_y, fold_x = (np.minimum(np.arange(n), n - np.arange(n)) for n in self.periods)
        dy, dx = np.ogrid[: fold_y.max() + 1, : fold_x.max() + 1]
        quadrant = 1 / np.sqrt(np.maximum(dx * dx + dy * dy, 1))
        copies = np.outer(np.bincount(fold_y), np.bincount(fold_x))
        self.norm = math.sqrt((copies * np.square(quadrant)).sum())
        # The potential is even, so its spectrum is real and even too, and one quadrant will do.
        across = np.fft.rfft(quadrant.take(fold_x, axis=1)).real
        #: Indexed by column and then row, like the blocks that it multiplies.
        self.spectrum = np.fft.rfft(across.T.take(fold_y, axis=1)).real.take(fold_y, axis=1)

    def fill(self, levels: Levels, x: Floats, y: Floats, strengths: Floats) -> None:
        inside = (x >= 0) & (x < self.width) & (y >= 0) & (y < self.height)
        pixels = (y[inside] * self.width + x[inside]).astype(np.intp)
        # With the index, numpy sorts stably: as fast, and without gathers that crash QEMU 7.
        occupied, _, which = np.unique(pixels, return_index=True, return_inverse=True)
        merged = np.bincount(which, strengths[inside])
        dtype = self.precision(merged)
        if dtype is None:
            super().fill(levels, x, y, strengths)
            return
        density = np.zeros((self.height, self.width), dtype)
        density.flat[occupied] = merged
        sums = self.convolve(density)
        rest = ~inside & (strengths != 0)
        outside = list(zip(*(column[rest].tolist() for column in (x, y, strengths)), strict=True))
        with np.errstate(over="ignore"):  # A sum that overflows has saturated all the same.
            for top in range(0, self.height, self.band):
                rows = slice(top, top + self.band)
                band = sums[rows].astype(np.float64) if outside else sums[rows]
                self.finish(levels[rows], top, band, outside)

    def precision(self, strengths: NDArray[Any]) -> type[np.floating[Any]] | None:
        """The narrowest floats that will do. A transform spreads its rounding over every pixel."""
        error = ROUNDINGS * math.hypot(*strengths.tolist()) * self.norm
        for dtype in np.float32, np.float64:
            if error * float(np.finfo(dtype).epsneg) < ROUNDING_BUDGET:
                return dtype
        return None

    def convolve(self, density: NDArray[Any]) -> NDArray[Any]:
        """One axis at a time, which skips the rows that are only padding."""
        period_y, period_x = self.periods
        # Without a `norm` to scale by, numpy takes float32 through its float64 transform.
        rows: NDArray[Any] = np.fft.rfft(density, period_x, norm="ortho")
        for left in range(0, rows.shape[1], BLOCK_COLUMNS):
            block = slice(left, left + BLOCK_COLUMNS)
            padded = np.zeros((len(self.spectrum[block]), period_y), rows.dtype)
            padded[:, : self.height] = rows[:, block].T
            np.fft.fft(padded, norm="ortho", out=padded)
            padded *= self.spectrum[block].astype(density.dtype, copy=False)
            np.fft.ifft(padded, norm="ortho", out=padded)
            rows[:, block] = padded[:, : self.height].T
        return np.fft.irfft(rows, period_x, norm="ortho")[:, : self.width]


def fast_length(least: int) -> int:
    """The first length from `least` on whose only prime factors are 2, 3 and 5."""
    return next(n for n in itertools.count(least) if pow(2 * 3 * 5, n.bit_length(), n) == 0)
