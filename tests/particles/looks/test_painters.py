"""Every painter against the reference, with motion so simple that no pixel is excused."""

import gc
import math
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import numpy as np
import pygame
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fx
from fx import Look
from fx.core import blending
from fx.particles.looks import cache, choosing
from fx.particles.suite.catalog import CATALOG

EXACT = [name for name, record in CATALOG.items() if "looks" in record.needs and record.exact]
NOISE = np.random.default_rng(0).integers(0, 256, (3, 9, 21, 4), np.uint8)
NOISE[0, :, 5:15] = 0  # A gap, which gets no run.
FADE = ["orange", (20, 60, 255, 30)]
LOOKS = [
    Look("disc", FADE, (0, 23)),
    Look("glow", FADE, 16, "add"),
    Look("glow", "lime", (12, 3), "replace"),
    Look("square", (200, 0, 90, 77), 12),
    Look("square", FADE, (2, 9), "add", spin=200),
    Look("disc", size=1),
    Look("disc", (9, 99, 199, 90), 8),
    Look("glow", size=150),
    Look(NOISE),
    Look(NOISE[0], align=True),
    Look(NOISE[2], FADE, scale=(0.5, 2), spin=(-300, 300), pivot=(0.1, 1)),
    Look(NOISE[2], FADE, 40, "add", scale=(0.5, 2), spin=(-300, 300), smooth=False),
    Look(NOISE[1], (255, 255, 255, 0)),
]
PALETTE = [(255, 0, 0, 0), (30, 200, 90, 140), (255, 255, 0)]


def surface(rgba, flags=0, depth=32, masks=None):
    size = rgba.shape[1::-1]
    target = pygame.Surface(size, flags, depth, *[masks] * bool(masks))
    pygame.surfarray.pixels3d(target)[...] = rgba[..., :3].swapaxes(0, 1)
    if flags:
        pygame.surfarray.pixels_alpha(target)[...] = rgba[..., 3].T
    return target


def clipped(rgba):
    target = surface(rgba)
    width, height = target.get_size()
    # A clip rect is never empty by the time that a painter is called.
    target.set_clip((2, 3, width - 4, height - 6) if width > 4 and height > 6 else None)
    return target


def without_blending(rgba):
    target = surface(rgba | np.uint8([0, 0, 0, 255]), pygame.SRCALPHA)
    target.set_alpha(None)
    return target


def words(rgba):
    return rgba.copy().view(np.uint32)[..., 0]


TARGETS = {
    "screen": surface,
    "clipped": clipped,
    "layer": partial(surface, flags=pygame.SRCALPHA),
    "odd layer": partial(surface, flags=pygame.SRCALPHA, masks=(255 << 24, 255 << 16, 0xFF00, 255)),
    "display with an alpha mask": without_blending,
    "24-bit": partial(surface, depth=24),
    "words": words,
    "opaque words": lambda rgba: words(rgba) | 0xFF000000,
    "upside down": lambda rgba: (words(rgba) | 0xFF000000)[::-1],
    "clear words": lambda rgba: words(rgba) * 0,
    "rgba": np.copy,
    "rgb": lambda rgba: rgba[..., :3].copy(),
    "rgb of rgba": lambda rgba: rgba.copy()[:, ::-1, 2::-1],
    "planes": np.asfortranarray,
}


