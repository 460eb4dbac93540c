# The multilevel technique's grids: softened potentials, stamps and upsampling.

from libc.math cimport ceil, floor
from libc.stdint cimport int32_t

from fx.blobs.kernels.formula cimport real, root
from fx.blobs.kernels.multilevel.radii cimport MARGIN
from fx.core.compiler cimport always_inline_void, unaliased

cdef enum:
    LANES = 4  # stamps run in whole groups of this many nodes, so rows have as many to spare

# Rows `first` to `last` of a grid. Node (i, j) lies at ((i - MARGIN), (j - MARGIN)) * spacing.
cdef struct Grid:
    void *nodes  # where row 0 is, or would be
    Py_ssize_t stride
    int spacing, columns, first, last

# 1/r, but inside `radius` the polynomial in r * r that meets it smoothly.
cdef struct Softening:
    double radius
    double terms[4]


cdef inline Softening soften(double radius, bint cubic) noexcept nogil:
    """Linear interpolation needs one continuous derivative, and cubic needs three."""
    cdef Softening softening
    cdef double[4] first = [1.5, -0.5, 0, 0]
    cdef double[4] third = [35 / 16.0, -35 / 16.0, 21 / 16.0, -5 / 16.0]
    cdef double scale = 1 / radius if radius else 0
    cdef int k
    softening.radius = radius
    for k in range(4):
        softening.terms[k] = (third[k] if cubic else first[k]) * scale
        scale = scale / (radius * radius) if radius else 0
    return softening


cdef inline always_inline_void stamp(
    real *nodes, const Grid *grid, double x, double y, real strength,
    const Softening *inner, const Softening *outer,
) noexcept nogil:
    """Add one softened charge less the next softer one, or all of it if `outer` is NULL."""
    cdef double reach = 1e30 if outer == NULL else outer.radius / grid.spacing
    x, y = x / grid.spacing + MARGIN, y / grid.spacing + MARGIN
    cdef double left = max(ceil(x - reach), 0.0), right = min(floor(x + reach), grid.columns - 1.0)
    cdef double top = max(ceil(y - reach), <double>grid.first)
    cdef double bottom = min(floor(y + reach), <double>grid.last)
    if left > right or top > bottom:
        return
    # In units of the spacing from here on. Powers of two, so this adds no rounding.
    cdef real a[4]
    cdef real b[4]
    cdef double scale = grid.spacing
    cdef int k
    for k in range(4):
        a[k] = <real>(inner.terms[k] * scale)
        b[k] = 0 if outer == NULL else <real>(outer.terms[k] * scale)
        scale *= grid.spacing * grid.spacing
    cdef real inner2 = <real>((inner.radius / grid.spacing)**2), outer2 = <real>(reach * reach)
    cdef real start = <real>(left - x), dx, dy, square, sharp, value
    cdef real unit = 1, zero = 0, weight = strength / grid.spacing
    cdef int32_t i, row, count = (<int32_t>(right - left) // LANES + 1) * LANES
    cdef real *line
    for row in range(<int>top, <int>bottom + 1):
        line = nodes + row * grid.stride + <Py_ssize_t>left
        dy = <real>(row - y)
        for i in range(count):
            dx = start + <real>i
            square = dx * dx + dy * dy
            # Both computed and then chosen between, which keeps the vector code short.
            sharp = unit / root(square)
            value = a[0] + square * (a[1] + square * (a[2] + square * a[3]))
            value = value if square < inner2 else sharp
            if outer != NULL:
                value -= b[0] + square * (b[1] + square * (b[2] + square * b[3]))
                value = zero if dx * dx >= outer2 - dy * dy else value
            line[i] += weight * value


cdef inline void upsample(
    real *nodes, const Grid *fine, const Grid *coarse, real *spare
) noexcept nogil:
    """Fill `fine` from the next grid, by cubic interpolation down columns and along rows."""
    cdef const real *source
    cdef Py_ssize_t i, stride = coarse.stride
    cdef int row
    for row in range(fine.first, fine.last + 1):
        source = <const real *>coarse.nodes + (row // 2 + 1) * stride
        if row & 1:
            for i in range(coarse.columns):
                spare[i] = midway(
                    source[i - stride], source[i], source[i + stride], source[i + 2 * stride]
                )
            source = spare
        double_row(nodes + row * fine.stride, source, (fine.columns + 1) // 2)


cdef inline void double_row(unaliased out, const real *source, Py_ssize_t pairs) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(pairs):
        (<real *>out)[2 * i] = source[i + 1]
        (<real *>out)[2 * i + 1] = midway(source[i], source[i + 1], source[i + 2], source[i + 3])


cdef inline real midway(real before, real left, real right, real after) noexcept nogil:
    return (left + right) * <real>0.5625 - (before + after) * <real>0.0625
