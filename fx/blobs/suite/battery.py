"""Small tests of what the scenes leave out. Every blob kernel takes them before it is timed."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from fx.blobs.field import Blobs
from fx.blobs.suite.judge import ZoomedBlobs
from fx.core.judge import UNWRITTEN, Check, Shot

#: Odd, so that loops which take several pixels at a time have some left over.
SIZE = (45, 27)
POSITIONS = ((9.6, 7.3), (30.2, 20.9), (36.5, 5.5))
STRENGTHS = (150.0, 90.0, 260.0)


def _shot(blobs: Blobs, dtype: type = np.uint8) -> Shot:
    frame: Any = np.empty(blobs.size[::-1], dtype)
    frame.view(np.uint8).fill(UNWRITTEN)
    return Shot(blobs, frame)


def _still(impl: str, dtype: type = np.uint8, **options: Any) -> Iterator[Shot]:
    """Twice, since a picture must be drawn whole even when nothing has moved."""
    usual = {"size": SIZE, "positions": POSITIONS, "strengths": STRENGTHS}
    blobs = Blobs(**usual | options, impl=impl, threads=1)  # type: ignore[arg-type]
    yield _shot(blobs, dtype)
    yield _shot(blobs, dtype)


def _creeping(impl: str) -> Iterator[Shot]:
    blobs = Blobs((21, 13), [(2, 3), (15, 1)], 120, impl=impl, threads=1)
    for frame in range(20):
        yield _shot(blobs)
        blobs.positions[frame % 2, frame % 2] += 1


def _leaving(impl: str) -> Iterator[Shot]:
    blobs = Blobs(SIZE, POSITIONS, 200, impl=impl, threads=1)
    for position in (-1, 9), (SIZE[0], 9), (20, -6), (20, SIZE[1]), (-90, 70), (20, 9):
        blobs.positions[0] = position
        yield _shot(blobs)


def _pulsing(impl: str) -> Iterator[Shot]:
    blobs = Blobs(SIZE, POSITIONS, 150, impl=impl, threads=1)
    for strengths in 150, 60, (150, 0, 400):
        blobs.strengths = strengths
        yield _shot(blobs)


def _zooming(impl: str, *cameras: tuple[tuple[float, float], float]) -> Iterator[Shot]:
    blobs = ZoomedBlobs(SIZE, POSITIONS, STRENGTHS, impl=impl, threads=1)
    for camera in cameras:
        blobs.offset_and_zoom = camera
        yield _shot(blobs)


def _zooming_out(impl: str) -> Iterator[Shot]:
    return _zooming(impl, ((0, 0), 0.5), ((-7.5, -3), 0.8), ((0, 0), 1))


def _zooming_in(impl: str) -> Iterator[Shot]:
    return _zooming(impl, ((4.4, 2), 1.7), ((27, 18.5), 6))


_CORNERS = [(x, y) for x in (0, SIZE[0] - 1) for y in (0, SIZE[1] - 1)]
_CROWD = [(n * 7 % 16, n * 5 % 10) for n in range(37)]
_COLORS = [(255, 40, 20), (30, 255, 60), (40, 80, 255)]

BATTERY = [
    Check("unequal strengths", [], _still),
    Check("charges that move a pixel a frame", [], _creeping),
    Check("charges in the corners", [], partial(_still, positions=_CORNERS, strengths=170)),
    Check("sums far beyond 255", [], partial(_still, positions=[(4, 4)] * 3, strengths=1_286)),
    Check("many weak charges", [], partial(_still, size=(16, 10), positions=_CROWD, strengths=9)),
    Check("no charges", [], partial(_still, positions=np.empty((0, 2)), strengths=1)),
    Check("32-bit pixels", [], partial(_still, dtype=np.uint32)),
    Check("a colour per charge", ["truecolor"], partial(_still, dtype=np.uint32, colors=_COLORS)),
    Check("fractions of a pixel", ["subpixel"], partial(_still, subpixel=True)),
    Check("a charge outside the frame", ["off-screen"], _leaving),
    Check("a strength below 0", ["negative"], partial(_still, strengths=(400, -120, 260))),
    Check("strengths set between frames", ["changing-strengths"], _pulsing),
    Check("zooming out", ["changing-strengths"], _zooming_out),
    Check("zooming in", ["changing-strengths", "off-screen"], _zooming_in),
]
