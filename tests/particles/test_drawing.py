"""Frames against a plain loop over the particles, and the rules on which frames must agree."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fx
from fx.particles.catalog import CATALOG, FIXED_REFERENCE
from fx.race.checking import Checker
from fx.race.workloads import Workload
from fx.scenery import SCENES

PARTICLE_SCENES = [name for name, scene in SCENES.items() if scene.effect == "particles"]
blends = st.sampled_from(["replace", "add"])


@given(
    size=st.tuples(st.integers(1, 40), st.integers(1, 25)),
    count=st.integers(0, 120),
    side=st.sampled_from([1, 1, 1, 2, 3, 4, 5, 11, 64]),
    blend=blends,
    offset=st.tuples(st.floats(-20, 20), st.floats(-20, 20)),
    channels=st.sampled_from([(), (3,), (4,)]),
    settled=st.booleans(),
)
def test_against_a_plain_loop(particle_impl, size, count, side, blend, offset, channels, settled):
    random = np.random.default_rng(count)
    count //= 1 + side // 4
    positions = random.integers(-80, 200, (count, 2)) / 4
    ticks = random.choice([1, 3, 7, 11, 101], count)
    particles = fx.Particles(
        size, palette="fire", blend=blend, particle_size=side, impl=particle_impl
    )
    particles.add(positions, (60, -30), ticks / 60)
    particles.step(2 / 60)
    if settled:
        assert len(particles) == np.count_nonzero(ticks > 2)
    frame = random.integers(0, 256, (size[1], size[0], *channels), np.uint8)
    expected = frame.astype(int)
    particles.draw(frame, offset)

    corners = np.floor(positions + np.array((2, -1))) - np.floor(offset) - side // 2
    for (x, y), life in zip(corners.astype(int)[ticks > 2], ticks[ticks > 2], strict=True):
        index = int(256 * (1 - 2 / life))
        color = particles.palette[index, : channels[0]] if channels else index
        square = expected[max(y, 0) : max(y + side, 0), max(x, 0) : max(x + side, 0)]
        square[...] = np.minimum(square + color, 255) if blend == "add" else color
    assert np.array_equal(frame, expected)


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
        particles.step(1 / 60)
        if tick % 5 == 3:
            yield particles.positions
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
        }
    ),
    size=st.tuples(st.integers(1, 60), st.integers(1, 40)),
    count=st.integers(1, 300),
    offset=st.sampled_from([(0, 0), (0, 0), (0, -3), (7, 2), (65_536, 0)]),
    dtype=st.sampled_from([np.uint8, np.uint32]),
)
def test_fixed_point_agrees_bit_for_bit(rules, size, count, offset, dtype):
    expected = list(frames(FIXED_REFERENCE, rules, size, count, 0, 1, dtype, offset))
    for impl, record in CATALOG.items():
        if record.code == "i":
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
        ((300, 200), 9_000, np.uint32, {"particle_size": 7}),
    ],
)
def test_sorting_into_bands_and_threads_change_nothing(size, count, dtype, rules, threads):
    expected = frames(FIXED_REFERENCE, rules, size, count, 1, 1, dtype, ticks=4)
    assert same(frames("auto", rules, size, count, 1, threads, dtype, ticks=4), expected)


@pytest.mark.parametrize("scene", PARTICLE_SCENES)
@pytest.mark.parametrize(("size", "count"), [((320, 200), 1500), ((1, 1), 7), ((8192, 3), 0)])
def test_every_scene_passes_verification(scene, size, count):
    checker = Checker(Workload(scene, size, count))
    assert {impl: checker.check(impl).problem for impl in CATALOG} == dict.fromkeys(CATALOG)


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
