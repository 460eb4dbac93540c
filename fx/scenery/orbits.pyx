"""The motion of the blob scenes.

Compiled, because every timed frame includes it, and in numpy it took a fifth of the fastest one.
"""

cimport cython
from libc.math cimport pi, cos, fmod, sin

cdef enum:
    WAVES = 5

cdef double RADIANS_PER_SECOND = 3
cdef double TURN = 2 * pi


@cython.final
cdef class Orbits:
    """Keeps `positions` at `multiples` of cos a, sin a, cos 2a, sin 2a and 1."""

    cdef const double[:, :, :] _multiples
    cdef double[:, :] _positions
    cdef readonly object multiples, positions
    cdef double angle

    def __cinit__(self, multiples, positions, double angle=0):
        if multiples.shape != (len(positions), 2, WAVES) or positions.shape[1] != 2:
            raise ValueError("multiples must have shape (n, 2, 5), and positions (n, 2)")
        self._multiples = self.multiples = multiples
        self._positions = self.positions = positions
        self.angle = angle

    def __reduce__(self):
        return Orbits, (self.multiples, self.positions, self.angle)

    def advance(self, double dt):
        self.angle = fmod(self.angle + RADIANS_PER_SECOND * fmod(dt, TURN), TURN)
        cdef double a = self.angle
        cdef double[WAVES] waves = [cos(a), sin(a), cos(2 * a), sin(2 * a), 1]
        cdef double place
        cdef Py_ssize_t charge, axis, wave
        for charge in range(self._positions.shape[0]):
            for axis in range(2):
                place = 0
                for wave in range(WAVES):
                    place += self._multiples[charge, axis, wave] * waves[wave]
                self._positions[charge, axis] = place
