"""The drops of a Goo, and the checked snapshot of them that a kernel draws."""

import numpy as np

cimport cython
from libc.math cimport floor, isfinite

MAX_DROPS = 1_000_000
MAX_RADIUS = 1_024
MAX_STRENGTH = 1_000_000

cdef double FLOAT32_ROUNDING = 2.0**-24
cdef int ROUNDINGS_PER_DROP = 16


@cython.final
cdef class Drops:
    """The one owner of a Goo's drops.

    `refresh` takes a snapshot of the `count` drops that reach the frame, in the frame's pixels.

    alike    they share one radius and one strength
    colored  each has a colour
    zoomed   the camera's zoom is not 1
    """

    def __cinit__(self, size, bint subpixel):
        self.width, self.height = size
        self.subpixel = subpixel

    def __reduce__(self):
        state = self.all_positions, self.all_radii, self.all_strengths, self.all_colors
        return Drops, ((self.width, self.height), self.subpixel), state

    def __setstate__(self, state):
        self.assign(*state)

    def assign(self, positions, radii, strengths, colors):
        """Copy `positions` and keep the other arrays, or raise an error and change nothing.

        No Python code runs in here, so Ctrl-C cannot come between one assignment and the next.
        """
        cdef Py_ssize_t count = len(positions), rows = 4 if colors is None else 7
        cdef const double[::1] radius_view, strength_view
        if radii is self.all_radii:
            radius_view = self.radius_view
        else:
            radius_view = radii.reshape(-1)
            extremes("radius", radius_view, 0, MAX_RADIUS)
        if strengths is self.all_strengths:
            strength_view = self.strength_view
        else:
            strength_view = strengths.reshape(-1)
            extremes("strengths", strength_view, -MAX_STRENGTH, MAX_STRENGTH)
        for name, own in ("radius", radii), ("strengths", strengths), ("colors", colors):
            if own is not None and own.ndim and len(own) != count:
                raise ValueError(
                    f"positions must hold {len(own):,} points, as {name} does, not {count:,}; "
                    "update() changes both together"
                )
        resized = self.all_positions is None or count != self.position_view.shape[0]
        held, table = positions.copy() if resized else self.all_positions, self.table
        if table is None or len(table) != rows or not count <= self.x.shape[0] <= 2 * count:
            table = np.empty((rows, count + count // 4))
        if resized:
            self.position_view = self.all_positions = held
        else:
            held[...] = positions  # In place, since a program may have kept this array.
        self.all_radii, self.radius_view = radii, radius_view
        self.all_strengths, self.strength_view = strengths, strength_view
        if colors is not self.all_colors:
            self.color_view = self.all_colors = colors
        self.colored, self.count = colors is not None, 0
        if table is not self.table:
            self.table, self.colors = table, table[4:]
            self.x, self.y, self.radii, self.strengths = table[:4]

    cpdef refresh(self, double left, double top, double zoom):
        """Take the snapshot, magnified by `zoom`, with (left, top) at the frame's corner."""
        cdef const double[:, ::1] positions = self.position_view
        cdef const double[::1] radii = self.radius_view, strengths = self.strength_view
        cdef double[::1] xs = self.x, ys = self.y
        cdef double[::1] kept_radii = self.radii, kept_strengths = self.strengths
        cdef bint own_radius = radii.shape[0] > 1, own_strength = strengths.shape[0] > 1
        cdef double x, y, radius, strength, last_x = self.width - 1, last_y = self.height - 1
        cdef bint subpixel = self.subpixel, colored = self.colored
        cdef Py_ssize_t i, channel, kept = 0
        smallest, largest = extremes("radius", radii, 0, MAX_RADIUS)
        weakest, strongest = extremes("strengths", strengths, -MAX_STRENGTH, MAX_STRENGTH)
        self.alike = smallest == largest and weakest == strongest
        self.largest_radius, self.zoomed = largest * zoom, zoom != 1
        self.largest_strength, self.any_negative = max(strongest, -weakest), weakest < 0
        for i in range(positions.shape[0]):
            x, y = positions[i, 0], positions[i, 1]
            if not (isfinite(x) and isfinite(y)):
                raise ValueError(f"positions must be finite, but row {i} is ({x}, {y})")
            if subpixel:
                x, y = (x - left) * zoom, (y - top) * zoom
            else:  # Floored apart, so that a moving camera shifts every drop on the same frame.
                x, y = floor(x * zoom) - floor(left * zoom), floor(y * zoom) - floor(top * zoom)
            radius, strength = radii[i * own_radius] * zoom, strengths[i * own_strength]
            if 0 < radius and reaches(x, last_x, radius) and reaches(y, last_y, radius):
                xs[kept], ys[kept], kept_radii[kept], kept_strengths[kept] = x, y, radius, strength
                for channel in range(3 if colored else 0):
                    self.colors[channel, kept] = self.color_view[i, channel]
                kept += 1
        self.count = kept

    cpdef bint fits_float32(self, double overlapping) noexcept nogil:
        """Whether a float32 sum of this many drops is right to half a level."""
        # Without negative drops, a sum that grows past the last level no longer matters.
        cdef double largest_sum = overlapping * self.largest_strength if self.any_negative else 128
        return (overlapping + ROUNDINGS_PER_DROP) * largest_sum * FLOAT32_ROUNDING < 0.5

    @property
    def columns(self):
        """Rows of x, y, radius and strength, and then of red, green and blue if `colored`."""
        return self.table[:, : self.count]

    @property
    def nbytes(self):
        held = self.table, self.all_positions, self.all_radii, self.all_strengths, self.all_colors
        return sum([array.nbytes for array in held if array is not None])


cdef inline bint reaches(double centre, double last, double radius) noexcept:
    return -radius < centre and centre - last < radius


cdef (double, double) extremes(str name, const double[::1] values, double low, double high):
    """The smallest and the largest value. All must be from `low` to `high`."""
    cdef double largest = low, smallest = high
    cdef Py_ssize_t i
    for i in range(values.shape[0]):
        if not smallest <= values[i] <= largest:
            if not low <= values[i] <= high:
                bounds = f"from {low:,.0f} to {high:,.0f}"
                raise ValueError(f"{name} must be {bounds}, not {values[i]:,.10g}")
            smallest, largest = min(smallest, values[i]), max(largest, values[i])
    return (smallest, largest) if values.shape[0] else (0.0, 0.0)
