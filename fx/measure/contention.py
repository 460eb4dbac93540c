"""Tell whether other programs were taking the CPU from a race."""

import sys
from time import perf_counter, process_time

#: Windows counts CPU time in ticks of 15.6 ms, so a shorter stretch says nothing.
SHORTEST = 0.5 if sys.platform == "win32" else 0.1


class Waiting:
    """Enter it around each stretch in which one thread computes without a pause."""

    def __init__(self) -> None:
        self.elapsed = self.computed = 0.0

    def __enter__(self) -> None:
        self.elapsed -= perf_counter()
        self.computed -= process_time()

    def __exit__(self, *_: object) -> None:
        self.computed += process_time()
        self.elapsed += perf_counter()

    def add(self, elapsed: float, computed: float) -> None:
        """Count another process's stretches."""
        self.elapsed += elapsed
        self.computed += computed

    @property
    def share(self) -> float | None:
        """How much of those stretches was spent waiting for a CPU, if they were long enough."""
        return max(0, 1 - self.computed / self.elapsed) if self.elapsed > SHORTEST else None
