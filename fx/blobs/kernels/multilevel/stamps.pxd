# Adding one charge's layer to a grid, by the formula or from a table.

from libc.math cimport INFINITY, ceil, floor
from libc.stdint cimport int32_t

from fx.blobs.kernels.formula cimport larger, real, root, smaller
from fx.blobs.kernels.multilevel.grids cimport (
    LANES,
    Grid,
    add_scaled,
    clear,
    copy_of,
    row_start,
    to_nodes,
    to_pixels,
)
from fx.blobs.kernels.multilevel.layers cimport TERMS, Layer

cdef enum:
    RUN = 128  # nodes of a row whose dx * dx a computed stamp holds at once

# The nodes that a stamp covers, and where its charge is among them.
cdef struct Footprint:
    Py_ssize_t left, top, columns, rows
    double x, y


cdef inline bint find_footprint(
    Footprint *found, const Grid *grid, const Layer *layer, double x, double y
) noexcept nogil:
    """Whether a charge at this pixel reaches the grid at all."""
    cdef double reach = layer.outer.radius
    x, y = to_nodes(grid, x), to_nodes(grid, y)
    cdef double left = max(ceil(x - reach), 0.0), right = min(floor(x + reach), grid.columns - 1.0)
    cdef double top = max(ceil(y - reach), <double>grid.first)
    cdef double bottom = min(floor(y + reach), <double>grid.last)
    if left > right or top > bottom:
        return False
    found.left, found.columns = <Py_ssize_t>left, (<Py_ssize_t>(right - left) // LANES + 1) * LANES
    found.top, found.rows = <Py_ssize_t>top, <Py_ssize_t>(bottom - top) + 1
    found.x, found.y = x - left, y - top
    return True


cdef inline void stamp_computed(
    real[::1] nodes, const Grid *grid, const Layer *layer, double x, double y, real strength
) noexcept nogil:
    cdef Footprint place
    if not find_footprint(&place, grid, layer, x, y):
        return
    cdef real dx2[RUN]
    cdef real inner[TERMS]
    cdef real outer[TERMS]
    cdef real *line  # Through the memoryview, Clang would not vectorise along it.
    cdef Py_ssize_t k, row, done = 0
    cdef int32_t i, count
    for k in range(TERMS):
        inner[k] = <real>(strength * layer.inner.terms[k])
        outer[k] = <real>(strength * layer.outer.terms[k])
    cdef real inner2 = <real>layer.inner.radius**2, outer2 = <real>layer.outer.radius**2
    # Squares are held at the reach, where the two softenings are equal, so the corners get 0.
    cdef real numerator = <real>(strength * grid.per_pixel), at_reach = numerator / root(outer2)
    cdef real left, dy2, square
    while done < place.columns:
        count, left = min(place.columns - done, RUN), <real>(done - place.x)
        for i in range(count):
            dx2[i] = (left + <real>i) * (left + <real>i)
        for row in range(place.rows):
            line = &nodes[row_start(grid, place.top + row) + place.left + done]
            dy2 = <real>((row - place.y) * (row - place.y))
            if layer.reach == INFINITY:  # the top layer, which has nothing to take away
                for i in range(count):  # vectorised
                    line[i] += softened(dx2[i] + dy2, numerator, inner2, inner)
            elif dy2 >= inner2:  # Half the rows miss the inner polynomial.
                for i in range(count):  # vectorised
                    square = smaller(dx2[i] + dy2, outer2)
                    line[i] += numerator / root(square) - series(at_reach, outer, outer2 - square)
            else:
                for i in range(count):  # vectorised
                    square = smaller(dx2[i] + dy2, outer2)
                    line[i] += (
                        softened(square, numerator, inner2, inner)
                        - series(at_reach, outer, outer2 - square)
                    )
        done += count


cdef inline real softened(
    real square, real numerator, real radius2, const real *terms
) noexcept nogil:
    """One expression for both sides of the radius, so that vectors need not choose between two."""
    cdef real outside = larger(square, radius2)
    return series(numerator / root(outside), terms, outside - square)


cdef inline real series(real first, const real *terms, real depth) noexcept nogil:
    """A softening's polynomial, with `first` in place of its constant term."""
    cdef real depth2 = depth * depth
    return first + depth * terms[1] + depth2 * (terms[2] + depth * terms[3] + depth2 * terms[4])


cdef inline Py_ssize_t table_origin(const Grid *table, int x) noexcept nogil:
    """Where a table has the node at or before a charge at pixel `x`, on the charge's own row.

    A table has a row for each pixel of abs(dy), and a copy for each pixel from a node to the next.
    """
    return copy_of(table, x & (table.spacing - 1)).start + (table.columns - 1) // 2


cdef inline void tabulate(real[::1] nodes, const Grid *table, const Layer *layer) noexcept nogil:
    cdef double centre = to_pixels(table, (table.columns - 1) // 2)
    cdef Grid copy, some_rows
    cdef int x, dy
    for x in range(table.spacing):
        copy = copy_of(table, x)
        clear(nodes, &copy)
        for dy in range(table.spacing):
            some_rows = copy  # every row from `dy` on that is a whole number of nodes further
            some_rows.start, some_rows.stride = row_start(&copy, dy), copy.stride * copy.spacing
            some_rows.last = copy.last // copy.spacing
            stamp_computed(nodes, &some_rows, layer, centre + x, to_pixels(table, 0) - dy, <real>1)


cdef inline void stamp_tabulated(
    real[::1] nodes, const Grid *grid, const Layer *layer, const Grid *table,
    double x, double y, real strength,
) noexcept nogil:
    cdef Footprint place
    if not find_footprint(&place, grid, layer, x, y):
        return
    cdef Py_ssize_t to = row_start(grid, place.top) + place.left, stride = grid.stride
    cdef Py_ssize_t left = table_origin(table, <int>x) - <int>floor(place.x)
    cdef Py_ssize_t dy = <Py_ssize_t>(-place.y * grid.spacing), spacing = grid.spacing
    cdef Py_ssize_t table_stride = table.stride, source, i
    cdef real *sums
    for _ in range(place.rows):
        source = left + max(dy, -dy) * table_stride
        for i in range(place.columns // LANES):
            sums = &nodes[to + i * LANES]
            add_scaled(sums, sums, &nodes[source + i * LANES], strength)
        to += stride
        dy += spacing
