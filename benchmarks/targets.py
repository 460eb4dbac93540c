"""Costs that a game meets and that no scene isolates. Each function returns seconds.

The report compares one named "X, with a difference" with the plain one, named "X".
"""

from functools import partial
from itertools import cycle
from statistics import median

import numpy as np

import fx
from fx.measure.script import CLOCK, FRAME, UNEVEN, surface
from fx.measure.stopwatch import frames, per_call, seconds
from fx.measure.timing import sweep_caches
from fx.scenery.scene import FULL_HD, HD, SVGA

LONG_LIFE = 1000
FADE = ["white", (255, 0, 0, 0)]


def _screen(size):
    return np.full(size[::-1], 0xFF203040, np.uint32)


def _particles(size=SVGA, **rules):
    return fx.Particles(size, seed=0, threads=1, **rules)


def frame_of_100_000(steps=(FRAME,), field=False, turbulence=False, tiles=False, wind=False):
    particles, screen, steps = _particles(gravity=(0, 100)), _screen(SVGA), cycle(steps)
    particles.emit(100_000, (0, 0), (0, 60), life=LONG_LIFE, area=fx.Rectangle(800, 400))
    if field:
        particles.field((400, 300), pull=200, swirl=100, radius=400)
    if turbulence:
        particles.turbulence(200)
    if tiles:
        solid = np.zeros((38, 50), bool)
        solid[28, 5:20] = solid[32, 25:45] = solid[-1] = True
        particles.tiles = fx.Tiles(solid, 16)
    particles.warm_up(1)

    def frame():
        if wind:
            particles.velocities += (0.01, 0)
        particles.step(next(steps))
        particles.draw(screen)

    return per_call(frame, 30)


def step_of_200_emitters():
    particles = _particles()
    for number in range(200):
        particles.emitter(60, (4 * number, 300), life=0.25)
    particles.warm_up(1)
    return per_call(particles.step, 60)


def stopping_half_of_40_000():
    particles = _particles()
    emitters = [particles.emitter(1, (400, 300)) for _ in range(40_000)]

    def stop():
        for emitter in emitters[::2]:
            emitter.stop()
        particles.step()

    return seconds(stop)


def emitting_one():
    return per_call(partial(_particles().emit, 1, (400, 300)), 300)


def adding_one():
    return per_call(partial(_particles().add, [(400, 300)], (10, 0), 1), 300)


def launching_each():
    particles = _particles(impl="cython-fixed-static", capacity=100_000)

    def launch():
        particles.clear()
        particles.emit(100_000, (400, 300), speed=(0, 240), angle=(0, 360), life=(1, 2))

    return per_call(launch, 3) / 100_000


def growing_to_a_million(summary):
    """A summary of the frames in the second half of the growth."""
    particles, screen = _particles(FULL_HD), _screen(FULL_HD)
    particles.emitter(1e6, (0, 0), (0, 60), life=LONG_LIFE, area=fx.Rectangle(*FULL_HD))
    return summary([frames(particles, screen, [FRAME]) for _ in range(60)][30:])


def _sprites(count, seed=0, **look):
    particles = fx.Particles(HD, walls=True, restitution=1, seed=seed, threads=1)
    glow = fx.Look("glow", ["white", "orange"], size=16, **look)
    particles.emit(count, (0, 0), (0, 60), life=LONG_LIFE, area=fx.Rectangle(*HD), look=glow)
    return particles


def systems_of_sprites(systems, count, **look):
    everyone = [_sprites(count, seed, **look) for seed in range(systems)]
    screen, steps = surface(HD), cycle(CLOCK)

    def frame():
        dt = next(steps)
        for particles in everyone:
            particles.step(dt)
            particles.draw(screen)

    return per_call(frame, 6)


def sprites_on_a_cleared_surface(flags=0):
    """The clearing is not timed."""
    import pygame

    particles, layer = _sprites(4_500, blend="alpha"), pygame.Surface(HD, flags, 32)
    return _after(partial(layer.fill, 0), partial(frames, particles, layer, CLOCK[:1]))


def sprites_on_a_cleared_layer():
    import pygame

    return sprites_on_a_cleared_surface(pygame.SRCALPHA)


def ten_sprites(prepare=lambda: None):
    return _after(prepare, partial(frames, _sprites(10), surface(HD), CLOCK[:1]))


