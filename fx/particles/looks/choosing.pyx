"""Which frame each particle shows, and where. Every painter but the reference starts here."""

import numpy as np

from libc.math cimport fabsf
from libc.stdint cimport int32_t, uint8_t, uint32_t

from fx.particles.looks.choosing cimport Grid, Placed, frame_number

PLACED = np.dtype([(name, np.int32) for name in "x y width height start adds frame".split()])

# A least-squares fit to atan(z) / z on 0..1, in powers of z squared. Good to 0.001 degrees.
cdef float[5] ATAN = [40.73872, -13.46191, 7.35058, -3.47970, 0.85276]


cdef inline uint8_t heading(float vx, float vy) noexcept nogil:
    """The direction in 256ths of a circle, rounded down. Unlike atan2, this vectorises."""
    cdef float quarter = 64, half = 128, whole = 256, zero = 0, tiny = 1e-30
    cdef float across = fabsf(vx), down = fabsf(vy)
    cdef float z = min(across, down) / (max(across, down) + tiny), z2 = z * z
    cdef float turn = ATAN[2] + z2 * (ATAN[3] + z2 * ATAN[4])
    turn = z * (ATAN[0] + z2 * (ATAN[1] + z2 * turn))
    turn = quarter - turn if down > across else turn
    turn = half - turn if vx < zero else turn
    turn = whole - turn if vy < zero else turn
    return <uint8_t><int32_t>turn


def turns(sprites, const uint32_t[:, ::1] grids):
    """Each particle's turn: its heading if its look aligns, and otherwise its random start."""
    if sprites.vx is None:
        return sprites.turn
    cdef const float[::1] vx = sprites.vx, vy = sprites.vy
    cdef const uint8_t[::1] look = sprites.look, start = sprites.turn
    cdef const Grid *grid = <const Grid *>&grids[0, 0]
    cdef Py_ssize_t i, count = len(look)
    result = np.empty(count, np.uint8)
    cdef uint8_t[::1] turn = result
    cdef uint8_t aimed, started
    with nogil:
        for i in range(count):
            turn[i] = heading(vx[i], vy[i])
        for i in range(count):
            aimed, started = turn[i], start[i]
            turn[i] = aimed if grid[look[i]].align else started
    return result


def place(sprites, atlas, int width, int height):
    """The frames that reach a canvas of this size, in order, as an array of PLACED."""
    cdef const int32_t[::1] xs = sprites.x, ys = sprites.y
    cdef const uint32_t[::1] age = sprites.age
    cdef const uint8_t[::1] look = sprites.look, turn = turns(sprites, atlas.grids)
    cdef const uint8_t[::1] adds = atlas.adds
    cdef const uint32_t[:, ::1] grids = atlas.grids
    cdef const int32_t[:, ::1] boxes = atlas.boxes
    cdef Py_ssize_t i, count = 0
    cdef int32_t frame, x, y, across, down
    result = np.empty(len(xs), PLACED)
    cdef Placed[::1] placed = result
    for i in range(len(xs)):
        frame = frame_number(<const Grid *>&grids[look[i], 0], age[i], turn[i])
        x, y = xs[i] + boxes[frame, 1], ys[i] + boxes[frame, 2]
        across, down = boxes[frame, 3], boxes[frame, 4]
        if across and -across < x < width and -down < y < height:
            placed[count] = Placed(x, y, across, down, boxes[frame, 0], adds[frame], frame)
            count += 1
    return result[:count]
