"""How particles without a look are drawn."""

from collections.abc import Iterator
from copy import copy

from fx.core import arguments, blending
from fx.core.canvas import Canvas
from fx.core.palette import Palette, Shifts, pack

MAX_SIZE = 64
BLENDS = ("alpha", "add", "replace")
OPAQUE = b"\xff" * 256


class Style:
    """A square of `size` pixels, in a colour of `palette`."""

    def __init__(self, palette: Palette, blend: str, size: int) -> None:
        self.palette = palette
        self.blend = arguments.choice("blend", blend, BLENDS)
        self.size = arguments.whole("particle_size", size, 1, MAX_SIZE)
        self.additive = blend == "add"
        #: Whether the palette has alpha that counts. If not, "alpha" is "replace".
        self.translucent = blend != "replace" and palette.rgba[:, 3].tobytes() != OPAQUE
        self._premultiplied: tuple[Shifts, bytes] | None = None

    def zoomed(self, zoom: float) -> Style:
        """A square is never drawn smaller than a pixel."""
        size = max(int(self.size * zoom + 0.5), 1)
        if size == self.size:
            return self
        style = copy(self)
        style.size = size
        return style

    def blend_on(self, canvas: Canvas) -> str:
        """The blend that applies there. "alpha" needs alpha to blend by, and indices have none."""
        if self.blend == "alpha" and (canvas.indexed or not self.translucent):
            return "replace"
        return self.blend

    def colors_on(self, canvas: Canvas) -> bytes:
        """`canvas.colors`, premultiplied where alpha counts.

        To lay a colour over another takes its alpha. Where a pixel has none, that is in the byte
        `free_byte(canvas)`.
        """
        if not self.translucent or canvas.indexed or canvas.shifts is None:
            return canvas.colors
        red, green, blue, alpha = canvas.shifts
        shifts = red, green, blue, alpha if self.additive else 8 * free_byte(canvas)
        if self._premultiplied is None or self._premultiplied[0] != shifts:
            pixels = pack(blending.premultiplied(self.palette.rgba), shifts)
            self._premultiplied = shifts, pixels.tobytes()
        return self._premultiplied[1]

    @property
    def nbytes(self) -> int:
        return len(self._premultiplied[1]) if self._premultiplied else 0

    def features(self) -> Iterator[str]:
        used = {"size": self.size > 1, "add": self.additive, "alpha": self.translucent}
        return filter(used.get, used)


def free_byte(canvas: Canvas) -> int:
    """The one of a pixel's four bytes that red, green and blue leave for alpha."""
    return 3 if canvas.shifts is None else (0 + 8 + 16 + 24 - sum(canvas.shifts[:3])) // 8


def layer_byte(canvas: Canvas) -> int:
    """The byte that holds the target's own alpha, or -1."""
    return -1 if canvas.shifts is None else canvas.shifts[3] // 8
