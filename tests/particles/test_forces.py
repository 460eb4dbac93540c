import math

import numpy as np
import pytest

import fx

SIZE = (800, 600)


@pytest.mark.parametrize("tick_rate", [30, 60, 240])
@pytest.mark.parametrize("pull", [400, 2000, 10_000])
@pytest.mark.parametrize("impl", ["cython-fixed-dynamic", "cython-float-dynamic"])
def test_a_field_holds_what_starts_at_rest_within_it(tick_rate, pull, impl):
    particles = fx.Particles(SIZE, tick_rate=tick_rate, seed=0, impl=impl)
    particles.emit(300, (0, 0), 0, life=math.inf, area=fx.Disc(50))
    particles.field((0, 0), pull=pull, radius=100)
    nearest = 50
    for _ in range(100):
        particles.step(0.1)
        distances = np.hypot(*particles.positions.T)
        nearest = min(nearest, distances.mean())
        assert len(distances) == 300 and distances.max() < 53
    assert nearest < 25


def accelerations(impl, points, after=0, **options):
    particles = fx.Particles(SIZE, seed=0, impl=impl)
    particles.turbulence(**options)
    particles.warm_up(after)
    particles.add(points.reshape(-1, 2), (0, 0))
    particles.step()
    return particles.velocities.reshape(points.shape) * 60


GRID = np.stack(np.meshgrid(np.arange(0, 400, 2.0), np.arange(0, 400, 2.0)), axis=-1)


@pytest.mark.parametrize("scale", [40, 80])
def test_turbulence_has_its_strength_and_its_scale_and_no_sinks(scale):
    field = accelerations("auto", GRID, strength=900, scale=scale)
    assert np.sqrt(np.square(field).sum(axis=-1).mean()) == pytest.approx(900, rel=0.1)
    (dx_dy, dx_dx), (dy_dy, dy_dx) = np.gradient(field[..., 0]), np.gradient(field[..., 1])
    curl, divergence = dy_dx - dx_dy, dx_dx + dy_dy
    assert np.abs(divergence).mean() < 0.03 * np.abs(curl).mean()
    eddy = 400 / np.count_nonzero(np.diff(np.sign(curl)), axis=1).mean()
    assert 0.7 * scale < eddy < 1.7 * scale


def test_turbulence_drifts_and_is_the_same_in_every_format(impl):
    points = GRID[::20, ::20] + 20_000
    now, soon, later = (accelerations(impl, points, after, strength=900) for after in (0, 0.05, 2))
    np.testing.assert_allclose(now, accelerations("reference", points, strength=900), atol=2)
    assert np.abs(soon - now).mean() < 60 < 300 < np.abs(later - now).mean()


def test_turbulence_can_be_set_and_stopped():
    particles = fx.Particles(SIZE, seed=0)
    wind = particles.turbulence(0)
    particles.emit(9, speed=0, area=fx.Disc(99))
    particles.step()
    assert not particles.velocities.any()
    wind.strength = 500
    particles.step()
    wind.stop()
    before = particles.velocities
    particles.step()
    assert before.all() and np.array_equal(particles.velocities, before)
    for name, value in ("strength", -1), ("scale", 0), ("scale", "wide"):
        with pytest.raises((ValueError, TypeError), match=name):
            setattr(wind, name, value)
    assert (wind.strength, wind.scale) == (500, 64)
