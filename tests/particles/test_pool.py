import tracemalloc

import numpy as np
import pytest

import fx
from fx.particles.suite.catalog import CATALOG


def test_capacity_limits_the_living_and_the_dead_make_room(particle_impl):
    particles = fx.Particles((9, 9), capacity=100, impl=particle_impl)
    assert particles.add([(i, 0) for i in range(95)], (0, 0), [0.1] * 3 + [9] * 92) == 95
    assert particles.emit(20, (95, 0), speed=0) == 5
    particles.step(0.1)
    assert particles.emit(20, (96, 0), speed=0) == 3
    assert particles.positions[:, 0].tolist() == [*range(3, 95), *[95] * 5, *[96] * 3]


def test_default_capacities():
    assert fx.Particles((9, 9), impl="cython-fixed-static").emit(30_000) == 10_000
    assert fx.Particles((9, 9)).emit(30_000) == 30_000


@pytest.mark.parametrize("impl", ["cython-fixed-static", "cython-fixed-dynamic"])
def test_memory_through_the_explosion(impl):
    particles, timeline = fx.create("explosion", impl), []
    twin, most_hits = fx.create("explosion", impl), 0
    for _ in range(300):
        timeline.append(particles.nbytes)
        particles.step()
        twin.step()
        most_hits = max(most_hits, len(twin.hits) + len(twin.deaths))
    # The rest is the palette, and 17 bytes for each of a step's hits and deaths.
    assert 240_000 <= timeline[0] <= 240_000 + 1024
    assert max(timeline) < 240_000 + 2048 + 1.25 * 17 * most_hits
    if CATALOG[impl].dynamic:
        assert len(set(np.round(timeline, -4))) > 3
        assert timeline[-1] < 4096
    else:
        assert min(timeline) == timeline[0]


def test_a_large_pool_grows_a_column_at_a_time_and_loses_nothing():
    staged, static = (
        fx.Particles((9, 9), capacity=200_000, seed=0, impl=f"cython-fixed-{pool}", threads=1)
        for pool in ("dynamic", "static")
    )
    sizes = []
    for particles in staged, static:
        particles.emitter(50_000, life=(1, 9))
        for _ in range(180):
            particles.step()
            sizes.append(particles.nbytes)
    assert max(np.divide(sizes[91:180], sizes[90:179])) < 1.06 < sizes[179] / sizes[90]
    assert np.array_equal(staged.positions, static.positions)


@pytest.mark.parametrize(("size", "count"), [((320, 200), 10_000), ((1920, 1080), 300_000)])
def test_tracemalloc_agrees_with_nbytes(size, count):
    frame = np.zeros(size[::-1], np.uint32)
    fx.create("explosion").draw(np.zeros((200, 320), np.uint32))
    tracemalloc.start()
    try:
        particles = fx.create("explosion", size=size, count=count)
        for _ in range(20):
            particles.step(0.25)
            particles.draw(frame)
            assert 0 <= tracemalloc.get_traced_memory()[0] - particles.nbytes < 10_000
    finally:
        tracemalloc.stop()
    particles.step()
    assert len(particles) == 0
    assert particles.nbytes < 4096


def test_a_steady_dynamic_pool_does_not_thrash():
    fountain, sizes = fx.create("fountain", capacity=None), []
    for _ in range(1500):
        fountain.step()
        sizes.append(fountain.nbytes)
    assert np.ptp(sizes[400:]) < 2048  # Only the list of events changes.
    assert sizes[-1] < 1.6 * 24 * len(fountain)


def test_a_dead_system_calls_no_kernel():
    @fx.register("test-counting")
    class Counting(fx.ParticleKernel):
        calls = 0

        def tick(self, forces):
            Counting.calls += 1
            return super().tick(forces)

        def draw(self, canvas, left, top):
            Counting.calls += 1

    particles = fx.Particles((9, 9), impl="test-counting")
    particles.emit(5, life=0.1)
    particles.step(1)
    particles.draw(np.zeros((9, 9), np.uint8))
    assert Counting.calls == 6
