"""Where particles live, and when that memory grows and shrinks, for every backend alike."""

import numpy as np

from fx.particles.physics import MAX_SPEED, RANGE

cimport cython
from libc.math cimport ceil, fabs, floor, rint
from libc.stdint cimport UINT32_MAX, int32_t, uint8_t, uint32_t

cdef enum:
    SMALLEST_SHRINK = 64  # below this many slots, giving memory back is not worth a copy
    EXACT_TICKS = 1 << 23


@cython.final
cdef class Pool:
    """Particles in order of emission, in the first `used` slots, with the dead among them.

    motion  (4, slots): x, y, vx and vy, in pixels and ticks; int32 means 16.16 fixed point
    life    (2, slots) uint32: heat and cooling. Each tick takes cooling from heat, which reaches
            exactly 0 as life ends. Its top byte is the palette index. Both are 0 once dead, and
            until then cooling is odd.
    """

    def __cinit__(self, str code, bint dynamic, Py_ssize_t capacity, double tick_rate):
        self.code, self.dynamic, self.capacity, self.tick_rate = code, dynamic, capacity, tick_rate
        self.max_speed, self.range = MAX_SPEED, RANGE
        self.resize(0 if dynamic else capacity)

    @property
    def nbytes(self):
        return self.motion.nbytes + self.life.nbytes

    def positions(self):
        """The live particles' x and y, in pixels."""
        xy = self.motion[:2, : self.used].T[self.life[1, : self.used] != 0]
        return np.multiply(xy, 2.0**-16 if self.code == "i" else 1.0, dtype=np.float64, order="C")

    def add(
        self, const double[:, :] positions, const double[:, :] velocities, const double[:] life,
        kernel,
    ):
        cdef Py_ssize_t i, accepted = 0, room = self.reserve(positions.shape[0], kernel)
        for i in range(positions.shape[0]):
            if accepted == room:
                break
            accepted += self.put(
                positions[i, 0], positions[i, 1], velocities[i, 0], velocities[i, 1], life[i]
            )
        self.bury(0, kernel)
        return accepted

    cpdef bury(self, Py_ssize_t deaths, kernel):
        """Count a tick's deaths, and tidy up once there are enough to repay it."""
        self.live -= deaths
        cdef bint oversized = self.dynamic and self.slots > max(2 * self.live, SMALLEST_SHRINK)
        if self.live <= 0:
            self.live = self.used = 0
            oversized = self.dynamic and self.slots
        elif oversized or self.used - self.live > self.used // 8:
            self.compact(kernel)
        if oversized:
            try:
                self.resize(self.live and max(self.live + self.live // 4, SMALLEST_SHRINK))
            except MemoryError:
                pass  # The larger pool still holds every particle.

    cdef Py_ssize_t reserve(self, Py_ssize_t count, kernel) except -1:
        """Make room at the end for as many of `count` particles as the capacity allows."""
        count = min(count, self.capacity - self.live)
        if self.used + count <= self.slots:
            return count
        self.compact(kernel)
        count = min(count, self.capacity - self.used)
        # Grow before it is strictly needed, or a nearly full pool would compact on every tick.
        if self.slots < self.capacity and self.used + count > self.slots - self.slots // 8:
            self.resize(min(max(self.used + count, self.slots + self.slots // 4), self.capacity))
        return count

    cdef int compact(self, kernel) except -1:
        cdef Py_ssize_t kept
        if self.live < self.used:
            kept = kernel.compact()
            if not 0 <= kept <= self.used:
                raise ValueError(f"compact() kept {kept} of {self.used} particles")
            self.live = self.used = kept
        return 0

    cdef int resize(self, Py_ssize_t slots) except -1:
        motion = np.empty((4, slots), <str>self.code)
        life = np.empty((2, slots), np.uint32)
        if self.used:
            motion[:, : self.used] = self.motion[:, : self.used]
            life[:, : self.used] = self.life[:, : self.used]
        cdef uint8_t[:, ::1] motion_bytes = motion.view(np.uint8)
        cdef uint32_t[:, ::1] life_words = life
        self.motion, self.life, self.slots = motion, life, slots
        if slots:
            self.columns = Columns(
                &motion_bytes[0, 0], &motion_bytes[1, 0], &motion_bytes[2, 0], &motion_bytes[3, 0],
                &life_words[0, 0], &life_words[1, 0],
            )
        return 0

    cdef bint put(self, double x, double y, double vx, double vy, double seconds) noexcept:
        """Fill the next reserved slot from pixels and seconds, unless (x, y) is out of range."""
        if not (fabs(x) <= self.range and fabs(y) <= self.range):
            return False
        vx, vy = vx / self.tick_rate, vy / self.tick_rate
        if not (fabs(vx) <= self.max_speed and fabs(vy) <= self.max_speed):
            vx = vy = seconds = 0
        cdef double exact_ticks = ceil(seconds * self.tick_rate - 1e-6)
        cdef uint32_t ticks = <uint32_t>min(max(exact_ticks, 1.0), <double>UINT32_MAX)
        cdef uint32_t cooling = (UINT32_MAX // ticks - 1) | 1
        if ticks > EXACT_TICKS:
            ticks = UINT32_MAX // cooling  # Rounded up, so that it too starts at palette[255].
        cdef Columns *to = &self.columns
        cdef Py_ssize_t i = self.used
        to.heat[i], to.cooling[i] = ticks * cooling, cooling
        if self.code == "i":
            (<int32_t *>to.x)[i] = <int32_t>floor(x * 65536)
            (<int32_t *>to.y)[i] = <int32_t>floor(y * 65536)
            (<int32_t *>to.vx)[i] = <int32_t>rint(vx * 65536)
            (<int32_t *>to.vy)[i] = <int32_t>rint(vy * 65536)
        elif self.code == "f":
            (<float *>to.x)[i], (<float *>to.y)[i] = <float>x, <float>y
            (<float *>to.vx)[i], (<float *>to.vy)[i] = <float>vx, <float>vy
        else:
            (<double *>to.x)[i], (<double *>to.y)[i] = x, y
            (<double *>to.vx)[i], (<double *>to.vy)[i] = vx, vy
        self.used += 1
        self.live += 1
        return True
