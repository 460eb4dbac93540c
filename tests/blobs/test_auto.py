"""What `auto` chooses, and when it chooses again."""

import numpy as np
import pytest

import fx
from fx.blobs.suite.judge import BlobReference

CLASSIC, SVGA = (320, 200), (800, 600)
MULTILEVEL, TWO_LEVEL = "cython-multilevel", "cython-two-level"


def make(size, count, strengths, **options):
    positions = np.random.default_rng(0).uniform(0, size, (count, 2))
    return fx.Blobs(size, positions, np.resize(strengths, count), threads=1, **options)


def play(blobs, frames, change=lambda frame: None):
    """The implementation that drew each frame, the first and the last of which are judged."""
    levels, names = np.empty(blobs.size[::-1], np.uint8), []
    for frame in range(frames):
        change(frame)
        blobs.draw(levels)
        names.append(blobs.impl)
        if frame in (0, frames - 1):
            assert BlobReference(blobs).judge(levels).problem is None
    return names


@pytest.mark.parametrize(
    ("size", "count", "strengths", "expected"),
    [
        (CLASSIC, 6, 1286, TWO_LEVEL),
        (CLASSIC, 64, 120, TWO_LEVEL),
        (SVGA, 6, 3200, TWO_LEVEL),
        (CLASSIC, 65, 120, MULTILEVEL),
        (CLASSIC, 6, [1286, -300], MULTILEVEL),
        (CLASSIC, 20, range(300, 320), MULTILEVEL),
        (CLASSIC, 1024, [8, -8], MULTILEVEL),
        (CLASSIC, 30_000, 1286, MULTILEVEL),
        (CLASSIC, 30_000, [1286, -1286], "numpy-fft"),
        ((64, 40), 10, [300, -100], "cython-mirrored"),
        ((64, 40), 200, 8, "cython-fixed"),
        # These saturate every pixel.
        (CLASSIC, 60, 3000, MULTILEVEL),
        ((64, 40), 12, 1286, MULTILEVEL),
        ((64, 40), 30_000, 1286, MULTILEVEL),
        ((1920, 1080), 6, 7700, MULTILEVEL),
    ],
)
def test_the_first_choice(size, count, strengths, expected):
    assert make(size, count, strengths).impl == expected


def test_subpixel_charges_get_no_table():
    assert make((16, 10), 2, 100, subpixel=True).impl == "cython-direct"
    assert make(CLASSIC, 6, 1286, subpixel=True).impl == MULTILEVEL


@pytest.mark.parametrize("parked", [False, True])
def test_charges_that_are_switched_off_and_on_again(parked):
    blobs = make((480, 270), 100, 80)
    places = blobs.positions.copy()
    assert play(blobs, 2) == [MULTILEVEL] * 2
    blobs.strengths = [600] * 12 + [0] * 88
    if parked:
        blobs.positions[12:] = -1000
    names = play(blobs, 70)
    assert (names[0], names[-1]) == (MULTILEVEL, TWO_LEVEL)
    blobs.positions, blobs.strengths = places, 80
    assert play(blobs, 1) == [MULTILEVEL]


def test_a_table_is_left_and_taken_up_again_at_once_as_the_camera_moves():
    blobs, levels = make(SVGA, 6, 3200), np.empty((600, 800), np.uint8)
    blobs.draw(levels)
    blobs.draw(levels, offset=(700, 0))
    held = blobs.nbytes
    assert blobs.impl == MULTILEVEL
    assert play(blobs, 1) == [TWO_LEVEL]
    assert blobs.nbytes == held


@pytest.mark.parametrize(
    ("size", "count", "before", "after"),
    [((64, 40), 200, "cython-fixed", "cython-mirrored"), (CLASSIC, 64, TWO_LEVEL, MULTILEVEL)],
)
def test_new_strengths_leave_a_table_that_holds_the_old(size, count, before, after):
    blobs = make(size, count, 8)
    assert play(blobs, 2) == [before] * 2
    blobs.strengths = 9
    assert play(blobs, 2) == [after] * 2


def test_a_charge_that_turns_negative():
    blobs = make(CLASSIC, 6, 1286)
    blobs.strengths[0] *= -1
    assert set(play(blobs, 70)) == {MULTILEVEL}


@pytest.mark.parametrize("period", [1, 30])
def test_pulsing_strengths_build_no_large_tables(period):
    blobs = make(SVGA, 6, 1286)

    def pulse(frame):
        blobs.strengths = 1200 + frame // period

    assert set(play(blobs, 90, pulse)) == {MULTILEVEL}


@pytest.mark.parametrize(("size", "expected"), [(CLASSIC, TWO_LEVEL), ((1280, 720), MULTILEVEL)])
def test_a_changing_zoom_holds_no_more_as_it_goes_on(size, expected):
    blobs, levels, held = make(size, 6, 1286), np.empty(size[::-1], np.uint8), []
    for _ in range(3):
        for zoom in np.geomspace(0.1, 10, 100):
            blobs.draw(levels, zoom=zoom)
            assert blobs.impl == expected
        held.append(blobs.nbytes)
    assert held[1] == held[2] < 1e6


def test_no_table_is_built_mid_game_that_would_stall_a_frame():
    size = (1920, 1080)
    blobs, levels = make(size, 64, 700), np.empty(size[::-1], np.uint8)
    blobs.strengths[1:] = 0
    for _ in range(100):
        blobs.draw(levels)
    assert (blobs.impl, blobs.nbytes < 1e6) == (MULTILEVEL, True)


def test_a_crowd_goes_to_the_transform_and_back():
    blobs = make((48, 32), 4000, 0.1)
    blobs.strengths = 1286
    assert play(blobs, 1) == [MULTILEVEL]
    blobs.strengths[::2] *= -1
    assert play(blobs, 20) == ["numpy-fft"] * 20
    blobs.strengths = 1286
    assert play(blobs, 1) == [MULTILEVEL]
