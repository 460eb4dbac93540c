"""The public class: its targets, settings and errors."""

import copy
import itertools
import pickle
import sys

import numpy as np
import pygame
import pytest

from fx.goo.field import Goo
from fx.goo.suite.judge import GooJudge

SIZE = (603, 45)  # Wider than the brush takes at once.
RANDOM = np.random.default_rng(0)
POSITIONS = [*RANDOM.uniform(-10, (610, 55), (40, 2)), *[(300, 20), (320, 20), (340, 20)] * 6]
COLORS = RANDOM.integers(0, 256, (len(POSITIONS), 3))
BACKGROUND = RANDOM.integers(0, 256, (*SIZE[::-1], 3), np.uint8)
WATER = [(0, 0, 90, 0), (40, 90, 255, 200)]

impls = pytest.mark.parametrize("impl", ["auto", "cython-table"])
styles = pytest.mark.parametrize(
    "style",
    [
        {},
        {"palette": WATER},
        {"palette": "fire"},
        {"colors": COLORS},
        {"colors": COLORS, "palette": WATER},
    ],
)


def rgb(surface):
    return pygame.surfarray.array3d(surface).swapaxes(0, 1)


def backdrop(*args):
    surface = pygame.Surface(SIZE, *args)
    surface.blit(pygame.surfarray.make_surface(BACKGROUND.swapaxes(0, 1)), (0, 0))
    return surface


def levels(goo, **options):
    frame = np.full(goo.size[::-1], 0xA5, np.uint8)
    goo.draw(frame, **options)
    return frame


def colour_targets():
    """Each holds the background, and comes with a way to read it."""
    for args in (
        (0, 32),
        (0, 24),
        (pygame.SRCALPHA, 32),
        (0, 32, (255 << 24, 255 << 16, 255 << 8, 0)),
    ):
        yield backdrop(*args), rgb
    rgba = np.dstack([BACKGROUND, np.full(SIZE[::-1], 255, np.uint8)])
    for array in BACKGROUND.copy(), rgba.copy(), np.asfortranarray(rgba), rgba.repeat(2, 1)[:, ::2]:
        yield array, lambda array: array[..., :3]
    words = rgba[..., [2, 1, 0, 3]].copy().view(np.uint32)[..., 0]
    yield words, lambda words: words[..., None].view(np.uint8)[..., 2::-1]


@impls
@styles
def test_every_colour_target(impl, style):
    goo = Goo(SIZE, POSITIONS, impl=impl, **style)
    judge = GooJudge(goo, offset=(7, -3))
    for target, read in colour_targets():
        goo.draw(target, offset=(7, -3))
        assert judge.judge_colors(read(target), BACKGROUND).problem is None


@styles
def test_a_layer_blitted_looks_as_drawing_on_the_background_does(style):
    goo, direct, layered = Goo(SIZE, POSITIONS, **style), backdrop(), backdrop()
    layer = pygame.Surface(SIZE, pygame.SRCALPHA)
    for target in direct, layer:
        goo.draw(target)
        goo.draw(target, offset=(9, 4))
    layered.blit(layer, (0, 0))
    assert np.abs(rgb(direct).astype(int) - rgb(layered)).max() <= 3


@impls
@styles
@pytest.mark.parametrize("depth", [24, 32])
@pytest.mark.parametrize("clip", [(5, 3, 530, 33), (311, 17, 1, 1), (0, 0, 0, 0)])
def test_a_clip_rect_only_hides(impl, style, depth, clip):
    goo = Goo(SIZE, POSITIONS, impl=impl, **style)
    whole, clipped, expected = (backdrop(0, depth) for _ in range(3))
    clipped.set_clip(clip)
    goo.draw(whole)
    goo.draw(clipped)
    expected.blit(whole, clip, clip)
    assert np.array_equal(rgb(clipped), rgb(expected))


