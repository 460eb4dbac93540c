"""Which frame each particle shows, and where, for the painters that draw from an atlas."""

import numpy as np

from fx.particles.looks.frames import MOST_PIXELS, Atlas

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t

from fx.particles.looks.hashing cimport Slot, Table, empty_table, find, put
from fx.particles.looks.sampling cimport Box, Pose, render, through_word, tint_words, trim
from fx.particles.looks.table cimport Batch, Sprites
from fx.particles.looks.timeline cimport ADD, OVERWRITE, Appearance

PLACED = np.dtype([(name, np.int32) for name in "x y width height start adds frame".split()])

cdef Py_ssize_t LARGEST_KEPT = MOST_PIXELS // 8  # Of a larger frame, only the part in view is made.


@cython.final
cdef class Placer:
    """Fills an atlas with frames as they are first shown, and starts another when it is full."""

    cdef object atlas
    cdef Table numbers  # each frame's number plus one, by its key
    cdef int32_t[:, ::1] boxes
    cdef uint8_t[::1] color, through
    cdef Py_ssize_t frames, pixels
    cdef object looks

    def __cinit__(self):
        self.start_atlas()

    def __dealloc__(self):
        empty_table(&self.numbers)

    @property
    def nbytes(self):
        return self.atlas.nbytes + self.numbers.size * sizeof(Slot)

    cdef int start_atlas(self) except -1:
        empty_table(&self.numbers)
        self.atlas, self.frames, self.pixels = Atlas(), 0, 0
        return self.make_room(0)

    cdef int make_room(self, Py_ssize_t pixels) except -1:
        atlas = self.atlas
        atlas.reserve(self.frames + 1, self.pixels + pixels + 1)
        self.boxes, self.color, self.through = atlas.boxes, atlas.color, atlas.through
        return 0

    def place(self, Sprites sprites not None, int width, int height):
        """Yield an atlas, and an array of PLACED for the frames that reach a canvas of this size.

        That is all the sprites at once, unless the atlas fills up.
        """
        if self.looks is not sprites.looks.version:
            self.looks = sprites.looks.version
            self.start_atlas()
        result = np.empty(sprites.count, PLACED)
        cdef Placed[::1] placed = result
        cdef Py_ssize_t i, first = 0, count = 0, most = MOST_PIXELS
        cdef Batch batch
        while sprites.read(&batch):
            for i in range(batch.count):
                if self.pixels > most:
                    if count > first:
                        yield self.atlas, result[first:count]
                    self.start_atlas()
                    first = count
                count += self.place_one(sprites, &batch, i, width, height, &placed[count])
        if count > first:
            yield self.atlas, result[first:count]

    cdef inline int place_one(
        self, Sprites sprites, const Batch *batch, Py_ssize_t i, int width, int height, Placed *to
    ) except -1:
        """Return whether it reaches the canvas."""
        cdef const Appearance *look = sprites.looks.appearances[batch.look[i]]
        cdef Choice choice = choose(look, batch, i, sprites.zoom, sprites.turned, sprites.scaled)
        cdef int x = batch.x[i], y = batch.y[i]
        if not may_show(choice, x, y, width, height):
            return False
        cdef uint64_t key = <uint64_t>batch.look[i] << KEY_BITS | frame_key(choice, True)
        cdef Py_ssize_t frame = <Py_ssize_t>find(&self.numbers, key) - 1
        if frame < 0:
            frame = self.add_frame(look, choice, key, Box(-x, -y, width, height))
        x, y = x + self.boxes[frame, 1], y + self.boxes[frame, 2]
        cdef int across = self.boxes[frame, 3], down = self.boxes[frame, 4]
        to[0] = Placed(x, y, across, down, self.boxes[frame, 0], look.blend == ADD, frame)
        return across and -across < x < width and -down < y < height

    cdef Py_ssize_t add_frame(
        self, const Appearance *look, Choice choice, uint64_t key, Box view
    ) except -1:
        cdef Pose pose = pose_of(look, choice)
        cdef bint kept = <Py_ssize_t>pose.box.width * pose.box.height <= LARGEST_KEPT
        if not kept:
            pose.box = overlap(pose.box, view)
        cdef Py_ssize_t i, frame = self.frames, area = <Py_ssize_t>pose.box.width * pose.box.height
        if frame == len(self.boxes) or 4 * (self.pixels + area) >= len(self.color):
            self.make_room(area)
        cdef uint32_t *color = <uint32_t *>&self.color[4 * self.pixels]
        cdef uint32_t *through = <uint32_t *>&self.through[4 * self.pixels]
        render(&pose, color)
        tint_words(color, area, choice.step.tint)
        cdef Box box = pose.box
        if look.blend != OVERWRITE:
            box = trim(color, box)
        for i in range(box.width * box.height):
            through[i] = 0 if look.blend == OVERWRITE else through_word(color[i])
        self.boxes[frame, 0] = self.pixels
        (<Box *>&self.boxes[frame, 1])[0] = box
        self.frames, self.pixels = frame + 1, self.pixels + box.width * box.height
        if kept:
            put(&self.numbers, key, <void *>(frame + 1))
        return frame


cdef Box overlap(Box first, Box second) noexcept:
    cdef int left = max(first.left, second.left), top = max(first.top, second.top)
    cdef int right = min(first.left + first.width, second.left + second.width)
    cdef int bottom = min(first.top + first.height, second.top + second.height)
    return Box(left, top, max(right - left, 0), max(bottom - top, 0))
