# Asking for memory before it is needed, so that blending does not wait for it.

from libc.stdint cimport uint8_t

from fx.core.compiler cimport always_inline_void, prefetch
from fx.particles.kernels.sprites.runs cimport CACHE_LINE, Frame


cdef extern from *:
    """#define fx_prefetch_far(address) FX_GNU(__builtin_prefetch(address, 1, 2), (void)0)"""
    # Into the second-level cache only, so that it pushes nothing out of the first.
    void prefetch_far "fx_prefetch_far"(const void *address) noexcept nogil

cdef enum:
    HEAD_LINES = 3  # hold a small frame's row starts and spots


cdef struct Stream:
    # The rows that are being fetched ahead, `share` cache lines with each sprite.
    const uint8_t *row
    Py_ssize_t row_bytes, byte, rows_left, share


cdef inline always_inline_void fetch_head(const Frame *frame) noexcept nogil:
    cdef Py_ssize_t line
    for line in range(HEAD_LINES):
        prefetch(<const uint8_t *>frame + line * CACHE_LINE, 0)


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
