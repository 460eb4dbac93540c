"""The kernels for large frames and crowds, and the error bounds that their radii come from."""

import itertools
import math
import tracemalloc

import numpy as np
import pygame
import pytest
from fx.blobs.kernels.multilevel.plan import Plan
from hypothesis import given, settings
from hypothesis import strategies as st

import fx
from fx.blobs.charges import Charges
from fx.blobs.field import DEFAULT_STRENGTH
from fx.blobs.kernels import numpy_fft
from fx.blobs.kernels.multilevel.splitting import LEAST_RADIUS, LINEAR, QUINTIC, SPREADING_ERROR
from fx.blobs.suite.judge import BlobReference
from fx.core.threads import ThreadLimit

FULL_HD = (1920, 1080)
COMPILED = ["cython-multilevel-floats", "cython-multilevel", "cython-two-level"]


def draw(blobs):
    frame = np.full(blobs.size[::-1], 0xA5, np.uint8 if blobs.colors is None else np.uint32)
    blobs.draw(frame)
    return frame


def assert_right(blobs):
    assert BlobReference(blobs).judge(draw(blobs)).problem is None


def scatter(size, count, strengths, seed=0):
    return np.random.default_rng(seed).uniform(0, size, (count, 2)), np.resize(strengths, count)


def plan_for(size, positions, strengths, subpixel=False, may_patch=True):
    charges = Charges(size, positions, strengths * 1.0, np.ones((1, len(positions))), subpixel)
    plan = Plan(charges, may_patch)
    plan.update()
    return plan


@st.composite
def crowds(draw, size, count):
    clusters = draw(st.integers(1, count))
    huddle = draw(st.sampled_from([0, 2, 30]))
    reach = draw(st.sampled_from([0, 0, 0.3, 5, 300]))
    variety = draw(st.sampled_from([0, 1, 4]))
    negative = draw(st.sampled_from([0, 0.1, 0.5]))
    brightness = draw(st.sampled_from([0.1, 1, 3, 100, 10_000]))
    random = np.random.default_rng([*size, count, clusters])
    centres = random.uniform(-reach, 1 + reach, (clusters, 2)) * size
    positions = random.choice(centres, count) + random.normal(0, huddle, (count, 2))
    signs = np.where(random.random(count) < negative, -1, 1)
    strengths = random.lognormal(0, variety, count) * signs
    return positions, strengths * brightness * 25 * max(size) * (1 + reach) / abs(strengths).sum()


@pytest.mark.parametrize("impl", [*COMPILED, "numpy-multilevel", "numpy-fft"])
@settings(max_examples=math.ceil(settings().max_examples / 2))
@given(
    size=st.tuples(st.integers(1, 500), st.integers(1, 200)),
    count=st.integers(1, 150),
    subpixel=st.booleans(),
    data=st.data(),
)
def test_within_a_level_as_one_crowd_follows_another(impl, size, count, subpixel, data):
    subpixel &= impl not in ("numpy-fft", "cython-two-level")
    blobs = fx.Blobs(size, np.zeros((count, 2)), subpixel=subpixel, impl=impl)
    for _ in range(2):
        blobs.positions, blobs.strengths = data.draw(crowds(size, count))
        assert_right(blobs)


#: Size, count, strengths and subpixel, then the route, float size and methods that they must take.
WAYS = [
    ((403, 301), 3, 900, False, "cells", 4, {"computed", "patched"}),
    ((400, 301), 3, [900, 400, 50], False, "cells", 4, {"computed", "patched"}),
    ((1600, 75), 200, 60, False, "cells", 4, {"patched", "tabulated", "convolved"}),
    ((403, 301), 3, [900, -300], False, "cells", 4, {"computed", "tabulated"}),
    ((403, 301), 3, [900, -300], True, "cells", 4, {"computed"}),
    ((1203, 901), 2, [2e5, -2e5], False, "cells", 8, {"computed", "tabulated"}),
    ((203, 131), 900, 4, False, "slabs", 4, {"tabulated", "convolved"}),
    ((203, 131), 900, [9, -2], True, "slabs", 4, {"computed", "convolved"}),
    ((203, 131), 900, [900, -900], False, "slabs", 8, {"tabulated", "convolved"}),
    ((203, 131), 20, [1e6, -1e6], True, "slabs", 8, {"computed"}),
    ((203, 131), 99, 900, False, "flat", 4, set()),
    ((203, 131), 99, -900, False, "flat", 4, set()),
    ((203, 131), 2, [1e20, -1e20], False, "direct", 8, set()),
]


