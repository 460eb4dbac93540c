# The pixels of an image at any size and angle. Every frame of every painter comes from here.
#
# Each pixel of the screen is mapped back to a point (u, v) of the upright sprite, counted in screen
# pixels from the sprite's top left corner. Colours are premultiplied 0xAARRGGBB words.

from libc.math cimport ceil, ceilf, fabsf, floor, floorf, sqrtf
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memmove, memset

from fx.core.blending cimport scaled, scaled_word
from fx.core.compiler cimport never_inline_void

cdef enum:
    CHUNK = 128  # the most pixels that are sampled at a time
    EVERY_BYTE = 0x01010101
    WEIGHT_BITS = 7  # of a bilinear weight, so that 0 and 1 both fit a byte
    HALF_A_WEIGHT = 1 << 15 - WEIGHT_BITS
    FINEST_GLOW = 16  # A smaller glow averages several samples, so that it keeps its brightness.

cdef enum Shape:
    BITMAP
    DISC
    GLOW


cdef struct Texels:
    # A bitmap with its last column and row repeated, so that every texel has neighbours to blend.
    const uint32_t *words
    int width, height


cdef struct Box:
    # Counted from the pixel that the particle is on.
    int left, top, width, height


cdef struct Pose:
    # An image at one size and angle.
    Shape shape
    Texels texels
    bint smooth
    bint hard_edged  # whether a pixel is either covered or not
    float width, height, cos, sin
    float u, v  # of the particle's pixel
    Box box


cdef struct Line:
    # `count` pixels of a row, from x on. (u, v) is where the row's pixel at x = 0 lies.
    float u, v, cos, sin
    int x, count


cdef struct Span:
    int start, stop


cdef inline void locate(Pose *pose, double u, double v, double x, double y) noexcept nogil:
    """Put the sprite's point (u, v) at (x, y), counted from the corner of the particle's pixel."""
    cdef double cos = pose.cos, sin = pose.sin
    cdef double to_u = pose.width / 2 - u, to_v = pose.height / 2 - v
    pose.u = u + (0.5 - x) * cos + (0.5 - y) * sin
    pose.v = v - (0.5 - x) * sin + (0.5 - y) * cos
    cdef Span across = pixels_within(
        x + to_u * cos - to_v * sin, abs(cos) * (pose.width + 1) + abs(sin) * (pose.height + 1)
    )
    cdef Span down = pixels_within(
        y + to_u * sin + to_v * cos, abs(sin) * (pose.width + 1) + abs(cos) * (pose.height + 1)
    )
    pose.box = Box(across.start, down.start, across.stop - across.start, down.stop - down.start)


cdef inline Span pixels_within(double middle, double length) noexcept nogil:
    """The pixels whose centres lie strictly inside an interval."""
    cdef double half = length / 2 - 1e-4
    return Span(<int>floor(middle - half + 0.5), <int>ceil(middle + half - 0.5))


cdef inline Span covered(const Pose *pose, int y, Span span) noexcept nogil:
    """The part of a span of row y that the sprite may cover."""
    span = narrowed(span, pose.u + y * pose.sin, pose.cos, pose.width)
    return narrowed(span, pose.v + y * pose.cos, -pose.sin, pose.height)


cdef inline Span narrowed(Span span, float first, float slope, float length) noexcept nogil:
    """Where `first + x * slope` is within half a pixel of 0 to `length`."""
    cdef float half = 0.5, reach = length * half + half, offset = length * half - first
    if fabsf(slope) < <float>1e-4:
        return span
    cdef float middle = offset / slope, margin = reach / fabsf(slope)
    return Span(
        <int>max(floorf(middle - margin), <float>span.start),
        <int>min(ceilf(middle + margin) + 1, <float>span.stop),
    )


cdef inline void render(const Pose *pose, uint32_t *words) noexcept nogil:
    """Draw the pose's whole box, row after row."""
    cdef uint32_t chunk[CHUNK]
    cdef Box box = pose.box
    cdef Span span
    cdef uint32_t *row
    cdef int i, y, count
    for y in range(box.height):
        row = words + <Py_ssize_t>y * box.width
        memset(row, 0, 4 * box.width)
        span = covered(pose, box.top + y, Span(box.left, box.left + box.width))
        while span.start < span.stop:
            count = min(span.stop - span.start, CHUNK)
            sample(pose, span.start, box.top + y, count, chunk)
            for i in range(count):
                row[span.start - box.left + i] = chunk[i]
            span.start += count


cdef inline Box trim(uint32_t *words, Box box) noexcept nogil:
    """Cut a rendered box down to what is not clear, and move those rows together."""
    cdef int y, first, last, left = box.width, right = 0, top = box.height, bottom = 0
    cdef Py_ssize_t pitch = box.width
    for y in range(box.height):
        first, last = 0, box.width
        while first < last and not words[y * pitch + first]:
            first += 1
        if first < last:
            while not words[y * pitch + last - 1]:
                last -= 1
            left, right, top, bottom = min(left, first), max(right, last), min(top, y), y + 1
    left, top = min(left, right), min(top, bottom)
    for y in range(top, bottom):
        memmove(words + (y - top) * (right - left), words + y * pitch + left, 4 * (right - left))
    return Box(box.left + left, box.top + top, right - left, bottom - top)


