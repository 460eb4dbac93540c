# Grids of potential, and upsampling one to the next.
#
# All of a frame's grids lie in one array, `nodes`, of floats or doubles. The loops along a row take
# pointers, since only a pointer can be declared `unaliased`: rows are too short to repay the check
# for overlap that the compiler would otherwise make on each.

from libc.string cimport memcpy

from fx.blobs.kernels.formula cimport real
from fx.blobs.kernels.multilevel.layers cimport MARGIN, TAPS
from fx.core.compiler cimport HAS_GNU_EXTENSIONS, always_inline_void, four_floats, unaliased

cdef enum:
    LANES = 4  # stamps run in whole groups of this many nodes, so rows have as many to spare

# Rows `first` to `last`. Node (column, row) is at pixel (column - MARGIN, row - MARGIN) * spacing.
cdef struct Grid:
    Py_ssize_t start  # the index in `nodes` at which row 0 is, or would be
    Py_ssize_t stride
    Py_ssize_t size  # from one copy to the next: each channel, thread or table offset has one
    double per_pixel  # 1 / spacing
    int spacing, columns, first, last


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
    for i in range(count):  # vectorised
        (<real *>out)[i] = midway(above + i, stride)


cdef inline void double_row(unaliased out, const real *source, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i
    for i in range((count + 1) // 2):  # vectorised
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
