# The average of up to eight rows of bytes, in rounds of (a + b) >> 1.

from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcpy

from fx.core.compiler cimport always_inline_void, unaliased


# Clang 14 widens nested averages to 16 bits, and takes twice as long. Arm's instruction for one
# can be asked for by name.
cdef extern from *:
    """
    #if defined(__ARM_NEON) && FX_GNU(1, 0)
    #include <arm_neon.h>
    #define FX_NEON(neon, plain) neon
    #else
    #define FX_NEON(neon, plain) plain
    #endif
    """
    const bint HAS_NEON "FX_NEON(1, 0)"
    ctypedef uint64_t sixteen_bytes "FX_NEON(uint8x16_t, uint64_t)"
    sixteen_bytes average_sixteen "FX_NEON(vhaddq_u8, Py_MIN)"(
        sixteen_bytes first, sixteen_bytes second
    ) noexcept nogil

ctypedef fused lanes:
    uint8_t
    sixteen_bytes

cdef enum:
    LEAVES = 8  # of the tree of averages


cdef inline always_inline_void average_runs(
    unaliased out, const uint8_t **runs, int count, Py_ssize_t width
) noexcept nogil:
    """The average of 2, 4 or 8 runs. A `count` of 6 leaves out the last two, which must be zeros.

    `count` is a constant, so that each loop is compiled with just the averages that it needs.
    """
    cdef const uint8_t *leaves[LEAVES]  # A copy, which can stay in registers.
    cdef Py_ssize_t x, done = 0
    memcpy(leaves, runs, sizeof(leaves))
    while HAS_NEON and done + <Py_ssize_t>sizeof(sixteen_bytes) <= width:
        average_at[sixteen_bytes](NULL, <uint8_t *>out, leaves, count, done)
        done += sizeof(sixteen_bytes)
    for x in range(done, width):
        average_at[uint8_t](NULL, <uint8_t *>out, leaves, count, x)


cdef inline always_inline_void average_at(
    lanes *_type, uint8_t *out, const uint8_t **leaves, int count, Py_ssize_t x
) noexcept nogil:
    cdef lanes values[LEAVES]
    cdef lanes level
    cdef int k
    for k in range(LEAVES):
        # Zeros are read once. Given literal ones, GCC merges two rounds and widens them.
        memcpy(&values[k], leaves[k] + (x if k < count else 0), sizeof(lanes))
    level = average(values[0], values[1])
    if count > 2:
        level = average(level, average(values[2], values[3]))
    if count > 4:
        level = average(
            level, average(average(values[4], values[5]), average(values[6], values[7]))
        )
    memcpy(out + x, &level, sizeof(lanes))


cdef inline lanes average(lanes first, lanes second) noexcept nogil:
    if lanes is uint8_t:
        return (first + second) >> 1
    else:
        return average_sixteen(first, second)
