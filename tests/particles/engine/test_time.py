"""Frames that fall between ticks, and streams that are even in time and along their path."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fx

SIZE = (800, 600)


def indices(particles, offset=(0, 0)):
    frame = np.zeros(particles.size[::-1], np.uint8)
    particles.draw(frame, offset)
    return frame


@pytest.mark.parametrize("dt", [0.016, 1 / 144, 1 / 6000])
def test_a_particle_moves_on_every_frame(particle_impl, dt):
    particles = fx.Particles((200, 1), impl=particle_impl)
    particles.add([(0.25, 0)], (600, 0), 99)
    for frame in range(1, 20):
        particles.step(dt)
        x = 0.25 + 600 * dt * frame
        assert indices(particles).nonzero()[1].tolist() == [math.floor(x)]
        np.testing.assert_allclose(particles.positions, [(x, 0)], atol=1e-3)
        np.testing.assert_allclose(particles.ages, [dt * frame / 99], atol=1e-5)


def test_between_ticks_a_bounce_has_happened(particle_impl):
    particles = fx.Particles((20, 9), walls=True, restitution=1, impl=particle_impl)
    particles.add([(1, 4)], (600, 0), 99)
    for frame in range(1, 60):
        particles.step(0.0031)
        unfolded = (1 + 600 * 0.0031 * frame) % 40
        assert particles.positions[0, 0] == pytest.approx(20 - abs(20 - unfolded), abs=0.01)
        assert particles.velocities[0, 0] == pytest.approx(600 if unfolded < 20 else -600)


@given(
    steps=st.lists(st.floats(0, 0.04), min_size=3, max_size=6),
    rules=st.fixed_dictionaries(
        {"drag": st.sampled_from([0, 2]), "at_rest": st.sampled_from(["die", "stick"])}
    ),
    offset=st.sampled_from([(0, 0), (3, -2)]),
)
def test_what_is_drawn_is_positions_and_ages(impl, steps, rules, offset):
    particles = fx.Particles(
        (40, 30), (90, 900), floor=25.3, walls=True, rest_speed=60, seed=1, impl=impl, **rules
    )
    particles.emit(40, (20, 20), (0, 600), life=(0.02, 0.3))
    particles.emitter(500, (5, 24), (0, 300), life=(0, 0.1))
    for dt in steps:
        particles.step(dt)
        frame, expected = indices(particles, offset), np.zeros((30, 40), np.uint8)
        positions = particles.positions
        assert ((positions >= 0) & (positions < (40, 25.3))).all()
        for (x, y), age in zip(
            np.floor(positions - offset).astype(int), particles.ages, strict=True
        ):
            if 0 <= x < 40 and 0 <= y < 30:
                expected[y, x] = 255 - int(256 * age)
        assert np.array_equal(frame, expected)


@pytest.mark.parametrize("rate", [30, 60, 144, 1000])
def test_a_moving_emitter_leaves_an_even_trail(rate):
    particles = fx.Particles(SIZE)
    torch = particles.emitter(6000, (0, 300), speed=0)
    particles.step(0)
    for frame in range(1, 11):
        torch.position = 20 * frame, 300
        particles.step(1 / rate)
    gaps = np.diff(particles.positions[:, 0], prepend=0)
    np.testing.assert_allclose(gaps, 20 * rate / 6000, atol=1e-4)


def test_a_jump_and_a_first_position_leave_no_trail():
    particles = fx.Particles(SIZE)
    torch = particles.emitter(600, (0, 0), speed=0)
    torch.position = 50, 60
    particles.step()
    torch.jump((70, 80))
    particles.step()
    assert particles.positions.tolist() == [[50, 60]] * 10 + [[70, 80]] * 10


def test_a_jet_is_even_from_its_nozzle(particle_impl):
    particles = fx.Particles(SIZE, impl=particle_impl)
    particles.emitter(6000, (0, 300), speed=900, angle=0)
    particles.step(0.1)
    np.testing.assert_allclose(particles.positions[::-1, 0], np.arange(600) * 0.15, atol=1e-3)


def test_a_stream_shorter_than_a_tick_gives_its_share():
    particles = fx.Particles(SIZE)
    for burst in range(1, 30):
        emitter = particles.emitter(14_400)
        particles.step(1 / 144)
        emitter.stop()
        assert len(particles) == 100 * burst


@pytest.mark.parametrize("life", [0, 1 / 60])
@pytest.mark.parametrize("dt", [1 / 60, 1 / 30, 0.005])
def test_the_briefest_stream_is_seen_from_the_last_colour(life, dt):
    particles = fx.Particles((9, 9))
    particles.emitter(600, speed=0, life=life)
    for _ in range(9):
        particles.step(dt)
        assert indices(particles)[4, 4] == 255


@pytest.mark.parametrize("capacity", [None, 150])
def test_frame_rate_changes_nothing_at_whole_ticks(impl, capacity):
    def after_half_a_second(rate):
        particles = fx.Particles((60, 40), (7, 300), 0.3, 35, capacity=capacity, seed=3, impl=impl)
        particles.field((30, 10), 200, 90)
        particles.emitter(333, (10, 30), life=(0.1, 0.6), area=fx.Disc(3))
        particles.emitter(250, (50, 30), life=0.4, duration=0.31)
        for _ in range(rate // 2):
            particles.step(1 / rate)
        return np.hstack([particles.positions, particles.velocities, particles.ages[:, None]])

    expected = after_half_a_second(60)
    assert len(expected) > 80
    for rate in 2, 30, 144, 250:
        assert np.array_equal(after_half_a_second(rate), expected)


def test_streams_interleave_in_order_of_birth():
    particles = fx.Particles(SIZE)
    for y, rate in (1, 700), (2, 1100):
        particles.emitter(rate, (0, y), speed=600, angle=0)
    particles.step(0.105)
    assert len(particles) == 73 + 115
    assert (np.diff(particles.positions[:, 0]) <= 1e-4).all()


def test_a_burst_between_ticks_starts_then(particle_impl):
    particles = fx.Particles(SIZE, impl=particle_impl)
    particles.step(0.01)
    particles.emit(1, (5, 5), 600, 0)
    assert (particles.positions.tolist(), particles.ages.round(4).tolist()) == ([[5, 5]], [0])
    particles.step(0.02)
    np.testing.assert_allclose(particles.positions, [(17, 5)], atol=1e-4)


def test_duration_and_warm_up():
    particles = fx.Particles(SIZE)
    particles.emitter(1000, speed=0, life=math.inf, duration=2.0105)
    particles.warm_up(2.5)
    assert len(particles) == 2010
    particles.warm_up(1200)
    assert len(particles) == 2010
    assert not particles.ages.any()


@pytest.mark.parametrize("impl", ["cython-fixed-dynamic", "cython-float-dynamic"])
def test_the_highest_tick_rate_stays_within_a_pixel(impl):
    rate, seconds = 10_000, 15
    particles = fx.Particles(SIZE, (0.3, 2), tick_rate=rate, seed=0, impl=impl)
    start, velocities = np.random.default_rng(0).uniform(0, 40, (2, 50, 2))
    particles.add(start + 400, velocities, 99)
    particles.warm_up(seconds)
    expected = start + 400 + velocities * seconds + np.multiply((0.3, 2), seconds**2 / 2)
    np.testing.assert_allclose(particles.positions, expected, atol=0.1)