def _oval(side, hole=0):
    """An opaque ellipse, which is hollow out to the share `hole` of its radius."""
    y, x = np.ogrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j]
    radius = np.hypot(x, y * 1.2)
    image = np.full((side, side, 4), (220, 140, 40, 255), np.uint8)
    return image * ((hole <= radius) & (radius < 1))[..., None]


def _drawing(look, zooms=(1,)):
    particles, screen, zooms = _particles(HD), surface(HD), cycle(zooms)
    particles.emit(4_500, (0, 0), (0, 60), life=(5, 10), area=fx.Rectangle(*HD), look=look)
    particles.step(1)

    def frame():
        particles.step()
        particles.draw(screen, zoom=next(zooms))

    return per_call(frame, 12)


def sprites_of_one_mean_area(varied=False, colors=None):
    """Scales from 0.5 to 1.43 have a mean square of 1."""
    variation = {"scale": (0.5, 1.43), "spin": (-360, 360)} if varied else {}
    return _drawing(fx.Look(_oval(24), colors, **variation))


def zoomed_sprites(zooms):
    look = fx.Look(_oval(16), FADE, scale=(0.5, 1.5), spin=(-360, 360))
    return _drawing(look, zooms=zooms)


def growing_and_turning_500_px():
    particles, screen = _particles(HD), surface(HD)
    look = fx.Look(_oval(256, 0.5), FADE, size=(488, 512), spin=360)
    particles.emit(1, speed=0, life=1, look=look)
    return per_call(partial(frames, particles, screen, [FRAME]), 10)


def first_use_of_a_look():
    """The median for new looks, from making one to the end of its first frame."""
    screen = surface(HD)

    def use(image):
        particles = _particles(HD)
        particles.emit(1, life=3, look=fx.Look(image, ["white", "red"], (128, 256), spin=360))
        frames(particles, screen, [FRAME])

    return median(seconds(partial(use, _oval(128, hole / 10))) for hole in range(5))


def filling_one_pixel(prepare=lambda: None):
    return _after(prepare, partial(seconds, partial(surface(HD).fill, 1, (9, 9, 1, 1))))


def _after(prepare, time):
    times = []
    for _ in range(15):
        prepare()
        times.append(time())
    return median(times)


def goo_of_2_000(radii=False, colors=False, subpixel=False):
    random = np.random.default_rng(0)
    places = random.uniform((0, 0), HD, (2_000, 2))
    # Radii from 12 to 34 cover the same area as 24 does.
    radius = random.uniform(12, 34, 2_000) if radii else 24
    hues = random.integers(0, 256, (2_000, 3)) if colors else None
    goo = fx.Goo(HD, places, radius, colors=hues, subpixel=subpixel, threads=1)
    return per_call(partial(goo.draw, surface(HD)), 3)


def zoomed_goo(count, radius, changing):
    """A new zoom needs a new table, which costs most when few large drops share it."""
    places = np.random.default_rng(0).uniform((0, 0), HD, (count, 2))
    goo, screen = fx.Goo(HD, places, radius, threads=1), surface(HD)
    zooms = cycle((0.99, 1.01) if changing else (1.01,))
    return per_call(lambda: goo.draw(screen, zoom=next(zooms)), 4)


def making_an_equal_look():
    particles = _particles()

    def emit():
        particles.emit(1, (400, 300), look=fx.Look("glow", ["white", "red"], size=(8, 48)))

    return per_call(emit, 50)


def ten_drops():
    places = np.random.default_rng(0).uniform((0, 0), FULL_HD, (10, 2))
    return per_call(partial(fx.Goo(FULL_HD, places, threads=1).draw, _screen(FULL_HD)), 50)


def three_lit_charges(dark=0, parked=False):
    """Charges that are switched off after the start should cost nothing, wherever they are."""
    places = np.random.default_rng(0).uniform((0, 0), (320, 200), (3 + dark, 2))
    blobs, levels = fx.Blobs((320, 200), places, threads=1), np.zeros((200, 320), np.uint8)
    blobs.draw(levels)
    blobs.strengths[3:] = 0
    blobs.positions[3:] -= 10_000 * parked
    return per_call(partial(blobs.draw, levels), 100)


