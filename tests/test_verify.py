"""The judge must agree with the formula written plainly, and must not be fooled."""

import math

import numpy as np
import pytest

import fx
from fx.blobs.suite.judge import BlobReference, convolved_levels, summed_levels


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


def test_convolving_gives_the_levels_that_summing_does():
    random, size = np.random.default_rng(0), np.array([67, 41])
    positions = random.integers(0, size, (200, 2)).astype(float)
    strengths = random.uniform(-200, 220, (200, 3))
    expected = summed_levels(size, positions, strengths)
    assert len(np.unique(expected)) > 200
    assert np.array_equal(convolved_levels(size, positions, strengths), expected)
