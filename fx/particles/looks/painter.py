"""What a sprite painter is given, and what it must do."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from fx.core.blending import Bytes
from fx.core.canvas import Canvas
from fx.core.threads import ThreadLimit
from fx.particles.looks import staging
from fx.particles.looks.choosing import Placer
from fx.particles.looks.frames import Atlas
from fx.particles.looks.table import Sprites

#: Rows of x, y, width, height, start, adds and frame: `Placed` in choosing.pxd.
type Placed = NDArray[np.void]


class Painter:
    """Draws a system that has looks. A simple one needs only `paint`.

    Parameters
    ----------
    thread_limit : ThreadLimit
        The threads that its system may use.

    Examples
    --------
    >>> class Outlines(Painter):
    ...     def paint(self, pixels, atlas, sprites):
    ...         for x, y, width, *_ in sprites.tolist():
    ...             pixels[max(y, 0), 4 * max(x, 0) : 4 * (x + width)] = 255
    """

    def __init__(self, thread_limit: ThreadLimit) -> None:
        self.thread_limit = thread_limit
        self._placer: Placer | None = None

    @property
    def nbytes(self) -> int:
        """Memory kept from one frame to the next, beyond the looks' own."""
        return self._placer.nbytes if self._placer else 0

    def draw(self, canvas: Canvas, sprites: Sprites) -> None:
        """Draw all the sprites on a canvas that has at least one pixel."""
        staged = sprites.overwrites or staging.needs_stage(canvas)
        words = staging.load(canvas) if staged else np.asarray(canvas)
        for atlas, placed in self.placed(canvas, sprites):
            self.paint(words.view(np.uint8), atlas, placed)
        if staged:
            staging.store(canvas, words)

    def placed(self, canvas: Canvas, sprites: Sprites) -> Iterator[tuple[Atlas, Placed]]:
        """The sprites that reach the canvas, in order: all at once, unless the atlas fills up."""
        self._placer = self._placer or Placer()
        _, _, width, height = canvas.rect
        return self._placer.place(sprites, width, height)

    def paint(self, pixels: Bytes, atlas: Atlas, sprites: Placed) -> None:
        """Blend `sprites` in order into (height, 4 * width) bytes, clipping them at the edges."""
        raise NotImplementedError


type PainterFactory = Callable[[ThreadLimit], Painter]
