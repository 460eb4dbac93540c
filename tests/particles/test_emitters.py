import numpy as np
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
