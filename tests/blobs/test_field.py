"""What `Blobs` adds to its kernels: the camera, alpha in truecolor, and copies."""

import copy
import itertools
import pickle
import sys

import numpy as np
import pygame
import pytest

import fx

SIZE = WIDTH, HEIGHT = 70, 40
POSITIONS = np.array([(20.7, 20.2), (45.5, 15.9), (130, -20)])
COLORS = ["red", (0, 90, 255), "white"]
CLEAR_TO_SOLID = [(9, 9, 9, 0), (9, 9, 9, 255)]


def drawn(blobs, channels=(), **options):
    frame = np.zeros((HEIGHT, WIDTH, *channels), np.uint8)
    blobs.draw(frame, **options)
    return frame.astype(int)


@pytest.mark.parametrize("impl", ["auto", "cython-bytes", "cython-fixed", "numpy-fixed"])
@pytest.mark.parametrize("offset", [(11, 7), pygame.Vector2(90.9, -30.1)])
def test_an_offset_shows_that_part_of_a_larger_picture(impl, offset):
    y, x = np.ogrid[:HEIGHT, :WIDTH]
    x, y = x + np.floor(offset[0]), y + np.floor(offset[1])
    total = sum(400 / np.maximum(np.hypot(x - a, y - b), 1) for a, b in np.floor(POSITIONS))
    blobs = fx.Blobs(SIZE, POSITIONS, 400, impl=impl)
    assert np.abs(drawn(blobs, offset=offset) - total.clip(0, 255).astype(int)).max() <= 1
    assert np.array_equal(blobs.positions, POSITIONS)


def test_a_subpixel_offset_keeps_its_fraction():
    options = {"subpixel": True, "impl": "cython-direct"}
    moved = fx.Blobs(SIZE, POSITIONS - (0.5, 3.25), 400, **options)
    blobs = fx.Blobs(SIZE, POSITIONS, 400, **options)
    assert np.array_equal(drawn(blobs, offset=(0.5, 3.25)), drawn(moved))


@pytest.mark.parametrize("offset", [(np.nan, 0), (0, -1e308), (1, 2, 3), 4])
def test_a_bad_offset_is_named(offset):
    with pytest.raises((TypeError, ValueError), match="offset"):
        drawn(fx.Blobs(SIZE, POSITIONS), offset=offset)


@pytest.mark.parametrize("impl", ["auto", "python-direct", "numpy-fixed", "cython-bytes"])
@pytest.mark.parametrize("zoom", [0.25, 2, 3])
def test_zoom_magnifies_the_picture_about_the_offset(impl, zoom):
    charges, offset = np.array([(20, 20), (44, 16), (132, -20)]), (8, 12)
    y, x = np.ogrid[:HEIGHT, :WIDTH]
    x, y = x / zoom + offset[0], y / zoom + offset[1]
    total = sum(400 / np.maximum(np.hypot(x - a, y - b), 1 / zoom) for a, b in charges)
    frame = drawn(fx.Blobs(SIZE, charges, 400, impl=impl), offset=offset, zoom=zoom)
    assert np.abs(frame - total.clip(0, 255).astype(int)).max() <= 1


def test_a_zoomed_camera_moves_all_the_blobs_together():
    blobs = fx.Blobs(SIZE, POSITIONS, 400, impl="cython-direct")
    still = drawn(blobs, zoom=1.3)
    for x in np.linspace(0.1, 3, 9):
        shift = int(x * 1.3)
        moved = drawn(blobs, offset=(x, 0), zoom=1.3)
        assert np.array_equal(moved[:, : WIDTH - shift], still[:, shift:])


@pytest.mark.parametrize("zoom", [0, -1, 65, np.nan, "2", (1, 2)])
def test_a_bad_zoom_is_named(zoom):
    with pytest.raises((TypeError, ValueError), match="zoom"):
        drawn(fx.Blobs(SIZE, POSITIONS), zoom=zoom)


