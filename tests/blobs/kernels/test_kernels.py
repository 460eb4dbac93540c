"""Every implementation against the float64 formula."""

import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fx
from fx.blobs.features import ALL, CHANGING_STRENGTHS, NEGATIVE, OFF_SCREEN, SUBPIXEL
from fx.blobs.suite.catalog import CATALOG
from fx.blobs.suite.judge import BlobReference

CLASSIC = np.load(Path(__file__).parents[2] / "data" / "classic_blobs.npz")
THREADED = [
    name
    for name, record in CATALOG.items()
    if record.backend == "cython" and not hasattr(record.kernel, "rung")
]

sizes = st.tuples(st.integers(1, 45), st.integers(1, 30))
coordinates = st.floats(-3, 48) | st.floats(-500, 500) | st.floats(-1e30, 1e30)
strengths = st.just(0.0) | st.floats(0, 2000) | st.floats(-2000, 2000) | st.floats(-1e9, 1e9)
charges = st.lists(st.tuples(coordinates, coordinates, strengths), max_size=9)
zooms = st.floats(0.3, 3) | st.floats(1 / 64, 64)
fewer = settings(max_examples=math.ceil(settings().max_examples / 2))


def draw(blobs, *camera):
    frame = np.full(blobs.size[::-1], 0xA5, np.uint8 if blobs.colors is None else np.uint32)
    blobs.draw(frame, *camera)
    return frame


def assert_right(blobs, *camera):
    verdict = BlobReference(blobs, *camera).judge(draw(blobs, *camera), CATALOG[blobs.impl].exact)
    assert verdict.problem is None


def can(impl, feature):
    return feature in CATALOG[impl].features


def within_reach(impl, size, positions):
    return positions if can(impl, OFF_SCREEN) else np.floor(positions) % size


def make(size, rows, impl, **options):
    """These charges, or the nearest that the implementation claims it can draw."""
    rows = np.reshape(rows, (-1, 3))
    each = rows[:, 2] if can(impl, NEGATIVE) else np.abs(rows[:, 2])
    return fx.Blobs(size, within_reach(impl, size, rows[:, :2]), each, impl=impl, **options)


@given(size=sizes, rows=charges)
def test_any_charges(blob_impl, size, rows):
    assert_right(make(size, rows, blob_impl))


@fewer
@given(size=sizes, count=st.integers(0, 17), strength=st.floats(0, 3000), seed=st.integers(0, 99))
def test_equal_charges_that_move_and_then_change(blob_impl, size, count, strength, seed):
    random = np.random.default_rng(seed)
    blobs = fx.Blobs(size, random.uniform(0, size, (count, 2)), strength, impl=blob_impl)
    assert_right(blobs)
    blobs.positions = within_reach(blob_impl, size, random.uniform(-5, np.add(size, 5), (count, 2)))
    assert_right(blobs)
    if can(blob_impl, CHANGING_STRENGTHS):
        blobs.strengths[::2] *= -0.7 if can(blob_impl, NEGATIVE) else 0.7
        assert_right(blobs)
        blobs.strengths[::2] = 0
        assert_right(blobs)
        blobs.strengths = strength
        assert_right(blobs)


@fewer
@given(size=sizes, rows=charges, seed=st.integers(0, 99), palette=st.sampled_from(["red", "slime"]))
def test_truecolor(blob_impl, size, rows, seed, palette):
    rows = rows if can(blob_impl, CHANGING_STRENGTHS) else rows[:6]
    colors = np.random.default_rng(seed).choice([0, 1, 90, 201, 255], (len(rows), 3))
    assert_right(make(size, rows, blob_impl, colors=colors, palette=palette))


@pytest.mark.parametrize("impl", [name for name in CATALOG if can(name, SUBPIXEL)])
@given(size=sizes, rows=charges)
def test_subpixel(impl, size, rows):
    assert_right(make(size, rows, impl, subpixel=True))


@pytest.mark.parametrize("impl", [name for name in CATALOG if can(name, OFF_SCREEN)])
@fewer
@given(size=sizes, rows=charges, offset=st.tuples(coordinates, coordinates), zoom=zooms)
def test_any_camera(impl, size, rows, offset, zoom):
    blobs = make(size, rows, impl, subpixel=can(impl, SUBPIXEL) and len(rows) % 2 == 0)
    assert_right(blobs, np.clip(offset, -1e6, 1e6), zoom)


