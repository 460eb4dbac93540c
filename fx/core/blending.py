"""The arithmetic of blending.pxd, for the numpy and the pure-Python kernels.

Arrays have their channels last. `src` is premultiplied. A layer is a target with alpha, whose
colour is straight, and `alpha_at` is the channel that holds alpha.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]


def scaled(values: Bytes, by: Bytes) -> Bytes:
    """round(values * by / 255)"""
    product = np.multiply(values, by, dtype=np.uint16)
    product += 127
    product //= 255
    return product.astype(np.uint8)


def over(dst: Bytes, src: Bytes, alpha: Bytes) -> Bytes:
    """`alpha` must broadcast against the channels."""
    return src + scaled(dst, ~alpha)


def add(dst: Bytes, src: Bytes) -> Bytes:
    return src + np.minimum(dst, ~src)


def premultiplied(pixels: Bytes, alpha_at: int = 3) -> Bytes:
    result = scaled(pixels, pixels[..., alpha_at, None])
    result[..., alpha_at] = pixels[..., alpha_at]
    return result


def straightened(pixels: Bytes, alpha_at: int = 3) -> Bytes:
    """Undo `premultiplied`. Added light can be brighter than its alpha, which then rises to it."""
    alpha = pixels.max(axis=-1, keepdims=True)
    result: Bytes = ((pixels * np.uint16(255) + alpha // 2) // np.maximum(alpha, 1)).astype("B")
    result[..., alpha_at] = alpha[..., 0]
    return result


def onto_layer(dst: Bytes, before: Bytes, after: Bytes, alpha_at: int = 3) -> Bytes:
    """`after` as a layer's pixels. Where blending changed nothing, `dst` keeps its finer colour."""
    unchanged = (after == before).all(axis=-1, keepdims=True)
    return np.where(unchanged, dst, straightened(after, alpha_at))


def over_layer(dst: Bytes, src: Bytes, alpha_at: int = 3) -> Bytes:
    before = premultiplied(dst, alpha_at)
    return onto_layer(dst, before, over(before, src, src[..., alpha_at, None]), alpha_at)


def add_layer(dst: Bytes, src: Bytes, alpha_at: int = 3) -> Bytes:
    """Light hides nothing, so the alpha of `src` is not used."""
    before = premultiplied(dst, alpha_at)
    after = add(before, src)
    after[..., alpha_at] = before[..., alpha_at]
    return onto_layer(dst, before, after, alpha_at)


def over_pixel(dst: Sequence[int], src: Sequence[int], alpha: int, alpha_at: int = -1) -> list[int]:
    """One pixel's channels. Give `alpha_at` for a layer."""
    before, through = _premultiplied_pixel(dst, alpha_at), 255 - alpha
    after = [s + (d * through + 127) // 255 for d, s in zip(before, src, strict=False)]
    return _onto_pixel(dst, before, after, alpha_at)


def add_pixel(dst: Sequence[int], src: Sequence[int], alpha_at: int = -1) -> list[int]:
    """One pixel's channels. Give `alpha_at` for a layer."""
    before = _premultiplied_pixel(dst, alpha_at)
    after = [min(d + s, 255) for d, s in zip(before, src, strict=False)]
    if alpha_at >= 0:
        after[alpha_at] = before[alpha_at]
    return _onto_pixel(dst, before, after, alpha_at)


def _premultiplied_pixel(pixel: Sequence[int], alpha_at: int) -> Sequence[int]:
    if alpha_at < 0 or (alpha := pixel[alpha_at]) == 255:
        return pixel
    result = [(channel * alpha + 127) // 255 for channel in pixel]
    result[alpha_at] = alpha
    return result


def _onto_pixel(
    dst: Sequence[int], before: Sequence[int], after: list[int], alpha_at: int
) -> list[int]:
    if before is dst:
        return after
    if after == before:
        return list(dst)
    alpha = max(after)
    result = [(channel * 255 + alpha // 2) // alpha for channel in after]
    result[alpha_at] = alpha
    return result
