"""Kernels that take a known amount of memory, and report none of it."""

import ctypes

import numpy as np
import pytest

import fx
from fx.measure import memory
from fx.measure.timing import Trial
from fx.measure.workloads import Workload

MB = 1_000_000
BLOBS, FOUNTAIN = Workload("blobs", (32, 20), 2), Workload("fountain", (32, 20), 100)


def megabytes(workload, base, **methods):
    fx.register("mine")(type("Mine", (base,), methods))
    found = memory.measure(workload, "mine", Trial(workload, "mine").effect)
    return [round(figure / MB) for figure in found]


def test_held_memory_and_both_peaks_are_told_apart():
    def prepare(self):
        self.rows = [bytes(1_000) + b"x" * (n % 2) for n in range(2_900)]
        np.ones(20 * MB, np.uint8)

    def fill(self, *_):
        np.ones(5 * MB, np.uint8)

    assert megabytes(BLOBS, fx.BlobKernel, prepare=prepare, fill=fill) == [3, 8, 23]


def test_a_particle_kernels_frame_is_one_with_particles_in_it():
    def tick(self, forces):
        np.ones(4 * MB * (self.pool.used > 50), np.uint8)
        return fx.ParticleKernel.tick(self, forces)

    assert megabytes(FOUNTAIN, fx.ParticleKernel, tick=tick) == [0, 4, 0]


@pytest.mark.skipif(not memory._malloc_total(), reason="needs glibc")
def test_what_c_holds_is_seen():
    def prepare(self):
        ctypes.CDLL(None).malloc(7 * MB)

    assert megabytes(BLOBS, fx.BlobKernel, prepare=prepare, fill=lambda *_: None) == [7, 7, 7]