@pytest.mark.parametrize(("size", "count", "strengths", "subpixel", "route", "wide", "ways"), WAYS)
def test_each_way_of_drawing(size, count, strengths, subpixel, route, wide, ways):
    charges = scatter(size, count, strengths)
    taken, itemsize, layers = plan_for(size, *charges, subpixel).describe()
    assert (taken, itemsize, {method for _, _, method, _ in layers}) == (route, wide, ways)
    one, two = (
        fx.Blobs(size, *charges, subpixel=subpixel, impl="cython-multilevel", threads=threads)
        for threads in (1, 2)
    )
    assert_right(one)
    assert np.array_equal(draw(one), draw(two))

    surface = pygame.Surface(size, 0, 8)
    surface.set_clip((13, 21, 150, 99))
    two.draw(surface)
    expected = np.zeros(size[::-1], np.uint8)
    expected[21:120, 13:163] = draw(one)[21:120, 13:163]
    assert np.array_equal(pygame.surfarray.array2d(surface).T, expected)


@pytest.mark.parametrize("count", [5, 400])
def test_each_channel_has_its_own_grids(count):
    size = (301, 203)
    colors = np.random.default_rng(1).integers(0, 256, (count, 3)) * [1, 1, 0]
    charges = scatter(size, count, np.array([3, 2, -1]) * 9000 / count)
    assert_right(fx.Blobs(size, *charges, colors=colors, impl="cython-multilevel"))


def test_a_frame_does_not_depend_on_the_tables_that_earlier_frames_left():
    size, count = (403, 301), 300
    blobs = fx.Blobs(size, np.zeros((count, 2)), impl="cython-multilevel")
    few, other_few = np.zeros((2, count))
    few[:3], other_few[:9] = 900, 300
    frames = [few, few, 20, few, [900, -900], few, other_few, 900, other_few, [20, 0, 0, 200], few]
    for strengths in frames:
        blobs.positions, blobs.strengths = charges = scatter(size, count, strengths)
        assert np.array_equal(draw(blobs), draw(fx.Blobs(size, *charges, impl=blobs.impl)))


@pytest.mark.parametrize("impl", [*COMPILED, "numpy-multilevel"])
@pytest.mark.parametrize("count", [1, 40, 64, 2000])
@pytest.mark.parametrize("total", [300, 4000, 16_000])
def test_charges_on_one_spot_whose_errors_all_add_up(impl, count, total):
    positions = np.tile((68, 36), (count, 1))
    blobs = fx.Blobs((200, 72), positions, total / count, impl=impl)
    one = BlobReference(fx.Blobs(blobs.size, positions[:1], total))
    assert one.judge(draw(blobs)).problem is None


@pytest.mark.parametrize("impl", COMPILED[1:])
@given(
    size=st.tuples(st.integers(1, 30).map(lambda tiles: 16 * tiles), st.integers(1, 150)),
    count=st.integers(1, 64),
    data=st.data(),
)
def test_positive_charges_drawn_straight_into_the_target(impl, size, count, data):
    """Both the dim bands and the bright ones, and on a target with rows to spare on every side."""
    positions, strengths = data.draw(crowds(size, count))
    whole = np.full((size[1] + 16, size[0] + 32), 0xA5, np.uint8)
    frame = whole[8:-8, 16:-16]
    blobs = fx.Blobs(size, positions, np.abs(strengths), impl=impl)
    blobs.draw(frame)
    assert BlobReference(blobs).judge(frame).problem is None
    frame[:] = 0xA5
    assert (whole == 0xA5).all()


def test_two_level_draws_the_same_with_its_table_and_without():
    size = (203, 131)
    positions, strengths = scatter(size, 7, [900, 400])
    positions[0] = -20, 50
    with_table = fx.Blobs(size, positions, strengths, impl="cython-two-level")
    without = fx.Blobs(size, positions, 1, impl="cython-two-level")
    without.strengths = strengths
    expected, held = draw(with_table), []
    for _ in range(70):
        assert np.array_equal(draw(without), expected)
        held.append(without.nbytes)
    assert held[0] == held[50] < held[-1]  # Its second plane comes once the strengths have lasted.


@pytest.mark.parametrize("impl", COMPILED)
def test_the_classic_scene_is_neither_darker_nor_brighter(impl):
    blobs = fx.create("blobs", impl)
    assert abs((draw(blobs).astype(int) - BlobReference(blobs).levels[0]).mean()) < 0.1