def paint(impl, kind, size, count, looks, plain, seed, zoom=1, threads=1):
    random = np.random.default_rng(seed)
    target = TARGETS[kind](random.integers(0, 256, (*size[::-1], 4), np.uint8))
    settings = {"particle_size": plain[0], "blend": plain[1], "palette": PALETTE}
    particles = fx.Particles(size, seed=seed, impl=impl, threads=threads, **settings)
    for look in random.choice(np.array(looks, object), min(count, 40)):
        # Quarter pixels, and whole pixels a tick, on which every number format agrees.
        shape = -(-count // 40), 2
        places = random.integers(-14, np.add(size, 14), shape) + 0.25
        lives = random.choice([0.01, 0.02, 0.03, 0.05, 0.2], shape[0])  # The first are dead.
        rotation = (0, 360) if random.random() < 0.3 and look else None
        particles.add(places, 60 * random.integers(-3, 4, shape), lives, look, rotation=rotation)
    particles.step(1 / 60)
    particles.draw(target, zoom=zoom)
    if isinstance(target, pygame.Surface):
        return np.frombuffer(pygame.image.tobytes(target, "RGBA"), np.uint8)
    return target if target.base is None else target.base


@pytest.mark.parametrize("kind", TARGETS)
@settings(max_examples=math.ceil(settings().max_examples / 4))
@given(
    size=st.tuples(st.integers(1, 90), st.integers(1, 140)),
    count=st.integers(0, 50),
    looks=st.lists(st.sampled_from([None, *LOOKS]), min_size=1, max_size=4),
    plain=st.tuples(st.integers(1, 5), st.sampled_from(["alpha", "add", "replace"])),
    seed=st.integers(0, 99),
    zoom=st.sampled_from([1, 1, 0.5, 1.75]),
)
def test_painters_match_the_reference(kind, **case):
    expected = paint("reference", kind, **case)
    for impl in EXACT:
        np.testing.assert_array_equal(paint(impl, kind, **case), expected, impl)


@pytest.mark.parametrize("kind", TARGETS)
@pytest.mark.parametrize("blend", ["alpha", "replace"])
def test_a_crowd_of_every_look_is_the_same_on_two_threads(kind, blend):
    case = kind, (201, 150), 600, [None, *LOOKS], (3, blend), 1
    expected = paint("reference", *case)
    for threads in 1, 2:
        np.testing.assert_array_equal(paint("auto", *case, threads=threads), expected)


@pytest.mark.parametrize("seed", range(4))
def test_light_before_paint_keeps_its_order_across_bands(seed):
    case = "screen", (300, 200), 1_200, [LOOKS[1]] * 9 + [LOOKS[3]], (1, "alpha"), seed
    np.testing.assert_array_equal(paint("auto", *case), paint("cython-sprites", *case))


@contextmanager
def budget_of(nbytes):
    gc.collect()  # A race's entrant takes its share of the budget with it.
    change = nbytes - cache.add_to_budget(0)
    cache.add_to_budget(change)
    try:
        yield
    finally:
        cache.add_to_budget(-change)


@pytest.mark.parametrize("impl", ["auto", "cython-sprites"])
def test_frames_that_do_not_fit_are_drawn_all_the_same(impl, monkeypatch):
    looks = [Look(NOISE[0], FADE, 30.01, scale=(0.5, 2), spin=(-99, 99)), Look(size=(20.01, 40))]
    case = "screen", (201, 150), 400, looks, (1, "alpha")
    expected = [paint("cython-sprites", *case, seed) for seed in range(6)]
    monkeypatch.setattr(choosing, "MOST_PIXELS", 20_000)
    with budget_of(200_000):
        for seed, picture in enumerate(expected):
            np.testing.assert_array_equal(paint(impl, *case, seed), picture)
            assert sum(look._timeline.nbytes for look in looks) < 320_000


def test_frames_in_use_outlast_those_of_a_look_that_is_no_longer_drawn():
    looks = [Look(NOISE[0], size=side, spin=(-99, 99)) for side in (20.02, 21.02)]
    old, new = systems = [fx.Particles((99, 99), seed=0) for _ in looks]
    frame = np.zeros((99, 99), np.uint32)
    for particles, look in zip(systems, looks, strict=True):
        particles.emit(500, speed=0, look=look)
    old.draw(frame)
    filled = looks[0]._timeline.nbytes
    with budget_of(filled * 3 // 2):
        for _ in range(12):
            new.draw(frame)
    assert looks[0]._timeline.nbytes < filled / 4 < filled * 3 / 4 < looks[1]._timeline.nbytes


def test_looks_that_differ_in_colour_can_share_their_frames():
    def bytes_of(hues):
        looks = [Look(NOISE[0], (hue, 9, 9), 40.02, scale=(0.5, 1.5), align=True) for hue in hues]
        particles = fx.Particles((99, 99), seed=0)
        particles.emit(20_000, look=looks, speed=9)
        particles.draw(np.zeros((99, 99), np.uint32))
        return particles.nbytes

    assert bytes_of(range(1, 5)) < 1.5 * bytes_of([0])


def test_systems_on_two_threads_share_a_look_whose_cache_keeps_filling():
    case = "screen", (201, 150), 400, LOOKS, (1, "alpha")
    expected = [paint("cython-sprites", *case, seed) for seed in range(12)]
    with budget_of(100_000), ThreadPoolExecutor(2) as threads:
        pictures = list(threads.map(partial(paint, "auto", *case), range(12)))
    np.testing.assert_array_equal(pictures, expected)


@pytest.mark.parametrize("impl", ["auto", "python-sprites", "numpy-sprites"])
def test_an_alpha_mask_without_blending_is_an_opaque_surface(impl):
    case = (40, 30), 20, LOOKS[:5], (2, "alpha"), 0
    first, second = (paint(impl, kind, *case) for kind in ("screen", "display with an alpha mask"))
    np.testing.assert_array_equal(first, second)


def test_blending_rounds_every_pair_of_bytes():
    values, by = np.ogrid[:256, :256]
    scaled = blending.scaled(values.astype(np.uint8), by.astype(np.uint8))
    np.testing.assert_array_equal(scaled, np.rint(values * by / 255))


def test_straightening_loses_nothing():
    color, alpha = np.tril_indices(256)[::-1]
    pixels = np.uint8([color, color // 2, color * 0, alpha]).T
    np.testing.assert_array_equal(blending.premultiplied(blending.straightened(pixels)), pixels)
