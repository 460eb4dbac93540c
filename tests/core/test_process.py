"""How fx behaves in someone else's process: imports, threads and a lack of memory."""

import os
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import fx


def python(program):
    command = [sys.executable, "-c", textwrap.dedent(program)]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, timeout=90, check=True).stdout


def test_import_is_light_and_leaves_subnormals_alone():
    program = """
        import sys, fx
        print({"pygame", "numba", "plotly", "rich"} & sys.modules.keys(), float("1e-310") / 2)
    """
    assert python(program) == "set() 5e-311\n"


@pytest.mark.skipif(
    sys.platform != "linux" or "FX_SANITIZE" in os.environ, reason="needs a cap on address space"
)
def test_a_failed_allocation_leaves_the_effect_usable():
    program = """
        import resource, numpy as np, fx
        names = [f"{backend}-{numbers}-dynamic" for backend in ("python", "numpy", "cython")
                 for numbers in ("float", "fixed")]
        systems = [fx.Particles((9, 9), impl=name) for name in names]
        blobs = fx.Blobs((8192, 3000), [(1, 1)], impl="cython-fixed")
        frame = np.zeros((3000, 8192), np.uint8)
        pages = int(open("/proc/self/statm").read().split()[0])
        most = pages * resource.getpagesize() + 50_000_000
        resource.setrlimit(resource.RLIMIT_AS, (most, resource.RLIM_INFINITY))
        failures = 0
        for system in systems:
            system.emit(5, (4, 4), speed=0)
            try:
                system.emit(50_000_000, (4, 4), speed=0)
            except MemoryError:
                failures += 1
                system.emit(1, (4, 4), speed=0)
                system.step()
                assert system.positions.tolist() == [[4, 4]] * 6
        first, blobs.strengths = blobs.strengths[0], 70
        try:
            blobs.draw(frame)
        except MemoryError:
            blobs.strengths = first
            blobs.draw(frame)
            print(failures, frame[1, 11])
    """
    assert python(program) == "6 128\n"


def test_two_threads_on_one_system():
    system = fx.Particles((300, 200), walls=True, rest_speed=0, restitution=1)
    system.emit(777, life=1e6)

    def churn(seed):
        random, frame = np.random.default_rng(seed), np.zeros((200, 300), np.uint32)
        for _ in range(150):
            system.emit(random.integers(40_000), life=(0, 0.04))
            system.step(1 / 30)
            system.draw(frame)
            assert (np.abs(system.positions - (150, 100)) <= (150, 100)).all()

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(churn, [1, 2]))
    system.step(1)
    assert len(system) == 777


def test_two_threads_on_one_field():
    blobs, expected = fx.create("blobs", size=(640, 400), count=30), np.empty((400, 640), np.uint8)
    blobs.draw(expected)

    def draw(_):
        frame = np.empty_like(expected)
        blobs.draw(frame)
        return np.array_equal(frame, expected)

    with ThreadPoolExecutor(2) as pool:
        assert all(pool.map(draw, range(200)))