@impls
def test_8_bit_targets_get_levels(impl):
    goo = Goo(SIZE, POSITIONS, impl=impl)
    surface, transposed = pygame.Surface(SIZE, 0, 8), np.empty(SIZE, np.uint8).T
    goo.draw(surface)
    goo.draw(transposed)
    assert np.array_equal(pygame.surfarray.array2d(surface).T, levels(goo))
    assert np.array_equal(transposed, levels(goo))
    assert np.array_equal(rgb(surface), goo.palette[levels(goo), :3])


@pytest.mark.parametrize("subpixel", [False, True])
@pytest.mark.parametrize("clip", [(0, 0, 64, 100), (0, 20, 64, 70), (16, 0, 48, 100)])
def test_levels_written_in_place_keep_to_the_clip_rect(subpixel, clip):
    goo = Goo((64, 100), RANDOM.uniform(0, (64, 100), (9, 2)), palette="gray", subpixel=subpixel)
    parent = pygame.Surface((90, 120), 0, 8)
    parent.set_palette(goo.palette)
    parent.fill(7)
    part = parent.subsurface((5, 3, 64, 100))
    part.set_clip(clip)
    goo.draw(part)
    expected = np.full((120, 90), 7)
    inside = np.s_[clip[1] : clip[1] + clip[3], clip[0] : clip[0] + clip[2]]
    expected[3:, 5:][inside] = levels(goo)[inside]
    assert np.array_equal(pygame.surfarray.array2d(parent).T, expected)


@impls
def test_a_new_palette_or_new_colours_show_on_the_next_frame(impl):
    goo = Goo(SIZE, POSITIONS, impl=impl)
    for name, value in (
        ("palette", WATER),
        ("colors", COLORS),
        ("palette", "fire"),
        ("colors", None),
    ):
        goo.draw(backdrop())
        setattr(goo, name, value)
        goo.draw(target := backdrop())
        assert GooJudge(goo).judge_colors(rgb(target), BACKGROUND).problem is None


def test_slime_leaves_empty_space_alone():
    goo, frame = Goo(SIZE, POSITIONS), np.full(SIZE[::-1], 0x00123456, np.uint32)
    goo.draw(frame)
    assert np.array_equal(frame == 0x00123456, goo.palette[levels(goo), 3] == 0)


def test_the_hue_is_weighted_by_what_each_drop_adds():
    goo = Goo((9, 9), [(4, 4)] * 3, 4, [150, 50, -40], [(200, 0, 0), (0, 0, 200), "white"])
    frame = np.zeros((9, 9, 3), np.uint8)
    goo.draw(frame)
    assert frame[4, 4].tolist() == [150, 0, 50]


def test_a_camera_far_from_the_origin():
    near, far = (Goo(SIZE, np.floor(POSITIONS) + shift) for shift in (0, 1e9))
    assert np.array_equal(levels(near), levels(far, offset=(1e9 + 0.9, 1e9)))


@pytest.mark.parametrize("kind", [np.array, np.asfortranarray, np.float32, np.int16, list])
def test_positions_take_any_length_and_are_copied(kind):
    goo = Goo(SIZE, [])
    for count in 5, 5, 40, 0, 3:
        wanted = np.floor(RANDOM.uniform(0, SIZE, (count, 2)))
        given = kind(wanted.copy())
        goo.positions = given
        given[:] = np.zeros((count, 2))
        assert np.array_equal(levels(goo), levels(Goo(SIZE, wanted)))


