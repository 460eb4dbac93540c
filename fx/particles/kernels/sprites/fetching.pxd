# Asking for memory before it is needed, so that blending does not wait for it.

from libc.stdint cimport uint8_t

from fx.core.compiler cimport always_inline_void, prefetch
from fx.particles.kernels.sprites.runs cimport Frame
from fx.particles.kernels.sprites.sorting cimport Entry


cdef extern from *:
    """#define fx_prefetch_far(address) FX_GNU(__builtin_prefetch(address, 1, 2), (void)0)"""
    # Into the second-level cache only, so that it pushes nothing out of the first.
    void prefetch_far "fx_prefetch_far"(const void *address) noexcept nogil

cdef enum:
    CACHE_LINE = 64
    FETCHED_LINES = 4  # at the start of a frame; the CPU has seen the pattern by then


cdef struct Stream:
    # The rows that are being fetched ahead, `share` cache lines with each sprite.
    const uint8_t *row
    Py_ssize_t row_bytes, byte, rows_left, share


cdef inline always_inline_void fetch_frames(
    const Frame *frames, const Entry *entries
) noexcept nogil:
    """Ask for a sprite's Frame three sprites early, and for what that points to two early."""
    cdef const Frame *frame = &frames[entries[2].frame]
    cdef Py_ssize_t line
    prefetch(&frames[entries[3].frame], 0)
    prefetch(frame.row_starts, 0)
    prefetch(frame.spots, 0)
    for line in range(FETCHED_LINES):
        prefetch(frame.data + line * CACHE_LINE, 0)


cdef inline always_inline_void fetch_share(Stream *stream, Py_ssize_t pitch) noexcept nogil:
    cdef Py_ssize_t line
    if stream.rows_left:
        for line in range(stream.share):
            prefetch_far(stream.row + stream.byte + line * CACHE_LINE)
        stream.byte += stream.share * CACHE_LINE
        while stream.rows_left and stream.byte >= stream.row_bytes:
            stream.byte -= stream.row_bytes
            stream.row += pitch
            stream.rows_left -= 1
