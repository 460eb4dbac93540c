# The 16-bit numbers in which bands are drawn.
#
# A pixel has 8 bits of fraction, so that its level is its high byte. A node has 7, and so reaches
# level 512. A cell with a corner that high is saturated all over, since no far part halves within
# one cell. Clamping a node of positive charges therefore changes no pixel.

from libc.stdint cimport int32_t, uint16_t

from fx.blobs.kernels.formula cimport bits_of

cdef enum:
    PIXEL_BITS = 8
    NODE_BITS = 7
    LEVEL_256 = 256 << NODE_BITS  # as a node
    LARGEST = 0xFFFF

# The format of a band's edges. Dim ones are pixels already. Bright ones are still nodes, because
# one of them is past level 256, and doubling them afterwards makes the band half as slow again.
cdef enum:
    NO_EDGE, DIM, BRIGHT


cdef inline uint16_t to_fixed(float value, int fraction_bits, int32_t most) noexcept nogil:
    """Rounded to the nearest unit, and held from 0 to `most` units.

    Adding a large power of two leaves the units in a float's low bits. That is several times as
    fast as a conversion, and lets the clamp be an integer one.
    """
    cdef float offset = 1 << (23 - fraction_bits)
    cdef int32_t least = bits_of(offset)
    most += least
    return <uint16_t>min(max(bits_of(value + offset), least), most)


cdef inline double rounding_error(int patches) noexcept nogil:
    """In levels, of a pixel under so many patches: a node and six means, then half a unit each."""
    return 3.5 / (1 << NODE_BITS) + patches * 0.5 / (1 << PIXEL_BITS)
