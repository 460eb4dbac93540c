"""Every implementation against closed forms and the stated limits."""

import math

import numpy as np
import pytest

import fx


def one(impl, position, velocity, life=1000, size=(320, 200), **rules):
    particles = fx.Particles(size, impl=impl, **rules)
    assert particles.add([position], [velocity], life) == 1
    return particles


def path(particles, ticks, rate=60):
    places = []
    for _ in range(ticks):
        particles.step(1 / rate)
        places.extend(particles.positions)
    return np.array(places)


def test_parabola(particle_impl):
    n = np.arange(1, 121)[:, None]
    expected = (
        (10, 20) + n * np.array((90, -150)) / 60 + n * (n + 1) / 2 * np.array((-30, 210)) / 3600
    )
    actual = path(one(particle_impl, (10, 20), (90, -150), gravity=(-30, 210)), 120)
    np.testing.assert_allclose(actual, expected, atol=0.005)


def test_drag(particle_impl, needs):
    needs("drag")
    kept, n = math.exp(-1.5 / 60), np.arange(1, 301)[:, None]
    expected = np.array((200, -80)) / 60 * kept * (1 - kept**n) / (1 - kept)
    actual = path(one(particle_impl, (0, 0), (200, -80), drag=1.5), 300)
    np.testing.assert_allclose(actual, expected, atol=0.01)


def test_each_bounce_keeps_the_square_of_restitution(particle_impl):
    rules = {"gravity": (0, 400), "floor": 180, "restitution": 0.7, "tick_rate": 1000}
    height = 180 - path(one(particle_impl, (5, 20), (0, 0), **rules), 3800, 1000)[:, 1]
    peaks = height[1:-1][(height[1:-1] > height[:-2]) & (height[1:-1] >= height[2:])]
    np.testing.assert_allclose(peaks[:3], 160 * 0.49 ** np.arange(1, 4), rtol=0.015)


@pytest.mark.parametrize(
    ("position", "velocity", "after_one", "after_two"),
    [
        ((2, 50), (-360, 0), (2, 50), (5, 50)),
        ((318, 50), (360, 0), (318, 50), (315, 50)),
        ((50, 2), (0, -360), (50, 2), (50, 5)),
        ((2, 198), (-360, 360), (2, 198), (5, 195)),
    ],
)
def test_walls_reflect_the_overshoot(particle_impl, position, velocity, after_one, after_two):
    particles = one(particle_impl, position, velocity, walls=True, restitution=0.5)
    assert path(particles, 2).tolist() == [list(after_one), list(after_two)]


@pytest.mark.parametrize(
    ("velocity", "life", "rules", "ticks"),
    [
        ((0, 0), 0.5, {}, 30),
        ((0, 0), 0, {}, 1),
        ((0, 60), 9, {"gravity": (0, 0.01), "floor": 110, "restitution": 0}, 10),
        ((0, 30), 9, {"gravity": (0, 0.01), "floor": 110, "restitution": 0.49}, 20),
        ((0, 30), 9, {"gravity": (0, 0.01), "floor": 110, "restitution": 0.51}, 540),
        ((0, 60), 9, {"floor": 110, "restitution": 0}, 540),
        ((1e30, 0), 9, {}, 1),
    ],
)
def test_time_of_death(particle_impl, velocity, life, rules, ticks):
    particles = one(particle_impl, (100, 100), velocity, life, **rules)
    assert len(path(particles, ticks + 5)) == ticks - 1
    assert len(particles) == 0


def test_it_dies_out_of_range_of_its_launch(impl):
    assert len(path(one(impl, (5000, 100), (-60_000, 0)), 30)) == 16


def test_frame_rate_changes_nothing(particle_impl):
    def after_three_seconds(rate):
        particles = fx.create("blood", particle_impl, count=300)
        for _ in range(3 * rate):
            particles.step(1 / rate)
        return particles.positions

    assert len(after_three_seconds(60)) > 100
    assert np.array_equal(after_three_seconds(30), after_three_seconds(60))
    assert np.array_equal(after_three_seconds(144), after_three_seconds(60))


def test_one_step_runs_at_most_a_second(particle_impl):
    particles = one(particle_impl, (0, 0), (60, 0))
    particles.step(1e9)
    assert particles.positions.tolist() == [[60, 0]]


def test_a_small_gravity_is_not_rounded_away(particle_impl):
    particles = one(particle_impl, (0, 0), (0, 0), gravity=(-0.01, 0.02))
    for _ in range(100):
        particles.step(1)
    np.testing.assert_allclose(particles.positions, [(-50, 100)], atol=0.1)


def test_a_long_life_is_not_rounded_away():
    particles = fx.Particles((1, 1), tick_rate=10_000)
    particles.add([(0, 0)] * 40, (0, 0), 30)
    frame = np.zeros((1, 1), np.uint8)
    for _ in range(29):
        particles.step(1)
    particles.step(0.9999)
    frame[:] = 7
    particles.draw(frame)
    assert (len(particles), frame[0, 0]) == (40, 0)
    particles.step(0.0001)
    assert len(particles) == 0


@pytest.mark.parametrize("centre", [(4096, 4096), (8192, 8192)])
@pytest.mark.parametrize("automatic", [False, True])
def test_nothing_overflows_at_the_limits(impl, centre, automatic):
    corners = np.array([(x, y) for x in (-1, 1) for y in (-1, 1)])
    rules = {"gravity": (1024 * 3600,) * 2, "walls": True, "restitution": 1, "rest_speed": 0}
    results = []
    for name in "auto" if automatic else impl, "reference":
        particles = fx.Particles((8192, 8192), impl=name, **rules)
        for velocity in corners:
            for reach in 4095, 16_384 if automatic else 8_100:
                particles.add(corners * reach + centre, velocity * 8192 * 60)
        results.append(path(particles, 3))
    assert len(results[0]) > 20
    np.testing.assert_allclose(*results, atol=0.01)
