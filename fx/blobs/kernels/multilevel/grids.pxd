# Grids of potential: stamping a charge on one, and upsampling one to the next.
#
# All of a frame's grids lie in one array, `nodes`, of floats or doubles. The loops along a row take
# pointers, since only a pointer can be declared `unaliased`: rows are too short to repay the check
# for overlap that the compiler would otherwise make on each.

from libc.math cimport INFINITY, ceil, floor
from libc.stdint cimport int32_t
from libc.string cimport memcpy

from fx.blobs.kernels.formula cimport real, root
from fx.blobs.kernels.multilevel.layers cimport MARGIN, TAPS, TERMS, Layer
from fx.core.compiler cimport HAS_GNU_EXTENSIONS, always_inline_void, four_floats, unaliased

cdef enum:
    LANES = 4  # stamps run in whole groups of this many nodes, so rows have as many to spare
    RUN = 128  # nodes of a row whose dx * dx a computed stamp holds at once

# Rows `first` to `last`. Node (column, row) is at pixel (column - MARGIN, row - MARGIN) * spacing.
cdef struct Grid:
    Py_ssize_t start  # the index in `nodes` at which row 0 is, or would be
    Py_ssize_t stride
    Py_ssize_t size  # from one copy to the next: for each channel or thread, or see `table_origin`
    double per_pixel  # 1 / spacing
    int spacing, columns, first, last

# The nodes that a stamp covers, and where its charge is among them.
cdef struct Footprint:
    Py_ssize_t left, top, columns, rows
    double x, y


cdef inline Grid copy_of(const Grid *grid, Py_ssize_t number) noexcept nogil:
    cdef Grid copy = grid[0]
    copy.start += number * grid.size
    return copy


cdef inline Py_ssize_t row_start(const Grid *grid, Py_ssize_t row) noexcept nogil:
    return grid.start + row * grid.stride


cdef inline double to_nodes(const Grid *grid, double pixels) noexcept nogil:
    return pixels * grid.per_pixel + MARGIN


cdef inline double to_pixels(const Grid *grid, double nodes) noexcept nogil:
    return (nodes - MARGIN) * grid.spacing


cdef inline void clear(real[::1] nodes, const Grid *grid) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(row_start(grid, grid.first), row_start(grid, grid.last + 1)):
        nodes[i] = 0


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
    cdef Py_ssize_t k, row, done = 0
    cdef int32_t i, count
    for k in range(TERMS):
        inner[k], outer[k] = <real>layer.inner.terms[k], <real>layer.outer.terms[k]
    cdef real inner2 = <real>layer.inner.radius**2, outer2 = <real>layer.outer.radius**2
    cdef real per_pixel = <real>grid.per_pixel, left, dy2, square, value, zero = 0
    cdef real *line
    while done < place.columns:
        count, left = min(place.columns - done, RUN), <real>(done - place.x)
        for i in range(count):
            dx2[i] = (left + <real>i) * (left + <real>i)
        for row in range(place.rows):
            line = &nodes[row_start(grid, place.top + row) + place.left + done]
            dy2 = <real>((row - place.y) * (row - place.y))
            if layer.reach == INFINITY:
                for i in range(count):
                    line[i] += strength * softened(dx2[i] + dy2, inner2, inner, per_pixel)
                continue
            for i in range(count):
                square = dx2[i] + dy2
                value = less_polynomial(softened(square, inner2, inner, per_pixel), outer, square)
                line[i] += strength * (value if square < outer2 else zero)
        done += count


cdef inline real softened(
    real square, real radius2, const real *terms, real per_pixel
) noexcept nogil:
    # Both computed and then chosen between, which keeps the vector code short.
    cdef real sharp = per_pixel / root(square), square2 = square * square
    cdef real smooth = (
        terms[0] + terms[1] * square + terms[2] * square2
        + terms[3] * (square2 * square) + terms[4] * (square2 * square2)
    )
    return smooth if square < radius2 else sharp


cdef inline real less_polynomial(real value, const real *terms, real square) noexcept nogil:
    """Term by term, which shares the powers with `softened` and so beats Horner's rule."""
    cdef real square2 = square * square
    return (
        value - terms[0] - terms[1] * square - terms[2] * square2
        - terms[3] * (square2 * square) - terms[4] * (square2 * square2)
    )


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


cdef inline always_inline_void add_scaled(
    real *out, const real *base, const real *source, real scale
) noexcept nogil:
    """LANES of base + scale * source. Compilers do not reliably vectorise runs this short."""
    cdef four_floats total, part
    cdef real sums[LANES]
    cdef Py_ssize_t i
    if real is float and HAS_GNU_EXTENSIONS:
        memcpy(&total, base, sizeof(total))
        memcpy(&part, source, sizeof(part))
        total = total + part * scale
        memcpy(out, &total, sizeof(total))
    else:
        for i in range(LANES):  # every load before any store, as they might overlap
            sums[i] = base[i] + scale * source[i]
        for i in range(LANES):
            out[i] = sums[i]


cdef inline void upsample(
    real[::1] nodes, const Grid *fine, const Grid *coarse, const Grid *spare
) noexcept nogil:
    """Fill `fine` from the next grid, down the columns and then along the rows.

    Node 2 * i lies on coarse node i + 2, and node 2 * i + 1 amid coarse nodes i to i + 5.
    """
    cdef Py_ssize_t row, source
    for row in range(fine.first, fine.last + 1):
        source = row_start(coarse, row // 2 + MARGIN // 2)
        if row & 1:
            between_rows(&nodes[spare.start], &nodes[source], coarse.stride, coarse.columns)
            source = spare.start
        double_row(&nodes[row_start(fine, row)], &nodes[source + MARGIN // 2], fine.columns)


cdef inline void between_rows(
    unaliased out, const real *above, Py_ssize_t stride, Py_ssize_t count
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        (<real *>out)[i] = midway(above + i, stride)


cdef inline void double_row(unaliased out, const real *source, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i
    for i in range((count + 1) // 2):
        (<real *>out)[2 * i] = source[i]
        (<real *>out)[2 * i + 1] = midway(source + i, 1)


cdef inline real midway(const real *node, Py_ssize_t step) noexcept nogil:
    """Halfway from this node to the next."""
    cdef real weights[TAPS]
    lagrange_weights(weights, <real>0.5)  # The compiler works these out.
    return (
        weights[2] * (node[0] + node[step])
        + weights[1] * (node[-step] + node[2 * step])
        + weights[0] * (node[-2 * step] + node[3 * step])
    )


cdef inline always_inline_void lagrange_weights(real *weights, real t) noexcept nogil:
    """Of nodes -2 to 3, for the point at `t`: each is 1 at its own node and 0 at the others."""
    cdef real one = 1, two = 2, three = 3
    cdef real outer = (t + two) * (t - three), middle = (t + one) * (t - two), inner = t * (t - one)
    weights[0] = middle * inner * (t - three) * <real>(-1 / 120.0)
    weights[1] = outer * inner * (t - two) * <real>(1 / 24.0)
    weights[2] = outer * middle * (t - one) * <real>(-1 / 12.0)
    weights[3] = outer * middle * t * <real>(1 / 12.0)
    weights[4] = outer * inner * (t + one) * <real>(-1 / 24.0)
    weights[5] = middle * inner * (t + two) * <real>(1 / 120.0)
