"""Frames against a plain loop over the particles, and the rules on which frames must agree."""

import numpy as np
import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fx
from fx.measure.referee import Referee
from fx.measure.timing import Trial
from fx.measure.workloads import Workload
from fx.particles.suite.catalog import FASTEST, FIXED_REFERENCE
from fx.scenery.particles import SCENES

blends = st.sampled_from(["replace", "add", "alpha"])


@given(
    size=st.tuples(st.integers(1, 40), st.integers(1, 25)),
    count=st.integers(0, 120),
    side=st.sampled_from([1, 1, 1, 2, 3, 4, 5, 11, 64]),
    blend=blends,
    offset=st.tuples(st.floats(-20, 20), st.floats(-20, 20)),
    channels=st.sampled_from([(), (3,), (4,)]),
    settled=st.booleans(),
)
def test_against_a_plain_loop(impl, size, count, side, blend, offset, channels, settled):
    random = np.random.default_rng(count)
    count //= 1 + side // 4
    positions = random.integers(-80, 200, (count, 2)) / 4
    ticks = random.choice([1, 3, 7, 11, 101], count)
    particles = fx.Particles(size, palette="fire", blend=blend, particle_size=side, impl=impl)
    particles.add(positions, (60, -30), ticks / 60)
    particles.step(2 / 60)
    if settled:
        assert len(particles) == np.count_nonzero(ticks > 2)
    frame = random.integers(0, 256, (size[1], size[0], *channels), np.uint8)
    if channels == (4,):
        frame[..., 3] = 255
    expected = frame.astype(int)
    particles.draw(frame, offset)

    corners = np.floor(positions + np.array((2, -1))) - np.floor(offset) - side // 2
    for (x, y), life in zip(corners.astype(int)[ticks > 2], ticks[ticks > 2], strict=True):
        index = int(256 * (1 - 2 / life))
        color = particles.palette[index, : channels[0]] if channels else index
        square = expected[max(y, 0) : max(y + side, 0), max(x, 0) : max(x + side, 0)]
        square[...] = np.minimum(square + color, 255) if blend == "add" else color
    assert np.array_equal(frame, expected)


