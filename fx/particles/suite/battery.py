"""Small tests of one rule at a time. Every particle kernel takes them before it is timed."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from fx.core.judge import Check, Shot
from fx.particles.system import Particles
from fx.particles.tiles import Tiles

SIZE = (61, 39)
COUNT = 67
#: Neither black nor grey, so that a kernel which clears, or blends with the wrong channel, shows.
BACKGROUND = np.full(SIZE[::-1], 0xFF204060, np.uint32)
FRAME = 1 / 60
#: Two frames, then far enough for every particle to meet an edge, and two more.
STEPS = (FRAME, FRAME, 20 * FRAME, FRAME)


def _scatter(
    impl: str,
    count: int = COUNT,
    life: tuple[float, float] = (1, 2),
    speed: float = 120,
    **rules: Any,
) -> Particles:
    usual: dict[str, Any] = {"palette": "fire", "capacity": 2 * count, "seed": 0, "threads": 1}
    particles = Particles(SIZE, impl=impl, **usual | rules)
    shortest, longest = life
    random = np.random.default_rng(count)
    positions = random.uniform(1, (SIZE[0] - 1, 30), (count, 2))
    particles.add(
        positions,
        random.uniform(-speed, speed, (count, 2)),
        random.uniform(shortest, longest, count),
    )
    return particles


def _watch(particles: Particles, steps: Sequence[float] = STEPS) -> Iterator[Shot]:
    for dt in steps:
        particles.step(dt)
        yield Shot(particles, BACKGROUND)


def _rule(impl: str, steps: Sequence[float] = STEPS, **options: Any) -> Iterator[Shot]:
    yield from _watch(_scatter(impl, **options), steps)


def _turnover(impl: str) -> Iterator[Shot]:
    """Births and deaths on top of each other, until the pool has emptied and filled again."""
    particles = _scatter(impl, life=(0.05, 0.3), speed=40)
    stream = particles.emitter(200, (30, 20), speed=(0, 15), life=(0.05, 0.2))
    yield from _watch(particles, [FRAME] * 13)
    stream.stop()
    yield from _watch(particles, [0.5])
    particles.emit(20, (30, 20), speed=(0, 90))
    yield from _watch(particles, [FRAME])


def _camera(impl: str, zoom: float | None = None) -> Iterator[Shot]:
    particles = Particles(SIZE, capacity=COUNT, impl=impl, threads=1)
    # Whole and half pixels, on which every number format agrees.
    particles.add([(n * 7 % 90 - 14.5, n * 11 % 60 - 9.5) for n in range(COUNT)], (60, -60))
    for offset in (9, 5), (-13, -7):
        particles.step(FRAME)
        yield Shot(particles, BACKGROUND, offset, zoom)


def _indices(impl: str) -> Iterator[Shot]:
    for shot in _rule(impl, [FRAME]):
        yield Shot(shot.effect, np.full(SIZE[::-1], 7, np.uint8))


def _between_ticks(impl: str) -> Iterator[Shot]:
    particles = _scatter(impl, **_FALLING, walls=True, rest_speed=0, speed=200)
    stream = particles.emitter(300, (10, 10), speed=(0, 60), life=(0.1, 0.3))
    for number, dt in enumerate((0.006, 0.019, 0.3, 0.004)):
        stream.position = 10 + 12 * number, 10
        yield from _watch(particles, [dt])


def _born_outside(impl: str) -> Iterator[Shot]:
    particles = Particles(SIZE, floor=20.5, capacity=COUNT, impl=impl, threads=1)
    particles.add([(n + 0.5, 25.5 + n % 9) for n in range(SIZE[0])], (0, -60))
    yield from _watch(particles, [FRAME, 10 * FRAME])


def _new_rules(impl: str) -> Iterator[Shot]:
    particles = _scatter(impl, speed=30)
    yield from _watch(particles, [FRAME])
    particles.gravity = (-200, 150)
    yield from _watch(particles, [10 * FRAME])


def _field(impl: str) -> Iterator[Shot]:
    particles = _scatter(impl, speed=30)
    particles.field((30, 20), pull=150, swirl=80, radius=50)
    yield from _watch(particles)


def _turbulence(impl: str) -> Iterator[Shot]:
    particles = _scatter(impl, speed=30)
    particles.turbulence(150, scale=20)
    yield from _watch(particles)


def _tiles(impl: str) -> Iterator[Shot]:
    particles = _scatter(impl, gravity=(0, 400), rest_speed=0, speed=200)
    particles.tiles = Tiles(np.arange(7 * 11).reshape(7, 11) % 5 == 0, 6)
    yield from _watch(particles)


_FADING = [(255, 40, 0, 0), (40, 255, 200, 200)]
_FALLING: dict[str, Any] = {"gravity": (0, 400), "floor": 33.5, "restitution": 0.6}

BATTERY = [
    Check("free flight", [], _rule),
    Check("a crowd", [], partial(_rule, count=1_031, steps=[FRAME] * 2)),
    Check("births and deaths", [], _turnover),
    Check("gravity along both axes", ["gravity"], partial(_rule, gravity=(-70, 90), speed=30)),
    Check("a camera offset", [], _camera),
    Check("a zoom", ["size"], partial(_camera, zoom=3)),
    Check("8-bit pixels", [], _indices),
    Check("bouncing on the floor", ["gravity", "floor"], partial(_rule, **_FALLING, rest_speed=0)),
    Check("a floor without gravity", ["floor"], partial(_rule, floor=33.5, rest_speed=0)),
    Check("coming to rest", ["gravity", "floor"], partial(_rule, **_FALLING, rest_speed=80)),
    Check(
        "bouncing off four walls", ["walls"], partial(_rule, walls=True, rest_speed=0, speed=200)
    ),
    Check("slowing down", ["drag"], partial(_rule, drag=2.5)),
    Check("added colours", ["add"], partial(_rule, blend="add", count=300, steps=STEPS[:2])),
    Check("squares of 3 px", ["size"], partial(_rule, particle_size=3)),
    Check("squares of 12 px", ["size"], partial(_rule, particle_size=12, count=9)),
    Check("frames between ticks", ["gravity", "floor", "walls"], _between_ticks),
    Check("rising through the floor from below", ["floor", "one-way"], _born_outside),
    Check("gravity that changes", ["gravity"], _new_rules),
    Check("a field", ["fields"], _field),
    Check("turbulence", ["fields"], _turbulence),
    Check(
        "coming to rest on a wall and the ceiling",
        ["gravity", "walls", "stick", "any-rest"],
        partial(_rule, gravity=(-400, -300), walls=True, rest_speed=80, at_rest="stick"),
    ),
    Check("dying at a hit", ["walls", "at_hit"], partial(_rule, walls=True, at_hit="die")),
    Check("sticking at a hit", ["walls", "at_hit"], partial(_rule, walls=True, at_hit="stick")),
    Check("bouncing off tiles", ["gravity", "tiles"], _tiles),
    Check(
        "sticking",
        ["gravity", "floor", "stick"],
        partial(_rule, **_FALLING, rest_speed=80, at_rest="stick"),
    ),
    Check("a palette that fades", ["alpha"], partial(_rule, palette=_FADING, count=300)),
]
