"""The Numba blob peers' loops. Slices and unsigned indices spare it checks for negative ones."""

from typing import Any

import numpy as np

from fx.measure.peers.jit import Array, inline, jit


@inline
def finish_row(out: Array, row: int, x: Array, y: Array, strengths: Array, sums: Array) -> None:
    """Add these charges by the formula, and clamp."""
    real = sums.dtype.type
    for i in range(len(x)):
        charge_x, dy, strength = real(x[i]), real(row - y[i]), real(strengths[i])
        for column in range(len(sums)):
            dx = real(np.int32(column)) - charge_x
            sums[column] += strength / np.sqrt(max(dx * dx + dy * dy, real(1)))
    for column in range(len(sums)):
        out[column] = np.int32(min(max(sums[column], real(0)), real(255)))


@inline
def run(table: Array, planes: Array, row: int, x: Array, y: Array, i: int) -> Array:
    return table[planes[i], abs(row - y[i]), 0, table.shape[3] // 2 - x[i] :]


@inline
def sum_runs(
    sums: Array, table: Array, planes: Array, row: int, x: Array, y: Array, weights: Any
) -> None:
    width = len(sums)
    sums[:] = 0
    first = len(x) // 6 * 6 if weights is None else 0
    for i in range(0, first, 6):
        a, b = run(table, planes, row, x, y, i), run(table, planes, row, x, y, i + 1)
        c, d = run(table, planes, row, x, y, i + 2), run(table, planes, row, x, y, i + 3)
        e, f = run(table, planes, row, x, y, i + 4), run(table, planes, row, x, y, i + 5)
        for k in range(width):
            sums[k] += a[k] + b[k] + c[k] + d[k] + e[k] + f[k]
    for i in range(first, len(x) - 2, 3):
        a = run(table, planes, row, x, y, i)
        b = run(table, planes, row, x, y, i + 1)
        c = run(table, planes, row, x, y, i + 2)
        if weights is None:
            for k in range(width):
                sums[k] += a[k] + b[k] + c[k]
        else:
            wa, wb, wc = weights[i], weights[i + 1], weights[i + 2]
            for k in range(width):
                sums[k] += wa * a[k] + wb * b[k] + wc * c[k]
    for i in range(len(x) // 3 * 3, len(x)):
        a = run(table, planes, row, x, y, i)
        weight = 1 if weights is None else weights[i]
        for k in range(width):
            sums[k] += a[k] if weights is None else weight * a[k]


@inline
def on_screen(levels: Array, x: Array, y: Array) -> Array:
    inside: Array = (x >= 0) & (x < levels.shape[1]) & (y >= 0) & (y < levels.shape[0])
    return inside


@jit
def direct(levels: Array, x: Array, y: Array, strengths: Array, sums: Array) -> None:
    for row in range(len(levels)):
        sums[:] = 0
        finish_row(levels[row], row, x, y, strengths, sums)


@jit
def mirrored(
    levels: Array, x: Array, y: Array, strengths: Array, sums: Array, table: Array
) -> None:
    inside = on_screen(levels, x, y)
    columns, rows = x[inside].astype(np.intp), y[inside].astype(np.intp)
    weights = strengths[inside].astype(sums.dtype)
    planes = np.zeros_like(rows)
    x, y, strengths = x[~inside], y[~inside], strengths[~inside]
    for row in range(len(levels)):
        sum_runs(sums, table, planes, row, columns, rows, weights)
        finish_row(levels[row], row, x, y, strengths, sums)


@jit
def fixed(
    levels: Array,
    x: Array,
    y: Array,
    strengths: Array,
    floats: Array,
    table: Array,
    planes: Array,
    weights: Any,
    sums: Array,
    shift: int,
) -> None:
    inside = on_screen(levels, x, y)
    columns, rows = x[inside].astype(np.intp), y[inside].astype(np.intp)
    x, y, strengths = x[~inside], y[~inside], strengths[~inside]
    planes = planes[inside]
    whole = sums.dtype.type
    bits = whole(shift & (8 * sums.itemsize - 1))
    for row in range(len(levels)):
        if weights is None:
            sum_runs(sums, table, planes, row, columns, rows, None)
        else:
            sum_runs(sums, table, planes, row, columns, rows, weights[inside])
        out = levels[row]
        if len(x):
            for k in range(len(sums)):
                floats[k] = sums[k] * 0.5**shift
            finish_row(out, row, x, y, strengths, floats)
        elif sums.itemsize == 2:
            most, scale = whole((256 << shift) - 1), whole(256 >> shift)
            for k in range(len(sums)):
                out[k] = whole(min(sums[k], most) * scale) >> 8
        else:
            for k in range(len(sums)):
                out[k] = min(max(whole(sums[k] >> bits), whole(0)), whole(255))
