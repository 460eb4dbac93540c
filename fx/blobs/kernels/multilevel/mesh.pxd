# A layer whose cost hardly depends on the number of charges. Each charge is shared among the nodes
# around it, by the weights that would interpolate there, and that mesh is convolved with a table.

from libc.math cimport sqrt

from fx.blobs.kernels.formula cimport real
from fx.blobs.kernels.multilevel.grids cimport (
    LANES,
    Grid,
    add_scaled,
    clear,
    lagrange_weights,
    row_start,
    to_nodes,
    to_pixels,
)
from fx.blobs.kernels.multilevel.layers cimport TAPS, Layer
from fx.blobs.kernels.multilevel.stamps cimport stamp_computed
from fx.core.compiler cimport unaliased

cdef enum:
    PAIRS = LANES  # of taps, added in each pass along a row


cdef inline void spread(
    real[::1] nodes, const Grid *mesh, double x, double y, real strength
) noexcept nogil:
    """The charge must be within the frame, which leaves the mesh's first and last rows empty."""
    cdef real across[2 * LANES]  # ending in zeros, since whole vectors are quicker
    cdef real down[TAPS]
    x, y = to_nodes(mesh, x), to_nodes(mesh, y)
    cdef Py_ssize_t column = <Py_ssize_t>x, row = <Py_ssize_t>y, before = TAPS // 2 - 1, k
    cdef real *sums
    for k in range(TAPS, 2 * LANES):
        across[k] = 0
    lagrange_weights(across, <real>(x - column))
    lagrange_weights(down, <real>(y - row))
    for k in range(TAPS):
        sums = &nodes[row_start(mesh, row - before + k) + column - before]
        add_scaled(sums, sums, across, strength * down[k])
        add_scaled(sums + LANES, sums + LANES, across + LANES, strength * down[k])


cdef inline void tabulate_quadrant(
    real[::1] nodes, const Grid *table, const Layer *layer
) noexcept nogil:
    """A unit charge on node (0, 0). Taps are taken in mirrored pairs, so the axes count half."""
    cdef Py_ssize_t i
    clear(nodes, table)
    stamp_computed(nodes, table, layer, to_pixels(table, 0), to_pixels(table, 0), <real>1)
    for i in range(table.stride):
        nodes[table.start + i] /= 2
    for i in range(table.last + 1):
        nodes[row_start(table, i)] /= 2


cdef inline void convolve(
    real[::1] nodes, const Grid *grid, const Layer *layer, const Grid *mesh, const Grid *table,
    const Grid *spare,
) noexcept nogil:
    """Add the mesh's potential to the grid. `spare` is a row with room for a table on each side."""
    cdef Py_ssize_t folded = spare.start + table.stride, i, row, dy, dx, taps, passes, above, below
    for i in range(mesh.columns + 2 * table.stride):
        nodes[spare.start + i] = 0
    for row in range(grid.first, grid.last + 1):
        for dy in range(min(table.last, max(row, mesh.last - row)) + 1):
            above = row_start(mesh, max(row - dy, 0))
            below = row_start(mesh, min(row + dy, mesh.last))
            add_rows(&nodes[folded], &nodes[above], &nodes[below], mesh.columns)
            taps = <Py_ssize_t>min(sqrt(layer.outer.radius**2 - dy * dy) + 1, table.columns)
            passes = (taps + PAIRS - 1) // PAIRS
            for dx in range(passes):
                add_pairs(
                    &nodes[row_start(grid, row)], &nodes[folded - dx], &nodes[folded + dx],
                    &nodes[row_start(table, dy) + dx], passes, grid.columns,
                )


cdef inline void add_rows(
    unaliased out, const real *first, const real *second, Py_ssize_t count
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        (<real *>out)[i] = first[i] + second[i]


cdef inline void add_pairs(
    unaliased out, const real *left, const real *right, const real *taps, Py_ssize_t step,
    Py_ssize_t count,
) noexcept nogil:
    """Taps `step` apart. Clang would pass loads on between adjacent ones, and not vectorise."""
    cdef Py_ssize_t i, k
    cdef real total
    for i in range((count + LANES - 1) // LANES * LANES):  # vectorised
        total = (<real *>out)[i]
        for k in range(PAIRS):
            total += taps[k * step] * (left[i - k * step] + right[i + k * step])
        (<real *>out)[i] = total
