"""What this build and this CPU can do: threads and vector width."""

import importlib
import os


cdef extern from *:
    const bint FX_OPENMP
    const bint FX_HAS_AVX2
    const char *FX_COMPILER
    const char *FX_FLAGS

# Work that a thread must be given to repay the cost of starting and joining it.
cdef double MICROSECONDS_PER_THREAD = 30

cdef bint threads_started = False
cdef bint threads_lost = False


cdef int team_size(int most, double microseconds) noexcept:
    """How many threads to use for a job of about this length."""
    global threads_started
    if threads_lost or most == 1 or microseconds < 2 * MICROSECONDS_PER_THREAD:
        return 1
    threads_started = True
    return <int>min(<double>most, microseconds / MICROSECONDS_PER_THREAD)


def _after_fork():
    # libgomp would wait for ever on its parent's threads, so such a child works alone.
    global threads_lost
    threads_lost = threads_started


os.register_at_fork(after_in_child=_after_fork)


def available_threads():
    if not FX_OPENMP:
        return 1
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def uses_avx2():
    return FX_HAS_AVX2


def load_kernels(name):
    """Import a module of hot loops, in its AVX2 build if the CPU can run that."""
    return importlib.import_module(name + "_avx2" * uses_avx2())


def build_info():
    return {
        "compiler": FX_COMPILER.decode(),
        "flags": FX_FLAGS.decode() + " -mavx2 -mfma" * uses_avx2(),
    }