@pytest.mark.parametrize(
    ("impl", "feature"),
    [(name, feature) for name in CATALOG for feature in sorted(ALL - CATALOG[name].features)],
)
def test_what_it_cannot_do_is_refused_by_name(impl, feature):
    frame = np.zeros((9, 16), np.uint8)
    with pytest.raises(ValueError, match=f"{impl} cannot do {feature}"):
        each = [90, -5 if feature == NEGATIVE else 0]
        blobs = fx.Blobs((16, 9), [(3, 3), (15, 8)], each, subpixel=feature == SUBPIXEL, impl=impl)
        blobs.positions[1, 0] += feature == OFF_SCREEN
        blobs.strengths[0] += feature == CHANGING_STRENGTHS
        blobs.draw(frame)
    assert not frame.any()


@pytest.mark.parametrize(
    ("count", "spread", "strength"),
    [(3000, 1, 0.3), (3000, 1, (0, 0.6)), (300, 0, 4.3), (300, 0, 1286), (300, 0, (-900, 905))],
)
def test_crowds(blob_impl, count, spread, strength):
    random = np.random.default_rng(1)
    positions = (11, 7) + spread * random.uniform(-12, 12, (count, 2))
    rows = np.c_[positions, random.uniform(*np.broadcast_to(strength, 2), count)]
    if np.ndim(strength) and not can(blob_impl, CHANGING_STRENGTHS):
        with pytest.raises(ValueError, match=f"{blob_impl} cannot hold more than 24 different"):
            make((23, 15), rows, blob_impl)
    else:
        assert_right(make((23, 15), rows, blob_impl))


@pytest.mark.parametrize(("impl", "count"), [("cython-int16", 512), ("cython-int32", 4113)])
def test_integer_rungs_refuse_what_would_overflow(impl, count):
    assert_right(fx.Blobs((9, 7), np.ones((count - 1, 2)), impl=impl))
    with pytest.raises(ValueError, match=f"{impl} cannot hold so many charges"):
        fx.Blobs((9, 7), np.ones((count, 2)), impl=impl)


@pytest.mark.parametrize("count", range(1, 10))
def test_bytes_are_within_a_level_and_neither_darker_nor_brighter(count):
    random = np.random.default_rng(count)
    for places in 1, 2, count:  # Charges that share a place round alike, so their errors add up.
        positions = np.resize(random.uniform(0, (203, 121), (places, 2)), (count, 2))
        blobs = fx.Blobs((203, 121), positions, random.uniform(50, 2500), impl="cython-bytes")
        errors = draw(blobs).astype(int) - BlobReference(blobs).levels[0]
        assert np.abs(errors).max() <= 1
    assert abs(errors.mean()) < 0.2


@pytest.mark.parametrize("huge", [1e7, 1e11, 1e13, 1e40, 1e300])
def test_huge_charges(blob_impl, huge):
    assert_right(make((21, 12), [(5, 5, huge), (15, 5, -huge), (9, 9, 300)], blob_impl))
    assert_right(make((21, 12), [(huge, 5, 90 * huge), (9, 9, 300)], blob_impl))


def test_the_classic_programs_frames(blob_impl):
    blobs = fx.Blobs((320, 200), CLASSIC["positions"][0], impl=blob_impl)
    for positions, levels in zip(CLASSIC["positions"], CLASSIC["levels"], strict=True):
        blobs.positions = positions
        error = draw(blobs).astype(int) - levels
        if CATALOG[blob_impl].exact:
            assert np.abs(error).max() <= 1
        else:
            assert np.abs(error).max() <= 13
            assert 10 * np.log10(255**2 / np.mean(error**2)) >= 52


def test_the_scene_follows_the_classic_orbits():
    for index, positions in zip(CLASSIC["index"], CLASSIC["positions"], strict=True):
        blobs = fx.create("blobs")
        blobs.step(index / 60)
        assert np.abs(np.floor(blobs.positions) - positions).max() <= 1


def test_the_classic_palette():
    assert np.array_equal(
        fx.create("blobs").palette[:, :3], np.rint(CLASSIC["palette_6bit"] / 63 * 255)
    )


@pytest.mark.parametrize("impl", THREADED)
@pytest.mark.parametrize(("scene", "count"), [("blobs", 40), ("blobs-truecolor", 5)])
def test_threads_do_not_change_the_picture(scene, count, impl):
    one, two = (fx.create(scene, impl, (503, 301), count, threads=n) for n in (1, 2))
    assert np.array_equal(draw(one), draw(two))


@pytest.mark.parametrize(("size", "count"), [((320, 200), 6), ((800, 600), 64), ((500, 90), 2000)])
def test_the_scene_is_neither_washed_out_nor_dark(size, count):
    levels = draw(fx.create("blobs", size=size, count=count))
    assert np.mean(levels == 255) < 0.15
    assert 50 < levels.mean() < 170


def test_every_record_descends_from_the_plain_formula():
    for record in CATALOG.values():
        while record.parent:
            assert record.change
            record = CATALOG[record.parent]
        assert record.name == "python-loops"