def test_zoom_at_the_ends_of_the_floats():
    assert np.unique(drawn(fx.Blobs(SIZE, [(1e308, 0)], 1e308), zoom=64)) in ([0], [1])
    with pytest.raises(ValueError, match="strengths times zoom must be finite"):
        drawn(fx.Blobs(SIZE, [(0, 0)], 1e308), zoom=64)


def test_a_rung_whose_table_holds_the_strengths_refuses_zoom_by_name():
    with pytest.raises(ValueError, match="cython-int16 cannot do zoom"):
        drawn(fx.Blobs(SIZE, POSITIONS[:2], impl="cython-int16"), zoom=0.5)


def interrupted(action, lines):
    """Press Ctrl-C after so many lines of Python, and say whether that came in time."""

    def trace(frame, event, _):
        nonlocal lines
        lines -= event == "line"
        if lines < 0:
            raise KeyboardInterrupt
        return trace

    sys.settrace(trace)
    try:
        action()
    except KeyboardInterrupt:
        return True
    finally:
        sys.settrace(None)
    return False


@pytest.mark.parametrize("impl", ["auto", "cython-bytes", "cython-fixed", "cython-two-level"])
def test_ctrl_c_leaves_blobs_that_draw_as_their_copy_does(impl):
    def change():
        blobs.palette = CLEAR_TO_SOLID
        blobs.strengths = 250
        drawn(blobs, [4])
        drawn(blobs, [4])

    for lines in itertools.count():
        blobs = fx.Blobs(SIZE, POSITIONS[:2], 400, COLORS[:2], impl=impl)
        if not interrupted(change, lines):
            break
        assert np.abs(drawn(blobs, [4]) - drawn(copy.copy(blobs), [4])).max() <= 1


@pytest.mark.parametrize("assigned", [False, True])
def test_truecolor_takes_the_alpha_that_the_uncoloured_blobs_have(assigned):
    palette = "classic" if assigned else CLEAR_TO_SOLID
    blobs = fx.Blobs(SIZE, POSITIONS, 400, COLORS, palette)
    blobs.palette = CLEAR_TO_SOLID
    frame = drawn(blobs, [4])
    plain = drawn(fx.Blobs(SIZE, POSITIONS, 400, impl="python-direct"))
    opaque = drawn(fx.Blobs(SIZE, POSITIONS, 400, COLORS, impl="python-direct"), [4])
    assert np.abs(frame[..., 3] - plain).max() <= 1
    assert np.abs(frame[..., :3] - opaque[..., :3]).max() <= 1

    layer = pygame.Surface(SIZE, pygame.SRCALPHA)
    blobs.draw(layer)
    assert np.array_equal(pygame.surfarray.array_alpha(layer).T, frame[..., 3])
    assert np.array_equal(drawn(blobs, [3]), frame[..., :3])
    with pytest.raises(ValueError, match="truecolor has no 8-bit form"):
        drawn(blobs)
    blobs.palette = "fire"
    assert drawn(blobs, [4])[..., 3].min() == 255


def test_alpha_in_colors_is_refused():
    with pytest.raises(ValueError, match="colors must be opaque"):
        fx.Blobs(SIZE, [(1, 1)], colors=[(255, 0, 0, 128)])


@pytest.mark.parametrize("clone", [copy.copy, lambda blobs: pickle.loads(pickle.dumps(blobs))])
@pytest.mark.parametrize("scene", ["blobs", "blobs-truecolor"])
def test_a_copy_goes_on_alike_and_apart(scene, clone):
    blobs = fx.create(scene, size=SIZE, palette=CLEAR_TO_SOLID)
    blobs.step(0.4)
    before, twin = drawn(blobs, [4]), clone(blobs)
    twin.step(0.3)
    assert np.array_equal(drawn(blobs, [4]), before)
    blobs.step(0.3)
    assert np.array_equal(drawn(twin, [4]), drawn(blobs, [4]))
    assert not np.array_equal(drawn(twin, [4]), before)