def test_a_negative_charge_dents_a_saturated_frame():
    positions, strengths = scatter((403, 301), 40, 2500)
    strengths[0] = -900
    blobs = fx.Blobs((403, 301), positions, strengths, impl="cython-multilevel")
    assert 0 < np.mean(draw(blobs) < 255) < 0.01
    assert_right(blobs)


def test_the_work_follows_the_picture():
    def work(count, strengths):
        return plan_for(FULL_HD, *scatter(FULL_HD, count, strengths), may_patch=False).nanoseconds

    assert work(32_768, DEFAULT_STRENGTH) < 2 * work(1024, 45)
    assert work(1024, [-45] + [45] * 1023) < 1.1 * work(1024, 45)
    assert work(64, [1e6, -1e6]) < 10 * work(64, 720)
    assert work(16_384, [1286, -1286]) < 16 * work(1024, [1286, -1286])


def interpolation_error(scheme, radius, spread):
    """The worst error of a unit charge on nodes 1 apart, as a share of the scheme's bound."""
    random = np.random.default_rng(0)
    count = 300 if spread else 4000
    # Most samples lie where the polynomial meets 1/r, and near an axis, as the worst ones do.
    r = np.r_[random.uniform(0, 2 * radius + 4, count), radius + random.uniform(-3, 3, 2 * count)]
    angle = random.uniform(0, 1, len(r)) ** 2 * np.pi / 4
    fractions = random.choice([0, 0.3, 0.5, 0.5, 0.5], (4, len(r)))
    offsets = np.arange(scheme.taps) - (scheme.taps // 2 - 1)

    def taps(centre, target, source):
        """Along one axis, the squared distances that are sampled, each with its weight."""
        from_nodes = zip(offsets, scheme.weights(source).T, strict=True)
        sources = [(node - source, weight) for node, weight in from_nodes] if spread else [(0, 1)]
        return [
            ((centre + node - target - shift) ** 2, weight * share)
            for node, weight in zip(offsets, scheme.weights(target).T, strict=True)
            for shift, share in sources
        ]

    across = taps(r * np.cos(angle), *fractions[:2])
    down = taps(r * np.sin(angle), *fractions[2:])
    interpolated = sum(
        u * v * scheme.far_part(dx2 + dy2, radius)
        for (dx2, u), (dy2, v) in itertools.product(across, down)
    )
    error = np.abs(interpolated - scheme.far_part(r * r, radius))
    return (error * np.fmax(np.abs(r), radius) ** (scheme.order + 1)).max() / scheme.error


@pytest.mark.parametrize("scheme", [LINEAR, QUINTIC], ids=["linear", "quintic"])
def test_the_error_bounds_hold_and_are_not_slack(scheme):
    radii = LEAST_RADIUS * np.array([1, 1.1, 1.3, 2, 4.5, 15, 100])
    assert 0.9 < max(interpolation_error(scheme, radius, False) for radius in radii) <= 1


@pytest.mark.parametrize("radius", LEAST_RADIUS * np.array([1, 1.3, 3, 30]))
def test_the_error_bound_for_spread_charges(radius):
    # The next softer part is spread too. Its budget is for nodes twice as far apart.
    softer = SPREADING_ERROR / 2**QUINTIC.order
    assert interpolation_error(QUINTIC, radius, True) + softer <= SPREADING_ERROR


@pytest.mark.parametrize("step", [1, 4, 999])
def test_the_bound_on_a_transforms_rounding(step):
    size = (301, 203)
    charges = Charges(size, np.zeros((1, 2)), np.ones(1), np.ones((1, 1)), False)
    kernel = numpy_fft.Convolution(charges, ThreadLimit(1))
    density = np.zeros(size[::-1])
    density[::step, ::step] = 1234.567
    error = np.abs(kernel.convolve(density.astype(np.float32)) - kernel.convolve(density)).max()
    assert 0 < error <= numpy_fft.ROUNDINGS * 2.0**-24 * np.linalg.norm(density) * kernel.norm


@pytest.mark.parametrize("scene", ["blobs", "blobs-truecolor"])
def test_4k_holds_little_and_allocates_nothing_frame_sized(scene):
    frame = np.empty((2160, 3840), np.uint32)
    tracemalloc.start()
    try:
        blobs = fx.create(scene, size=(3840, 2160), count=64, threads=2)
        blobs.draw(frame)
        held, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert blobs.impl == "cython-multilevel"
    assert blobs.nbytes == pytest.approx(held, rel=0.1)
    assert peak < 4e6