def test_drops_with_values_of_their_own_change_together():
    goo = Goo(SIZE, [(9, 9)], radius=[5], colors=["red"])
    with pytest.raises(ValueError, match=r"must hold 1 points, as radius does, not 2; update\(\)"):
        goo.positions = [(1, 1), (2, 2)]
    with pytest.raises(ValueError, match="as colors does"):
        goo.update([(1, 1), (2, 2)], radius=[3, 4])
    assert (goo.positions.tolist(), goo.radius.tolist()) == ([[9, 9]], [5])
    goo.update([(1, 1), (30, 20)], radius=[3, 4], colors=None)
    goo.radius[1] = 12
    assert np.array_equal(levels(goo), levels(Goo(SIZE, [(1, 1), (30, 20)], [3, 12])))


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("positions", np.array([[1, np.nan]]), "positions must be finite"),
        ("positions", np.zeros((1, 3)), r"positions must have shape \(n, 2\)"),
        ("radius", -1, "radius must be from 0 to 1,024"),
        ("radius", [2000], "radius must be from 0 to 1,024"),
        ("radius", [1, 2], "radius must be one number or have shape"),
        ("radius", "big", "radius must hold real numbers"),
        ("strengths", 1e7, "strengths must be from"),
        ("colors", ["red", "blue"], "one colour per drop"),
        ("colors", np.array([[0, 0, 256]]), "colors must be from 0 to 255"),
        ("colors", [(9, 9, 9, 100)], "colors must be opaque"),
        ("radii", 3, "no setting 'radii'"),
    ],
)
def test_a_bad_setting_is_refused_and_changes_nothing(name, value, message):
    goo = Goo(SIZE, [(9, 9)])
    before = levels(goo)
    with pytest.raises((ValueError, TypeError, AttributeError), match=message):
        setattr(goo, name, value)
    assert np.array_equal(levels(goo), before)


@pytest.mark.parametrize("name", ["positions", "radius", "strengths"])
def test_what_is_written_in_place_is_checked_when_drawn(name):
    goo = Goo(SIZE, [(9, 9)], [5], [200])
    getattr(goo, name)[0] = np.nan
    with pytest.raises(ValueError, match=f"{name} must be"):
        levels(goo)


@pytest.mark.parametrize("clone", [copy.copy, lambda goo: pickle.loads(pickle.dumps(goo))])
def test_a_copy_is_independent(clone):
    goo = Goo(SIZE, POSITIONS, np.arange(len(POSITIONS)) / 2, subpixel=True)
    twin, before = clone(goo), levels(goo)
    twin.positions[:] += 0.5
    assert np.array_equal(levels(goo), before)
    assert np.array_equal(levels(twin), levels(goo, offset=(-0.5, -0.5)))


def test_memory_follows_the_count():
    goo = Goo(SIZE, RANDOM.uniform(0, SIZE, (20_000, 2)))
    levels(goo)
    crowded = goo.nbytes
    goo.positions = POSITIONS
    levels(goo)
    assert goo.nbytes < crowded / 10


@pytest.mark.parametrize(("name", "value"), [("zoom", 0), ("zoom", "2"), ("offset", (np.nan, 0))])
def test_a_bad_camera_leaves_the_target_alone(name, value):
    frame = np.zeros(SIZE[::-1], np.uint8)
    with pytest.raises((ValueError, TypeError), match=f"{name} must be"):
        Goo(SIZE, POSITIONS).draw(frame, **{name: value})
    assert not frame.any()


def interrupted(action, after):
    """Press Ctrl-C once `action` has run this many lines of fx. Say whether it got that far."""
    lines = itertools.count()

    def trace(frame, event, _):
        if not frame.f_globals["__name__"].startswith("fx."):
            return None
        if event == "line" and next(lines) == after:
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


def settings_of(goo):
    return [
        np.array(value).tolist() for value in (goo.positions, goo.radius, goo.strengths, goo.colors)
    ]


@pytest.mark.parametrize("impl", ["auto", "numpy-direct"])
@pytest.mark.parametrize("count", [2, 3])
def test_ctrl_c_leaves_the_old_drops_or_the_new(impl, count):
    old = [(9, 9), (20, 12)], [5, 8], 200, ["red", "blue"]
    new = [(5, 6), (22, 9), (14, 14)][:count], [9, 4, 7][:count], [250, 90, 99][:count], None
    whole = [settings_of(Goo((30, 20), *each)) for each in (old, new)]
    for after in itertools.count():
        goo, target = Goo((30, 20), *old, impl=impl), pygame.Surface((30, 20))
        if not interrupted(lambda goo=goo, on=target: (goo.update(*new), goo.draw(on)), after):
            break
        assert settings_of(goo) in whole
        assert len(goo) == len(goo.positions)
        assert np.array_equal(levels(goo), levels(copy.copy(goo)))
    assert after > 20
