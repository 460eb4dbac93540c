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
TUNED = ["cython-bands", "cython-int16", "cython-tiles"]
fewer = settings(max_examples=math.ceil(settings().max_examples / 2))

sizes = st.tuples(st.integers(1, 70) | st.sampled_from([16, 64]), st.integers(1, 75))
coordinates = st.floats(-20, 80).map(lambda x: round(x, 9)) | st.sampled_from([-1e30, 300, 1e300])
radii = st.integers(0, 20) | st.floats(1e-6, 40) | st.sampled_from([1e-300, 300.5])
strengths = st.floats(0, 400) | st.floats(-400, 400) | st.floats(-1e6, 1e6)
zooms = st.just(1) | st.floats(1 / 64, 3)
offsets = st.tuples(st.integers(-99, 99), st.integers(-99, 99)).map(lambda xy: np.divide(xy, 8))


def draw(goo, offset=(0, 0), dtype=np.uint8, zoom=1):
    frame = np.full(goo.size[::-1], 0xA5 if dtype is np.uint8 else 0xFF000000, dtype)
    goo.draw(frame, offset, zoom)
    return frame


def assert_right(goo, offset=(0, 0), dtype=np.uint8, zoom=1):
    verdict = GooJudge(goo, None, offset, zoom).judge(None, goo, draw(goo, offset, dtype, zoom))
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
@given(
    sizes,
    st.lists(st.tuples(coordinates, coordinates), max_size=9),
    radii,
    strengths,
    offsets,
    zooms,
)
@example((1, 1), [], 0, 0, (0, 0), 1)
def test_like_drops(impl, size, positions, radius, strength, offset, zoom):
    assert_right(Goo(size, positions, radius, strength, impl=impl), offset, zoom=zoom)


@pytest.mark.parametrize("impl", ANY_DROPS)
@fewer
@given(
    sizes,
    st.lists(st.tuples(coordinates, coordinates, radii, strengths), max_size=9),
    st.booleans(),
    offsets,
    zooms,
)
def test_mixed_drops_in_colour(impl, size, rows, subpixel, offset, zoom):
    rows = np.reshape(rows, (-1, 4))
    colors = np.random.default_rng(len(rows)).integers(0, 256, (len(rows), 3))
    goo = Goo(size, rows[:, :2], rows[:, 2], rows[:, 3], colors, subpixel=subpixel, impl=impl)
    assert_right(goo, offset, np.uint8, zoom)
    assert_right(goo, offset, np.uint32, zoom)


@pytest.mark.parametrize("impl", TUNED)
@given(
    sizes,
    st.integers(0, 2**32),
    st.sampled_from([1, 9, 33, 45, 150, 700]),
    st.sampled_from([0.4, 3, 14, 40]),
    st.sampled_from([0.3, 5, 120, 255, 256, 510, 1020, 1021]),
    st.sampled_from(["alike", "subpixel", "mixed"]),
    st.sampled_from(["slime", "gray"]),
)
def test_every_method_of_the_tuned_kernel(impl, size, seed, count, radius, strength, kind, palette):
    """Positive drops, at the counts and strengths where it changes its way of adding."""
    random = np.random.default_rng(seed)
    positions = random.uniform(-radius, np.add(size, radius), (count, 2))
    if kind == "mixed":
        radius, strength = random.uniform(0, [[radius], [strength]], (2, count))
    colors = random.integers(0, 2, (count, 3)) * 255
    goo = Goo(size, positions, radius, strength, colors, palette, kind == "subpixel", impl)
    assert_right(goo)
    assert_right(goo, dtype=np.uint32)


@pytest.mark.parametrize("largest", [255, 510, 1020])
@pytest.mark.parametrize("count", [32, 40, 64, 80, 160, 161, 300])
def test_rounding_that_all_goes_one_way_stays_within_a_level(largest, count):
    """The drops coincide, so their errors add up. One far away sets the unit of the 16 bits."""
    for total in 1.3, 60.7, 254.2:
        strengths = [total / count] * count + [largest]
        assert_right(Goo((48, 32), [(20, 16)] * count + [(47, 0)], [15] * count + [1], strengths))


@pytest.mark.parametrize("subpixel", [False, True])
def test_the_hue_of_a_huge_crowd(subpixel):
    colors = np.resize([(255, 255, 0), (255, 0, 90)], (9_000, 3))
    goo = Goo((9, 9), [(4, 4)] * len(colors), 6, 100, colors, subpixel=subpixel)
    assert_right(goo, dtype=np.uint32)


def test_zoom_is_drawing_a_larger_world():
    positions, radii = np.array([(9, 7), (20, 12), (31, 3)]), np.array([9, 4, 6.5])
    larger = Goo((80, 50), (positions - (4, 2)) * 3, radii * 3)
    assert np.array_equal(draw(Goo((80, 50), positions, radii), (4, 2), zoom=3), draw(larger))


@pytest.mark.parametrize("impl", CATALOG)
def test_the_largest_drop_at_the_largest_zoom(impl):
    goo = Goo((40, 20), [(0.2, 0.1), (700, 0)], 1024, 120.5, impl=impl)
    if impl in ANY_DROPS:
        assert_right(goo, zoom=64)
    else:
        with pytest.raises(ValueError, match=r"radius \* zoom must be at most 1,024 for a table"):
            draw(goo, zoom=64)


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


@pytest.mark.parametrize("subpixel", [False, True])
def test_a_dense_crowd_of_small_drops_that_fills_no_tile(subpixel):
    positions = np.random.default_rng(2).uniform(-4, (40, 14), (6000, 2))
    assert_right(Goo((37, 11), positions, 3.2, 2.1, subpixel=subpixel))


@pytest.mark.parametrize("impl", ANY_DROPS)
def test_strong_drops_that_cancel(impl):
    strengths = [1e6] * 40 + [100.5] + [-1e6] * 40
    assert_right(Goo((20, 20), [(9, 9)] * 81, 8, strengths, impl=impl))


@pytest.mark.parametrize("radius", [1e-300, 1, 8, 8.5, 9, 17, 256, 256.5, 1024])
def test_stamps_of_every_width_at_every_place_in_a_tile(radius):
    places = [(n * 17, n * 9) for n in range(-2, 18)] * 2 + [(262, 138)]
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
