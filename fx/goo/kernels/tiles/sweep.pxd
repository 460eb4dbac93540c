# Listing the drops that reach each tile of a slab.
#
# Both ways write a drop to the list of every band and count it in those that it reaches, so that
# there is no branch to mispredict.

from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport abs
from libc.string cimport memset

from fx.goo.kernels.tiles.boxes cimport BAND, BANDS, STEPS, Box, Slab
from fx.goo.kernels.tiles.stamps cimport Stamp, drop_part

# Drops of one size leave a band in the order in which they entered it. So a band needs one list,
# and each of its tiles takes a window of that.

cdef struct Window:
    int32_t start[BANDS]
    int32_t stop[BANDS]
    int32_t slab_start, slab_stop  # of the drops that reach the column, in any band


cdef inline void list_stamps(
    Slab slab, Stamp stamp, int32_t *lists, Py_ssize_t list_size, Window *windows, int record_size
) noexcept nogil:
    """Make each band's list, and find the window of each column.

    The lists hold offsets in bytes: into the table, or if `record_size` is given, to records.
    """
    cdef Py_ssize_t counts[BANDS]
    cdef Py_ssize_t i, band, column
    cdef Window *entered
    cdef Window *passed
    cdef const Box *box
    cdef int offset
    cdef unsigned first, span
    for band in range(BANDS):
        counts[band] = 0
    memset(&windows[slab.first_column], 0, (slab.stop_column - slab.first_column) * sizeof(Window))
    for i in range(slab.count):
        box = &slab.boxes[slab.drops[i]]
        offset = i * record_size if record_size else 2 * drop_part(&stamp, box, slab.top)
        first, span = box.first_band - slab.top // BAND, box.last_band - box.first_band
        entered, passed = &windows[box.first_column], &windows[box.last_column + 1]
        for band in range(BANDS):
            lists[band * list_size + counts[band]] = offset
            counts[band] += <unsigned>band - first <= span
        for band in range(BANDS):
            entered.stop[band] = passed.start[band] = counts[band]
        entered.slab_stop = passed.slab_start = i + 1
    for column in range(slab.first_column + 1, slab.stop_column):
        # Where no drop entered or left, the window is that of the column before.
        entered, passed = &windows[column], &windows[column - 1]
        for band in range(BANDS):
            entered.start[band] = max(entered.start[band], passed.start[band])
            entered.stop[band] = max(entered.stop[band], passed.stop[band])
        entered.slab_start = max(entered.slab_start, passed.slab_start)
        entered.slab_stop = max(entered.slab_stop, passed.slab_stop)


# Any other drops are swept from left to right, and each tile gets a list of its own.

cdef struct Disc:
    # A drop in a slab. What the method of adding needs of it follows in memory.
    int64_t chords[BANDS]  # the square of half its widest chord in each band, in steps
    int32_t x, right, drop  # `right` is in steps, and is not reached


cdef inline int gap(int centre, int first, int pixels) noexcept nogil:
    """From a centre to the nearest of these rows or columns, in steps."""
    cdef int half = (pixels - 1) * (STEPS // 2)
    return max(abs(centre - first * STEPS - half) - half, 0)


cdef inline void prepare_disc(Disc *disc, const Box *box, int drop, int top) noexcept nogil:
    cdef int64_t dy
    cdef int band
    for band in range(BANDS):
        dy = gap(box.y, top + band * BAND, BAND)
        disc.chords[band] = <int64_t>box.radius * box.radius - dy * dy
    disc.x, disc.right, disc.drop = box.x, box.x + box.radius, drop


cdef inline void list_disc(
    const Disc *disc, int32_t entry, int left, int width, int32_t **ends
) noexcept nogil:
    """Append `entry` to the list of each band's tile, if the disc reaches that tile."""
    cdef int64_t dx = gap(disc.x, left, width)
    cdef int band
    for band in range(BANDS):
        ends[band][0] = entry
        ends[band] += dx * dx < disc.chords[band]
