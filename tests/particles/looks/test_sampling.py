"""Sprites that grow, turn, vary and zoom, measured in the pictures that they give."""

import copy
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fx
from fx import Look

NOISE = np.random.default_rng(0).integers(1, 256, (5, 8, 4), np.uint8) | np.uint8([0, 0, 0, 255])
BAR = np.full((5, 16, 4), 255, np.uint8)
HAND = np.zeros((4, 30, 4), np.uint8)
HAND[:, 15:] = 255
BACKENDS = ["python-float-dynamic", "numpy-float-dynamic", "auto"]


def one(look, side=100, life=1, velocity=(0, 0), rotation=None, **settings):
    particles = fx.Particles((side, side), seed=0, **settings)
    particles.add([(side // 2, side // 2)], velocity, life, look, rotation=rotation)
    return particles


def picture(particles, **options):
    frame = np.zeros((*particles.size[::-1], 3), np.uint8)
    particles.draw(frame, **options)
    return frame


def film(particles, frames, dt=1 / 60):
    for _ in range(frames):
        yield picture(particles)
        particles.step(dt)


def lit(frame):
    rows, columns = frame.any(axis=2).nonzero()
    return frame[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


def centroid(frame):
    y, x = np.indices(frame.shape[:2]) + 0.5
    return np.array([np.average(x, weights=frame[..., 0]), np.average(y, weights=frame[..., 0])])


def direction(particles):
    """Of a HAND, in degrees."""
    x, y = centroid(picture(particles)) - np.floor(particles.positions[0])
    return math.degrees(math.atan2(y, x))


def apart(first, second):
    return abs((first - second + 180) % 360 - 180)


def in_cells(look, columns=20, **launch):
    """A system with a particle in the middle of each cell of 40 px, and a way to see the cells."""
    particles = fx.Particles((40 * columns, 400), seed=1)
    places = np.mgrid[20 : 40 * columns : 40, 20:400:40].reshape(2, -1).T
    particles.add(places, (0, 0), 1, look, **launch)

    def cells():
        return (
            picture(particles).reshape(10, 40, columns, 40, 3).swapaxes(1, 2).reshape(-1, 40, 40, 3)
        )

    return particles, cells


def directions(cells):
    x, y = np.transpose([centroid(cell) - 20 for cell in cells])
    return np.degrees(np.arctan2(y, x))


def bilinear(image, width, height, degrees, pivot, centre, side):
    """An opaque image, resized and turned about `pivot` at `centre`, in floating point."""
    y, x = np.indices((side, side)) + 0.5 - np.reshape(centre[::-1], (2, 1, 1))
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    u, v = x * cos + y * sin + pivot[0] * width, y * cos - x * sin + pivot[1] * height
    weights = []
    for place, length, texels in (u, width, image.shape[1]), (v, height, image.shape[0]):
        at = np.clip(place * texels / length - 0.5, 0, texels - 1)[..., None]
        cover = np.clip(np.minimum(place, length - place) + 0.5, 0, 1)[..., None]
        weights.append(np.maximum(1 - np.abs(at - np.arange(texels)), 0) * cover)
    return np.einsum("yxc,yxr,rck->yxk", *weights, image[..., :3])


@given(
    factor=st.integers(1, 12),
    turn=st.integers(0, 31),
    pivot=st.tuples(*[st.sampled_from([0, 0.25, 0.5, 1])] * 2),
)
def test_a_turned_image_is_a_bilinear_sample(factor, turn, pivot):
    width, height, degrees = 8 * factor, 5 * factor, turn * 360 / 32
    actual = picture(one(Look(NOISE, size=width, pivot=pivot), 130, rotation=degrees))
    centre = 65 + pivot[0] * width % 1, 65 + pivot[1] * height % 1
    assert np.abs(actual - bilinear(NOISE, width, height, degrees, pivot, centre, 130)).max() <= 4


@pytest.mark.parametrize("size", [3, 10, 25, 50])
def test_a_shrunken_image_keeps_its_brightness(size):
    stripes = np.zeros((201, 201, 4), np.uint8)
    stripes[:, ::3] = 255
    shown = lit(picture(one(Look(stripes, size=size))))
    assert shown.shape == (size, size, 3)
    assert shown.mean() == pytest.approx(85, abs=4) and shown.std() < 15


def test_a_large_ring_grows_on_every_frame():
    y, x = np.ogrid[-1:1:128j, -1:1:128j]
    ring = np.uint8(255) * (np.abs(np.hypot(x, y) - 0.9) < 0.1)[..., None].repeat(4, 2)
    particles = one(Look(ring, size=(20, 500)), 520)
    widths = [np.ptp(frame[260, :, 0].nonzero()[0]) + 1 for frame in film(particles, 60)]
    assert widths == pytest.approx(20 + 8 * np.arange(60), abs=4)
    assert np.diff(widths).min() >= 6


def test_a_large_image_turns_on_every_frame():
    particles = one(
        Look(np.pad(BAR[:4], [(0, 0), (16, 0), (0, 0)]), size=128, spin=360),
        140,
        life=3,
        rotation=0,
    )
    for frame in range(180):
        assert apart(direction(particles), 2 * frame) < 0.6
        particles.step(1 / 60)


@pytest.mark.parametrize(
    "look",
    [Look(size=(3, 40)), Look("glow", size=(5, 30)), Look(BAR, size=(9, 40)), Look(BAR, spin=360)],
)
def test_the_centre_holds(look):
    centres = np.array([centroid(frame) for frame in film(one(look), 60)])
    assert np.ptp(centres, axis=0).max() < 0.05
    assert np.abs(centres - 50).max() < 0.55


def test_size_is_one_factor_for_all_images():
    look = Look([np.full((side, side, 4), 255, np.uint8) for side in (4, 8, 16, 32)], size=64)
    assert [len(lit(frame)) for frame in film(one(look), 4, 0.25)] == [8, 16, 32, 64]


@pytest.mark.parametrize("options", [{"blend": "replace"}, {"smooth": False}])
def test_without_smoothing_only_the_images_colours_appear(options):
    for factor in 2, 3, 6:
        expected = NOISE[..., :3].repeat(factor, 0).repeat(factor, 1)
        for turns in range(4):
            particles = one(Look(NOISE, size=8 * factor, **options), rotation=90 * turns)
            np.testing.assert_array_equal(lit(picture(particles)), np.rot90(expected, -turns))
    own = {(0, 0, 0), *map(tuple, NOISE[..., :3].reshape(-1, 3))}
    for frame in film(one(Look(NOISE, size=(3, 30), spin=200, **options), 40), 10, 0.1):
        assert set(map(tuple, frame.reshape(-1, 3))) <= own


def test_replace_can_be_smooth_within_its_hard_edge():
    frame = picture(one(Look(NOISE, size=32, blend="replace", smooth=True), rotation=20))
    assert len(np.unique(frame.reshape(-1, 3), axis=0)) > 400
    frame = picture(one(Look(BAR, size=32, blend="replace", smooth=True), rotation=20))
    assert np.unique(frame).tolist() == [0, 255]


def test_a_round_shape_turns_about_a_pivot():
    particles = one(Look(size=20, pivot=(0, 0.5)), rotation=90)
    assert centroid(picture(particles)) == pytest.approx((50, 60), abs=0.01)


def test_each_particle_draws_its_own_scale_once():
    particles, cells = in_cells(Look("square", size=20, scale=(0.5, 1.5)))
    before = cells()
    sides = np.array([len(lit(cell)) for cell in before])
    assert set(sides) == set(range(10, 31)) and sides.mean() == pytest.approx(20, abs=1)
    particles.step(0.5)
    np.testing.assert_array_equal(cells(), before)
    assert len(lit(picture(one(Look("square", size=20, scale=1.5))))) == 30


def test_each_particle_draws_its_own_spin_once():
    particles, cells = in_cells(Look(HAND, spin=(-200, 100)), rotation=0)
    particles.step(0.25)
    early = directions(cells())
    particles.step(0.5)
    assert (early.min(), early.mean(), early.max()) == pytest.approx((-50, -12.5, 25), abs=4)
    assert directions(cells()) == pytest.approx(3 * early, abs=6)


def test_rotation_is_a_starting_angle():
    angles = directions(in_cells(Look(HAND), rotation=(-30, 90))[1]())
    assert (angles.min(), angles.mean(), angles.max()) == pytest.approx((-30, 30, 90), abs=5)
    assert apart(direction(one(Look(HAND), rotation=-3600 + 45)), 45) < 0.1
    aligned = one(Look(HAND, align=True), velocity=(0, 50), rotation=45)
    assert apart(direction(aligned), 135) < 0.1


def test_each_particle_gets_one_of_a_list_of_looks():
    looks = [Look("square", color) for color in ("red", "lime", "blue")]
    shares = in_cells(looks, 60)[1]()[:, 20, 20].mean(axis=0) / 255
    assert shares == pytest.approx([1 / 3] * 3, abs=0.06)


def test_an_emitter_takes_new_looks_and_rotations():
    particles = fx.Particles((100, 100), seed=0)
    stream = particles.emitter(60, speed=0, life=0.1, look=[Look(HAND)], rotation=90)
    particles.step(0.5)
    assert apart(direction(particles), 90) < 0.1
    stream.look, stream.rotation = [Look(HAND, size=15), Look(HAND, size=60)], 180
    assert stream.rotation == (180, 180)
    twin = copy.copy(particles)
    twin.step(0.5)
    assert apart(direction(twin), 180) < 0.1
    assert lit(picture(twin)).shape[1] >= 30


@pytest.mark.parametrize(
    ("launch", "error", "message"),
    [
        ({"look": []}, ValueError, "look must list at least one"),
        ({"look": [Look(), "disc"]}, TypeError, "look must be an fx.Look, a list of them or None"),
        ({"look": "disc"}, TypeError, "look must be an fx.Look"),
        ({"rotation": math.nan}, ValueError, "rotation must be finite"),
        ({"rotation": (9, 1)}, ValueError, "rotation must run from low to high"),
        ({"rotation": "up"}, TypeError, "rotation must be a number"),
    ],
)
def test_a_bad_launch_changes_nothing(launch, error, message):
    particles = fx.Particles((100, 100))
    stream = particles.emitter(0)
    for attempt in (
        lambda: particles.emit(1, **launch),
        lambda: particles.add([(0, 0)], (0, 0), **launch),
        lambda: particles.emitter(60, **launch),
        lambda: setattr(stream, *next(iter(launch.items()))),
    ):
        with pytest.raises(error, match=message):
            attempt()
    particles.step(1)
    assert len(particles) == 0 and stream.look is None and stream.rotation is None


@pytest.mark.parametrize("impl", BACKENDS)
@pytest.mark.parametrize(("drag", "seconds"), [(0.5, 30), (3, 8), (40, 30)])
def test_an_aligned_sprite_that_drag_stops_keeps_its_angle(impl, drag, seconds):
    velocity = -10 * drag * math.cos(0.3), 10 * drag * math.sin(0.3)
    particles = one(Look(HAND, align=True), life=math.inf, velocity=velocity, drag=drag, impl=impl)
    particles.warm_up(seconds)
    assert apart(direction(particles), 180 - math.degrees(0.3)) < 2


@pytest.mark.parametrize("impl", BACKENDS)
@pytest.mark.parametrize("options", [{"align": True}, {"spin": 700}, {"spin": (300, 900)}])
def test_a_sprite_that_sticks_keeps_its_angle_until_it_falls(impl, options):
    settings = {"gravity": (0, 100), "floor": 70, "rest_speed": 500, "at_rest": "stick"}
    particles = one(Look(HAND, **options), life=5, velocity=(-20, 30), impl=impl, **settings)
    while particles.velocities.any():
        last = direction(particles)
        particles.step(0.007)
    particles.step(0.02)
    frames = list(film(particles, 40, 0.023))
    assert all(np.array_equal(frame, frames[0]) for frame in frames)
    assert apart(direction(particles), last) < 6
    particles.floor = None
    particles.step(0.3)
    assert apart(direction(particles), last) > 15


def test_drawing_does_not_change_what_is_drawn_later():
    def run(draws):
        particles = fx.Particles((100, 100), drag=9, seed=0)
        looks = [Look(HAND, align=True), Look(NOISE, ["red", "blue"], scale=(1, 9), spin=(0, 99))]
        particles.emitter(30, life=2, look=looks)
        for frame in range(100):
            particles.step(0.017)
            if draws:
                picture(particles, zoom=1 + frame / 50)
        return picture(particles)

    np.testing.assert_array_equal(run(True), run(False))


@pytest.mark.parametrize("impl", BACKENDS)
@pytest.mark.parametrize("zoom", [0.5, 2, 2.5])
def test_zoom_moves_and_scales_sprites_and_squares(impl, zoom):
    places, offset = np.array([(22.25, 20.5), (40, 31.75)]), (10, 8)
    zoomed = fx.Particles((100, 100), particle_size=4, impl=impl)
    expected = fx.Particles((100, 100), particle_size=int(4 * zoom), impl=impl)
    for particles, at, size in (
        (zoomed, places, 16),
        (expected, (places - offset) * zoom, 16 * zoom),
    ):
        particles.add(at[:1], (0, 0), look=Look(NOISE, size=size), rotation=30)
        particles.add(at[1:], (0, 0))
    np.testing.assert_array_equal(picture(zoomed, offset=offset, zoom=zoom), picture(expected))


def test_the_limits_of_zoom():
    assert picture(one(Look("square", size=2)), zoom=1 / 64).any()
    huge = one(Look(BAR, size=256, spin=9))
    assert (picture(huge, offset=(49, 49), zoom=64) == 255).all()
    huge.emit(1, life=0.1, look=Look(size=300))
    with pytest.raises(ValueError, match="zoom makes a sprite 19,200 px across"):
        picture(huge, zoom=64)
    huge.step(0.2)
    assert picture(huge, offset=(49, 49), zoom=64).all()
