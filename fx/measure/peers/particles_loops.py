"""The particle peer's loops. Slices and unsigned indices spare it checks for negative ones."""

from typing import Any

import numpy as np

from fx.measure.peers.jit import Array, inline, jit

RULES = (
    *("gravity_x", "gravity_y", "drag", "left", "right", "top", "bottom"),
    *("restitution", "rest_speed", "max_speed", "range", "inset", "slack"),
)
BLOCK = 256


@inline
def bounce(place: Any, velocity: Any, low: Any, high: Any, rules: Array) -> tuple[Any, Any]:
    if low <= place < high:
        return place, velocity
    restitution, max_speed, inset = rules[7], rules[9], rules[11]
    speed = min(abs(velocity) * restitution, max_speed)
    if place < low:
        return min(low + (low - place) * restitution, high - inset), speed
    return min(max(high - (place - high) * restitution, low), high - inset), -speed


@jit
def tick(motion: Array, life: Array, used: int, rules: Array) -> int:
    gravity_x, gravity_y, drag = rules[0], rules[1], rules[2]
    reach = rules[10]
    left, right = max(rules[3], -reach), min(rules[4], reach)
    top, bottom = max(rules[5], -reach), min(rules[6], reach)
    flags = np.zeros(BLOCK, np.uint8)
    eights = flags.view(np.uint64)
    deaths = 0
    for start in range(0, used, BLOCK):
        count = min(BLOCK, used - start)
        x, y, vx, vy = motion[0, start:], motion[1, start:], motion[2, start:], motion[3, start:]
        heat, cooling = life[0, start:], life[1, start:]
        if gravity_x or drag:
            for i in range(count):
                vx[i] = (vx[i] + gravity_x) - (vx[i] + gravity_x) * drag
                vy[i] = (vy[i] + gravity_y) - (vy[i] + gravity_y) * drag - gravity_y
        for i in range(count):
            vy[i] += gravity_y
            new_x, new_y, new_heat = x[i] + vx[i], y[i] + vy[i], np.uint32(heat[i] - cooling[i])
            x[i], y[i], heat[i] = new_x, new_y, new_heat
            outside = (new_x < left) | (new_x >= right) | (new_y < top) | (new_y >= bottom)
            flags[i] = outside | (new_heat == 0)
        flags[count:] = 0
        for eight in range(BLOCK // 8):
            if not eights[eight]:
                continue
            for i in range(8 * eight, 8 * eight + 8):
                if not flags[i]:
                    continue
                from_x, from_y, slack = x[i] - vx[i], y[i] - vy[i], rules[12]
                inside = (rules[3] - slack <= from_x) & (from_x <= rules[4] + slack)
                inside &= (rules[5] - slack <= from_y) & (from_y <= rules[6] + slack)
                landed = inside & (y[i] >= rules[6])
                if inside:
                    x[i], vx[i] = bounce(x[i], vx[i], rules[3], rules[4], rules)
                    y[i], vy[i] = bounce(y[i], vy[i], rules[5], rules[6], rules)
                at_rest = landed and -vy[i] < rules[8]
                if heat[i] == 0 or at_rest or max(abs(x[i]), abs(y[i])) > reach:
                    deaths += cooling[i] != 0
                    x[i] = y[i] = vx[i] = vy[i] = heat[i] = cooling[i] = 0
    return deaths


@jit
def compact(motion: Array, life: Array, used: int) -> int:
    x, y, vx, vy, heat, cooling = motion[0], motion[1], motion[2], motion[3], life[0], life[1]
    kept = np.uintp(0)
    for i in range(used):
        x[kept], y[kept], vx[kept], vy[kept] = x[i], y[i], vx[i], vy[i]
        heat[kept], cooling[kept] = heat[i], cooling[i]
        kept += np.uintp(cooling[i] != 0)
    return int(kept)


@jit
def draw_points(
    motion: Array, life: Array, used: int, left: int, top: int, colors: Array, pixels: Array
) -> None:
    height, width = np.uint32(pixels.shape[0]), np.uint32(pixels.shape[1])
    x, y, heat = motion[0], motion[1], life[0]
    for i in range(used):
        column = np.uint32(np.int32(np.floor(x[i])) - left)
        row = np.uint32(np.int32(np.floor(y[i])) - top)
        if (column < width) & (row < height) & (heat[i] != 0):
            pixels[row, column] = colors[np.uint32(heat[i] >> 24)]


@jit
def draw_squares(
    motion: Array,
    life: Array,
    used: int,
    left: int,
    top: int,
    colors: Array,
    pixels: Array,
    size: int,
    additive: bool,
) -> None:
    height, width, depth = pixels.shape
    for i in range(used):
        if life[0, i]:
            x = int(np.floor(motion[0, i])) - left - size // 2
            y = int(np.floor(motion[1, i])) - top - size // 2
            color = colors[life[0, i] >> 24]
            for row in range(max(y, 0), min(y + size, height)):
                for column in range(max(x, 0), min(x + size, width)):
                    for channel in range(depth):
                        under = pixels[row, column, channel] if additive else 0
                        pixels[row, column, channel] = min(
                            (color >> 8 * channel & 255) + under, 255
                        )