@pytest.mark.parametrize("side", [1, 2, 5, 11])
@pytest.mark.parametrize("blend", ["alpha", "add"])
def test_a_palettes_alpha_counts(impl, blend, side):
    def drawn(target):
        particles = fx.Particles(
            (12, 9), palette=[(255, 9, 0, 0), (20, 90, 60, 160)], blend=blend, impl=impl
        )
        particles.particle_size = side
        particles.add(places, (0, 0), lives)
        particles.step(0.1)
        particles.draw(target)
        return particles

    random = np.random.default_rng(side)
    places, lives = random.integers(0, 9, (60 // side, 2)), random.uniform(0.12, 0.5, 60 // side)
    picture = random.integers(0, 100, (9, 12, 3), np.uint8)
    array, expected = picture.copy(), picture.astype(float)
    particles = drawn(array)
    for (x, y), age in zip(places - side // 2, particles.ages, strict=True):
        *color, alpha = particles.palette[255 - int(256 * age)] / np.array([1, 1, 1, 255])
        square = expected[max(y, 0) : y + side, max(x, 0) : x + side]
        under = square if blend == "add" else np.rint(square * (1 - alpha))
        square[...] = np.minimum(under + np.rint(np.multiply(color, alpha)), 255)
    assert np.array_equal(array, expected)

    screen = pygame.Surface((12, 9), 0, 32)
    pygame.surfarray.blit_array(screen, picture.swapaxes(0, 1))
    backdrop, layer = screen.copy(), pygame.Surface((12, 9), pygame.SRCALPHA)
    drawn(screen), drawn(layer)
    assert np.array_equal(pygame.surfarray.array3d(screen).swapaxes(0, 1), expected)
    backdrop.blit(layer, (0, 0))
    errors = pygame.surfarray.array3d(backdrop).swapaxes(0, 1) - expected
    # Light on a layer has to hide a little of what is behind it.
    assert -(100 if blend == "add" else 4) <= errors.min() <= errors.max() <= 4


def test_a_dying_ember_is_not_opaque_on_a_layer(impl):
    particles = fx.Particles((1, 1), palette="fire", blend="add", impl=impl)
    layer = np.zeros((1, 1, 4), np.uint8)
    particles.add([(0, 0)], (0, 0), 1)
    particles.step(0.95)
    particles.draw(layer)
    assert 0 < layer[0, 0, 3] < 40


def test_a_newborn_has_the_last_colour_and_half_a_pixel_outside_is_unseen(particle_impl):
    particles, frame = fx.Particles((3, 2), impl=particle_impl), np.zeros((2, 3), np.uint8)
    particles.add([(-0.5, 0), (0, -0.5), (3, 0), (2.99, 1.99)], (0, 0), life=[1, 1, 1, 1e12])
    particles.draw(frame)
    assert frame.tolist() == [[0, 0, 0], [0, 0, 255]]


def frames(impl, rules, size, count, seed, threads=1, dtype=np.uint32, offset=(0, 0), ticks=12):
    """A burst and a stream with frequent bounces and deaths, drawn after most steps."""
    particles = fx.Particles(
        size, **rules, capacity=2 * count, seed=seed, impl=impl, threads=threads
    )
    everywhere = fx.Rectangle(*size)
    particles.emit(count, (0, 0), (0, 900), life=(0.05, 3), area=everywhere)
    particles.emitter(count, (0, 0), life=(0, 0.1), area=everywhere)
    for tick in range(ticks):
        particles.step(1 / 60 if tick < 2 else (0.011, 0.024)[tick % 2])
        if tick % 5 == 3:
            yield from (particles.positions, particles.hits)
        if tick % 7 != 6:
            frame = np.full(size[::-1], 9, dtype)
            particles.draw(frame, offset)
            yield frame


def same(first, second):
    return all(np.array_equal(*pair) for pair in zip(first, second, strict=True))


@given(
    rules=st.fixed_dictionaries(
        {
            "gravity": st.tuples(st.sampled_from([0, -33.3]), st.floats(-900, 900)),
            "drag": st.sampled_from([0, 0.7, 1e4]),
            "floor": st.none() | st.floats(1, 40),
            "walls": st.booleans(),
            "restitution": st.floats(0, 1),
            "rest_speed": st.sampled_from([0, 15, 200]),
            "blend": blends,
            "palette": st.sampled_from(["fire", [(255, 0, 0, 0), (9, 99, 255, 200)]]),
            "at_rest": st.sampled_from(["die", "die", "stick"]),
        }
    ),
    size=st.tuples(st.integers(1, 60), st.integers(1, 40)),
    count=st.integers(1, 150),
    offset=st.sampled_from([(0, 0), (0, 0), (0, -3), (7, 2), (65_536, 0)]),
    dtype=st.sampled_from([np.uint8, np.uint32]),
)
def test_fixed_point_agrees_bit_for_bit(rules, size, count, offset, dtype):
    expected = list(frames(FIXED_REFERENCE, rules, size, count, 0, 1, dtype, offset))
    for impl in "python-fixed-static", "cython-fixed-dynamic", "cython-vector-move":
        assert same(frames(impl, rules, size, count, 0, 1, dtype, offset), expected), impl


@pytest.mark.parametrize("backend", ["python", "numpy", "cython"])
def test_pool_kind_changes_nothing_in_floats(backend):
    arguments = {"gravity": (9, 300), "drag": 0.4, "walls": True}, (50, 30), 400, 3
    assert same(*(frames(f"{backend}-float-{pool}", *arguments) for pool in ("static", "dynamic")))


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(
    ("size", "count", "dtype", "rules"),
    [
        ((1400, 900), 20_000, np.uint32, {"walls": True}),
        ((1400, 900), 40_000, np.uint32, {"blend": "add"}),
        ((700, 500), 30_000, np.uint32, {"floor": 400}),
        ((300, 200), 130_000, np.uint8, {"blend": "add", "walls": True}),
        ((5000, 4000), 20_000, np.uint8, {}),
        ((1400, 900), 1_100_000, np.uint32, {"walls": True}),
        ((1400, 900), 20_000, np.uint32, {"floor": 600, "restitution": 0, "at_rest": "stick"}),
        ((300, 200), 9_000, np.uint32, {"particle_size": 7}),
    ],
)
def test_sorting_into_bands_and_threads_change_nothing(size, count, dtype, rules, threads):
    expected = frames(FIXED_REFERENCE, rules, size, count, 1, 1, dtype, ticks=4)
    assert same(frames("auto", rules, size, count, 1, threads, dtype, ticks=4), expected)


@pytest.mark.parametrize("scene", SCENES)
@pytest.mark.parametrize(("size", "count"), [((320, 200), 400), ((1, 1), 7), ((8192, 3), 0)])
def test_every_scene_passes_verification(scene, size, count):
    workload = Workload(scene, size, count)
    referee = Referee(workload)
    for impl in "python-fixed-static", "numpy-float-static", "cython-float-dynamic", FASTEST:
        trial = Trial(workload, impl, referee=referee)
        assert trial.sample() > 0  # It raises if a frame is wrong.


@pytest.mark.parametrize("scene", ["explosion", "ring", "explosion-xy"])
@pytest.mark.parametrize("impl", ["cython-fixed-dynamic", "cython-float-dynamic"])
def test_number_formats_stay_within_a_pixel(scene, impl):
    """Nothing dies here, so that particles can be matched up by their order."""
    ours, exact = (fx.create(scene, name, rest_speed=0) for name in (impl, "reference"))
    strayed = np.zeros(10_000, bool)
    for _ in range(175):
        ours.step()
        exact.step()
        strayed |= np.hypot(*(ours.positions - exact.positions).T) > 1
    assert strayed.mean() <= 0.01


@given(
    zoom=st.sampled_from([1 / 64, 0.4, 1.3, 2, 7, 64]),
    side=st.sampled_from([1, 3]),
    offset=st.tuples(st.floats(-5, 5), st.floats(-5, 5)),
    dt=st.sampled_from([1 / 60, 0.007]),
)
def test_zoom_moves_and_scales_the_squares(impl, zoom, side, offset, dt):
    particles = fx.Particles((40, 30), particle_size=side, seed=0, impl=impl)
    particles.emitter(600, offset, (0, 60 / zoom), area=fx.Disc(30 / zoom))
    particles.step(1 / 60 + dt)
    frame, expected = np.zeros((2, 30, 40), np.uint8)
    particles.draw(frame, offset, zoom)
    side = max(round(side * zoom), 1)
    corners = np.floor(particles.positions * zoom) - np.floor(np.multiply(offset, zoom)) - side // 2
    for (x, y), age in zip(corners.astype(int), particles.ages, strict=True):
        expected[max(y, 0) : max(y + side, 0), max(x, 0) : max(x + side, 0)] = 255 - int(256 * age)
    assert np.array_equal(frame, expected)
    assert particles.particle_size in (1, 3)
