"""The floor, walls and tiles stop what crosses them, and say where."""

import numpy as np
import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fx

SIZE = (800, 600)


@pytest.mark.parametrize(
    ("rules", "start", "velocity"),
    [
        ({"floor": 300}, (50, 500), (0, -100)),
        ({"floor": 300}, (50, 301), (0, 100)),
        ({"walls": True}, (-50, 599), (100, 100)),
        ({"walls": True}, (50, -50), (0, 100)),
    ],
)
def test_born_beyond_a_surface_it_flies_freely(particle_impl, rules, start, velocity):
    particles = fx.Particles(SIZE, impl=particle_impl, **rules)
    particles.add([start], velocity)
    particles.step(0.11)
    np.testing.assert_allclose(
        particles.positions[0], start + np.multiply(velocity, 0.11), atol=0.01
    )


def test_once_inside_it_stays_inside(particle_impl):
    particles = fx.Particles(SIZE, (0, 900), floor=300, rest_speed=0, impl=particle_impl)
    particles.add([(50, 310), (60, 300)], [(0, -300), (0, 100)])
    particles.step(1)
    assert (particles.positions[:, 1] < 300).tolist() == [True, True]


def test_hits_are_where_the_path_met_a_wall(impl):
    particles = fx.Particles((100, 100), walls=True, floor=50, restitution=0, impl=impl)
    particles.add([(10, 45), (96, 10), (50, 10)], [(300, 600), (480, 240), (0, 0)])
    assert particles.hits.shape == (0, 2)
    particles.step(0.1)
    np.testing.assert_allclose(particles.hits, [(12.5, 50), (100, 12)], atol=0.01)
    particles.step(0.001)
    assert particles.hits.shape == (0, 2)


def test_a_tile_reflects_as_the_floor_does(impl):
    floored, tiled = (fx.Particles(SIZE, (0, 400), seed=0, impl=impl) for _ in range(2))
    floored.floor, tiled.tiles = 96, fx.Tiles(np.arange(4)[:, None].repeat(30, 1) == 3, 32)
    for particles in floored, tiled:
        particles.emit(40, (400, 80), (0, 100))
        particles.emit(5, (400, 96), 100, (45, 135))
        particles.step(0.6)
    assert 0 < len(tiled) < 45
    np.testing.assert_allclose(tiled.positions, floored.positions, atol=0.01)
    np.testing.assert_allclose(tiled.hits, floored.hits, atol=0.01)


def test_a_fast_diagonal_meets_only_what_is_on_its_line(impl):
    solid = np.zeros((9, 9), bool)
    solid[4, 4] = True
    particles = fx.Particles(SIZE, restitution=1, impl=impl)
    particles.tiles = fx.Tiles(solid, 10)
    particles.add([(5, 2), (15, 0)], [(80 * 60, 80 * 60)] * 2)
    particles.step()
    np.testing.assert_allclose(particles.hits, [(43, 40)], atol=0.01)
    np.testing.assert_allclose(particles.positions, [(85, -2), (95, 80)], atol=0.01)


def run(impl, seed, side, speed, restitution, rules, steps):
    """Particles in a ring of tiles that touch only at their corners, with obstacles."""
    random, (rows, columns) = np.random.default_rng(seed), np.ogrid[-6:7, -6:7]
    distance = abs(rows) + abs(columns)
    solid = (distance == 6) | (distance > 1) & (random.random((13, 13)) < 0.15)
    particles = fx.Particles(
        (13 * side,) * 2, (40, 500), restitution=restitution, seed=seed, impl=impl, **rules
    )
    particles.tiles = fx.Tiles(solid, side)
    particles.emit(12, speed=(0, speed))
    particles.emitter(100, speed=(0, speed))
    frame = np.zeros(particles.size, np.uint8)
    for dt in steps:
        particles.step(dt)
        particles.draw(frame)
        column, row = (particles.positions // side).astype(int).T
        assert (distance[row, column] < 6).all()
        assert not solid[row, column].any()
        yield from (particles.positions, particles.velocities, particles.hits, frame.copy())


@given(
    seed=st.integers(0, 99),
    side=st.sampled_from([1, 3, 8, 21]),
    speed=st.sampled_from([60, 2000, 400_000]),
    restitution=st.sampled_from([0, 0.5, 1]),
    rules=st.fixed_dictionaries(
        {
            "walls": st.booleans(),
            "at_rest": st.sampled_from(["die", "stick"]),
            "tick_rate": st.sampled_from([60, 60, 300]),
        }
    ),
    steps=st.lists(st.sampled_from([1 / 60, 0.007, 0.03]), min_size=2, max_size=4),
)
def test_nothing_passes_through_and_fixed_point_agrees(
    seed, side, speed, restitution, rules, steps
):
    arguments = seed, side, speed, restitution, rules, steps
    expected = list(run("numpy-fixed-dynamic", *arguments))
    for impl in "python-fixed-static", "cython-fixed-dynamic":
        for ours, theirs in zip(run(impl, *arguments), expected, strict=True):
            assert np.array_equal(ours, theirs), impl
    for impl in "python-float-static", "numpy-float-static", "cython-float-dynamic":
        list(run(impl, *arguments))


@given(side=st.integers(1, 300), width=st.sampled_from([2_000, 32_000, 33_000, 45_000]))
def test_a_thin_wall_stops_particles_in_a_level_of_any_width(side, width):
    """Cells are found in 16 bits or in 32, by the level's width."""
    solid = np.zeros((2, width // side), bool)
    solid[:, -2] = True
    wall = (solid.shape[1] - 2) * side
    particles = fx.Particles(SIZE, at_hit="die")
    particles.tiles = fx.Tiles(solid, side)
    particles.add([(9, 0.5)], (0, 0))
    particles.add([(wall - 0.25 - n / 8, side) for n in range(9)], (45, 0))
    particles.add([(wall + side + 0.25 + n / 8, side) for n in range(9)], (-45, 0))
    particles.step(2 / 60)
    assert particles.hits.tolist() == [[wall, side]] * 9 + [[wall + side, side]] * 9


def test_tiles_stay_put_when_the_origin_moves():
    particles = fx.Particles(SIZE, (0, 500), at_rest="stick")
    particles.tiles = fx.Tiles(np.arange(3)[:, None].repeat(4000, 1) == 2, 25)
    particles.emit(20, (90_000, 10), (0, 50))
    particles.warm_up(3)
    np.testing.assert_allclose(particles.positions[:, 1], [50] * 20, atol=0.3)


def test_a_mask_is_tiles_and_a_level_is_copied():
    mask, level = pygame.Mask((3, 2)), np.array([[0, 0, 7], [0, 0, 0]])
    mask.set_at((2, 0))
    from_mask, from_array = fx.Tiles(mask, 1), fx.Tiles(level, 1)
    level[:] = 1
    assert from_mask.solid.tolist() == from_array.solid.tolist() == [[0, 0, 1], [0, 0, 0]]
    with pytest.raises(ValueError, match="read-only"):
        from_array.solid[0, 0] = True


def test_threads_change_no_hit():
    def hits(threads):
        particles = fx.create("fountain", count=200_000, threads=threads)
        particles.emit(150_000, speed=(0, 900))
        particles.step(0.2)
        particles.draw(np.zeros((200, 320), np.uint32))
        return particles.hits

    assert len(hits(1)) > 10_000
    assert np.array_equal(hits(1), hits(2))
