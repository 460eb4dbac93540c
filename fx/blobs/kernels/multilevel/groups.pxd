cimport cython
from libc.stdint cimport int32_t

from fx.blobs.charges cimport Charges
from fx.blobs.kernels.multilevel.crowding cimport Crowding

cdef enum:
    REMOTE = 3  # the group after those sorted by strength
    GROUPS = 4
    STRIP = 8  # rows of pixels, within which charges are not sorted

cdef struct Group:
    int count, on_screen
    double total, smallest, largest
    double left, top, right, bottom
    Crowding crowding

# A range of `Groups.order`.
cdef struct Span:
    int first, end


@cython.final
cdef class Groups:
    cdef Charges charges
    cdef Group groups[GROUPS]
    cdef double remote_peak
    cdef int strips
    cdef int32_t[::1] order, starts, keys, bins

    cdef void sort(self, int top_grid, double remote_budget) noexcept
    cdef double set_remote_aside(self, int top_grid, double budget) noexcept
    cdef void measure(self, int group) noexcept
    cdef int reaching_frame(self, int group, double reach) noexcept
    cdef int most_overlapping(self, int group, double reach) noexcept

    cdef inline int key(self, int group, double y) noexcept nogil:
        return group * self.strips + <int>min(max(y / STRIP, 0.0), self.strips - 1.0)

    cdef inline Span between(self, int group, double top, double bottom) noexcept nogil:
        """The group's charges with y in this range, and a few more."""
        return Span(self.starts[self.key(group, top)], self.starts[self.key(group, bottom) + 1])

    cdef inline Span whole(self, int group) noexcept nogil:
        return Span(self.starts[group * self.strips], self.starts[(group + 1) * self.strips])

    cdef inline double gap(self, int charge) noexcept nogil:
        """How far a charge lies beyond the frame's edges, which is 0 or less if it is within."""
        cdef double x = self.charges.xs[charge], y = self.charges.ys[charge]
        return max(-x, x - self.charges.width, -y, y - self.charges.height)
