"""How many threads a job gets."""

import os
from pathlib import Path

cimport cython
from cpython.time cimport perf_counter


cdef extern from "fx_build.h":
    const int FX_MOST_THREADS

# Work that a thread must be given to repay the cost of starting and joining it.
cdef double MICROSECONDS_PER_THREAD = 30

# Waking threads that have gone to sleep can cost a millisecond or two, and a game's frames let them
# sleep. So by default they join only a stretch of work this long, with no longer pause than that.
cdef double BUSY_MICROSECONDS = 8_000, PAUSE_MICROSECONDS = 1_000
cdef int DEFAULT_MOST = 8  # Each thread has scratch memory of its own.

cdef int FORKED_WITHOUT_EXEC = 0x40  # among Linux's flags for a process

cdef double busy_since = 0, busy_until = 0


@cython.final
cdef class ThreadLimit:
    """The threads that an effect may use: up to `threads`, or with None, those that surely pay."""

    def __cinit__(self, threads):
        self.eager = threads is not None
        self.most = min(threads if self.eager else DEFAULT_MOST, available_threads())

    cdef int size_for(self, double microseconds) noexcept:
        """How many threads to use for a job of about this length."""
        if forked or self.most == 1 or microseconds < 2 * MICROSECONDS_PER_THREAD:
            return 1
        if not self.eager and busy_for(microseconds) < BUSY_MICROSECONDS:
            return 1
        return <int>min(<double>self.most, microseconds / MICROSECONDS_PER_THREAD)


cdef double busy_for(double microseconds) noexcept:
    """How long this stretch of work will have lasted, once a job that starts now is done."""
    global busy_since, busy_until
    cdef double now = perf_counter() * 1e6
    if now > busy_until + PAUSE_MICROSECONDS:
        busy_since = now
    busy_until = now + 2 * microseconds  # Estimates are rough.
    return now + microseconds - busy_since


cdef bint began_by_fork() except -1:
    stat = Path("/proc/self/stat")
    if not stat.exists():
        return False
    return int(stat.read_bytes().rpartition(b")")[2].split()[6]) & FORKED_WITHOUT_EXEC


# In a forked child libgomp waits for ever on the parent's threads. Any library may have started
# them, even before fx was imported, so every such child works alone.
cdef bint forked = began_by_fork()


def _after_fork():
    global forked
    forked = True


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def available_threads():
    return 1 if forked else FX_MOST_THREADS
