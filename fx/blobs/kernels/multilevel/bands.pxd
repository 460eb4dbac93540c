from libc.stdint cimport int32_t, uint8_t, uint16_t, uint64_t

from fx.blobs.charges cimport Charges
from fx.blobs.kernels.multilevel.layers cimport CELL
from fx.blobs.kernels.multilevel.patches cimport MOST_CHANNELS, TILE, Patches
from fx.core.canvas cimport Pixels

cdef enum:
    WORD_BITS = 64

# The rows of a patch that lie on a band: pixel (x, row) has `entries[x + row * stride]`.
cdef struct Window:
    const uint16_t *entries
    Py_ssize_t stride


cdef class Band:
    cdef Charges charges
    cdef Patches patches
    cdef int cells  # across the frame, rounded up to whole tiles
    cdef int number, channel  # of the band that is being drawn

    # By channel and parity of the row: the nodes along its top and bottom, and those widened.
    cdef uint16_t[:, :, ::1] nodes, edges
    cdef int edge_formats[MOST_CHANNELS]  # of the top edge
    cdef bint top_is_bright[MOST_CHANNELS]
    cdef uint16_t[::1] halfway

    cdef int32_t[::1] nearby  # the patches that reach this chunk of bands
    cdef int nearby_count
    # The patches that reach this band. Each has a bit, set where its run of tiles starts and ends.
    cdef Window *windows
    cdef uint64_t[:, ::1] toggles  # by word of WORD_BITS windows, and by tile
    cdef int words

    # Where this channel's levels go, which is either the target or `levels`.
    cdef uint8_t *out
    cdef Py_ssize_t out_stride
    cdef const uint8_t *next_out  # the next band's, if its rows lie end to end
    cdef uint8_t[:, :, ::1] levels

    cdef void read_nodes(self, int row, uint16_t *nodes) noexcept nogil
    cdef void fill(self) noexcept nogil


cdef void draw_bands(list bands, const Pixels *pixels, int threads) noexcept


cdef inline int nodes_across(int width) noexcept:
    """Room for a row of nodes, in whole vectors."""
    return (width + TILE - 1) // (TILE * CELL) * TILE + TILE
