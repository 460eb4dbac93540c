"""Sprites by pygame's own `fblits`, as a game would draw them. Importing this enters it."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fx.core.blending import Bytes
from fx.core.canvas import Canvas
from fx.particles.looks.frames import Atlas
from fx.particles.looks.painter import Painter, Placed
from fx.particles.looks.table import Sprites
from fx.particles.suite.catalog import CATALOG


class Fblits(Painter):
    """A Surface per frame, and one `fblits` for each stretch of sprites that blend alike."""

    _atlas: Atlas | None = None
    _surfaces: NDArray[np.object_]

    def draw(self, canvas: Canvas, sprites: Sprites) -> None:
        if sprites.overwrites:
            raise ValueError('pygame-fblits cannot do blend="replace" with a translucent palette')
        super().draw(canvas, sprites)

    def _make_surfaces(self, atlas: Atlas, frames: int) -> None:
        """For the frames that are new in the atlas."""
        import pygame

        if atlas is not self._atlas:
            self._atlas, self._surfaces = atlas, np.empty(0, object)
        made = len(self._surfaces)
        if frames > made:
            self._surfaces = np.append(self._surfaces, [None] * (frames - made))
        for frame, (start, _, _, width, height) in enumerate(atlas.boxes[made:frames].tolist()):
            if width:
                color = atlas.color[4 * start : 4 * (start + width * height)].tobytes()
                self._surfaces[made + frame] = pygame.image.frombuffer(
                    color, (width, height), "BGRA"
                )

    def paint(self, pixels: Bytes, atlas: Atlas, sprites: Placed) -> None:
        import pygame

        self._make_surfaces(atlas, sprites["frame"].max() + 1)
        whole = np.ascontiguousarray(pixels)  # A copy only under a clip rect.
        target = pygame.image.frombuffer(whole.data, (whole.shape[1] // 4, len(whole)), "BGRA")
        surfaces, adds = self._surfaces[sprites["frame"]].tolist(), sprites["adds"]
        xs, ys = sprites["x"].tolist(), sprites["y"].tolist()
        changes = (np.flatnonzero(np.diff(adds)) + 1).tolist()
        for start, stop in pairwise([0, *changes, len(sprites)]):
            corners = zip(xs[start:stop], ys[start:stop], strict=True)
            flag = pygame.BLEND_RGB_ADD if adds[start] else pygame.BLEND_PREMULTIPLIED
            target.fblits(zip(surfaces[start:stop], corners, strict=True), flag)
        if whole is not pixels:
            pixels[...] = whole


CATALOG["pygame-fblits"] = replace(
    CATALOG["cython-sprites"],
    name="pygame-fblits",
    backend="pygame",
    summary="a Surface per frame, drawn by pygame's fblits",
    parent="cython-sprites",
    change="Hand the sprites to pygame's fblits instead.",
    idea=None,
    painter=Fblits,
    source=Path(__file__),
    # It rounds every blend the same way, which adds up under many faint sprites.
    exact=False,
    features=CATALOG["cython-sprites"].features - {"deep"},
)
