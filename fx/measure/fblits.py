"""Sprites by pygame's own `fblits`, as a game would draw them. Importing this enters it."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fx.core.blending import Bytes
from fx.particles.looks.frames import Atlas
from fx.particles.looks.painter import Painter, Placed
from fx.particles.suite.catalog import CATALOG


class Fblits(Painter):
    """A Surface per frame, and one `fblits` for each stretch of sprites that blend alike."""

    _surfaces: NDArray[np.object_] | None = None

    def wear(self, looks: Mapping[int, Any]) -> None:
        super().wear(looks)
        self._surfaces = None

    def paint(self, pixels: Bytes, atlas: Atlas, sprites: Placed) -> None:
        import pygame

        if any(look.blend == "replace" for look in self.looks.values()):
            raise ValueError('pygame-fblits cannot do blend="replace" with a translucent palette')
        if self._surfaces is None:
            self._surfaces = np.empty(len(atlas.boxes), object)
            for frame, (start, _, _, width, height) in enumerate(atlas.boxes.tolist()):
                if width:
                    color = atlas.color[4 * start : 4 * (start + width * height)]
                    surface = pygame.image.frombuffer(color.data, (width, height), "BGRA")
                    self._surfaces[frame] = surface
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
