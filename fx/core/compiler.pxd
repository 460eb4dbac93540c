# All that differs between C compilers: attributes and builtins of GCC and Clang that Cython has no
# words for, each with plain C to stand in for it. FX_PLAIN_C=1 builds with the plain C.

from libc.stdint cimport uint64_t


cdef extern from *:
    """
    #if (defined(__GNUC__) || defined(__clang__)) && !defined(FX_PLAIN_C)
    #define FX_GNU(gnu, plain) gnu
    #else
    #define FX_GNU(gnu, plain) plain
    #endif
    #if defined(_MSC_VER) && !defined(__clang__)
    #define FX_ALWAYS_INLINE __forceinline
    #define FX_COMPILER_VERSION Py_STRINGIFY(_MSC_FULL_VER)
    #else
    #define FX_ALWAYS_INLINE FX_GNU(__attribute__((always_inline)), )
    #define FX_COMPILER_VERSION __VERSION__
    #endif
    #if defined(__GNUC__) && !defined(__clang__)
    #pragma GCC diagnostic ignored "-Wattributes"  /* a .pxd can hold only `inline` functions */
    #endif
    #define FX_VECTOR(lane, bytes, plain) FX_GNU(lane __attribute__((vector_size(bytes))), plain)
    #define fx_prefetch(address, writing) FX_GNU(__builtin_prefetch(address, writing), (void)0)
    #define fx_ctz(bits) FX_GNU(__builtin_ctzll(bits), 0)
    """
    const char *COMPILER_VERSION "FX_COMPILER_VERSION"
    # Where this is false, a vector type is one scalar: code that uses one needs a plain loop too.
    const bint HAS_GNU_EXTENSIONS "FX_GNU(1, 0)"

    # As a return type: the function is always inlined, so constant arguments specialise it.
    ctypedef void always_inline_void "FX_ALWAYS_INLINE void"

    # As a return type: it is never inlined, so a rare path does not crowd the loop that calls it.
    ctypedef void never_inline_void "FX_GNU(__attribute__((noinline)), ) void"

    # Vectors, on which arithmetic works lane by lane.
    ctypedef uint64_t eight_bytes "FX_VECTOR(unsigned char, 8, uint64_t)"
    ctypedef float four_floats "FX_VECTOR(float, 16, float)"

    void prefetch "fx_prefetch"(const void *address, int for_writing) noexcept nogil
    int _trailing_zeros "fx_ctz"(uint64_t bits) noexcept nogil

    # As a parameter: no other pointer reaches this memory, so loops over it can be vectorised.
    ctypedef void *unaliased "void *__restrict"


cdef inline int trailing_zeros(uint64_t bits) noexcept nogil:
    """Of a word that is not 0."""
    if HAS_GNU_EXTENSIONS:
        return _trailing_zeros(bits)
    cdef int count = 0
    while not bits >> count & 1:
        count += 1
    return count
