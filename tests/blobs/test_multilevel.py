"""Frames large enough for several grids, and the error bounds that their radii come from."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.polynomial.polynomial import polyval

import fx
from fx.blobs.judge import BlobReference


@given(
    size=st.tuples(st.integers(1, 700), st.integers(1, 300)),
    count=st.integers(1, 150),
    clusters=st.integers(1, 150),
    huddle=st.sampled_from([0, 2, 30]),
    reach=st.sampled_from([0, 0.3, 5, 300]),
    variety=st.sampled_from([0, 1, 4]),
    negative=st.sampled_from([0, 0.1, 0.5]),
    brightness=st.sampled_from([0.1, 1, 3, 100]),
    subpixel=st.booleans(),
)
def test_within_a_level(
    size, count, clusters, huddle, reach, variety, negative, brightness, subpixel
):
    random = np.random.default_rng([*size, count])
    centres = random.uniform(-reach, 1 + reach, (clusters, 2)) * size
    positions = random.choice(centres, count) + random.normal(0, huddle, (count, 2))
    strengths = random.lognormal(0, variety, count) * np.where(
        random.random(count) < negative, -1, 1
    )
    strengths *= brightness * 25 * max(size) * (1 + reach) / np.abs(strengths).sum()
    blobs = fx.Blobs(size, positions, strengths, subpixel=subpixel, impl="cython-multilevel")
    frame = np.empty(size[::-1], np.uint8)
    blobs.draw(frame)
    assert BlobReference(blobs).judge(frame).problem is None


@pytest.mark.parametrize(
    ("terms", "weights", "power", "constant"),
    [
        ([1.5, -0.5], [0, 0.5, 0.5, 0], 3, 0.3),
        (np.array([35, -35, 21, -5]) / 16, np.array([-1, 9, 9, -1]) / 16, 5, 1.9),
    ],
)
@pytest.mark.parametrize("radius", [1, 1.3, 2, 3.7, 9, 30, 150, 600])
def test_error_constants(terms, weights, power, constant, radius):
    def softened(x, y):
        r = np.hypot(x, y)
        return np.where(
            r < radius, polyval((r / radius) ** 2, terms) / radius, 1 / np.fmax(r, radius)
        )

    x, y = np.random.default_rng(0).uniform(0, 2.5 * radius + 2, (2, 30_000))
    taps = list(zip([-1.5, -0.5, 0.5, 1.5], weights, strict=True))
    on_an_edge = sum(weight * softened(x + dx, y) for dx, weight in taps)
    in_the_middle = sum(u * v * softened(x + dx, y + dy) for dx, u in taps for dy, v in taps)
    error = np.abs(np.stack([on_an_edge, in_the_middle]) - softened(x, y))
    assert (error * np.fmax(np.hypot(x, y), radius) ** power).max() <= constant


@pytest.mark.parametrize("scene", ["blobs", "blobs-truecolor"])
def test_4k_holds_little_and_allocates_nothing_frame_sized(scene):
    frame = np.empty((2160, 3840), np.uint32)
    tracemalloc.start()
    try:
        blobs = fx.create(scene, size=(3840, 2160), count=64, threads=2)
        blobs.draw(frame)
        held, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert blobs.impl == "cython-multilevel"
    assert blobs.nbytes == pytest.approx(held, rel=0.1)
    assert peak < 4e6
