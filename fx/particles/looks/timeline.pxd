cimport cython
from libc.stdint cimport uint16_t, uint32_t

from fx.particles.looks.cache cimport Cache, FrameCache
from fx.particles.looks.texture cimport Mipmap

cdef enum Blend:
    ALPHA  # Looks that replace are opaque wherever they are not clear, so they use this too.
    ADD
    OVERWRITE  # translucent plain squares that replace a layer's pixels, alpha included


cdef struct Step:
    # What a particle shows for an equal share of its life.
    float size  # of the look's largest image, in pixels along its longer side
    uint32_t tint  # premultiplied 0xAARRGGBB
    uint16_t image
    uint16_t since  # the first step that has this image and this tint


cdef struct Appearance:
    # All that drawing needs of a look.
    const Step *steps
    uint32_t step_count
    float least_scale, scale_step
    int scale_shift  # from a particle's random byte to its number of scale steps
    float detail  # the size beyond which finer angles would not show; 0 if none do
    # About how many pixels its frames would take with the tint in them: unturned, and turned.
    float baked_pixels[2]
    Blend blend
    Cache *tinted
    Cache *untinted  # shared by the looks whose frames differ only in tint
    const Mipmap **images
    float longest  # side of any image
    double pivot_x, pivot_y
    bint smooth, stencil, grows, snaps
    bint many_tints  # whether it would have several times fewer frames without them
    float least_spin, spin_step  # in circles over a life. A particle has 0 to 255 steps.
    uint16_t start_mask  # the bits that a random starting angle may have
    bint spins, aligns
    bint turns  # whether it does either, or has been drawn at an angle. No pixel depends on it.


@cython.final
cdef class Timeline:
    cdef Appearance appearance
    cdef tuple textures
    cdef FrameCache tinted, untinted
    cdef bytearray steps, images
    cdef readonly double largest, reach
    cdef object __weakref__

    cdef int make_steps(
        self, const double[:, ::1] colors, const double[::1] sizes, int count
    ) except -1
    cdef void estimate_frames(self, int starts) noexcept


cdef inline int turn_bits(float side) noexcept nogil:
    """A sprite of this size has 2**bits angles, so that the next moves its edge about a pixel."""
    cdef float nearest = side * <float>4.443  # its circumference, times the square root of 2
    return min(max(<int>((<uint32_t *>&nearest)[0] >> 23) - 127, 5), 12)
