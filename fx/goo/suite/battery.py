"""Small tests of what the scene leaves out. Every goo kernel takes them before it is timed."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from fx.core.judge import OPAQUE_BLACK, UNWRITTEN, Check, Shot
from fx.goo.field import Goo
from fx.goo.suite.judge import GooWithCamera

#: Odd, so that loops which take several pixels at a time have some left over.
SIZE = (45, 71)
POSITIONS = ((9.6, 7.3), (19.2, 12.9), (36.5, 63.5))


def _goo(impl: str, **options: Any) -> GooWithCamera:
    usual: dict[str, Any] = {"positions": POSITIONS, "radius": 9, "strengths": 200}
    return GooWithCamera(SIZE, **usual | options, impl=impl, threads=1)


def _shot(goo: Goo, wide: bool = False) -> Shot:
    if wide:
        return Shot(goo, np.full(SIZE[::-1], OPAQUE_BLACK, np.uint32))
    return Shot(goo, np.full(SIZE[::-1], UNWRITTEN, np.uint8))


def _still(impl: str, wide: bool = False, **options: Any) -> Iterator[Shot]:
    """Twice, since a picture must be drawn whole even when nothing has moved."""
    goo = _goo(impl, **options)
    yield _shot(goo, wide)
    yield _shot(goo, wide)


def _changing(setting: str, values: list[Any], impl: str) -> Iterator[Shot]:
    goo = _goo(impl)
    for value in values:
        setattr(goo, setting, value)
        yield _shot(goo)


_CREEPING = [[(5 + step // 2, 9), (20, 30 + (step + 1) // 2)] for step in range(8)]
_COMING = [POSITIONS[:count] for count in (1, 3, 0, 2)]
_OUTSIDE = [(-3, 20), (SIZE[0] + 2, 40), (20, -4), (12, SIZE[1] + 3), (-2, -2), (-90, 70)]
_CROWD = [(14 + n * 7 % 16, 30 + n * 5 % 11) for n in range(90)]
_CAMERAS = [((0, 0), 0.5), ((-7.5, 3), 1.3), ((4.4, 2), 1.31), ((12, 6.5), 9), ((0, 0), 1)]
_COLORS = [(255, 40, 20), (30, 255, 60), (40, 80, 255)]

BATTERY = [
    Check("three drops", [], _still),
    Check("drops that move a pixel a frame", [], partial(_changing, "positions", _CREEPING)),
    Check("drops that come and go", [], partial(_changing, "positions", _COMING)),
    Check("a radius set between frames", [], partial(_changing, "radius", [9, 4.5, 1, 40])),
    Check("a strength set between frames", [], partial(_changing, "strengths", [200, 70, 900])),
    Check("a camera that zooms", [], partial(_changing, "offset_and_zoom", _CAMERAS)),
    Check("drops across every edge", [], partial(_still, positions=_OUTSIDE)),
    Check("sums far beyond 255", [], partial(_still, positions=[(20, 20)] * 9, strengths=255)),
    Check("many weak drops", [], partial(_still, positions=_CROWD, strengths=2.9)),
    Check("32-bit pixels", [], partial(_still, wide=True)),
    Check("a colour per drop", [], partial(_still, wide=True, colors=_COLORS)),
    Check("fractions of a pixel", ["subpixel"], partial(_still, subpixel=True)),
    Check("a radius per drop", ["mixed drops"], partial(_still, radius=(14, 5.5, 0))),
    Check("a strength per drop", ["mixed drops"], partial(_still, strengths=(400, -220, 90))),
]
