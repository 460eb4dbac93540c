"""Levels of any width: no launch costs another particle its life."""

import copy
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fx

SIZE = (80, 60)


def lit(particles, offset):
    frame = np.zeros(SIZE[::-1], np.uint8)
    particles.draw(frame, offset)
    return np.argwhere(frame)[:, ::-1].tolist()


def test_a_torch_every_thousand_pixels(particle_impl):
    particles, places = fx.Particles(SIZE, impl=particle_impl), range(400, 19_401, 1000)
    for x in places:
        particles.emitter(60, (x, 30), speed=(0, 20), life=9)
    particles.step(0.105)
    assert np.histogram(particles.positions[:, 0], 20, (0, 20_000))[0].tolist() == [6] * 20


@given(
    places=st.lists(
        st.sampled_from([0, 15_400, 20_000, -45_000, 3e5, 9e8]), min_size=2, max_size=5
    ),
    axis=st.sampled_from([0, 1]),
    dt=st.sampled_from([1 / 60, 0.007]),
    impl=st.sampled_from(["auto", "python-float-static", "numpy-float-static"]),
)
def test_every_launch_lives_and_is_drawn_wherever_the_others_are(places, axis, dt, impl):
    particles, expected = fx.Particles(SIZE, walls=True, impl=impl), np.empty((0, 2))
    for place in places:
        start = np.roll((place + 10.3, 20.3), axis)
        assert particles.add([start], (30, 30), math.inf) == 1
        particles.step(dt)
        expected = np.vstack([expected, start]) + 30 * dt
        particles = copy.copy(particles)
    np.testing.assert_allclose(particles.positions, expected, atol=0.02, rtol=0)
    for position in particles.positions:
        assert [5, 5] in lit(particles, position - 5)


def test_auto_goes_back_to_fixed_point_when_the_far_particles_are_gone():
    particles = fx.Particles(SIZE)
    particles.add([(5, 5), (1e6, 5)], (1, 0), [99, 0.5])
    assert particles.impl == "cython-float-dynamic"
    particles.warm_up(3)
    assert particles.impl == "cython-fixed-dynamic"
    np.testing.assert_allclose(particles.positions, [(8, 5)], atol=0.01)


@pytest.mark.parametrize("impl", ["cython-fixed-dynamic", "numpy-fixed-static", "cython-classic"])
def test_narrow_numbers_refuse_a_wide_level_by_name_and_lose_nothing(impl):
    particles = fx.Particles(SIZE, impl=impl)
    particles.add([(5, 5), (6, 6)], (0, 0))
    for attempt in (
        lambda: particles.emit(1, (1e5, 0)),
        lambda: particles.emitter(10, (0, -1e5)),
        lambda: setattr(particles, "positions", [(0, 0), (1e5, 0)]),
    ):
        with pytest.raises(ValueError, match=f"{impl} cannot span"):
            attempt()
        particles.step()
        assert particles.positions.tolist() == [[5, 5], [6, 6]]


def test_a_torch_can_be_carried_anywhere_in_any_numbers(particle_impl):
    particles = fx.Particles(SIZE, impl=particle_impl)
    torch = particles.emitter(60, (0, 5), speed=0, life=0.1)
    for x in range(0, 200_001, 1000):
        torch.position = x, 5
        particles.step()
    np.testing.assert_allclose(particles.positions[:, 0], range(195_000, 200_001, 1000), atol=0.01)
    torch.stop()
    particles.positions -= (5e8, 3e8)
    particles.step(0.02)
    np.testing.assert_allclose(particles.positions[0], (196_000 - 5e8, 5 - 3e8), atol=0.01, rtol=0)


@given(gap=st.sampled_from([0, 9_000, 17_000, 30_000, 48_000]), speed=st.floats(2e4, 4e5))
def test_none_is_dropped_before_it_has_flown_its_range(gap, speed):
    particles = fx.Particles(SIZE)
    particles.add([(0, 0), (gap, 0)], [(-speed, 0), (speed, 0)], math.inf)
    for _ in range(int(16_384 * 60 / speed)):
        particles.step()
    assert len(particles) == 2
