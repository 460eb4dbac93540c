"""Sprites in Numba. They move as the Cython rungs do, so that only the drawing differs."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from fx.core.blending import Bytes
from fx.measure.peers import sprites_loops as loops
from fx.measure.peers.jit import ENTRY_POINTS
from fx.particles.looks.frames import Atlas
from fx.particles.looks.painter import Painter, Placed
from fx.particles.suite.catalog import CATALOG


class NumbaSprites(Painter):
    def paint(self, pixels: Bytes, atlas: Atlas, sprites: Placed) -> None:
        loops.in_order(pixels, atlas.color, atlas.through, sprites)


class NumbaBands(Painter):
    def paint(self, pixels: Bytes, atlas: Atlas, sprites: Placed) -> None:
        loops.in_bands(pixels, atlas.color, atlas.through, sprites)


def _enter(name: str, parent: str, painter: type[Painter], loop: Any) -> None:
    CATALOG[name] = replace(
        CATALOG[parent],
        name=name,
        backend="numba",
        summary=f"{CATALOG[parent].summary}, by Numba",
        parent=parent,
        change="Compile it with Numba instead.",
        idea=None,
        painter=painter,
        source=Path(loops.__file__),
    )
    ENTRY_POINTS[name] = "fireworks", [loop]


_enter("numba-sprites", "cython-sprites", NumbaSprites, loops.in_order)
_enter("numba-sprites-bands", "cython-sprites-bands", NumbaBands, loops.in_bands)
