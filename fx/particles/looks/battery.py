"""Small tests of drawing looks, one thing at a time. They are part of the particles' battery."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np

from fx.core.arguments import Range
from fx.core.judge import Check, Frame, Shot
from fx.particles.looks.look import Look
from fx.particles.system import Particles

#: Odd, and taller than two of the bands that a painter may sort into.
SIZE = (61, 71)
COUNT = 36
OPAQUE = np.full(SIZE[::-1], 0xFF204060, np.uint32)
CLEAR = np.zeros(SIZE[::-1], np.uint32)
#: No two pixels alike and no symmetry, so that a flip, a shift or a swapped channel shows.
NOISE = np.random.default_rng(0).integers(0, 256, (3, 5, 9, 4), np.uint8)
FADE = [(255, 170, 40), (40, 90, 255, 60)]


def _crowd(
    impl: str,
    looks: Iterable[dict[str, Any] | None],
    frame: Frame,
    zoom: float,
    rotation: Range | None,
) -> Iterator[Shot]:
    """Particles take turns at the looks with these arguments, overlap, and cross every edge."""
    particles = Particles(SIZE, palette="fire", capacity=COUNT, seed=0, impl=impl, threads=1)
    made = [None if arguments is None else Look(**arguments) for arguments in looks]
    for n in range(COUNT):
        # Half pixels and whole pixels a tick, on which every number format agrees.
        place = n * 23 % 67 - 3.5, n * 31 % 77 - 3.5
        velocity = 60 * (n % 5 - 2), 60 * (n % 3 - 1)
        particles.add([place], [velocity], 0.11 + n / 100, made[n % len(made)], rotation=rotation)
    for ticks, offset in (1, (0, 0)), (7, (4, -3)):
        particles.step(ticks / 60)
        yield Shot(particles, frame, offset, zoom)


def _deep(impl: str) -> Iterator[Shot]:
    particles = Particles(SIZE, capacity=200, seed=0, impl=impl, threads=1)
    particles.emit(200, (30.5, 30.5), speed=0, look=Look("square", (90, 80, 70, 3), 5))
    yield Shot(particles, OPAQUE)


def _check(
    name: str,
    *looks: dict[str, Any] | None,
    frame: Frame = OPAQUE,
    zoom: float = 1,
    rotation: Range | None = None,
) -> Check:
    play = partial(_crowd, looks=looks, frame=frame, zoom=zoom, rotation=rotation)
    return Check(name, ["looks"], play)


_GLOW = {"image": "glow", "colors": FADE, "size": 13, "blend": "add"}
_GROWING = {"colors": FADE, "size": (2, 19)}
_VARIED = {"image": NOISE[0], "colors": FADE, "scale": (0.5, 2), "spin": (-400, 400)}

LOOKS_BATTERY = [
    _check("sprites with alpha", {"image": NOISE}),
    _check("added sprites", {"image": NOISE, "blend": "add"}),
    _check("sprites that replace", {**_GROWING, "blend": "replace"}),
    _check("sprites that grow and fade", _GROWING),
    _check("sprites that turn", {"image": NOISE[0], "align": True}, {"image": NOISE, "spin": 99}),
    _check("sprites that vary", _VARIED, {**_VARIED, "blend": "add"}, rotation=(0, 360)),
    _check("sprites with hard edges", {**_VARIED, "smooth": False, "pivot": (0, 1)}),
    _check("sprites under a zoom", _GLOW, None, _VARIED, zoom=1.5),
    _check("a sprite larger than the frame", {**_VARIED, "size": 90}, *[None] * 17),
    _check("looks among plain squares", _GLOW, None, _GROWING),
    _check("sprites on a clear layer", _GLOW, _GROWING, frame=CLEAR),
    Check("many faint sprites on one pixel", ["looks", "deep"], _deep),
]
