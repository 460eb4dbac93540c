"""The sprite ladder's loops, for Numba. Rows are bytes, and all four channels are alike."""

from typing import Any

import numpy as np

from fx.measure.peers.jit import Array, inline, jit

BAND = 32


@inline
def blend(pixels: Array, color: Array, through: Array, sprite: Any, top: int, bottom: int) -> None:
    x, y, across = sprite["x"], sprite["y"], sprite["width"]
    left, right = max(x, 0), min(x + across, pixels.shape[1] // 4)
    count = 4 * (right - left)
    for row in range(max(y, top), min(y + sprite["height"], bottom)):
        # Unsigned, so that Numba does not test each index for being negative.
        first = np.uint64(4 * (sprite["start"] + (row - y) * across + left - x))
        line, start = np.uint64(row), np.uint64(4 * left)
        if sprite["adds"]:
            for k in range(np.uint64(count)):
                total = np.uint16(np.uint16(pixels[line, start + k]) + np.uint16(color[first + k]))
                pixels[line, start + k] = min(total, np.uint16(255))
        else:
            for k in range(np.uint64(count)):
                product = np.uint16(pixels[line, start + k]) * np.uint16(through[first + k])
                t = np.uint16(product + np.uint16(128))
                kept = np.uint8(np.uint16(t + (t >> np.uint16(8))) >> np.uint16(8))
                pixels[line, start + k] = color[first + k] + kept


@jit
def in_order(pixels: Array, color: Array, through: Array, sprites: Array) -> None:
    for i in range(len(sprites)):
        blend(pixels, color, through, sprites[i], 0, len(pixels))


@inline
def bands_of(sprite: Any, height: int) -> range:
    bottom = min(sprite["y"] + sprite["height"], height)
    return range(max(sprite["y"], 0) // BAND, (bottom - 1) // BAND + 1)


@jit
def in_bands(pixels: Array, color: Array, through: Array, sprites: Array) -> None:
    height = len(pixels)
    bands = (height - 1) // BAND + 1
    starts = np.zeros(bands + 1, np.intp)
    for i in range(len(sprites)):
        for band in bands_of(sprites[i], height):
            starts[band + 1] += 1
    starts = np.cumsum(starts)
    ends, banded = starts.copy(), np.empty(starts[bands], sprites.dtype)
    for i in range(len(sprites)):
        for band in bands_of(sprites[i], height):
            banded[ends[band]] = sprites[i]
            ends[band] += 1
    for band in range(bands):
        top = band * BAND
        for i in range(starts[band], ends[band]):
            blend(pixels, color, through, banded[i], top, min(top + BAND, height))
