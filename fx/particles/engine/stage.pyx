"""The base of all that acts on the particles at the start of each tick, for every backend alike."""


cdef class Stage:
    cdef int update(self, Pool pool, const Constants *c, int64_t tick) except -1:
        """Change a pool of columns. It is called for the pool, and then for the newborn, who have
        the column `born`, are doubles, and feel only the share 1 - born of the tick."""
        return 0