cdef inline void sample(const Pose *pose, int x, int y, int count, uint32_t *words) noexcept nogil:
    """Set `count` pixels of a row, from (x, y) on. `words` has room for a whole chunk."""
    cdef float u = pose.u + y * pose.sin, v = pose.v + y * pose.cos
    # Whole vectors are quicker than a remainder.
    cdef Line line = Line(u, v, pose.cos, pose.sin, x, (count + 3) & ~3)
    if pose.shape == DISC:
        sample_disc(pose, line, words)
    elif pose.shape == GLOW:
        sample_glow(pose, line, words)
    elif pose.smooth:
        sample_bilinear(pose, line, words)
        soften_edges(pose, line, count, words)
    else:
        sample_nearest(pose, line, words)
    if pose.hard_edged:
        harden_edges(words, count)


cdef inline float u_at(Line line, int i) noexcept nogil:
    return line.u + <float>(line.x + i) * line.cos


cdef inline float v_at(Line line, int i) noexcept nogil:
    return line.v - <float>(line.x + i) * line.sin


cdef inline void sample_nearest(const Pose *pose, Line line, uint32_t *words) noexcept nogil:
    cdef Texels texels = pose.texels
    cdef float across = texels.width / pose.width, down = texels.height / pose.height
    cdef float nudge = 1.0 / 256  # A point between two texels takes the same side at every angle.
    cdef int32_t index[CHUNK]
    cdef int32_t i, column, row
    cdef bint inside
    for i in range(line.count):  # vectorised
        # Shifted by one, so that rounding toward zero rounds down.
        column = <int32_t>((u_at(line, i) + nudge) * across + <float>1) - 1
        row = <int32_t>((v_at(line, i) + nudge) * down + <float>1) - 1
        inside = (column >= 0) & (column < texels.width) & (row >= 0) & (row < texels.height)
        index[i] = row * (texels.width + 1) + column if inside else -1
    for i in range(line.count):
        words[i] = texels.words[index[i]] if index[i] >= 0 else 0


cdef inline void sample_bilinear(const Pose *pose, Line line, uint32_t *words) noexcept nogil:
    """In separate loops, because only the one that fetches texels cannot be vectorised."""
    cdef Texels texels = pose.texels
    cdef double across = texels.width / <double>pose.width
    cdef double down = texels.height / <double>pose.height
    # In 16.16 fixed point, counted from the centre of the first texel.
    cdef int32_t step_u = fixed(line.cos * across), step_v = fixed(-line.sin * down)
    cdef int32_t next_u = fixed(line.u * across - 0.5) + line.x * step_u + HALF_A_WEIGHT
    cdef int32_t next_v = fixed(line.v * down - 0.5) + line.x * step_v + HALF_A_WEIGHT
    cdef int32_t last_u = texels.width - 1 << 16, last_v = texels.height - 1 << 16
    cdef int32_t i, u, v, zero = 0, pitch = texels.width + 1
    cdef uint32_t index[CHUNK]
    cdef uint32_t weights[2][CHUNK]
    cdef uint32_t corners[4][CHUNK]
    cdef const uint32_t *upper
    for i in range(line.count):  # vectorised
        u, v = min(max(next_u, zero), last_u), min(max(next_v, zero), last_v)
        index[i] = (v >> 16) * pitch + (u >> 16)
        weights[0][i], weights[1][i] = weight_of(u), weight_of(v)
        next_u, next_v = next_u + step_u, next_v + step_v
    for i in range(line.count):
        upper = texels.words + index[i]
        corners[0][i], corners[1][i], corners[2][i], corners[3][i] = (
            upper[0], upper[1], upper[pitch], upper[pitch + 1]
        )
    interpolate(corners[0], corners[0], corners[1], weights[0], line.count)
    interpolate(corners[2], corners[2], corners[3], weights[0], line.count)
    interpolate(words, corners[0], corners[2], weights[1], line.count)


cdef inline int32_t fixed(double value) noexcept nogil:
    """Far outside the texels it wraps round, as the steps that lead back to them do."""
    return <int32_t><int64_t>floor(value * 65536 + 0.5)


cdef inline uint32_t weight_of(int32_t place) noexcept nogil:
    return (place >> 16 - WEIGHT_BITS & (1 << WEIGHT_BITS) - 1) * EVERY_BYTE