def blobs_on_a_surface(size, zooms=(1,)):
    blobs, screen, zooms = fx.create("blobs", size=size, threads=1), surface(size), cycle(zooms)
    return per_call(lambda: blobs.draw(screen, (0, 0), next(zooms)), 50)


def one_charge_on_16x16():
    """Nearly all of this is the fixed cost of a frame."""
    return per_call(partial(fx.Blobs((16, 16), [(8, 8)], 99).draw, surface((16, 16))), 300)


TARGETS = {
    "frame of 100,000 particles": frame_of_100_000,
    "frame of 100,000 particles, uneven dt": partial(frame_of_100_000, UNEVEN),
    "frame of 100,000 particles, one field": partial(frame_of_100_000, field=True),
    "frame of 100,000 particles, turbulence": partial(frame_of_100_000, turbulence=True),
    "frame of 100,000 particles, tiles": partial(frame_of_100_000, tiles=True),
    "frame of 100,000 particles, velocities += wind": partial(frame_of_100_000, wind=True),
    "10,000 sprites, add": partial(systems_of_sprites, 1, 10_000, blend="add"),
    "10,000 sprites, alpha": partial(systems_of_sprites, 1, 10_000, blend="alpha"),
    "4,500 sprites": partial(systems_of_sprites, 1, 4_500),
    "4,500 sprites, in 150 systems": partial(systems_of_sprites, 150, 30),
    "4,500 sprites on a cleared Surface": sprites_on_a_cleared_surface,
    "4,500 sprites on a cleared Surface, with SRCALPHA": sprites_on_a_cleared_layer,
    "4,500 ovals": sprites_of_one_mean_area,
    "4,500 ovals, varied in scale and spin": partial(sprites_of_one_mean_area, varied=True),
    "4,500 fading ovals": partial(sprites_of_one_mean_area, colors=FADE),
    "4,500 fading ovals, varied in scale and spin": partial(sprites_of_one_mean_area, True, FADE),
    "4,500 zoomed ovals": partial(zoomed_sprites, [1.25]),
    "4,500 zoomed ovals, changing zoom": partial(zoomed_sprites, np.linspace(1.1, 1.4, 40)),
    "a sprite of 500 px that grows and turns": growing_and_turning_500_px,
    "first use of a look": first_use_of_a_look,
    "frame of ten sprites": ten_sprites,
    "frame of ten sprites, cold": partial(ten_sprites, sweep_caches),
    "Surface.fill of one pixel": filling_one_pixel,
    "Surface.fill of one pixel, cold": partial(filling_one_pixel, sweep_caches),
    "2,000 drops of goo": goo_of_2_000,
    "2,000 drops of goo, mixed radii": partial(goo_of_2_000, radii=True),
    "2,000 drops of goo, subpixel": partial(goo_of_2_000, subpixel=True),
    "2,000 drops of goo, a colour each": partial(goo_of_2_000, colors=True),
    "2,000 drops of goo, steady zoom": partial(zoomed_goo, 2_000, 24, changing=False),
    "2,000 drops of goo, changing zoom": partial(zoomed_goo, 2_000, 24, changing=True),
    "40 large zoomed drops of goo": partial(zoomed_goo, 40, 150, changing=False),
    "40 large zoomed drops of goo, changing zoom": partial(zoomed_goo, 40, 150, changing=True),
    "step of 200 emitters": step_of_200_emitters,
    "stopping 20,000 of 40,000 emitters": stopping_half_of_40_000,
    "emit of one particle": emitting_one,
    "add of one particle": adding_one,
    "launch, per particle": launching_each,
    "growing to a million, median frame": partial(growing_to_a_million, median),
    "growing to a million, worst frame": partial(growing_to_a_million, max),
    "emit of one particle with an equal look": making_an_equal_look,
    "ten drops of goo at 1080p": ten_drops,
    "1 charge on 16x16": one_charge_on_16x16,
    "6 zoomed charges at 720p": partial(blobs_on_a_surface, HD, [1.25]),
    "6 zoomed charges at 720p, changing zoom": partial(
        blobs_on_a_surface, HD, np.linspace(1, 1.5, 50)
    ),
    "3 charges": three_lit_charges,
    "3 charges, and 61 switched off": partial(three_lit_charges, 61),
    "3 charges, and 61 parked off screen": partial(three_lit_charges, 61, parked=True),
}
