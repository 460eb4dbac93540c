"""The one place where code is timed. It imports nothing of fx, so it can time any commit."""

import gc
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median
from time import perf_counter, thread_time
from typing import Any

if sys.platform != "win32":
    import resource

#: Windows counts CPU time in ticks of 15.6 ms, so a shorter total says nothing about waiting.
SHORTEST = 0.5 if sys.platform == "win32" else 0.1
WARM_UP_FRAMES, WARM_UP_SECONDS = 120, 0.05


@dataclass
class Totals:
    """The seconds for which timed code has run, and how many of them it had a CPU."""

    elapsed: float = 0
    computed: float = 0

    def add(self, elapsed: float, computed: float) -> None:
        self.elapsed += elapsed
        self.computed += computed

    @property
    def waiting(self) -> float | None:
        """The share of the time that was spent waiting for a CPU, if there was enough to tell."""
        return max(0, 1 - self.computed / self.elapsed) if self.elapsed > SHORTEST else None


_totals = Totals()


def take_totals() -> tuple[float, float]:
    """This process's `Totals` since the last call."""
    taken = _totals.elapsed, _totals.computed
    _totals.elapsed = _totals.computed = 0
    return taken


def seconds(action: Callable[[], object]) -> float:
    """Time one call, with no garbage collection, and less any turns that other programs took."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        (paused, preempted), cpu = _switches(), thread_time()
        start = perf_counter()
        action()
        elapsed = perf_counter() - start
        cpu, (now_paused, now_preempted) = thread_time() - cpu, _switches()
    finally:
        if collecting:
            gc.enable()
    # The CPU's clock would also hide a wait of the code's own, such as a sleep.
    is_own_wait = now_paused != paused
    _totals.add(elapsed, elapsed if is_own_wait else cpu)
    return min(cpu, elapsed) if now_preempted != preempted and not is_own_wait else elapsed


def frames(effect: Any, target: Any, steps: Sequence[float]) -> float:
    """The seconds that it takes in all to step by each of `steps`, and draw after each."""
    step, draw = effect.step, effect.draw

    def play() -> None:
        for dt in steps:
            step(dt)
            draw(target)

    return seconds(play)


def warm_up(effect: Any, target: Any = None) -> None:
    """Step through two seconds, and draw on any target as many of the frames as there is time for.

    A sprite's frames are made when first shown, so a game's first seconds are not typical of it.
    """
    drawing = 0.0
    for frame in range(WARM_UP_FRAMES):
        effect.step(1 / 60)
        if target is not None and drawing <= WARM_UP_SECONDS * frame / WARM_UP_FRAMES:
            start = perf_counter()
            effect.draw(target)
            drawing += perf_counter() - start


def per_call(action: Callable[[], object], calls: int) -> float:
    """Seconds a call, in the middle one of three samples of that many calls."""

    def repeat() -> None:
        for _ in range(calls):
            action()

    return median(seconds(repeat) for _ in range(3)) / calls


def _switches() -> tuple[int, int]:
    """How often this process has given up the CPU, and had it taken. Windows does not say."""
    if sys.platform == "win32":
        return 0, 0
    usage = resource.getrusage(resource.RUSAGE_SELF)
    return usage.ru_nvcsw, usage.ru_nivcsw
