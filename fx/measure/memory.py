"""The memory that an implementation takes, seen from outside it.

tracemalloc sees what Python, numpy, Cython's views and Numba allocate. What C's own `malloc` holds
is seen only with glibc, and never at its peak.
"""

import copy
import ctypes
import sys
import tracemalloc
from collections.abc import Callable
from time import perf_counter
from typing import NamedTuple

from fx.core.effect import Effect
from fx.core.judge import Frame
from fx.measure.script import FRAME
from fx.measure.workloads import Workload
from fx.scenery import SCENES

#: Tracing slows Python tenfold, so it follows a sample's frames only for this many seconds.
SECONDS = 0.02
#: malloc's total moves by up to this many bytes for reasons of its own.
MALLOC_NOISE = 100_000


class Memory(NamedTuple):
    """In bytes, each under the name of its metric. The peaks include what is held."""

    bytes: int
    frame_peak: int
    setup_peak: int


class _Trace(NamedTuple):
    made: int
    held: int
    #: The most that a frame takes for a while, beyond what is held.
    passing: int


def measure(workload: Workload, impl: str, running: Effect) -> Memory:
    """Set-up is creation and the first draw. `running` is the instance that has been timed."""
    target, frames = workload.blank_frame(), workload.kind.sample.frames
    workload.keep_apart(running)
    if SCENES[workload.scene].lead_in:
        # A copy reaches a typical frame without the cost of tracing the way there.
        start = _trace(lambda: workload.create(impl), target, 0)
        later = _trace(lambda: copy.deepcopy(running), target, frames)
    else:
        start = later = _trace(lambda: workload.create(impl), target, frames)
    # A table that instances share was made before the trace, but is in `nbytes`.
    held = max(later.held, running.nbytes)
    return Memory(held, held + later.passing, start.made)


def _trace(make: Callable[[], Effect], target: Frame, frames: int) -> _Trace:
    before, passing = _malloc_total(), 0
    tracemalloc.start()
    try:
        effect = make()
        effect.draw(target)
        held, made = tracemalloc.get_traced_memory()
        unseen, deadline = max(effect.nbytes - held, 0), perf_counter() + SECONDS
        for _ in range(frames):
            tracemalloc.reset_peak()
            effect.step(FRAME)
            effect.draw(target)
            now, peak = tracemalloc.get_traced_memory()
            held, passing = max(held, now), max(passing, peak - now)
            if perf_counter() > deadline:
                break
    finally:
        tracemalloc.stop()
    if (untraced := _malloc_total() - before - held) > MALLOC_NOISE:
        held, unseen = held + untraced, max(unseen, untraced)
    return _Trace(made + unseen, held, passing)


class _MallocInfo(ctypes.Structure):
    """glibc's `struct mallinfo2`."""

    _fields_ = (
        ("before", ctypes.c_size_t * 4),
        ("mapped", ctypes.c_size_t),
        ("between", ctypes.c_size_t * 2),
        ("in_heap", ctypes.c_size_t),
        ("after", ctypes.c_size_t * 2),
    )


def _malloc_total() -> int:
    if sys.platform != "linux" or not (ask := getattr(ctypes.pythonapi, "mallinfo2", None)):
        return 0
    ask.restype = _MallocInfo
    info = ask()
    return int(info.mapped + info.in_heap)