cdef inline void interpolate(
    uint32_t *to, const uint32_t *start, const uint32_t *stop, const uint32_t *weights, int count
) noexcept nogil:
    cdef uint8_t weight, rest
    cdef uint16_t total
    cdef Py_ssize_t i
    for i in range(4 * count):  # vectorised
        weight = (<const uint8_t *>weights)[i]
        rest = (1 << WEIGHT_BITS) - weight
        total = (<const uint8_t *>start)[i] * rest + (<const uint8_t *>stop)[i] * weight
        (<uint8_t *>to)[i] = <uint16_t>(total + (1 << WEIGHT_BITS - 1)) >> WEIGHT_BITS


cdef inline void soften_edges(
    const Pose *pose, Line line, int count, uint32_t *words
) noexcept nogil:
    """Fade the pixels at each end of the line that the sprite covers only in part."""
    cdef int first = 0, last = count - 1
    while first <= last and soften(pose, line, first, words):
        first += 1
    while first < last and soften(pose, line, last, words):
        last -= 1


cdef inline bint soften(const Pose *pose, Line line, int i, uint32_t *words) noexcept nogil:
    """Return False for a pixel that is wholly covered."""
    cdef int across = cover(u_at(line, i), pose.width), down = cover(v_at(line, i), pose.height)
    words[i] = scaled_word(words[i], scaled(across, down))
    return across & down != 255


cdef inline int cover(float place, float length) noexcept nogil:
    """How much of a pixel at `place` lies between 0 and `length`, from 0 to 255."""
    return min(level(place + <float>0.5), level(length - place + <float>0.5))


cdef inline void harden_edges(uint32_t *words, int count) noexcept nogil:
    """Clear the pixels that are less than half covered, and cover the others wholly."""
    cdef uint8_t *pixel
    cdef int i, channel, alpha
    for i in range(count):
        pixel, alpha = <uint8_t *>&words[i], words[i] >> 24
        if alpha < 128:
            words[i] = 0
        elif alpha < 255:
            for channel in range(4):
                pixel[channel] = (pixel[channel] * 255 + alpha // 2) // alpha


cdef inline void sample_disc(const Pose *pose, Line line, uint32_t *words) noexcept nogil:
    cdef float u, v, radius = pose.width / 2
    cdef int i
    for i in range(line.count):  # vectorised
        u, v = u_at(line, i) - radius, v_at(line, i) - radius
        words[i] = level(radius + <float>0.5 - sqrtf(u * u + v * v)) * EVERY_BYTE


cdef inline void sample_glow(const Pose *pose, Line line, uint32_t *words) noexcept nogil:
    """(1 - (r / radius)**2)**3. With hard edges, it covers what a disc does."""
    cdef float to_u, to_v, radius = pose.width / 2, per_area = 1 / (radius * radius)
    cdef int i, n, samples = <int>ceilf(FINEST_GLOW / pose.width)
    cdef float share = 1.0 / (samples * samples)
    cdef float light[CHUNK]
    cdef uint32_t disc[CHUNK]
    memset(light, 0, 4 * line.count)
    for n in range(samples * samples):
        to_u = (n % samples + 0.5) / samples - 0.5 - radius
        to_v = (n // samples + 0.5) / samples - 0.5 - radius
        add_glow(line, to_u, to_v, per_area, light)
    for i in range(line.count):  # vectorised
        words[i] = level(light[i] * share) * EVERY_BYTE
    if pose.hard_edged:
        sample_disc(pose, line, disc)
        for i in range(line.count):
            words[i] = disc[i] & 0xFF000000u | min(words[i], disc[i]) & 0xFFFFFFu


cdef inline never_inline_void add_glow(
    Line line, float to_u, float to_v, float per_area, float *light
) noexcept nogil:
    """Add one sample of each pixel, which is offset by (to_u, to_v) from the glow's centre."""
    cdef float u, v, fall
    cdef int i
    for i in range(line.count):  # vectorised
        u, v = u_at(line, i) + to_u, v_at(line, i) + to_v
        fall = max(<float>1 - (u * u + v * v) * per_area, <float>0)
        light[i] += fall * fall * fall


cdef inline uint32_t level(float share) noexcept nogil:
    """From 0..1 to 0..255, clamped."""
    return min(max(<int32_t>(share * <float>255 + <float>0.5), <int32_t>0), <int32_t>255)


cdef inline void tint_words(uint32_t *words, Py_ssize_t count, uint32_t tint) noexcept nogil:
    """Multiply each channel by that of `tint`."""
    cdef uint8_t *pixels = <uint8_t *>words
    cdef uint8_t blue = tint, green = tint >> 8, red = tint >> 16, alpha = tint >> 24
    cdef Py_ssize_t i
    for i in range(count if ~tint else 0):  # vectorised
        pixels[4 * i] = scaled(pixels[4 * i], blue)
        pixels[4 * i + 1] = scaled(pixels[4 * i + 1], green)
        pixels[4 * i + 2] = scaled(pixels[4 * i + 2], red)
        pixels[4 * i + 3] = scaled(pixels[4 * i + 3], alpha)


cdef inline uint32_t through_word(uint32_t word) noexcept nogil:
    """255 - alpha in every byte: how much of the target shows through."""
    return (~word >> 24) * EVERY_BYTE
