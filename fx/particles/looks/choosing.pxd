# Which frame a particle shows.

from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t


cdef struct Grid:
    # A row of frames.grids.
    uint32_t first, steps, turns, align


cdef struct Placed:
    # A frame on the canvas: its top left, its size, its first pixel in the atlas, and its number.
    int32_t x, y, width, height, start, adds, frame


cdef inline uint32_t frame_number(const Grid *grid, uint32_t age, uint8_t turn) noexcept nogil:
    """`age` is in 2**-32 of a life, and `turn` in 256ths of a circle."""
    cdef uint32_t step = <uint64_t>age * grid.steps >> 32
    cdef uint32_t nearest_turn = (turn * grid.turns + 128) >> 8 & (grid.turns - 1)
    return grid.first + step * grid.turns + nearest_turn
