# What a plan is made of. Grid k has its nodes 2**k pixels apart, so grid 0 is the pixels. A layer
# is the part of a charge's potential that goes on one grid: a charge's layers add up to 1/r.

cdef enum:
    MAX_GRIDS = 12
    TAPS = 6  # nodes that quintic interpolation reads, each way
    TERMS = 5  # in the polynomial that softens 1/r for it
    MARGIN = 4  # nodes past each edge of the frame, which give the next finer grid all its taps
    CELL_GRID = 3  # the grid from which cells are interpolated linearly, straight to pixels
    CELL = 1 << CELL_GRID
    SLAB_GRID = 2  # without cells, the grids finer than this are made a slab of rows at a time

# How a layer is put on its grid.
cdef enum Method:
    NOTHING
    COMPUTED  # each charge by the formula
    TABULATED  # each charge from a table, which takes charges on whole pixels
    CONVOLVED  # all the charges spread onto the nodes, and those convolved with one table
    PATCHED  # each charge from a 16-bit table, straight onto the pixels: see patches.pyx

# 1/r, but inside the radius its Taylor series in radius**2 - r**2. Here r is in nodes.
cdef struct Softening:
    double radius
    double terms[TERMS]

# The difference of two softenings, which is 0 beyond `reach` pixels.
cdef struct Layer:
    Softening inner, outer
    double reach
    Method method


cdef inline int nodes_along(int pixels, int grid) noexcept nogil:
    return ((pixels - 1) >> grid) + 2 + 2 * MARGIN
