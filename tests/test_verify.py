"""The judge must agree with the formula written plainly, and must not be fooled."""

import math

import numpy as np
import pytest

import fx
from fx.blobs.judge import BlobReference
from fx.particles.judge import judge_particles
from fx.race.checking import Checker
from fx.race.workloads import Workload


@pytest.mark.parametrize("subpixel", [False, True])
def test_the_reference_is_the_formula(subpixel):
    charges = [(2.7, 3.2, 333.3), (-4.5, 1, 707.7), (9, 5.9, -91.3)]
    blobs = fx.Blobs((12, 8), [c[:2] for c in charges], [c[2] for c in charges], subpixel=subpixel)
    snap = float if subpixel else math.floor

    def level(x, y):
        total = sum(s / max(math.hypot(x - snap(cx), y - snap(cy)), 1) for cx, cy, s in charges)
        return min(max(math.floor(total), 0), 255)

    expected = [[level(x, y) for x in range(12)] for y in range(8)]
    assert BlobReference(blobs).levels.tolist() == [expected]


@pytest.mark.parametrize(
    ("error", "kind"), [(0, "identical"), (1, "within tolerance"), (2, "different")]
)
@pytest.mark.parametrize("painted", [False, True])
def test_one_pixel_decides(error, kind, painted):
    reference = BlobReference(fx.create("blobs", palette="gray"))
    frame = (reference.pixels if painted else reference.levels[0]).copy()
    frame[5, 7] += error * (0x010101 if painted else 1)
    verdict = reference.judge(frame)
    assert (verdict.kind, verdict.error) == (kind, error)
    assert (kind == "different") == ("x=7, y=5" in str(verdict.problem))


@pytest.mark.parametrize(
    "spoil",
    [
        np.zeros_like,
        lambda frame: np.roll(frame, 3, axis=1),
        lambda frame: frame >> 8,
        lambda frame: frame * (np.arange(320) > 40).astype(np.uint32),
    ],
)
def test_wrong_particle_frames(spoil):
    fountain, frame = fx.create("fountain", "reference"), np.zeros((200, 320), np.uint32)
    for _ in range(4):
        fountain.step(1)
    fountain.draw(frame)
    assert judge_particles(frame, frame).kind == "identical"
    assert judge_particles(spoil(frame), frame).kind == "different"


def test_a_kernel_that_skips_ticks_fails():
    @fx.register("test-lazy")
    class Lazy(fx.ParticleKernel):
        ticks = 0

        def tick(self, forces):
            self.ticks += 1
            return super().tick(forces) if self.ticks % 20 else 0

    assert (
        "first wrong pixel"
        in Checker(Workload("fountain", (320, 200), 2000)).check("test-lazy").problem
    )


def test_a_kernel_that_reuses_its_frame_fails():
    @fx.register("test-stale")
    class Stale(fx.BlobKernel):
        kept = None

        def fill(self, levels, x, y, strengths):
            if self.kept is None:
                self.kept = np.empty_like(levels)
                fx.Blobs((self.width, self.height), np.c_[x, y], strengths).draw(self.kept)
            levels[:] = self.kept

    assert (
        "first wrong pixel" in Checker(Workload("blobs", (64, 40), 6)).check("test-stale").problem
    )
