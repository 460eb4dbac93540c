# Attributes and builtins of GCC and Clang that Cython has no words for.

from libc.stdint cimport uint64_t


cdef extern from *:
    # As a return type: the function is always inlined, so constant arguments specialise it.
    ctypedef void always_inline_void "__attribute__((always_inline)) void"

    # Vectors, on which arithmetic works lane by lane.
    ctypedef uint64_t eight_bytes "unsigned char __attribute__((vector_size(8)))"
    ctypedef float four_floats "float __attribute__((vector_size(16)))"

    void prefetch "__builtin_prefetch"(const void *address, int for_writing) noexcept nogil
    bint unlikely(bint condition) noexcept nogil  # a macro that Cython defines
    int trailing_zeros "__builtin_ctzll"(uint64_t bits) noexcept nogil

    # As a parameter: no other pointer reaches this memory, so loops over it can be vectorised.
    ctypedef void *unaliased "void *__restrict"
