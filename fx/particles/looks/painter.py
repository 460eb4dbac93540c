"""What a sprite painter is given, and what it must do."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fx.core.blending import Bytes
from fx.core.canvas import Canvas
from fx.core.threads import ThreadLimit
from fx.particles.looks import choosing, staging
from fx.particles.looks.frames import Atlas, Baked, Frames

#: Rows of x, y, width, height, start, adds and frame: `Placed` in choosing.pxd.
type Placed = NDArray[np.void]


class Sprites(NamedTuple):
    """A system's particles as contiguous columns, in order of emission."""

    #: The pixel that each is on, from the canvas's corner. The dead are far outside.
    x: NDArray[np.int32]
    y: NDArray[np.int32]
    #: The share of life spent, times 2**32.
    age: NDArray[np.uint32]
    look: Bytes
    #: The random start of a spin, in 256ths of a circle.
    turn: Bytes
    #: In any unit, and only if some look aligns.
    vx: NDArray[np.float32] | None = None
    vy: NDArray[np.float32] | None = None


def unchanged(frames: Frames) -> Frames:
    return frames


class Painter:
    """Draws a system that has looks. A simple one needs only `paint`."""

    #: Turns a look's frames into the form that this painter draws from, once per look.
    prepare: Callable[[Frames], Baked] = staticmethod(unchanged)

    def __init__(self, thread_limit: ThreadLimit) -> None:
        self.thread_limit = thread_limit
        self.looks: Mapping[int, Any] = {}
        self._atlas: Atlas | None = None

    @property
    def nbytes(self) -> int:
        """Memory kept from one frame to the next, beyond the looks' own."""
        return self._atlas.nbytes if self._atlas else 0

    def wear(self, looks: Mapping[int, Any]) -> None:
        """Take what `prepare` gave, by look number. Called whenever that changes."""
        self.looks, self._atlas = looks, None

    def draw(self, canvas: Canvas, sprites: Sprites) -> None:
        """`canvas` has at least one pixel."""
        atlas = self._atlas = self._atlas or Atlas(self.looks)
        _, _, width, height = canvas.rect
        placed = choosing.place(sprites, atlas, width, height)
        if not len(placed):
            return
        pierces = any(look.blend == "replace" for look in self.looks.values())
        staged = pierces or staging.needs_stage(canvas)
        words = staging.load(canvas) if staged else np.asarray(canvas)
        self.paint(words.view(np.uint8), atlas, placed)
        if staged:
            staging.store(canvas, words)

    def paint(self, pixels: Bytes, atlas: Atlas, sprites: Placed) -> None:
        """Blend `sprites` in order into (height, 4 * width) bytes, clipping them at the edges."""
        raise NotImplementedError


type PainterFactory = Callable[[ThreadLimit], Painter]
