"""Every implementation of goo against the float64 formula."""

import math

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import fx
from fx.goo.field import Goo
from fx.goo.suite.catalog import CATALOG, FASTEST
from fx.goo.suite.judge import GooJudge

ANY_DROPS = [name for name, record in CATALOG.items() if "mixed drops" in record.features]
TUNED = ["cython-bands", "cython-tiles"]
fewer = settings(max_examples=math.ceil(settings().max_examples / 2))

sizes = st.tuples(st.integers(1, 70), st.integers(1, 75))
coordinates = st.floats(-20, 80).map(lambda x: round(x, 9)) | st.sampled_from([-1e30, 300, 1e300])
radii = st.integers(0, 20) | st.floats(1e-6, 40) | st.sampled_from([1e-300, 300.5])
strengths = st.floats(0, 400) | st.floats(-400, 400) | st.floats(-1e6, 1e6)
offsets = st.tuples(st.integers(-99, 99), st.integers(-99, 99)).map(lambda xy: np.divide(xy, 8))


def draw(goo, offset=(0, 0), dtype=np.uint8):
    frame = np.full(goo.size[::-1], 0xA5 if dtype is np.uint8 else 0xFF000000, dtype)
    goo.draw(frame, offset)
    return frame


def assert_right(goo, offset=(0, 0), dtype=np.uint8):
    verdict = GooJudge(goo, offset=offset).judge(None, goo, draw(goo, offset, dtype))
    assert verdict.problem is None


def test_the_judge_against_levels_worked_out_by_hand():
    goo = Goo((30, 9), [(4.9, 4), (8, 4), (25, 4)], [4, 4, 2], [128, 64, 300])
    row = GooJudge(goo).levels[4]
    # 128 * (3/4)^3 = 54, 64 * (3/4)^3 = 27, and 300 * (3/4)^3 = 126.6
    assert [row[x] for x in (0, 2, 4, 6, 8, 12, 24, 25)] == [0, 54, 128, 81, 64, 0, 126, 255]


@pytest.mark.parametrize("dtype", [np.uint8, np.uint32])
@pytest.mark.parametrize(
    "fault", [{"positions": [(21, 20)]}, {"strengths": 204}, {"radius": 14.5}, {"positions": []}]
)
def test_the_judge_finds_small_faults(fault, dtype):
    right = {"size": (40, 40), "positions": [(20, 20)], "radius": 15, "strengths": 200}
    frame = draw(Goo(**right | fault), dtype=dtype)
    assert "wrong pixel" in GooJudge(Goo(**right)).judge(None, None, frame).problem


@pytest.mark.parametrize("impl", CATALOG)
@fewer
@given(sizes, st.lists(st.tuples(coordinates, coordinates), max_size=9), radii, strengths, offsets)
@example((1, 1), [], 0, 0, (0, 0))
def test_like_drops(impl, size, positions, radius, strength, offset):
    assert_right(Goo(size, positions, radius, strength, impl=impl), offset)


@pytest.mark.parametrize("impl", ANY_DROPS)
@fewer
@given(
    sizes,
    st.lists(st.tuples(coordinates, coordinates, radii, strengths), max_size=9),
    st.booleans(),
    offsets,
)
def test_mixed_drops_in_colour(impl, size, rows, subpixel, offset):
    rows = np.reshape(rows, (-1, 4))
    colors = np.random.default_rng(len(rows)).integers(0, 256, (len(rows), 3))
    goo = Goo(size, rows[:, :2], rows[:, 2], rows[:, 3], colors, subpixel=subpixel, impl=impl)
    assert_right(goo, offset)
    assert_right(goo, offset, np.uint32)


@pytest.mark.parametrize("impl", sorted(CATALOG.keys() - ANY_DROPS))
def test_tables_refuse_by_name(impl):
    with pytest.raises(ValueError, match=f"{impl} cannot do subpixel"):
        Goo((9, 9), [(1, 1)], subpixel=True, impl=impl)
    with pytest.raises(ValueError, match=f"{impl} cannot do mixed drops"):
        Goo((9, 9), [(1, 1)], impl=impl).radius = [3]


@pytest.mark.parametrize("impl", [name for name in CATALOG if not name.startswith("python")])
@pytest.mark.parametrize(
    ("count", "spread", "strength"),
    # The first rounds to nothing in 16 bits. The last two saturate some tiles and not others.
    [(1500, 0, 0.0019), (500, 0, 0.502), (300, 9, 3), (900, 12, 255), (900, 3, 20)],
)
def test_crowds(impl, count, spread, strength):
    positions = np.random.default_rng(1).normal(30, spread, (count, 2))
    assert_right(Goo((67, 59), positions, 14, strength, impl=impl))


@pytest.mark.parametrize("impl", ANY_DROPS)
def test_strong_drops_that_cancel(impl):
    strengths = [1e6] * 40 + [100.5] + [-1e6] * 40
    assert_right(Goo((20, 20), [(9, 9)] * 81, 8, strengths, impl=impl))


@pytest.mark.parametrize("radius", [1e-300, 1, 8, 8.5, 9, 17, 256, 256.5, 1024])
def test_stamps_of_every_width_at_every_place_in_a_tile(radius):
    places = [(n * 17, n * 9) for n in range(-2, 18)] + [(262, 138)]
    assert_right(Goo((263, 139), places, radius, 12.3))


@pytest.mark.parametrize("impl", TUNED)
@pytest.mark.parametrize("dtype", [np.uint8, np.uint32])
def test_threads_do_not_change_the_picture(impl, dtype):
    one, two = (fx.create("goo", impl, (803, 601), 2000, threads=n) for n in (1, 2))
    for goo in one, two:
        goo.step(1)
    assert np.array_equal(draw(one, dtype=dtype), draw(two, dtype=dtype))
    assert draw(one).any()


@pytest.mark.parametrize(("size", "count"), [((320, 200), 300), ((800, 600), 9000)])
def test_the_scene_is_neither_flooded_nor_empty(size, count):
    goo = fx.create("goo", FASTEST, size, count)
    for _ in range(3):
        goo.step(1)
    levels = draw(goo)
    assert 0.97 * count <= len(goo) <= count
    assert np.mean(levels == 255) < 0.25
    assert 0.15 < np.mean(levels > 100) < 0.6
