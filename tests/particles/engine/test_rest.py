"""A particle rests only where gravity presses it into a surface, and always does in the end."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fx

BOX = (100, 100)
WAYS = np.array([(1, 0), (-1, 0), (0, 1), (0, -1)])


def room(side=20, tiles=5):
    """Solid all round, and open from `side` to `side * (tiles - 1)`."""
    return fx.Tiles(np.pad(np.zeros((tiles - 2,) * 2, bool), 1, constant_values=True), side)


def run(particles, seconds, fps=60):
    for _ in range(round(seconds * fps)):
        particles.step(1 / fps)


@pytest.mark.parametrize("tiled", [False, True])
def test_without_gravity_a_slow_particle_bounces_off_every_side(impl, tiled):
    particles = fx.Particles(BOX, walls=True, impl=impl)
    particles.tiles = room() if tiled else None
    particles.add([(50, 50)] * 4, 30 * WAYS, life=9)
    particles.warm_up(2)
    np.testing.assert_allclose(particles.velocities, -12 * WAYS, atol=0.01)


@pytest.mark.parametrize("way", WAYS.tolist())
@pytest.mark.parametrize("tiled", [False, True])
def test_they_settle_where_gravity_presses_them_and_fall_when_it_turns(impl, way, tiled):
    gravity, reach = np.multiply(way, 400), 30 if tiled else 50
    particles = fx.Particles(BOX, gravity, walls=True, at_rest="stick", seed=0, impl=impl)
    particles.tiles = room() if tiled else None
    particles.emit(20, speed=(0, 150), life=math.inf)
    for sign in 1, -1:
        particles.gravity = sign * gravity
        particles.warm_up(3)
        assert not particles.velocities.any()
        np.testing.assert_allclose((particles.positions - 50) @ way, [sign * reach] * 20, atol=0.3)


@given(
    gravity=st.sampled_from([30, 900, 2000, 20_000]),
    restitution=st.sampled_from([0, 0.4, 0.6, 0.9, 0.97]),
    tick_rate=st.sampled_from([10, 60, 144, 1000]),
    impl=st.sampled_from(["cython-fixed-dynamic", "cython-float-dynamic"]),
    tiled=st.booleans(),
)
def test_bounces_always_end(gravity, restitution, tick_rate, impl, tiled):
    rules = {"restitution": restitution, "tick_rate": tick_rate, "seed": 0, "impl": impl}
    particles = fx.Particles(BOX, (0, gravity), walls=True, **rules)
    particles.tiles = room() if tiled else None
    particles.emit(100, speed=0, life=math.inf, area=fx.Disc(20))
    fall = math.sqrt(2 * 70 / gravity)
    particles.warm_up(1.2 * fall * (1 + restitution) / (1 - restitution) + 1)
    assert len(particles) == 0


def test_a_lively_ball_is_not_taken_for_one_at_rest(impl):
    particles = fx.Particles(BOX, (0, 900), floor=90, restitution=0.99, impl=impl)
    particles.add([(50, 10)], (0, 0), math.inf)
    particles.warm_up(5)
    assert len(particles) == 1


@given(
    gravity=st.tuples(st.floats(-2000, 2000), st.floats(-2000, 2000)),
    restitution=st.floats(0, 0.99),
    tick_rate=st.sampled_from([30, 60, 240]),
    drag=st.sampled_from([0, 0, 1]),
)
def test_energy_never_grows_without_a_cause(gravity, restitution, tick_rate, drag):
    rules = {"restitution": restitution, "rest_speed": 0, "tick_rate": tick_rate, "seed": 1}
    particles = fx.Particles((300, 300), gravity, drag, walls=True, **rules)
    particles.emit(50, life=math.inf)
    pull = np.array(gravity)

    def energy():
        """A stored velocity is the mean of the last move, so it is half a tick behind."""
        velocities = particles.velocities + pull / tick_rate / 2
        return np.square(velocities).sum(axis=1) / 2 - particles.positions @ pull

    # One that lies on a surface gains a tick's fall on each tick, and then loses it to a bounce.
    allowed = 1 + pull @ pull / tick_rate**2 + 0.01 * np.abs(pull).sum()
    lowest = energy()
    for _ in range(150):
        particles.step(1 / tick_rate)
        assert (energy() <= lowest + allowed).all()
        lowest = np.minimum(lowest, energy())


@pytest.mark.parametrize("at", ["at_rest", "at_hit"])
def test_a_stuck_particle_falls_when_its_tile_goes_and_no_other_does(impl, at):
    particles = fx.Particles(BOX, (0, 400), impl=impl, **{at: "stick"})
    particles.tiles = fx.Tiles([[0, 0], [1, 1]], 50)
    particles.add([(20, 40), (70, 40)], (0, 0), 9)
    particles.step(0.905)
    before = particles.positions
    particles.tiles = fx.Tiles([[0, 0], [0, 1]], 50)
    particles.step(0.5)
    assert particles.positions[0, 1] == pytest.approx(50 + 400 * 0.5**2 / 2, abs=3)
    assert np.array_equal(particles.positions[1], before[1])


def test_none_sticks_in_the_air_beside_a_tile(impl):
    particles = fx.Particles(BOX, (0, 60), restitution=0, at_rest="stick", impl=impl)
    particles.tiles = fx.Tiles([[0], [1]], 50)
    particles.add([(45, 49.99)], (600, 10), 9)
    particles.step(0.1)
    assert particles.positions[0, 0] < 50


@pytest.mark.parametrize("dt", [1 / 60, 0.017, 0.004])
@pytest.mark.parametrize("rules", [{"rest_speed": 0}, {"at_rest": "stick"}])
def test_a_rising_floor_and_closing_walls_carry_particles(impl, dt, rules):
    particles = fx.Particles((200, 200), (0, 900), 0, 190, True, seed=0, impl=impl, **rules)
    particles.emitter(200, (130, 145), speed=(0, 200), life=9, duration=0.2)
    for frame in range(60):
        particles.step(dt)
        particles.velocities += (0.5, 0)
        particles.floor -= 0.7
        particles.size = (199 - frame, 200)
        assert (particles.positions < (199 - frame, particles.floor)).all()
    assert len(particles) == 40


def test_a_new_floor_lifts_nothing():
    particles = fx.Particles(BOX)
    particles.add([(5, 80)], (0, 0))
    particles.floor = 50
    particles.floor = 40
    assert particles.positions.tolist() == [[5, 80]]


@pytest.mark.parametrize("corner", [(20, 20), (80, 20), (20, 80), (80, 80), (50, 80), (80, 50)])
@pytest.mark.parametrize("phase", [0, 0.007])
def test_a_launch_on_a_corner_or_a_hit_stays_in_the_room(impl, corner, phase):
    particles = fx.Particles(BOX, seed=0, impl=impl)
    particles.tiles = room()
    particles.step(phase)
    particles.emit(40, corner, (50, 200))
    particles.step(0.05)
    particles.add(particles.hits, (90, 70))
    particles.step(0.3)
    assert len(particles) > 40
    assert ((particles.positions >= 20) & (particles.positions < 80)).all()


@pytest.mark.parametrize("tiled", [False, True])
def test_at_hit_ends_or_holds_a_particle_where_it_hit(impl, tiled):
    starts, reach = [(50, 50)] * 4, 30 if tiled else 50
    aslant = WAYS + WAYS[:, ::-1] / 5
    expected = np.array(sorted((50 + reach * aslant).tolist()))
    for at_hit in "die", "stick":
        particles = fx.Particles(BOX, walls=True, at_hit=at_hit, impl=impl)
        particles.tiles = room() if tiled else None
        particles.add(starts, 1300 * aslant)
        particles.step(0.1)
        ended = particles.deaths if at_hit == "die" else sorted(particles.positions.tolist())
        np.testing.assert_allclose(particles.hits, expected, atol=0.01)
        np.testing.assert_allclose(ended, expected, atol=0.01)
        assert particles.hit_normals.tolist() == [[1, 0], [0, 1], [0, -1], [-1, 0]]
        assert len(particles) + len(particles.deaths) == 4


def test_a_hit_and_its_normal_name_a_solid_tile(impl):
    solid = np.random.default_rng(0).random((9, 9)) < 0.3
    solid[4, 4] = False
    particles = fx.Particles(BOX, restitution=1, impl=impl)
    particles.tiles = fx.Tiles(np.pad(solid[1:-1, 1:-1], 1, constant_values=True), 10)
    particles.emit(60, (45, 45), (100, 900))
    particles.add([(45, 45)] * 4, [(300, 300), (300, -300), (-300, 300), (-300, -300)])
    particles.step(0.3)
    column, row = ((particles.hits - particles.hit_normals / 2) // 10).astype(int).T
    assert len(row) > 100 and particles.tiles.solid[row, column].all()


@given(
    steps=st.lists(st.floats(0, 0.1), min_size=5, max_size=9),
    rules=st.fixed_dictionaries(
        {
            "gravity": st.sampled_from([(0, 0), (0, 900), (-500, 0)]),
            "at_rest": st.sampled_from(["die", "stick"]),
        }
    ),
)
def test_nothing_dies_but_by_age_or_rest_and_every_death_is_told(impl, steps, rules):
    particles = fx.Particles(BOX, walls=True, seed=0, impl=impl, **rules)
    particles.emit(10, life=(0, 0.3))
    for number, dt in enumerate(steps):
        particles.emit(3, (5 * number, 98), life=math.inf)
        before = len(particles)
        particles.step(dt)
        assert len(particles) + len(particles.deaths) == before
    if rules["at_rest"] == "stick" or rules["gravity"] == (0, 0):
        assert np.count_nonzero(particles.ages == 0) >= 3 * len(steps)
    deaths = particles.deaths
    particles.clear()
    assert np.array_equal(particles.deaths, deaths)
