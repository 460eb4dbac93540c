"""Numba kernels with the same algorithms as ours, to tell a compiler's gain from an algorithm's.

Importing this module registers them.
"""

from functools import partial
from time import perf_counter
from typing import Any

import numba
import numpy as np

from fx.blobs.kernel import BlobKernel, Floats, Levels
from fx.blobs.tables import FLOAT_ENTRIES, FixedTables, mirrored_table
from fx.particles.kernel import Kernel
from fx.particles.physics import Forces
from fx.race import peer_loops as loops
from fx.registry import register
from fx.scenes import create
from fx.target import Canvas


@register("numba-direct", "the formula, compiled by Numba")
class Direct(BlobKernel):
    def prepare(self) -> None:
        self.single, self.double = np.empty(self.width, np.float32), np.empty(self.width)

    @property
    def floats(self) -> Any:
        return self.single if self.charges.fits_float32 else self.double

    def fill(self, levels: Levels, x: Floats, y: Floats, strengths: Floats) -> None:
        loops.direct(levels, x, y, strengths, self.floats)


@register("numba-mirrored", "a float table with mirrored rows, compiled by Numba")
class Mirrored(Direct):
    def prepare(self) -> None:
        super().prepare()
        self.table = mirrored_table(self.charges, 1, FLOAT_ENTRIES)

    def fill(self, levels: Levels, x: Floats, y: Floats, strengths: Floats) -> None:
        if self.charges.fits_table:
            loops.mirrored(levels, x, y, strengths, self.floats, self.table)
        else:
            super().fill(levels, x, y, strengths)


@register("numba-fixed", "integers from a mirrored table, compiled by Numba")
class Fixed(Direct):
    def prepare(self) -> None:
        super().prepare()
        self.tables = FixedTables(self.charges, partial(mirrored_table, self.charges, 1))

    @property
    def nbytes(self) -> int:
        return super().nbytes + sum(table.nbytes for table in self.tables.built.values())

    def fill(self, levels: Levels, x: Floats, y: Floats, strengths: Floats) -> None:
        current = self.tables.current()
        if current is None:
            super().fill(levels, x, y, strengths)
            return
        number_format, table = current
        scale = number_format.weight_scale
        weights = np.rint(strengths * scale).astype(np.int32) if scale else None
        planes = np.array([number_format.planes.get(s, 0) for s in strengths.tolist()], np.intp)
        sums, shift = np.empty(self.width, number_format.sum_code), number_format.shift
        loops.fixed(levels, x, y, strengths, self.floats, table, planes, weights, sums, shift)


@register("numba-float-dynamic", "float32, in a pool that follows the live count, by Numba")
class FloatParticles(Kernel):
    def tick(self, forces: Forces) -> int:
        if not hasattr(self, "rules"):
            self.rules = np.array([getattr(self.physics, rule) for rule in loops.RULES], np.float32)
        pool = self.pool
        return int(loops.tick(pool.motion, pool.life, pool.used, self.rules))

    def compact(self) -> int:
        return int(loops.compact(self.pool.motion, self.pool.life, self.pool.used))

    def draw(self, canvas: Canvas, left: int, top: int) -> None:
        pixels, colors = np.asarray(canvas), np.frombuffer(canvas.colors, np.uint32)
        state = self.pool.motion, self.pool.life, self.pool.used, left, top, colors
        if self.style.size == 1 and pixels.ndim == 2 and not self.style.additive:
            loops.draw_points(*state, pixels)
        else:
            channels = (pixels[..., None] if pixels.ndim == 2 else pixels).view(np.uint8)
            loops.draw_squares(*state, channels, self.style.size, self.style.additive)


ENTRY_POINTS = {
    "numba-direct": [loops.direct],
    "numba-mirrored": [loops.mirrored],
    "numba-fixed": [loops.fixed],
    "numba-float-dynamic": [loops.tick, loops.compact, loops.draw_points],
}


def warm_up(impl: str) -> None:
    """Compile what the classic scene needs, or load it from Numba's cache."""
    particles = loops.tick in ENTRY_POINTS[impl]
    effect = create("blood-fall" if particles else "blobs", impl)
    effect.step(1)
    effect.step(1)
    frame: Any = np.empty(effect.size[::-1], np.uint32 if particles else np.uint8)
    effect.draw(frame)


def time_compile(impl: str) -> float:
    """Seconds that a first use costs when nothing is cached."""
    warm_up(impl)
    start = perf_counter()
    for loop in ENTRY_POINTS[impl]:
        numba.njit(**loops.OPTIONS)(loop.py_func).compile(loop.signatures[0])
    return perf_counter() - start
