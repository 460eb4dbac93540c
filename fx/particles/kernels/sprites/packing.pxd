# Making one of the tuned painter's frames: sample it, tint it, and cut it into runs.

from cpython.mem cimport PyMem_RawFree, PyMem_RawMalloc
from libc.stdint cimport uint8_t, uint16_t, uint32_t

from fx.particles.kernels.sprites.runs cimport (
    ADDED,
    CACHE_LINE,
    FOLDED,
    LONGEST_RUN,
    OVER,
    UNTINTED_ADDED,
    Form,
    Frame,
    Spot,
    adds_light,
    bytes_per_byte,
    row_starts,
)
from fx.particles.looks.cache cimport Cache, allocate
from fx.particles.looks.sampling cimport Box, Pose, render, through_word, tint_words, trim

cdef enum:
    SHORTEST_RUN = 4
    WIDE = 64  # pixels, from which the longest runs are always best


cdef struct Picture:
    const uint32_t *words
    Box box
    bint overwrites  # whether every pixel replaces the target's, even a clear one


cdef inline Frame *packed(
    Cache *cache, const Pose *pose, Form form, uint32_t tint, bint overwrites
) except NULL:
    cdef Box box = pose.box
    cdef Py_ssize_t area = box.width * box.height
    cdef uint32_t *words = <uint32_t *>PyMem_RawMalloc(4 * area)
    if words == NULL:
        raise MemoryError
    render(pose, words)
    if form < UNTINTED_ADDED:
        tint_words(words, area, tint)
    cdef Picture picture
    picture.words, picture.box, picture.overwrites = words, box, overwrites
    if not overwrites:
        picture.box = trim(words, box)
    try:
        return cut(cache, &picture, form)
    finally:
        PyMem_RawFree(words)


cdef inline Frame *cut(Cache *cache, const Picture *picture, Form form) except NULL:
    cdef Box box = picture.box
    cdef int x, y, length = best_length(picture, form)
    cdef Py_ssize_t run = 0, runs = count_runs(picture, length)
    cdef Py_ssize_t stride = 4 * length * bytes_per_byte(form)
    cdef Py_ssize_t head = sizeof(Frame) + 4 * (box.height + 1) + runs * sizeof(Spot)
    cdef Frame *frame = <Frame *>allocate(cache, head + CACHE_LINE + runs * stride)
    cdef Spot *spots = <Spot *>(row_starts(frame) + box.height + 1)
    cdef uint8_t *data = <uint8_t *>((<size_t>frame + head | CACHE_LINE - 1) + 1)
    frame[0] = Frame(
        data=data, spots=spots, left=box.left, top=box.top, width=0, height=box.height,
        area=runs * length, form=form, length=length, stride=stride, adds=adds_light(form),
    )
    for y in range(box.height):
        row_starts(frame)[y] = run
        x = next_run(picture, y, 0, length)
        while x < box.width:
            spots[run] = Spot(y, 4 * x)
            fill(data + run * stride, form, length, picture, x, y)
            frame.width = max(frame.width, x + length)
            run, x = run + 1, next_run(picture, y, x + length, length)
    row_starts(frame)[box.height] = run
    return frame


cdef inline int best_length(const Picture *picture, Form form) noexcept:
    cdef int length = LONGEST_RUN, best = LONGEST_RUN
    # What starting a run costs, in pixels: the more of them, the cheaper the form is to blend.
    cdef double overhead = 8 if form == ADDED else 2 if form <= FOLDED else 0.5
    cdef double cost, least = 1 << 30
    while length and picture.box.width < WIDE:
        cost = count_runs(picture, length) * (length + overhead)
        if cost < least:
            least, best = cost, length
        length -= SHORTEST_RUN
    return best


cdef inline Py_ssize_t count_runs(const Picture *picture, int length) noexcept:
    cdef Py_ssize_t runs = 0
    cdef int x, y
    for y in range(picture.box.height):
        x = next_run(picture, y, 0, length)
        while x < picture.box.width:
            runs, x = runs + 1, next_run(picture, y, x + length, length)
    return runs


cdef inline int next_run(const Picture *picture, int y, int free, int length) noexcept:
    """Where row y's next run starts, from `free` on, or the width if it needs no more."""
    cdef int x = free, width = picture.box.width
    cdef const uint32_t *row = picture.words + y * width
    while x < width and not (row[x] or picture.overwrites):
        x += 1
    # Padding that sticks out of the frame would make more sprites cross the canvas's edge.
    return max(min(x, width - length), free) if x < width else width


cdef inline void fill(
    uint8_t *data, Form form, int length, const Picture *picture, int x, int y
) noexcept:
    """Lay out the run that starts at (x, y). Beyond the picture it is padded."""
    cdef uint32_t padded[LONGEST_RUN]
    cdef const uint32_t *words = picture.words + y * picture.box.width + x
    cdef const uint8_t *color = <const uint8_t *>padded
    cdef int k, size = 4 * length, real = picture.box.width - x
    for k in range(length):
        padded[k] = words[k] if k < real else 0
    if form == OVER or form == FOLDED:
        for k in range(length):
            hides = picture.overwrites and k < real
            (<uint32_t *>data)[k] = 0 if hides else through_word(padded[k])
        data += size
    for k in range(size):
        if form == FOLDED:
            (<uint16_t *>data)[k] = color[k] * 255 + 128
        else:
            data[k] = color[k]
