cimport cython

from fx.particles.looks.sampling cimport Shape, Texels


cdef struct Mipmap:
    # Each level has half the width and height of the one before, rounded up. The last is one texel.
    Shape shape
    int width, height  # the image's own size
    Texels levels[32]


@cython.final
cdef class Texture:
    cdef Mipmap mipmap
    cdef list arrays
    cdef double steepness
    cdef readonly object image
    cdef readonly Py_ssize_t nbytes
    cdef object __weakref__

    cdef int add_levels(self, words) except -1
