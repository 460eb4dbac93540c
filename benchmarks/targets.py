"""Costs that a game meets and that no scene isolates. Each function returns seconds.

They come in groups, in which a figure means most beside the others.
"""

from functools import partial
from itertools import cycle, islice
from statistics import median
from time import perf_counter

import numpy as np

import fx
from fx.measure.script import FRAME, UNEVEN
from fx.measure.timing import no_collection
from fx.scenery.scene import FULL_HD, SVGA

LONG_LIFE = 1000


def _each(action, times):
    """The mean of a sample, in the middle one of three."""
    means = []
    for _ in range(3):
        with no_collection():
            start = perf_counter()
            for _ in range(times):
                action()
            means.append((perf_counter() - start) / times)
    return median(means)


def _screen(size):
    return np.full(size[::-1], 0xFF203040, np.uint32)


def _particles(size=SVGA, **rules):
    return fx.Particles(size, seed=0, threads=1, **rules)


def frame_of_100_000(steps=(FRAME,), field=False, tiles=False):
    particles, screen, steps = _particles(gravity=(0, 100)), _screen(SVGA), cycle(steps)
    particles.emit(100_000, (0, 0), (0, 60), life=LONG_LIFE, area=fx.Rectangle(800, 400))
    if field:
        particles.field((400, 300), pull=200, swirl=100, radius=400)
    if tiles:
        solid = np.zeros((38, 50), bool)
        solid[28, 5:20] = solid[32, 25:45] = solid[-1] = True
        particles.tiles = fx.Tiles(solid, 16)
    particles.warm_up(1)

    def frame():
        particles.step(next(steps))
        particles.draw(screen)

    return _each(frame, 30)


def step_of_200_emitters():
    particles = _particles()
    for number in range(200):
        particles.emitter(60, (4 * number, 300), life=0.25)
    particles.warm_up(1)
    return _each(particles.step, 60)


def stopping_half_of_40_000():
    particles = _particles()
    emitters = [particles.emitter(1, (400, 300)) for _ in range(40_000)]
    start = perf_counter()
    for emitter in islice(emitters, 0, None, 2):
        emitter.stop()
    particles.step()
    return perf_counter() - start


def emitting_one():
    return _each(partial(_particles().emit, 1, (400, 300)), 300)


def adding_one():
    return _each(partial(_particles().add, [(400, 300)], (10, 0), 1), 300)


def launching_each():
    particles = _particles(impl="cython-fixed-static", capacity=100_000)

    def launch():
        particles.clear()
        particles.emit(100_000, (400, 300), speed=(0, 240), angle=(0, 360), life=(1, 2))

    return _each(launch, 3) / 100_000


def growing_to_a_million(summary):
    """Of the frames in the second half of the growth."""
    particles, screen, frames = _particles(FULL_HD), _screen(FULL_HD), []
    particles.emitter(1e6, (0, 0), (0, 60), life=LONG_LIFE, area=fx.Rectangle(*FULL_HD))
    with no_collection():
        for _ in range(60):
            start = perf_counter()
            particles.step()
            particles.draw(screen)
            frames.append(perf_counter() - start)
    return summary(frames[30:])


def making_an_equal_look():
    particles = _particles()

    def emit():
        particles.emit(1, (400, 300), look=fx.Look("glow", ["white", "red"], size=(8, 48)))

    return _each(emit, 50)


def ten_drops():
    places = np.random.default_rng(0).uniform((0, 0), FULL_HD, (10, 2))
    return _each(partial(fx.Goo(FULL_HD, places, threads=1).draw, _screen(FULL_HD)), 50)


def three_lit_charges(dark=0, parked=False):
    """Charges that are switched off after the start should cost nothing, wherever they are."""
    places = np.random.default_rng(0).uniform((0, 0), (320, 200), (3 + dark, 2))
    blobs, levels = fx.Blobs((320, 200), places, threads=1), np.zeros((200, 320), np.uint8)
    blobs.draw(levels)
    blobs.strengths[3:] = 0
    blobs.positions[3:] -= 10_000 * parked
    return _each(partial(blobs.draw, levels), 100)


TARGETS = {
    "frame of 100,000 particles": frame_of_100_000,
    "frame of 100,000 particles, uneven dt": partial(frame_of_100_000, UNEVEN),
    "frame of 100,000 particles, one field": partial(frame_of_100_000, field=True),
    "frame of 100,000 particles, tiles": partial(frame_of_100_000, tiles=True),
    "step of 200 emitters": step_of_200_emitters,
    "stopping 20,000 of 40,000 emitters": stopping_half_of_40_000,
    "emit of one particle": emitting_one,
    "add of one particle": adding_one,
    "launch, per particle": launching_each,
    "growing to a million, median frame": partial(growing_to_a_million, median),
    "growing to a million, worst frame": partial(growing_to_a_million, max),
    "emit of one particle with an equal look": making_an_equal_look,
    "ten drops of goo at 1080p": ten_drops,
    "3 charges": three_lit_charges,
    "3 charges, and 61 switched off": partial(three_lit_charges, 61),
    "3 charges, and 61 parked off screen": partial(three_lit_charges, 61, parked=True),
}
