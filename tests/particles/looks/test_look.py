"""Looks as users meet them, against pictures worked out from the documented formulas."""

import copy
import math
import pickle

import numpy as np
import pygame
import pytest

import fx
from fx import Look

SIZE = (64, 48)
IMAGE = np.random.default_rng(0).integers(0, 256, (5, 8, 4), np.uint8)
OPAQUE = IMAGE | np.uint8([0, 0, 0, 255])
BACKENDS = ["python-float-dynamic", "numpy-float-dynamic", "auto"]


def one(look, position=(30.7, 20.2), velocity=(0, 0), age=0, impl="auto"):
    particles = fx.Particles(SIZE, impl=impl, seed=0)
    particles.add([position], [velocity], life=1, look=look)
    particles.step(age)
    return particles


def picture(particles, background=0, **options):
    frame = np.full((*SIZE[::-1], 3), background, np.uint8)
    particles.draw(frame, **options)
    return frame


def lit(frame):
    rows, columns = frame.any(axis=2).nonzero()
    return frame[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


@pytest.mark.parametrize("impl", BACKENDS)
@pytest.mark.parametrize("blend", ["alpha", "add", "replace"])
def test_formula_and_place(impl, blend):
    alpha = IMAGE[..., 3:] / 255
    src = np.rint(IMAGE[..., :3] * alpha)
    expected = np.full((48, 64, 3), 170.0)
    expected[18 - 2 : 18 + 3, 25 - 4 : 25 + 4] = {
        "alpha": src + np.rint(170 * (1 - alpha)),
        "add": np.minimum(src + 170, 255),
        "replace": np.where(alpha > 0, src, 170),
    }[blend]
    actual = picture(one(Look(IMAGE, blend=blend), impl=impl), 170, offset=(5, 2))
    np.testing.assert_array_equal(actual, expected)


@pytest.mark.parametrize("age", [0, 0.2, 0.35, 0.5, 0.7, 0.95])
def test_images_colours_and_size_follow_age(age):
    images = [np.full((4, 4, 4), 255, np.uint8) * np.uint8([*row, 1]) for row in np.eye(3)]
    look = Look(images, colors=[(255, 255, 255), (255, 255, 255, 0)], size=(10, 30, 10))
    shown = lit(picture(one(look, age=age)))
    assert shown[0, 0].nonzero()[0].tolist() == [math.floor(age * 3)]
    assert shown.max() == pytest.approx(255 * (1 - age), abs=5)
    assert len(shown) == pytest.approx(30 - 40 * abs(age - 0.5), abs=1)


@pytest.mark.parametrize("tick_rate", [60, 50, 1000])
@pytest.mark.parametrize("fps", [24, 30, 60, 144, 240])
def test_one_image_to_a_frame_shows_each_in_turn(fps, tick_rate):
    for count in [*range(2, 61, 3), 12, 24, 48, 60]:
        images = np.full((count, 1, 1, 4), 255, np.uint8)
        images[:, 0, 0, 0] = range(count)
        particles, shown = fx.Particles((1, 1), tick_rate=tick_rate), []
        particles.step(count % 4 / fps)
        particles.add([(0, 0)], (0, 0), life=count / fps, look=Look(images))
        while particles:
            frame = np.zeros((1, 1, 3), np.uint8)
            particles.draw(frame)
            shown.append(frame[0, 0, 0])
            particles.step(1 / fps)
        if count % 4 * tick_rate % fps == count * tick_rate % fps == 0:
            assert shown == list(range(count))
        else:  # A life is rounded up to end on a tick, so an image may show for longer.
            assert sorted(shown) == shown and set(shown) == set(range(count))


@pytest.mark.parametrize("side", [1, 2, 7, 8, 33])
def test_shapes(side):
    square, disc, glow = (
        picture(one(Look(name, size=side))) for name in ("square", "disc", "glow")
    )
    assert lit(square).shape == lit(disc).shape == (side, side, 3)
    assert square[20 - side // 2, 30 - side // 2].tolist() == [255] * 3
    assert disc[..., 0].sum() / 255 == pytest.approx(math.pi * side**2 / 4, rel=0.02, abs=0.3)
    assert glow[..., 0].sum() / 255 == pytest.approx(math.pi * side**2 / 16, rel=0.02)


@pytest.mark.parametrize(
    ("velocity", "turns"), [((9, 0), 0), ((0, 9), 1), ((-9, 0), 2), ((0, -9), 3), ((0, 0), 0)]
)
def test_align_turns_the_image_clockwise_with_the_velocity(velocity, turns):
    shown = lit(picture(one(Look(OPAQUE, align=True), velocity=velocity)))
    np.testing.assert_array_equal(shown, np.rot90(OPAQUE[..., :3], -turns))


def slant(frame):
    """The direction, in degrees, from the particle to the middle of what is lit."""
    y, x = np.mgrid[:48, :64] - np.array([19.5, 29.5])[:, None, None]
    return math.degrees(math.atan2((y * frame[..., 0]).sum(), (x * frame[..., 0]).sum()))


HAND = np.zeros((4, 30, 4), np.uint8)
HAND[:, 15:] = 255


@pytest.mark.parametrize("degrees", [-160, -100, -33, 20, 61, 135])
def test_align_at_any_angle(degrees):
    velocity = pygame.Vector2(50, 0).rotate(degrees)
    frame = picture(one(Look(HAND, align=True), velocity=velocity))
    assert slant(frame) == pytest.approx(degrees, abs=2)
    assert frame[..., 0].sum() / 255 == pytest.approx(60, rel=0.02)


def test_spin_starts_anywhere_and_turns_over_a_life():
    starts = set()
    for seed in range(8):
        particles = fx.Particles(SIZE, seed=seed)
        particles.emit(1, (30, 20), speed=0, life=1, look=Look(HAND, spin=-200))
        start = slant(picture(particles))
        particles.step(0.5)
        assert (start - slant(picture(particles))) % 360 == pytest.approx(100, abs=4)
        starts.add(round(start))
    assert len(starts) > 3


@pytest.mark.parametrize(("blend", "background"), [("alpha", 200), ("replace", 200), ("add", 0)])
def test_a_layer_blits_as_drawing_straight_would_look(blend, background):
    particles = fx.Particles(SIZE, seed=0)
    look = Look("glow", ["orange", (0, 90, 255, 0)], (20, 9), blend)
    particles.emit(15, speed=(0, 60), life=(0.4, 1), look=look)  # Each blend rounds.
    particles.step(0.3)
    layer, screen = pygame.Surface(SIZE, pygame.SRCALPHA), pygame.Surface(SIZE)
    particles.draw(layer)
    screen.fill([background] * 3)
    screen.blit(layer)
    blitted = pygame.surfarray.array3d(screen).swapaxes(0, 1).astype(int)
    assert np.abs(blitted - picture(particles, background)).max() <= 4
    assert layer.get_at((0, 0)) == (0, 0, 0, 0)


def test_a_dying_ember_is_nearly_clear_on_a_layer():
    layer = pygame.Surface(SIZE, pygame.SRCALPHA)
    one(Look("square", (28, 4, 0), blend="add")).draw(layer)
    assert layer.get_at((30, 20)) == (255, 36, 0, 28)


@pytest.mark.parametrize("blend", ["alpha", "add", "replace"])
@pytest.mark.parametrize("channels", [3, 4])
def test_plain_squares_are_the_same_beside_a_look(blend, channels):
    frames = []
    for with_look in False, True:
        palette = [(255, 0, 0, 120), (0, 200, 255)]
        particles = fx.Particles(SIZE, palette=palette, blend=blend, particle_size=3, seed=0)
        particles.emit(80, speed=(0, 90), life=(0.4, 1))
        if with_look:
            particles.emit(1, (-99, -99), speed=0, look=Look())
        particles.step(0.3)
        frames.append(np.full((48, 64, channels), 255, np.uint8))
        frames[-1][..., :3] = 40
        particles.draw(frames[-1])
    assert np.abs(frames[0].astype(int) - frames[1]).max() <= (blend == "replace" and channels == 4)


@pytest.mark.parametrize("impl", BACKENDS)
def test_looks_that_show_nothing(impl):
    for look in Look(size=0), Look(IMAGE * 0, spin=9), Look(IMAGE, size=0, align=True):
        assert (picture(one(look, impl=impl), 77) == 77).all()


@pytest.mark.parametrize("impl", BACKENDS)
@pytest.mark.parametrize("clip", [(25, 14, 9, 11), (30, 20, 0, 0), (30, 9, 0, 20), (9, 20, 40, 0)])
def test_a_clip_rect_only_hides(impl, clip):
    particles = one(Look("glow", "red", 90), impl=impl)  # Over every corner.
    whole, clipped, expected = (pygame.Surface(SIZE, depth=32) for _ in range(3))
    clipped.set_clip(clip)
    particles.draw(whole)
    particles.draw(clipped)
    expected.blit(whole, clip, clip)
    assert pygame.image.tobytes(clipped, "RGB") == pygame.image.tobytes(expected, "RGB")


def test_order_of_emission_across_looks():
    particles = one(Look("square", "red", 9))
    particles.palette = ["lime"]
    particles.add([(30, 20)], [(0, 0)])
    assert picture(particles)[20, 30].tolist() == [0, 255, 0]
    particles.add([(30, 20)], [(0, 0)], look=Look("square", "blue", 3))
    assert picture(particles)[20, 28:31].tolist() == [[255, 0, 0], [0, 0, 255], [0, 0, 255]]


def test_equal_looks_are_one():
    image = IMAGE.copy()
    first = Look(image, ["red"], 20)
    particles = one(first)
    image[...] = 0
    before = particles.nbytes
    for _ in range(300):
        particles.emit(1, look=Look(IMAGE.astype(int), [(255, 0, 0, 255)], (20.0,)))
    assert particles.nbytes < before + 30_000
    assert Look(image, ["red"], 20) != first == pickle.loads(pickle.dumps(first))
    with pytest.raises(AttributeError):
        first.size = 3


def test_a_system_holds_any_number_of_looks():
    particles = fx.Particles(SIZE)
    for n in range(600):
        look = Look("square", (n % 256, n // 256, 9), 1)
        particles.add([(n % 64, n // 64)], [(0, 0)], life=9 if n % 2 else 0.1, look=look)
    for shown in picture(particles), picture(copy.copy(particles)):
        assert (shown.reshape(-1, 3)[:600] @ (1, 256, 0)).tolist() == list(range(600))
    particles.step(0.2)
    assert particles.nbytes  # Asking lets go of the looks of the dead, so their numbers are reused.
    particles.add([(0, 0)], [(0, 0)], look=Look("square", "blue", 1))
    assert picture(particles)[0, :3].tolist() == [[0, 0, 255], [1, 0, 9], [0, 0, 0]]


@pytest.mark.parametrize("impl", ["auto", "cython-fixed-static", "numpy-float-dynamic"])
@pytest.mark.parametrize(("fps", "life"), [(60, 0.2), (240, 1.5)])
def test_a_new_look_on_each_frame_takes_bounded_memory(impl, fps, life):
    particles, held = fx.Particles(SIZE, impl=impl), []
    stream = particles.emitter(fps, speed=0, life=life)
    for n in range(1_200):
        stream.look = Look("square", (n % 256, n // 256, 9), 2)
        particles.step(1 / fps)
        if n % 100 == 99:
            assert picture(particles)[24, 32] @ (1, 256, 0) == n
            held.append(particles.nbytes)
    assert held[-1] < 1.2 * held[4]


def test_frames_count_and_are_let_go():
    particles = one(Look(size=2))
    picture(particles)
    lean = particles.nbytes
    particles.emit(1, life=0.1, look=Look("disc", (1, 2, 3), 40))
    picture(particles)
    assert particles.nbytes > lean + 4 * 1_200
    particles.step(0.2)
    assert particles.nbytes < lean + 1_000


def test_an_emitter_outlives_its_particles_look():
    particles = fx.Particles(SIZE)
    stream = particles.emitter(60, speed=0, life=0.1, look=Look("square", "red"))
    particles.step(0.2)
    stream.rate = 0
    particles.step(0.5)
    particles.emit(1, (5, 5), speed=0, look=Look("square", "blue"))
    stream.rate = 60
    particles.step(0.1)
    assert picture(particles)[[5, 24], [5, 32]].tolist() == [[0, 0, 255], [255, 0, 0]]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"image": "smoke.png"}, ValueError, "unknown image 'smoke.png'; choose from square"),
        ({"image": None}, TypeError, "image must be 'square'"),
        ({"image": []}, ValueError, "image must list 1 to"),
        ({"image": IMAGE[..., :3]}, ValueError, r"shape \(h, w, 4\), not \(5, 8, 3\)"),
        ({"image": IMAGE[:0]}, ValueError, "is 8x0"),
        ({"image": pygame.Surface((0, 3))}, ValueError, "is 0x3"),
        ({"image": IMAGE / 255}, TypeError, "whole numbers from 0 to 255, not float64"),
        ({"image": IMAGE - np.int16(1)}, ValueError, "0 to 255, not -1"),
        ({"image": np.zeros((1, 5000, 4), "B")}, ValueError, "5,000 px across: give a size"),
        ({"size": 4097}, ValueError, "size must be from 0 to 4,096"),
        ({"scale": -1}, ValueError, "scale must be from 0"),
        ({"scale": (2, 1)}, ValueError, "scale must run from low to high"),
        ({"scale": (1, 2, 3)}, ValueError, "scale must be two numbers"),
        ({"scale": (1, 50), "size": 100}, ValueError, "scale makes a sprite 5,000 px across"),
        ({"spin": (0, 1e6)}, ValueError, "spin must be from -36,000 to 36,000"),
        ({"pivot": 0.5}, TypeError, "pivot must be two numbers"),
        ({"pivot": (8, 8)}, ValueError, "pivot must be from 0 to 1"),
        ({"smooth": "no"}, TypeError, "smooth must be True or False"),
        ({"size": "big"}, TypeError, "size must be a number"),
        ({"size": ()}, ValueError, "size must hold 1 to"),
        ({"colors": ["rde"]}, ValueError, "unknown colour 'rde'"),
        ({"colors": []}, ValueError, "colors must hold 1 to"),
        ({"blend": "screen"}, ValueError, "unknown blend"),
        ({"spin": math.nan}, ValueError, "spin must be finite"),
        ({"align": "no"}, TypeError, "align must be True or False"),
    ],
)
def test_bad_looks(options, error, message):
    with pytest.raises(error, match=message):
        Look(**options)


@pytest.mark.parametrize("target", [np.zeros(SIZE[::-1], np.uint8), pygame.Surface(SIZE, 0, 8)])
def test_8_bit_targets_refuse(target):
    with pytest.raises(ValueError, match="looks have no 8-bit form"):
        one(Look()).draw(target)
