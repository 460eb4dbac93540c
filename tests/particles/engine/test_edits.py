"""Reading, assigning and interrupting: the state stays whole, and the future the same."""

import copy
import itertools
import math
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fx

SIZE = (60, 60)
STEPS = st.lists(st.sampled_from([1 / 60, 0.017, 0.004, 0.04]), min_size=6, max_size=12)
RULES = st.fixed_dictionaries(
    {
        "gravity": st.sampled_from([(0, 900), (200, -300)]),
        "drag": st.sampled_from([0, 1.5]),
        "at_rest": st.sampled_from(["die", "stick"]),
        "restitution": st.sampled_from([0, 0.4, 1]),
    }
)
LEVEL = fx.Tiles(np.add(*np.ogrid[:12, :12]) % 7 == 0, 5)


def busy(impl, rules, tiled):
    particles = fx.Particles(SIZE, walls=True, seed=0, impl=impl, **rules)
    particles.tiles = LEVEL if tiled else None
    particles.emit(20, (52, 52), (0, 400))
    particles.emitter(100, (7, 57), (0, 400))
    return particles


def everything(particles):
    frame = np.zeros(particles.size[::-1], np.uint32)
    particles.draw(frame)
    return particles.positions, particles.velocities, particles.ages, frame


def same(first, second):
    return all(map(np.array_equal, first, second, strict=True))


@given(steps=STEPS, rules=RULES, tiled=st.booleans())
def test_reading_and_reassigning_never_change_the_future(impl, steps, rules, tiled):
    alone, touched = busy(impl, rules, tiled), busy(impl, rules, tiled)
    alone.field((30, 30), 200), touched.field((30, 30), 200)
    for dt in steps:
        alone.step(dt), touched.step(dt)
        everything(touched), touched.nbytes
        touched.velocities += (0, 0)
        for name in "positions", "gravity", "tiles", "size", "at_rest":
            setattr(touched, name, getattr(touched, name))
        assert np.array_equal(copy.copy(alone).hits, touched.hits)
    assert same(everything(alone), everything(touched))


@given(steps=STEPS, rules=RULES, tiled=st.booleans(), kick=st.sampled_from([0.1, 300]))
def test_no_velocity_takes_a_particle_through_a_surface(steps, rules, tiled, kick):
    particles, random = busy("auto", rules, tiled), np.random.default_rng(0)
    for dt in steps * 4:
        particles.step(dt)
        particles.velocities += random.uniform(-kick, kick, (len(particles), 2))
        positions = particles.positions
        assert ((positions >= 0) & (positions < 60)).all()
        assert not (tiled and LEVEL.solid[*(positions[:, ::-1] // 5).astype(int).T].any())


@pytest.mark.parametrize("surface", ["floor", "tiles"])
@pytest.mark.parametrize("force", ["gravity", "field", "turbulence"])
def test_a_force_cannot_pull_a_lifted_particle_through_its_surface(impl, surface, force):
    particles = fx.Particles(SIZE, (0, 900), at_rest="stick", seed=0, impl=impl)
    setattr(particles, surface, 50 if surface == "floor" else fx.Tiles([[0] * 2, [1] * 2], 50))
    particles.emit(20, (20, 45), speed=0, life=math.inf, area=fx.Line(20, 0))
    particles.step(0.508)
    particles.velocities += (0, -30)
    particles = copy.copy(particles)
    if force == "gravity":
        particles.gravity = (0, 4_000)
    elif force == "field":
        particles.field((30, 5_000), 4_000)
    else:
        particles.turbulence(4_000, 10)
    for dt in 0, 0.004, 0.02, 0.02:
        particles.step(dt)
        assert len(particles) == 20
        assert particles.positions[:, 1].max() < 50


@pytest.mark.parametrize("dt", [1 / 60, 0.017, 1 / 144])
def test_a_faint_wind_on_every_frame_changes_the_bounces_little(dt):
    hits = []
    for wind in 0, 0.01:
        particles = fx.Particles((800, 600), (0, 900), floor=500, seed=0)
        particles.emit(1000, life=math.inf)
        hits.append(0)
        for _ in range(round(4 / dt)):
            particles.step(dt)
            hits[-1] += len(particles.hits)
            particles.velocities += (wind, 0)
        assert len(particles) == 0
    assert hits[1] == pytest.approx(hits[0], rel=0.01)


def test_what_is_assigned_between_ticks_is_read_back(impl):
    particles = fx.Particles((800, 600), (40, 900), 1, floor=320, rest_speed=0, seed=0, impl=impl)
    particles.emit(200, speed=(100, 400))
    particles.emitter(500)
    particles.step(0.11)
    positions, velocities = particles.positions, particles.velocities
    particles.velocities = velocities = velocities * 0.5 - (7, 30)
    np.testing.assert_allclose(particles.positions, positions, atol=1e-3)
    particles.positions = positions = positions - (3, 50)
    np.testing.assert_allclose(particles.positions, positions, atol=1e-3)
    np.testing.assert_allclose(particles.velocities, velocities, atol=0.01)


def interrupted(action, line):
    """Run it, with Ctrl-C at this line of Python. Return whether it got that far."""
    lines = itertools.count()

    def trace(frame, event, argument):
        if event == "line" and next(lines) == line:
            raise KeyboardInterrupt
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        action()
    except KeyboardInterrupt:
        return True
    finally:
        sys.settrace(before)
    return False


@pytest.mark.parametrize("impl", ["auto", "python-fixed-dynamic", "numpy-float-dynamic"])
def test_ctrl_c_at_any_line_leaves_the_state_whole(impl):
    start = fx.Particles((20, 20), (0, 300), walls=True, seed=0, impl=impl)
    start.emit(6, life=(0, 0.05), look=fx.Look("square", size=2))
    start.emitter(100, life=0.1)
    start.step(0.02)

    def frame():
        particles.step(0.03)
        particles.size = (30, 30)
        particles.palette = "fire"
        particles.velocities += 1

    for line in itertools.count(step=3):
        particles = copy.copy(start)
        if not interrupted(frame, line):
            break
        positions = particles.positions
        assert len(particles) == len(positions) == len(np.unique(positions, axis=0))
        twin = copy.copy(particles)
        particles.step(0.01), twin.step(0.01)
        assert same(everything(particles), everything(twin))
    assert line > 30


def test_pairs_are_in_fortran_order_with_dead_slots_among_them():
    particles = fx.Particles((100, 100))
    places = np.arange(200.0).reshape(100, 2)
    particles.add(places, -places, life=9)
    particles.kill(np.arange(100) == 3)
    for found, wanted in (particles.positions, places), (particles.velocities, -places):
        assert found.flags.f_contiguous
        assert found == pytest.approx(np.delete(wanted, 3, axis=0), abs=0.01)
