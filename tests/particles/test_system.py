"""What a game changes while it runs: settings, state, fields and places far from (0, 0)."""

import copy
import pickle

import numpy as np
import pygame
import pytest

import fx

SIZE = (800, 600)


def test_every_rule_can_be_set(impl):
    rules = {
        "size": (50, 40),
        "gravity": (30, 400),
        "drag": 0.5,
        "floor": 35,
        "walls": True,
        "restitution": 0.3,
        "rest_speed": 40,
        "at_rest": "stick",
        "blend": "add",
        "particle_size": 2,
    }
    built, changed = fx.Particles(seed=0, impl=impl, **rules), fx.Particles(SIZE, seed=0, impl=impl)
    for name, value in rules.items():
        setattr(changed, name, value)
        assert getattr(changed, name) == value
    frames = np.zeros((2, 40, 50), np.uint8)
    for particles, frame in zip((built, changed), frames, strict=True):
        particles.emit(50)
        particles.step(0.51)
        particles.draw(frame)
    assert frames.any()
    assert np.array_equal(*frames)
    assert np.array_equal(built.velocities, changed.velocities)


def test_a_rule_applies_from_when_it_is_set(particle_impl):
    particles = fx.Particles(SIZE, impl=particle_impl)
    particles.add([(0, 0)], (0, 0))
    particles.step()
    particles.gravity = (3600, 0)
    particles.step()
    assert particles.positions.tolist() == [[1, 0]]


def test_a_bad_setting_changes_nothing():
    particles = fx.Particles(SIZE, floor=-5)
    with pytest.raises(ValueError, match="floor"):
        particles.walls = True
    with pytest.raises(TypeError, match="tiles"):
        particles.tiles = np.ones((2, 2), bool)
    assert (particles.walls, particles.tiles) == (False, None)


def test_a_launch_that_cannot_be_followed_is_refused():
    particles = fx.Particles(SIZE)
    with pytest.raises(ValueError, match="rotation needs a look"):
        particles.emit(1, rotation=40)
    with pytest.raises(ValueError, match="rotation needs a look"):
        particles.add([(0, 0)], (0, 0), rotation=40)
    with pytest.raises(ValueError, match=r"position must be one point.*fx\.Points"):
        particles.emitter(1, [(1, 2), (3, 4)])
    assert particles.done


def test_emit_takes_its_positions_from_a_generator():
    particles = fx.Particles(SIZE)
    particles.emit(1, ((x, 5) for x in (1, 2)))
    particles.emit(1, map(float, "37"))
    assert particles.positions.tolist() == [[1, 5], [2, 5], [3, 7]]


def test_unknown_attributes_are_refused():
    particles = fx.Particles(SIZE)
    for thing in particles, particles.emitter(1), particles.field((0, 0)), fx.Tiles([[1]], 8):
        with pytest.raises(AttributeError):
            thing.pos = (1, 2)
    for name in "ages", "hits", "tick_rate", "step":
        with pytest.raises(AttributeError):
            setattr(particles, name, 1)


@pytest.mark.parametrize("dt", [1 / 60, 0.007])
def test_state_can_be_assigned_and_killed(particle_impl, dt):
    particles = fx.Particles(SIZE, impl=particle_impl)
    particles.add([(n, 0) for n in range(6)], (60, 0), [9, 0, 9, 9, 9, 9])
    particles.step(1 / 60 + dt)
    particles.add([(50, 0)], (60, 0))
    before, ages = particles.positions, particles.ages
    particles.velocities += (60, 120)
    np.testing.assert_allclose(particles.positions, before, atol=1e-4)
    np.testing.assert_allclose(particles.ages, ages, atol=1e-6)
    particles.positions += (0, 7)
    particles.kill(np.arange(6) % 2 == 0)
    particles.step(0.5)
    np.testing.assert_allclose(particles.positions, np.add(before[1::2], (60, 67)), atol=1e-3)
    particles.clear()
    assert (len(particles), particles.positions.shape, particles.ages.shape) == (0, (0, 2), (0,))
    particles.velocities += (1, 1)
    particles.kill([])


def test_assigning_on_every_frame_changes_no_path():
    plain, touched = (fx.Particles(SIZE, (0, 300), floor=200, seed=0) for _ in range(2))
    hits = [0, 0]
    for number, particles in enumerate((plain, touched)):
        particles.field((400, 100), 100)
        particles.emit(200, (400, 150), (0, 100))
        for _ in range(120):
            particles.step(0.007)
            hits[number] += len(particles.hits)
            if particles is touched:
                particles.velocities += 0
    assert hits[0] == pytest.approx(hits[1], rel=0.03)
    assert np.median(np.abs(plain.positions - touched.positions)) < 0.5


def test_sticking(impl):
    particles = fx.Particles(SIZE, (50, 400), floor=100, at_rest="stick", impl=impl)
    particles.field((0, 0), 30)
    particles.add([(10, 90)], (40, 0), 3)
    particles.step(1)
    stain = particles.positions
    assert 99.5 < stain[0, 1] < 100
    particles.step(0.51)
    assert np.array_equal(particles.positions, stain)
    assert not particles.velocities.any()
    particles.velocities = (0, -200)
    particles.step(0.1)
    assert particles.positions[0, 1] < 90
    particles.warm_up(1.4)
    assert len(particles) == 0


