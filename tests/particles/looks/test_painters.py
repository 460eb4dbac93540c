"""Every painter against the reference, on plain columns: no motion, so no pixel is excused."""

import math
from functools import partial

import numpy as np
import pygame
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fx import Look
from fx.core import blending
from fx.core.canvas import Canvas
from fx.core.palette import Palette
from fx.core.threads import ThreadLimit
from fx.particles.kernels.sprites.records import PAINTERS
from fx.particles.looks.painter import Sprites
from fx.particles.looks.wardrobe import Wardrobe
from fx.particles.suite.catalog import CATALOG

EXACT = {name: r.painter for name, r in CATALOG.items() if "looks" in r.needs and r.exact}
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
    Look(NOISE[1], (255, 255, 255, 0)),
]
PALETTE = Palette([(255, 0, 0, 0), (30, 200, 90, 140), (255, 255, 0)])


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


def words(rgba):
    return rgba.copy().view(np.uint32)[..., 0]


TARGETS = {
    "screen": surface,
    "clipped": clipped,
    "layer": partial(surface, flags=pygame.SRCALPHA),
    "odd layer": partial(surface, flags=pygame.SRCALPHA, masks=(255 << 24, 255 << 16, 0xFF00, 255)),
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


def paint(painter, kind, size, count, looks, plain, seed, threads=1):
    random = np.random.default_rng(seed)
    target = TARGETS[kind](random.integers(0, 256, (*size[::-1], 4), np.uint8))
    wardrobe = Wardrobe(painter, ThreadLimit(threads))
    wardrobe.set_plain(PALETTE, *plain)
    numbers = [wardrobe.index(look, None) if look else 0 for look in looks]
    x, y = (random.integers(-14, side + 14, count, np.int32) for side in size)
    look = random.choice(numbers, count).astype(np.uint8)
    x[::9], look[::9] = -(2**30), 200  # The dead, in a look that has been let go.
    # Well inside the 256ths of a circle, where an exact arctangent and a fitted one must agree.
    headings = (random.integers(0, 256, count) + random.uniform(0.01, 0.99, count)) * np.pi / 128
    velocities = np.float32([np.cos(headings), np.sin(headings)]) if wardrobe.aligns else ()
    ages, turns = random.integers(0, 2**32, count, np.uint32), random.integers(0, 256, count, "B")
    canvas = Canvas(target, size, PALETTE)
    wardrobe.draw(canvas, Sprites(x, y, ages, look, turns, *velocities))
    canvas.close()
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
)
def test_painters_match_the_reference(kind, **case):
    expected = paint(PAINTERS["reference"], kind, **case)
    for name, painter in EXACT.items():
        np.testing.assert_array_equal(paint(painter, kind, **case), expected, name)


@pytest.mark.parametrize("kind", TARGETS)
@pytest.mark.parametrize("blend", ["alpha", "replace"])
def test_a_crowd_of_every_look_is_the_same_on_two_threads(kind, blend):
    case = kind, (201, 150), 700, [None, *LOOKS], (3, blend), 1
    expected = paint(PAINTERS["reference"], *case)
    for threads in 1, 2:
        np.testing.assert_array_equal(paint(PAINTERS["cython"], *case, threads), expected)


def test_blending_rounds_every_pair_of_bytes():
    values, by = np.ogrid[:256, :256]
    scaled = blending.scaled(values.astype(np.uint8), by.astype(np.uint8))
    np.testing.assert_array_equal(scaled, np.rint(values * by / 255))


def test_straightening_loses_nothing():
    color, alpha = np.tril_indices(256)[::-1]
    pixels = np.uint8([color, color // 2, color * 0, alpha]).T
    np.testing.assert_array_equal(blending.premultiplied(blending.straightened(pixels)), pixels)
