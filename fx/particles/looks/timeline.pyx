"""A look, laid out for drawing: its image, tint and size at each step of a life."""

import math
from collections import deque
from functools import lru_cache
from itertools import pairwise
from weakref import WeakSet, WeakValueDictionary, finalize

import numpy as np

from fx.particles.looks.cache import USUAL_BUDGET, add_to_budget
from fx.particles.looks.images import ROUND_SHAPES
from fx.particles.looks.texture import texture_of

cimport cython
from libc.math cimport INFINITY, fabs
from libc.stdint cimport uint32_t

from fx.particles.looks.cache cimport FrameCache
from fx.particles.looks.texture cimport Mipmap, Texture

cdef enum:
    TINT_LEVELS = 4  # that a step may change a colour by
    MOTION_LEVELS = 8  # that a soft image may change by, if its next frame is over a pixel away
    MARGIN = 2  # pixels that soft edges and padding add to a side, on average
    USUAL_STEPS = 64
    MOST_TINT_STEPS = 256
    MOST_SIZE_STEPS = 4096
    # The latest timelines outlive their looks, for a game that makes an equal look for each burst.
    RECENT_LOOKS = 32
    RECENT_TEXTURE_BYTES = 1 << 18

cdef object timelines = WeakValueDictionary(), untinted_caches = WeakValueDictionary()
cdef object recent = deque(maxlen=RECENT_LOOKS), entrants = WeakSet()


def timeline_of(textures, **settings):
    """The timeline that equal looks share."""
    key = textures, *settings.values()
    timeline = timelines.get(key)
    if timeline is None:
        timeline = timelines[key] = Timeline(textures, **settings)
        if sum([texture.nbytes for texture in textures]) <= RECENT_TEXTURE_BYTES:
            recent.append(timeline)
    return timeline


def keep_apart(entrant):
    """Later looks share no frames with earlier ones, and have room for theirs while this lives."""
    timelines.clear()
    untinted_caches.clear()
    recent.clear()
    if entrants:
        add_to_budget(USUAL_BUDGET)
        finalize(entrant, add_to_budget, -USUAL_BUDGET)
    entrants.add(entrant)


@lru_cache(RECENT_LOOKS)
def plain_squares(bytes palette, int side, str blend, bint on_layer):
    """For particles without a look: a step for each RGBA colour, from the last to the first."""
    colors = np.frombuffer(palette, np.uint8).reshape(-1, 4)[::-1].astype(float)
    if blend == "replace" and not on_layer:
        colors[:, 3] = 255
    textures, painted = (texture_of("square", False),), "alpha" if blend == "replace" else blend
    cdef Timeline timeline = Timeline(textures, colors, (side,), painted, steps=len(colors))
    timeline.appearance.detail = 0
    if blend == "replace" and colors[:, 3].min() < 255:
        timeline.appearance.blend = OVERWRITE
    return timeline


