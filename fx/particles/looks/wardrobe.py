"""The looks that one system's particles wear."""

from collections.abc import Callable, Mapping

from fx.core.blending import Bytes
from fx.core.canvas import Canvas
from fx.core.palette import Palette
from fx.core.threads import ThreadLimit
from fx.particles.looks.baking import bake_squares
from fx.particles.looks.frames import LOOK_NUMBERS, PLAIN, Baked
from fx.particles.looks.look import Look
from fx.particles.looks.painter import Painter, PainterFactory, Sprites
from fx.particles.looks.store import STORE

MAX_LOOKS = LOOK_NUMBERS - 1


class Wardrobe:
    """Numbers looks, holds their frames while they are worn, and has the painter draw them."""

    def __init__(
        self,
        painter: PainterFactory | None,
        thread_limit: ThreadLimit,
        looks: Mapping[int, Look] | None = None,
    ) -> None:
        self._make_painter, self._thread_limit = painter, thread_limit
        self._painter: Painter | None = None
        self._numbers: dict[Look, int] = {}
        self._baked: dict[int, Baked] = {}
        self._plain: tuple[Palette, int, str] | None = None
        self._plain_as_baked: object = None
        #: Whether some look needs the particles' velocities.
        self.aligns = False
        for number, look in (looks or {}).items():
            self._put_on(look, number)

    def __bool__(self) -> bool:
        return bool(self._numbers)

    @property
    def looks(self) -> dict[int, Look]:
        return {number: look for look, number in self._numbers.items()}

    @property
    def reach(self) -> int:
        """The longest side of any frame."""
        return max((int(look._plan.boxes.max()) for look in self._numbers), default=0)

    @property
    def nbytes(self) -> int:
        frames = sum(baked.nbytes for baked in self._baked.values())
        return frames + (self._painter.nbytes if self._painter else 0)

    def index(self, look: Look, worn: Callable[[], Bytes]) -> int:
        """The look's number. `worn` gives the live particles' numbers, if room must be made."""
        if (number := self._numbers.get(look)) is not None:
            return number
        if len(self._numbers) == MAX_LOOKS:
            self.keep(worn())
        if len(self._numbers) == MAX_LOOKS:
            raise ValueError(
                f"a system holds at most {MAX_LOOKS} looks at once, and live particles wear them "
                "all: reuse a look, or use another system"
            )
        number = next(free for free in range(1, LOOK_NUMBERS) if free not in self._baked)
        self._put_on(look, number)
        return number

    def keep(self, worn: Bytes) -> None:
        """Let go of the looks whose numbers are not among these."""
        present = worn.tobytes()  # `in` is then memchr, which stops at the first that it finds.
        unworn = [look for look, number in self._numbers.items() if number not in present]
        for look in unworn:
            del self._baked[self._numbers.pop(look)]
        if not self._numbers:
            self._painter, self._baked, self._plain_as_baked = None, {}, None
        if unworn:
            self._changed()

    def set_plain(self, palette: Palette, size: int, blend: str) -> None:
        """How particles without a look appear."""
        self._plain = palette, size, blend

    def draw(self, canvas: Canvas, sprites: Sprites) -> None:
        if canvas.indexed:
            raise ValueError("target must have colour channels: looks have no 8-bit form")
        assert self._plain is not None and canvas.shifts is not None
        painter, layer = self._hire(), canvas.shifts[3] >= 0
        palette, size, blend = self._plain
        wanted = self._plain, layer and blend == "replace"
        if wanted != self._plain_as_baked and PLAIN in sprites.look.tobytes():
            squares = bake_squares(palette.rgba, size, blend, layer)
            self._baked[PLAIN], self._plain_as_baked = painter.prepare(squares), wanted
            self._changed()
        painter.draw(canvas, sprites)

    def _hire(self) -> Painter:
        """Made on first need, so that a system without looks pays nothing."""
        if self._painter is None:
            assert self._make_painter is not None
            self._painter = self._make_painter(self._thread_limit)
        return self._painter

    def _put_on(self, look: Look, number: int) -> None:
        self._baked[number] = STORE.fetch(look, self._hire().prepare)
        self._numbers[look] = number
        self._changed()

    def _changed(self) -> None:
        self.aligns = any(baked.align for baked in self._baked.values())
        if self._painter:
            self._painter.wear(dict(self._baked))
