import tracemalloc

import numpy as np
import pytest

import fx
from fx.particles.catalog import CATALOG
from fx.race.memory import MOMENTS, explosion_bytes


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


@pytest.mark.parametrize("impl", [name for name in CATALOG if name.startswith("cython")])
def test_memory_through_the_explosion(impl):
    held = explosion_bytes(impl)
    timeline = [held[moment] for moment in MOMENTS]
    assert 240_000 <= held["peak"] <= 240_000 + 1024  # The rest is the palette.
    if CATALOG[impl].dynamic:
        assert timeline == sorted(timeline, reverse=True)
        assert len(set(timeline)) > 3
        assert held[5.0] < 4096
    else:
        assert set(timeline) == {held["idle"]}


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
    assert len(particles) == 0
    assert particles.nbytes < 4096


def test_a_steady_dynamic_pool_does_not_thrash():
    fountain, sizes = fx.create("fountain", capacity=None), []
    for _ in range(1500):
        fountain.step()
        sizes.append(fountain.nbytes)
    assert len(set(sizes[400:])) == 1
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