@cython.final
cdef class Timeline:
    """Takes the checked arguments of a Look, with `spin` and `scale` as ranges.

    `largest` is the longest side that a sprite can have, and `reach` how far from its particle it
    can draw.
    """

    def __init__(
        self, tuple textures, colors, size, str blend, spin=(0, 0), bint align=False, scale=(1, 1),
        pivot=(0.5, 0.5), bint smooth=False, steps=None,
    ):
        cdef Appearance *look = &self.appearance
        cdef Texture texture
        cdef double steepness = 0
        self.textures, self.images = textures, bytearray(len(textures) * sizeof(Mipmap *))
        look.images = <const Mipmap **><char *>self.images
        for number, texture in enumerate(textures):
            look.images[number] = &texture.mipmap
            look.longest = max(look.longest, texture.mipmap.width, texture.mipmap.height)
            steepness = max(steepness, texture.steepness)
        sizes = size or [look.longest]
        stops = np.array(colors, float)
        self.largest = max(sizes) * scale[1]
        look.blend, look.stencil = ADD if blend == "add" else ALPHA, blend == "replace"
        look.smooth, look.grows = smooth, min(sizes) < max(sizes)
        look.pivot_x, look.pivot_y = pivot
        self.reach = self.largest * math.hypot(*[max(share, 1 - share) for share in pivot]) + 2
        look.detail = INFINITY
        if smooth and not look.stencil and steepness < INFINITY:
            look.detail = max(steepness * stops[:, 3].max() / 255 / MOTION_LEVELS, 1)
        cdef double size_change = steepest(sizes) * min(scale[1], look.detail / (max(sizes) or 1))
        if pivot == (0.5, 0.5) and all([texture.image in ROUND_SHAPES for texture in textures]):
            look.detail, spin, align = 0, (0, 0), False
        look.least_spin, look.spin_step = spin[0] / 360, (spin[1] - spin[0]) / 360 / 255
        look.spins, look.aligns, look.turns = any(spin), align, any(spin) or align
        # An aligned sprite moves whenever it turns, so half a pixel's shift does not show.
        look.snaps = align and not look.spins

        # What multiplies the number of frames comes in fewer kinds, so that frames are reused.
        cdef bint many_frames = align or look.spin_step or scale[0] < scale[1]
        look.scale_shift = 8 if scale[0] == scale[1] else 4 if look.spins or align else 3
        look.least_scale = scale[0]
        look.scale_step = (scale[1] - scale[0]) / max(255 >> look.scale_shift, 1)
        if steps is None:
            tint_steps = math.ceil(steepest_tint(stops) / TINT_LEVELS) + 1
            steps = min(tint_steps, USUAL_STEPS if many_frames else MOST_TINT_STEPS)
            if look.grows:
                steps = max(steps, USUAL_STEPS, min(math.ceil(size_change) + 1, MOST_SIZE_STEPS))
        self.make_steps(stops, np.array(sizes, float), -(-steps // len(textures)) * len(textures))
        cdef int starts = 16 if self.largest <= 32 else 8 if self.largest <= 48 else 4
        if many_frames or not (look.grows or len(stops) > 1):
            starts = 1 << 16
        look.start_mask = -((1 << 16) // starts)
        self.estimate_frames(starts)
        geometry = textures, pivot, smooth, look.grows, look.snaps  # all that `pose_of` reads
        self.tinted = FrameCache()
        self.untinted = untinted_caches.setdefault(geometry, FrameCache())
        look.tinted, look.untinted = &self.tinted.cache, &self.untinted.cache
        look.untinted.looks += 1

    @property
    def nbytes(self):
        """Without its textures and untinted frames, which other looks may share."""
        return len(self.steps) + self.tinted.nbytes

    @property
    def shared(self):
        return *self.textures, self.untinted

    cdef int make_steps(
        self, const double[:, ::1] colors, const double[::1] sizes, int count
    ) except -1:
        """The first step shows the birth, and the last the death. Each image has as many."""
        cdef Appearance *look = &self.appearance
        self.steps = bytearray(count * sizeof(Step))
        cdef Step *steps = <Step *><char *>self.steps
        cdef int n, images = len(self.textures)
        cdef double age
        for n in range(count):
            age = n / <double>max(count - 1, 1)
            steps[n].size = interpolated(&sizes[0], 1, len(sizes), age)
            steps[n].tint = tint_at(look, colors, age)
            steps[n].image, steps[n].since = n * images // count, n
            if n and steps[n].tint == steps[n - 1].tint and steps[n].image == steps[n - 1].image:
                steps[n].since = steps[n - 1].since
        look.steps, look.step_count = steps, count
        return 0

    cdef void estimate_frames(self, int starts) noexcept:
        cdef Appearance *look = &self.appearance
        cdef int scales = 256 >> look.scale_shift
        cdef double scale = look.least_scale + look.scale_step * (scales - 1) / 2
        cdef double angles = 1 << turn_bits(min(self.largest, look.detail))
        cdef double side, factor, before = 0
        cdef double frames = 0, untinted_frames = len(self.textures), pixels = 0
        cdef const Mipmap *image
        cdef Py_ssize_t n
        for n in range(look.step_count):
            side, image = <int>(look.steps[n].size * scale + 0.5), look.images[look.steps[n].image]
            if look.steps[n].since == n or side != before:
                frames += 1
                factor = side / look.longest
                pixels += (image.width * factor + MARGIN) * (image.height * factor + MARGIN)
            untinted_frames += n and side != before
            before = side
        look.many_tints = frames > 2 * untinted_frames
        if look.spins:
            angles = min(angles, starts * (1 + angles * fabs(look.least_spin) / max(frames, 1)))
        look.baked_pixels[0], look.baked_pixels[1] = pixels * scales, pixels * scales * angles


cdef double interpolated(const double *stops, int stride, int count, double age) noexcept:
    cdef double place = age * (count - 1)
    cdef int before = <int>place, after = min(before + 1, count - 1)
    cdef double start = stops[before * stride], stop = stops[after * stride]
    return start + (stop - start) * (place - before)


cdef uint32_t tint_at(const Appearance *look, const double[:, ::1] colors, double age) noexcept:
    cdef double alpha = interpolated(&colors[0, 3], 4, len(colors), age)
    # Light hides nothing, and a stencil hides all that it is on.
    cdef uint32_t tint = 0 if look.blend == ADD else 255 if look.stencil else <int>(alpha + 0.5)
    cdef int channel
    for channel in range(3):
        tint <<= 8
        tint |= <int>(interpolated(&colors[0, channel], 4, len(colors), age) * alpha / 255 + 0.5)
    return tint


cdef double steepest(stops) except -1:
    """How far these would change over a life, at their fastest."""
    return max([abs(b - a) for a, b in pairwise(stops)], default=0) * (len(stops) - 1)


cdef double steepest_tint(const double[:, ::1] stops) noexcept:
    """The same for RGBA colours once they are premultiplied, which is fastest at a stop."""
    cdef double fading, change, most = 0
    cdef Py_ssize_t n, end, channel
    for n in range(len(stops) - 1):
        fading = stops[n + 1, 3] - stops[n, 3]
        most = max(most, fabs(fading))
        for channel in range(3):
            change = stops[n + 1, channel] - stops[n, channel]
            for end in range(n, n + 2):
                most = max(most, fabs(change * stops[end, 3] + fading * stops[end, channel]) / 255)
    return most * (len(stops) - 1)
