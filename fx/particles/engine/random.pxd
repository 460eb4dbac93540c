# A random value is a hash of a particle's serial number, not the next of a sequence. So the loops
# vectorise, and a stream gives the same particles however its time is cut into frames.

from libc.stdint cimport int32_t, uint32_t, uint64_t

cdef enum:
    RANDOM_BITS = 24  # as many as a float32 holds

# A run of particles: those of the burst or stream `key`, from number `serial` on.
cdef struct Seed:
    uint64_t key
    uint32_t serial

# Each quantity has random values of its own.
cdef enum:
    DISTANCE, BEARING, ALONG, DOWN, SPEED, ANGLE, LIFE
    FIRST_OF_SPRITES = 7  # Sprites number theirs from here.
    POINT = 64
    PHASE


cdef inline uint64_t scrambled(uint64_t key) noexcept nogil:
    """The finaliser of SplitMix64: keys that differ at all give unrelated results."""
    key = (key ^ key >> 30) * 0xBF58476D1CE4E5B9ULL
    key = (key ^ key >> 27) * 0x94D049BB133111EBULL
    return key ^ key >> 31


cdef inline void random_shares(
    Seed seed, int quantity, Py_ssize_t count, float *shares
) noexcept nogil:
    """Write a value from 0 up to 1 for each particle, by the finaliser of MurmurHash3."""
    cdef uint64_t key = scrambled(seed.key + quantity)
    cdef uint32_t first = seed.serial * 0x9E3779B9u + <uint32_t>key, salt = key >> 32, bits
    cdef float scale = 1.0 / (1 << RANDOM_BITS)
    cdef Py_ssize_t i
    for i in range(count):  # vectorised
        bits = first
        first += 0x9E3779B9u
        bits = (bits ^ bits >> 16) * 0x85EBCA6Bu + salt
        bits = (bits ^ bits >> 13) * 0xC2B2AE35u
        shares[i] = <float><int32_t>((bits ^ bits >> 16) >> 32 - RANDOM_BITS) * scale
