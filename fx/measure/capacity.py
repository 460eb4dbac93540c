"""How many particles, sprites or charges an implementation holds at 60 frames a second."""

import math
import statistics
from collections.abc import Iterator
from dataclasses import replace

from fx.core.kind import Sample
from fx.measure.referee import Referee
from fx.measure.results import Measurement
from fx.measure.script import FRAME
from fx.measure.timing import Trial
from fx.measure.workloads import Workload
from fx.scenery.scene import HD

#: The best of each backend on each scene. The search starts at the workload's count.
CONTENDERS = {
    Workload("blobs", HD, 16): (
        *("python-bigint", "numpy-multilevel", "numba-fixed", "cython-multilevel"),
    ),
    Workload("scatter", HD, 20_000): (
        *("python-inline", "numpy-float-static"),
        *("numba-float-dynamic", "cython-fixed-static"),
    ),
    Workload("sprites", HD, 100): (
        *("python-sprites", "numpy-sprites", "pygame-fblits"),
        *("numba-sprites-bands", "cython-sprites-prefetch"),
    ),
}
#: The search ends at a count that takes this share of a frame, or more, but still fits.
NEARLY = 0.94
MOST_PROBES, MOST_GROWTH = 10, 30
PROBE = Sample(frames=4, seconds=0.02)


def measure(workload: Workload, impl: str) -> Iterator[Measurement]:
    """The largest count that was timed, and fitted. Nothing is extrapolated."""
    best: Trial | None = None
    timed: dict[int, float] = {}
    count: int | None = workload.count
    while count and len(timed) < MOST_PROBES:
        trial = Trial(replace(workload, count=count), impl, length=PROBE)
        timed[count] = statistics.median(trial.sample() for _ in range(3))
        if timed[count] <= FRAME:
            best = trial
        count = next_count(timed, workload.kind.most)
    if best:
        best.referee = Referee(best.workload)
        best.sample()
    width, height = workload.size
    yield Measurement(
        metric="capacity",
        workload=f"{workload.scene} {width}x{height}",
        impl=impl,
        value=len(best.effect) if best else 0,
    )


def next_count(timed: dict[int, float], most: int) -> int | None:
    """What to try next, from the seconds that each count took. None when the answer is known."""
    fits = max((count for count, seconds in timed.items() if seconds <= FRAME), default=0)
    too_many = min((count for count, seconds in timed.items() if seconds > FRAME), default=most + 1)
    if too_many - fits <= max(1, (1 - NEARLY) * fits) and too_many <= most:
        return None
    if fits == most or timed.get(fits, 0) >= NEARLY * FRAME:
        return None
    # Time follows some power of the count, which the last two probes give.
    *earlier, (count, seconds) = timed.items()
    power = 1.0
    if earlier:
        power = math.log(seconds / earlier[-1][1]) / math.log(count / earlier[-1][0])
    growth = ((1 + NEARLY) / 2 * FRAME / seconds) ** (1 / min(max(power, 0.3), 2))
    guess = round(count * min(growth, MOST_GROWTH))
    if not fits < guess < too_many and fits and too_many <= most:
        guess = (fits + too_many) // 2
    return min(max(guess, fits + 1), too_many - 1)