@pytest.mark.parametrize(
    ("field", "acceleration"),
    [
        ({"pull": 120}, (-72, -96)),
        ({"swirl": 120}, (-96, 72)),
        ({"pull": -120, "radius": 200}, (54, 72)),
        ({"pull": 120, "swirl": 120, "radius": 49}, (0, 0)),
    ],
)
def test_a_field_accelerates(particle_impl, field, acceleration):
    particles = fx.Particles(SIZE, impl=particle_impl)
    well = particles.field((100, 100), **field)
    particles.add([(130, 140), (100, 100)], (0, 0))
    particles.step()
    well.stop()
    particles.step()
    np.testing.assert_allclose(particles.velocities * 60, [acceleration, (0, 0)], atol=0.1)


def test_a_weak_field_is_not_rounded_away():
    particles = fx.Particles(SIZE)
    particles.field((10_000, 0), pull=0.02)
    particles.add([(0, 0)], (0, 0), 999)
    particles.warm_up(100)
    np.testing.assert_allclose(particles.positions, [(100, 0)], atol=0.5)


@pytest.mark.parametrize("x", [16_400, -70_000, 1e9 - 1000])
def test_far_from_the_origin(particle_impl, x):
    near, far = (
        fx.Particles((60, 40), (0, 200), floor=30, seed=0, impl=particle_impl) for _ in "ab"
    )
    frames = np.zeros((2, 40, 60), np.uint8)
    for particles, shift, frame in zip((near, far), (0, x), frames, strict=True):
        particles.emitter(100, (30 + shift, 20), speed=(0, 30), life=1)
        particles.step(0.5)
        particles.draw(frame, (shift, 0))
    assert len(far) == len(near) == 50
    np.testing.assert_allclose(far.positions - (x, 0), near.positions, atol=0.05)
    assert np.count_nonzero(frames[0] != frames[1]) <= 4 < frames[1].sum()


def test_a_rect_is_an_area_with_its_own_place():
    particles, rect = fx.Particles(SIZE, seed=0), pygame.Rect(10, 20, 8, 4)
    particles.emit(500, speed=0, area=rect)
    particles.emit(500, (100, 0), speed=0, area=pygame.FRect(rect))
    for places, left in zip(np.split(particles.positions, 2), (10, 110), strict=True):
        np.testing.assert_allclose(places.min(axis=0), (left, 20), atol=0.2)
        np.testing.assert_allclose(places.max(axis=0), (left + 8, 24), atol=0.2)


def test_systems_differ_unless_seeded():
    first, second = fx.Particles(SIZE), fx.Particles(SIZE, seed=None)
    first.emit(9), second.emit(9)
    assert not np.array_equal(first.velocities, second.velocities)


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda effect: pickle.loads(pickle.dumps(effect))]
)
def test_a_copy_goes_on_identically_and_alone(particle_impl, duplicate):
    particles = fx.Particles((60, 40), (0, 300), floor=35, palette="fire", impl=particle_impl)
    features = {record.name: record.features for record in fx.implementations("particles")}
    whole = "tiles" in features[particle_impl]
    if whole:
        particles.tiles, particles.at_rest = fx.Tiles(np.eye(5, dtype=bool), 7), "stick"
        particles.emit(3, look=fx.Look(size=3, spin=90))
    particles.field((30, 10), 50, 50)
    torch = particles.emitter(177, (20, 10), life=(0.1, 0.5))
    particles.step(0.31)
    torch.position = (40, 10)
    twin = duplicate(particles)
    assert not whole or np.array_equal(twin.hits, particles.hits)
    frames, before = np.zeros((2, 40, 60, 3), np.uint8), twin.positions
    for effect, frame in zip((particles, twin), frames, strict=True):
        assert np.array_equal(effect.positions, before)
        effect.emit(5)
        effect.step(0.2)
        effect.draw(frame)
        torch.stop()
    assert np.array_equal(*frames)
    assert np.array_equal(twin.velocities, particles.velocities)


def test_a_look_goes_with_its_particles_through_compaction_and_is_let_go():
    particles, frame = fx.Particles((40, 1)), np.zeros((1, 40, 3), np.uint8)
    plain, colors = fx.Particles((40, 1)), [(255, 0, 0), (0, 255, 0), (0, 0, 255)]
    for x in range(40):
        look = fx.Look("square", [colors[x % 3]], size=1)
        particles.add([(x, 0)], (0, 0), 0.5 if x % 2 else 0, look=look)
    particles.step(0.11)
    particles.draw(frame)
    assert frame[0].tolist() == [list(colors[x % 3]) if x % 2 else [0, 0, 0] for x in range(40)]
    particles.step(1)
    plain.emit(1, life=0.5)
    plain.step(0.11)
    plain.draw(frame)
    plain.step(1)
    particles.step(), particles.step(), plain.step(), plain.step()
    assert particles.nbytes <= plain.nbytes
    particles.draw(np.zeros((1, 40), np.uint8))
