"""Other libraries' kernels for our techniques, to tell a compiler's gain from an algorithm's.

Importing this package registers them.
"""

import importlib
import pkgutil

import numba

from fx.measure import stopwatch
from fx.measure.peers.jit import ENTRY_POINTS, OPTIONS
from fx.measure.script import advance
from fx.measure.workloads import Workload

for module in pkgutil.iter_modules(__path__, f"{__name__}."):
    importlib.import_module(module.name)


def warm_up(impl: str) -> None:
    """Compile what a classic scene needs, or load it from Numba's cache."""
    workload = Workload.of(ENTRY_POINTS[impl][0])
    effect = workload.create(impl)
    advance(effect, 2)
    effect.draw(workload.blank_frame())


def time_compile(impl: str) -> float:
    """Seconds that a first use costs when nothing is cached."""
    warm_up(impl)

    def compile_loops() -> None:
        for loop in ENTRY_POINTS[impl][1]:
            numba.njit(**OPTIONS)(loop.py_func).compile(loop.signatures[0])

    return stopwatch.seconds(compile_loops)
