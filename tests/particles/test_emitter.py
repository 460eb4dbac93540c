import copy

import numpy as np
import pygame
import pytest

import fx


def launched(**launch):
    """Where 4,000 particles start, and their velocities."""
    particles = fx.Particles((320, 200), seed=0, impl="reference")
    particles.emit(4000, **launch)
    before = particles.positions
    particles.step(1)
    return before, particles.positions - before


@pytest.mark.parametrize(("angle", "heading"), [(0, (1, 0)), (90, (0, 1)), (-540, (-1, 0))])
def test_angles_turn_from_x_to_y(angle, heading):
    places, velocities = launched(speed=60, angle=angle)
    assert (places == (160, 100)).all()
    assert (velocities == np.multiply(heading, 60)).all()


def test_ranges_are_filled_evenly():
    _, velocities = launched(speed=(50, 80), angle=(-30, 170))
    speeds, angles = np.hypot(*velocities.T), np.degrees(np.arctan2(*velocities.T[::-1]))
    shares = np.linspace(0, 1, 5)
    np.testing.assert_allclose(np.quantile(speeds, shares), 50 + 30 * shares, atol=1)
    np.testing.assert_allclose(np.quantile(angles, shares), -30 + 200 * shares, atol=6)


def test_areas():
    x, y = launched(position=(10, 20), area=fx.Line(40, -20))[0].T
    np.testing.assert_allclose(y, 25 - x / 2)
    np.testing.assert_allclose((x.min(), x.max()), (10, 50), atol=0.1)
    box = launched(position=(10, 20), area=fx.Rectangle(8, 4))[0]
    np.testing.assert_allclose((box.min(axis=0), box.max(axis=0)), [(10, 20), (18, 24)], atol=0.1)
    radii = np.hypot(*launched(position=(0, 0), area=fx.Disc(10))[0].T)
    assert radii.max() <= 10
    assert np.mean(radii < 5) == pytest.approx(0.25, abs=0.03)


def test_a_stream_carries_fractions_moves_and_stops():
    particles = fx.Particles((320, 200))
    emitter = particles.emitter(7, (1, 2), speed=0, life=100)
    particles.step(1)
    emitter.jump((3, 4))
    emitter.rate = 2.5
    particles.step(1)
    particles.step(1)
    emitter.stop()
    particles.step(1)
    assert particles.positions.tolist() == [[1, 2]] * 7 + [[3, 4]] * 5


def test_the_seed_decides():
    first, again, other = (fx.create("explosion", seed=seed).positions for seed in (5, 5, 6))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_a_ring_and_points():
    radii = np.hypot(*launched(position=(0, 0), area=fx.Ring(6, 10))[0].T)
    assert radii.min() >= 6 - 1e-4 and radii.max() <= 10 + 1e-4
    assert np.mean(radii < 8) == pytest.approx(28 / 64, abs=0.03)
    places = launched(position=(10, 20), area=fx.Points([(0, 1), (-3, 0)]))[0]
    found, counts = np.unique(places, axis=0, return_counts=True)
    assert found.tolist() == [[7, 20], [10, 21]] and counts.min() > 1850


@pytest.mark.parametrize(("angle", "turn"), [(0, 1), (90, 1j), (180, -1)])
@pytest.mark.parametrize(
    "where",
    [
        {"position": (50, 40), "area": fx.Ring(5, 9)},
        {"position": [(50, 40)], "area": fx.Disc(9)},
        {"area": pygame.Rect(40, 35, 20, 10)},
    ],
)
def test_a_radial_angle_is_measured_from_the_way_out(angle, turn, where):
    places, velocities = launched(speed=60, angle=angle, radial=True, velocity=(5, 0), **where)
    out = (places - (50, 40)) @ (1, 1j)
    np.testing.assert_allclose(velocities @ (1, 1j), 5 + 60 * turn * out / abs(out), atol=1e-3)


def test_from_one_point_every_way_is_out():
    _, velocities = launched(speed=60, angle=0, radial=True)
    np.testing.assert_allclose(np.hypot(*velocities.T), 60, atol=1e-3)
    assert np.abs(velocities.mean(axis=0)).max() < 3


