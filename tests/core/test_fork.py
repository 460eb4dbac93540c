"""A forked child draws what its parent would, whatever was going on when it was forked."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")

PRELUDE = """
import multiprocessing, threading, numpy as np

def in_child(work):
    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    child.join(20)
    child.kill()
    print(child.exitcode)

def make(threads):
    import fx
    return fx.create("blobs", "cython-direct", (800, 600), threads=threads)

def picture(blobs):
    frame = np.zeros((600, 800), np.uint8)
    blobs.draw(frame)
    return frame

def draw_with_threads():
    assert np.array_equal(picture(make(2)), picture(make(1)))
"""
START_NUMBAS_THREADS = """
import numba

@numba.njit(parallel=True)
def total(values):
    return values.sum()

total(np.ones(1000))
"""
DRAW_IN_ANOTHER_THREAD = """
import fx
drawing, finish = threading.Event(), threading.Event()

@fx.register("slow")
class Slow(fx.BlobKernel):
    def fill(self, levels, x, y, strengths):
        drawing.set()
        finish.wait(0.5)
        levels[:] = 7

blobs = fx.create("blobs", "slow", (800, 600))
threading.Thread(target=picture, args=[blobs]).start()
drawing.wait()

def draw_the_same():
    assert (picture(blobs) == 7).all()

in_child(draw_the_same)
"""
FORK_INSIDE_A_KERNEL = """
import fx

@fx.register("forking")
class Forking(fx.BlobKernel):
    def fill(self, levels, x, y, strengths):
        in_child(draw_with_threads)

picture(fx.create("blobs", "forking", (800, 600)))
"""
PROGRAMS = {
    "after our threads": "draw_with_threads()\nin_child(draw_with_threads)",
    "after Numba's": f"import fx\n{START_NUMBAS_THREADS}\nin_child(draw_with_threads)",
    "before the import": f"{START_NUMBAS_THREADS}\nin_child(draw_with_threads)",
    "while another thread draws": DRAW_IN_ANOTHER_THREAD,
    "inside a kernel": FORK_INSIDE_A_KERNEL,
}


@pytest.mark.parametrize("program", PROGRAMS.values(), ids=PROGRAMS)
def test_a_child_can_draw(program):
    if "numba" in program:
        pytest.importorskip("numba")
    command = [sys.executable, "-c", PRELUDE + program]
    two_threads = os.environ | {"OMP_NUM_THREADS": "2"}
    assert subprocess.check_output(command, text=True, timeout=90, env=two_threads) == "0\n"
