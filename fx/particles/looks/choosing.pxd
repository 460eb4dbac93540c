# Which frame a particle shows. Sizes and angles are rounded, so that particles share frames.

from libc.math cimport M_PI, cos, floor, rint, sin
from libc.stdint cimport int32_t, uint16_t, uint32_t, uint64_t

from fx.particles.looks.sampling cimport BITMAP, DISC, Pose, locate
from fx.particles.looks.table cimport Batch
from fx.particles.looks.texture cimport Mipmap
from fx.particles.looks.timeline cimport Appearance, Step, turn_bits

cdef enum:
    ANGLE_BITS = 12
    SIDE_BITS = 15
    LARGEST_SIDE = 1 << 14  # so that its box, when turned, is counted in 16 bits
    KEY_BITS = ANGLE_BITS + SIDE_BITS + 13  # the rest are for an image or a step


cdef struct Placed:
    # A frame on the canvas: its top left, its size, its first pixel in the atlas, and its number.
    int32_t x, y, width, height, start, adds, frame


cdef struct Choice:
    const Step *step
    uint32_t side  # in pixels, or 0 if nothing shows
    uint32_t angle  # clockwise, in 2**-ANGLE_BITS of a circle


cdef inline uint32_t step_number(const Appearance *look, uint32_t age) noexcept nogil:
    return <uint64_t>age * look.step_count >> 32


cdef inline Choice choose(
    const Appearance *look, const Batch *batch, Py_ssize_t i, float zoom, bint turned, bint scaled
) noexcept nogil:
    """`turned` and `scaled` say whether the batch has angles and scales."""
    cdef Choice choice
    choice.step = &look.steps[step_number(look, batch.age[i])]
    cdef float scale = look.least_scale, half = 0.5
    if scaled:
        scale += <float>(batch.scale[i] >> look.scale_shift) * look.scale_step
    cdef float size = choice.step.size * scale
    # Zooming out makes no sprite vanish.
    choice.side = max(<int32_t>(size * zoom + half), <int32_t>(size >= half))
    choice.angle = rounded_angle(look, batch.angle[i], choice.side) if turned else 0
    return choice


cdef inline int angle_shift(const Appearance *look, int side) noexcept nogil:
    """How many of an angle's 16 bits are rounded away."""
    return 16 - turn_bits(min(<float>side, look.detail)) if look.detail else 16


cdef inline uint32_t rounded_angle(const Appearance *look, uint16_t angle, int side) noexcept nogil:
    cdef uint32_t unit = 1 << angle_shift(look, side)
    return <uint16_t>((angle + unit // 2) & -unit) >> 16 - ANGLE_BITS


cdef inline bint may_show(Choice choice, int x, int y, int width, int height) noexcept nogil:
    """False only if a sprite at (x, y) is off a canvas of this size at any pivot and angle."""
    cdef uint32_t reach = choice.side + choice.side // 2 + 2
    return (
        (<uint32_t>x + reach < width + 2 * reach)
        & (<uint32_t>y + reach < height + 2 * reach)
        & (choice.side > 0)
    )


cdef inline uint64_t frame_key(Choice choice, bint tinted) noexcept nogil:
    """Tells a look's frames apart, with or without their tints."""
    cdef uint64_t picture = choice.step.since if tinted else choice.step.image
    return (picture << SIDE_BITS | choice.side) << ANGLE_BITS | choice.angle


cdef inline Pose pose_of(const Appearance *look, Choice choice) noexcept nogil:
    cdef const Mipmap *image = look.images[choice.step.image]
    cdef double factor = choice.side / <double>look.longest
    cdef double width = max(image.width * factor, 1), height = max(image.height * factor, 1)
    cdef double radians = choice.angle * 2 * M_PI / (1 << ANGLE_BITS)
    cdef bint square_on = choice.angle % (1 << ANGLE_BITS - 2) == 0
    cdef Pose pose
    if not look.grows:
        width, height = rint(width), rint(height)
    pose.shape, pose.smooth, pose.width, pose.height = image.shape, look.smooth, width, height
    pose.hard_edged = look.stencil or image.shape == DISC and not look.smooth
    pose.cos = rint(cos(radians)) if square_on else cos(radians)
    pose.sin = rint(sin(radians)) if square_on else sin(radians)
    cdef int level = 0
    if image.shape == BITMAP:
        # A bilinear sample that is much wider than its texels would skip some.
        while look.smooth and (
            max(image.levels[level].width, image.levels[level].height) > 1.5 * max(width, height)
        ):
            level += 1
        pose.texels = image.levels[level]
    # The pivot goes where in its pixel the upright image's edges lie between pixels. For a look
    # that grows, that place would change with each size, so it stays at the pixel's corner.
    cdef double u = look.pivot_x * width, v = look.pivot_y * height, x = u, y = v
    if look.grows:
        x = y = 0
    elif look.snaps and square_on:
        x, y = u * pose.cos - v * pose.sin, u * pose.sin + v * pose.cos
    locate(&pose, u, v, x - floor(x + 1e-9), y - floor(y + 1e-9))
    return pose
