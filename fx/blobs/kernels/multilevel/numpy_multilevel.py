"""Two levels in numpy: far parts summed on a coarse grid and interpolated, near parts stamped."""

import math
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from fx.blobs.kernel import Floats, Levels
from fx.blobs.kernels.multilevel.splitting import LEAST_RADIUS, QUINTIC, ROUNDINGS
from fx.blobs.kernels.numpy_rows import BAND_PIXELS, Direct

#: Shares of the one level allowed.
INTERPOLATION_BUDGET, ROUNDING_BUDGET = 0.75, 0.2
SPACINGS = (4, 6, 8, 12, 16, 24, 32)
#: How many pixels are stamped from a table in the time that it takes to compute one node.
TABLE_GAIN = 3
#: BLAS starts threads of its own for a product much wider than this.
BLOCK_COLUMNS = 1024


class Multilevel(Direct):
    def prepare(self) -> None:
        super().prepare()
        self.sums: NDArray[Any] = np.empty((0, 0))
        self.near_table: NDArray[Any] = np.empty((0, 0))

    def fill(self, levels: Levels, x: Floats, y: Floats, strengths: Floats) -> None:
        dtype = self.precision()
        if dtype is None:
            super().fill(levels, x, y, strengths)
            return
        x, y, strengths = (column[strengths != 0] for column in (x, y, strengths))
        spacing = min(SPACINGS, key=self.cost_per_charge)
        radius = self.radius_for(spacing)
        nodes = self.sum_far_parts(x, y, strengths.astype(dtype), spacing, radius)
        sums = self.interpolate(nodes, spacing)
        self.add_near_parts(sums, x, y, strengths, radius)
        for top in range(0, self.height, self.band):
            band = sums[top : top + self.band]
            levels[top : top + self.band] = band.clip(0, 255, out=band)

    def precision(self) -> type[np.floating[Any]] | None:
        """The narrowest floats whose rounding stays in its budget."""
        terms = (self.charges.count + ROUNDINGS) * self.charges.term_bound
        for dtype in np.float32, np.float64:
            limits = np.finfo(dtype)
            in_range = self.charges.total < math.sqrt(limits.max)
            if in_range and terms * float(limits.epsneg) < ROUNDING_BUDGET:
                return dtype
        return None

    def radius_for(self, spacing: int) -> int:
        """Enough if all charges lay on one spot, or for any pixel that does not saturate."""
        order = QUINTIC.order
        scale = QUINTIC.error * spacing**order / INTERPOLATION_BUDGET
        by_total = (scale * self.charges.total) ** (1 / (order + 1))
        by_saturation = (scale * self.charges.term_bound) ** (1 / order)
        return math.ceil(max(min(by_total, by_saturation), LEAST_RADIUS * spacing))

    def cost_per_charge(self, spacing: int) -> float:
        side = 2 * self.radius_for(spacing)
        stamp = min(side, self.width) * min(side, self.height)
        nodes = (self.width / spacing + QUINTIC.taps) * (self.height / spacing + QUINTIC.taps)
        return nodes + stamp / (1 if self.charges.subpixel else TABLE_GAIN)

    def sum_far_parts(
        self, x: Floats, y: Floats, strengths: NDArray[Any], spacing: int, radius: int
    ) -> NDArray[Any]:
        """A grid that reaches far enough past the frame for every pixel to have all its taps."""
        before, after = QUINTIC.taps // 2 - 1, QUINTIC.taps // 2
        xs, ys = (
            np.arange(-before, math.ceil(side / spacing) + after) * spacing
            for side in (self.width, self.height)
        )
        nodes = np.zeros((len(ys), len(xs)), strengths.dtype)
        batch = max(1, BAND_PIXELS // nodes.size)
        for first in range(0, len(strengths), batch):
            some = slice(first, first + batch)
            dx2 = np.square(xs - x[some, None], dtype=np.float64).astype(nodes.dtype)
            dy2 = np.square(ys - y[some, None], dtype=np.float64).astype(nodes.dtype)
            parts = QUINTIC.far_part(dy2[:, :, None] + dx2[:, None, :], radius)
            nodes += np.einsum("i,ijk->jk", strengths[some], parts)
        return nodes

    def interpolate(self, nodes: NDArray[Any], spacing: int) -> NDArray[Any]:
        """Along the rows and then down the columns, as small matrix products."""
        weights = QUINTIC.weights(np.arange(spacing) / spacing).astype(nodes.dtype)
        across = sliding_window_view(nodes, QUINTIC.taps, axis=1).copy() @ weights.T
        wide = across.reshape(len(nodes), -1)[:, : self.width]
        windows = sliding_window_view(wide, QUINTIC.taps, axis=0).transpose(0, 2, 1)
        shape = (len(windows), spacing, self.width)
        if (self.sums.shape, self.sums.dtype) != (shape, nodes.dtype):
            self.sums = np.empty(shape, nodes.dtype)
        for left in range(0, self.width, BLOCK_COLUMNS):
            block = np.s_[..., left : left + BLOCK_COLUMNS]
            np.matmul(weights, windows[block], out=self.sums[block])
        return self.sums.reshape(-1, self.width)[: self.height]

    def add_near_parts(
        self, sums: NDArray[Any], xs: Floats, ys: Floats, strengths: Floats, radius: int
    ) -> None:
        table = self.table_for(radius, sums.dtype)
        for x, y, strength in zip(xs.tolist(), ys.tolist(), strengths.tolist(), strict=True):
            corner_x, corner_y = math.floor(x) - radius, math.floor(y) - radius
            left, right = max(corner_x, 0), min(corner_x + 2 * radius + 1, self.width)
            top, bottom = max(corner_y, 0), min(corner_y + 2 * radius + 1, self.height)
            if left >= right or top >= bottom:
                continue
            if table is None:
                dx, dy = np.arange(left, right) - x, np.arange(top, bottom) - y
                squares = np.add.outer(dy * dy, dx * dx, dtype=sums.dtype)
                part = QUINTIC.near_part(squares, radius)
            else:
                part = table[top - corner_y : bottom - corner_y, left - corner_x : right - corner_x]
            sums[top:bottom, left:right] += strength * part

    def table_for(self, radius: int, dtype: np.dtype[Any]) -> NDArray[Any] | None:
        """Charges on whole pixels share one near part, worth keeping unless it dwarfs the frame."""
        side = 2 * radius + 1
        if self.charges.subpixel or side * side > 4 * self.width * self.height:
            return None
        if (len(self.near_table), self.near_table.dtype) != (side, dtype):
            squares = np.square(np.arange(-radius, radius + 1), dtype=dtype)
            self.near_table = QUINTIC.near_part(np.add.outer(squares, squares), radius)
        return self.near_table