def test_a_burst_from_each_of_many_positions():
    particles = fx.Particles((320, 200), capacity=607)
    assert particles.emit(300, [(1, 2), pygame.Vector2(3, 4)], speed=0) == 600
    assert particles.emit(5, particles.deaths) == particles.emit(5, []) == 0
    assert particles.emit(5, np.array([(5, 6), (7, 8)]), speed=0) == 7
    expected = np.repeat([(1, 2), (3, 4), (5, 6), (7, 8)], [300, 300, 5, 2], axis=0)
    assert np.array_equal(particles.positions, expected)


@pytest.mark.parametrize("fps", [30, 60, 144])
def test_a_launch_inherits_the_emitters_velocity_but_not_a_jump(fps):
    particles = fx.Particles((320, 200))
    jet = particles.emitter(1440, (0, 0), speed=0, velocity=(0, 7), inherit=0.5)
    particles.step(0)
    jet.position = 200 / fps, 0
    particles.step(1 / fps)
    jet.jump((100, 100))
    particles.step(1 / fps)
    expected = np.repeat([(100, 7), (0, 7)], 1440 // fps, axis=0)
    np.testing.assert_allclose(particles.velocities, expected, atol=0.01)


@pytest.mark.parametrize("fps", [10, 60, 250])
def test_an_emitter_waits_runs_ends_and_runs_again(fps):
    particles = fx.Particles((320, 200))
    shot = particles.emitter(100, life=1, delay=0.3, duration=0.2)

    def after(seconds):
        for _ in range(round(seconds * fps)):
            particles.step(1 / fps)
        return len(particles), shot.done, particles.done

    for again in shot.restart, lambda: setattr(shot, "duration", 0.2), lambda: None:
        assert [after(0.3), after(0.1)] == [(0, False, False), (10, False, False)]
        assert [after(0.2), after(1)] == [(20, True, False), (0, True, True)]
        again()
    shot.delay, shot.duration = 0, None
    shot.stop()
    shot.restart()
    assert after(0.5) == (50, False, False)


def test_a_delay_and_a_rate_can_change_while_it_waits():
    particles = fx.Particles((320, 200))
    shot = particles.emitter(0, delay=5, duration=1)
    assert particles.done
    particles.step(0.5)
    shot.rate, shot.delay = 100, 1
    particles.step(1)
    assert len(particles) == 50


def test_a_copy_of_an_ended_emitter_restarts_in_the_copy_of_its_system():
    particles = fx.Particles((320, 200))
    shot = particles.emitter(100, duration=0.1)
    particles.step(0.5)
    twin, twin_shot = copy.deepcopy((particles, shot))
    twin_shot.restart()
    particles.step(0.5), twin.step(0.5)
    assert (len(particles), len(twin)) == (10, 20)


def test_slow_streams_do_not_beat_together():
    particles, births = fx.Particles((320, 200), seed=0), []
    for _ in range(24):
        particles.emitter(0.5, life=99)
    for _ in range(8):
        particles.step(0.25)
        births.append(len(particles))
    assert births[-1] == 24 and np.diff(births, prepend=0).max() <= 8


@pytest.mark.parametrize(
    ("name", "value"),
    [("velocity", 3), ("radial", "out"), ("inherit", np.nan), ("delay", -1), ("position", [(1,)])],
)
def test_a_bad_launch_is_named_and_starts_nothing(name, value):
    particles = fx.Particles((320, 200))
    with pytest.raises((ValueError, TypeError), match=name):
        particles.emitter(10, **{name: value})
    assert particles.done


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("outer", lambda: fx.Ring(5, 4)),
        ("inner", lambda: fx.Ring(-1, 4)),
        ("xy", lambda: fx.Points([])),
        ("xy", lambda: fx.Points([(0, 1e30)])),
    ],
)
def test_a_bad_area_is_named(name, make):
    with pytest.raises(ValueError, match=name):
        make()
