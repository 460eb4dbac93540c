"""The numpy rungs that separate fixed point from narrow numbers."""

import numpy as np
import pytest

import fx


@pytest.mark.parametrize("strengths", [300, (300, -40)], ids=["premultiplied", "weighted"])
def test_int32_is_the_16_bit_kernel_with_twice_the_bytes(strengths):
    frames, tables = np.zeros((2, 30, 40), np.uint8), []
    for impl, frame in zip(("numpy-int32", "numpy-fixed"), frames, strict=True):
        blobs = fx.Blobs((40, 30), [(9, 9), (30, 20)], strengths, impl=impl)
        blobs.draw(frame)
        tables.append(blobs._renderer.kernel.tables.current()[1])
    assert [table.itemsize for table in tables] == [4, 2]
    assert np.array_equal(*tables) and np.array_equal(*frames)
