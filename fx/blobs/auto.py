"""Which implementation `auto` stands for."""

import math

import numpy as np

from fx.blobs.catalog import CATALOG
from fx.blobs.charges import Charges
from fx.blobs.tables import premultiplied_format
from fx.core.canvas import Canvas
from fx.core.team import Team

#: In pixels. Beyond this a table has left the cache, and no longer wins.
LARGEST_TABLE = 300_000


def fastest(charges: Charges) -> str:
    """The exact implementation that should take least time on these charges."""
    pixels, count = charges.width * charges.height, charges.count
    # Nanoseconds per frame and channel, fitted to measurements.
    near_part = 30 * math.sqrt(pixels * count) * (1 + 1.5 * charges.subpixel)
    costs = {
        "cython-multilevel": 1_000
        + 0.1 * pixels
        + near_part
        + count * min(2_500, 220 + pixels / 11),
        "cython-direct": pixels * (0.15 + 0.6 * count),
    }
    if not charges.subpixel and pixels <= LARGEST_TABLE:
        x, y = charges.x, charges.y
        covered = np.count_nonzero((x >= 0) & (x < charges.width) & (y >= 0) & (y < charges.height))
        beyond = 0.6 * pixels * (count - covered)
        costs["cython-mirrored"] = beyond + pixels * (0.22 + 0.1 * covered)
        if premultiplied_format(charges):
            costs["cython-fixed"] = beyond + pixels * max(0.11 + 0.032 * covered, 0.055 * covered)
    return min(costs, key=costs.__getitem__)


class Auto:
    """A kernel that draws with whichever exact one should be fastest, and tells its `name`."""

    def __init__(self, charges: Charges, team: Team) -> None:
        self.name = fastest(charges)
        self._kernel = CATALOG[self.name].kernel(charges, team)

    @property
    def nbytes(self) -> int:
        return int(self._kernel.nbytes)

    def draw(self, canvas: Canvas) -> None:
        self._kernel.draw(canvas)
