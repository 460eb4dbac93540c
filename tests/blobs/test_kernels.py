"""Every implementation against the float64 formula."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fx
from fx.blobs.catalog import CATALOG
from fx.blobs.judge import BlobReference

CLASSIC = np.load(Path(__file__).parents[1] / "data" / "classic_blobs.npz")

sizes = st.tuples(st.integers(1, 45), st.integers(1, 30))
coordinates = st.floats(-3, 48) | st.floats(-500, 500) | st.floats(-1e30, 1e30)
strengths = st.just(0.0) | st.floats(0, 2000) | st.floats(-2000, 2000) | st.floats(-1e9, 1e9)
charges = st.lists(st.tuples(coordinates, coordinates, strengths), max_size=9)


def draw(blobs):
    frame = np.full(blobs.size[::-1], 0xA5, np.uint8 if blobs.colors is None else np.uint32)
    blobs.draw(frame)
    return frame


def assert_right(blobs):
    verdict = BlobReference(blobs).judge(draw(blobs), CATALOG[blobs.impl].exact)
    assert verdict.problem is None


def make(size, rows, **options):
    rows = np.reshape(rows, (-1, 3))
    return fx.Blobs(size, rows[:, :2], rows[:, 2], **options)


@given(size=sizes, rows=charges)
def test_any_charges(blob_impl, size, rows):
    assert_right(make(size, rows, impl=blob_impl))


@given(size=sizes, count=st.integers(0, 14), strength=st.floats(0, 3000), seed=st.integers(0, 99))
def test_equal_charges_that_move_and_then_change(blob_impl, size, count, strength, seed):
    random = np.random.default_rng(seed)
    blobs = fx.Blobs(size, random.uniform(0, size, (count, 2)), strength, impl=blob_impl)
    assert_right(blobs)
    blobs.positions[:] = random.uniform(-5, np.add(size, 5), (count, 2))
    assert_right(blobs)
    blobs.strengths[::2] *= -0.7
    assert_right(blobs)
    blobs.strengths = strength
    assert_right(blobs)


@given(size=sizes, rows=charges, seed=st.integers(0, 99))
def test_truecolor(blob_impl, size, rows, seed):
    colors = np.random.default_rng(seed).integers(0, 256, (len(rows), 3))
    assert_right(make(size, rows, colors=colors, impl=blob_impl))


@given(size=sizes, rows=charges)
def test_subpixel_is_right_or_refused_by_name(blob_impl, size, rows):
    if "subpixel" in CATALOG[blob_impl].features:
        assert_right(make(size, rows, subpixel=True, impl=blob_impl))
    else:
        with pytest.raises(ValueError, match=f"{blob_impl} cannot do subpixel"):
            make(size, rows, subpixel=True, impl=blob_impl)


@pytest.mark.parametrize(
    ("count", "spread", "strength"),
    [(3000, 1, 0.3), (3000, 1, (0, 0.6)), (300, 0, 4.3), (300, 0, 1286), (300, 0, (-900, 905))],
)
def test_crowds(blob_impl, count, spread, strength):
    random = np.random.default_rng(1)
    positions = (11, 7) + spread * random.uniform(-12, 12, (count, 2))
    each = random.uniform(*np.broadcast_to(strength, 2), count)
    assert_right(fx.Blobs((23, 15), positions, each, impl=blob_impl))


@pytest.mark.parametrize("huge", [1e7, 1e11, 1e13, 1e40, 1e300])
def test_huge_charges(blob_impl, huge):
    assert_right(make((21, 12), [(5, 5, huge), (15, 5, -huge), (9, 9, 300)], impl=blob_impl))
    assert_right(make((21, 12), [(huge, 5, 90 * huge), (9, 9, 300)], impl=blob_impl))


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


@pytest.mark.parametrize("impl", [name for name in CATALOG if name.startswith("cython")])
@pytest.mark.parametrize("scene", ["blobs", "blobs-truecolor"])
def test_threads_do_not_change_the_picture(scene, impl):
    one, two = (fx.create(scene, impl, (803, 601), 40, threads=n) for n in (1, 2))
    assert np.array_equal(draw(one), draw(two))


@pytest.mark.parametrize(("size", "count"), [((320, 200), 6), ((800, 600), 64), ((500, 90), 2000)])
def test_the_scene_is_neither_washed_out_nor_dark(size, count):
    levels = draw(fx.create("blobs", size=size, count=count))
    assert np.mean(levels == 255) < 0.15
    assert 50 < levels.mean() < 170
