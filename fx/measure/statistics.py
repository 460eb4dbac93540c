"""Whether two times differ. Every ratio gets an interval, and one rule reads all intervals."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fx.measure.results import Measurement, Run, Verdict

#: Two builds of the same code can differ this much, by where it falls in memory.
SAME_WITHIN = 1.015
#: A time's band of noise is its quartiles, but reaches at least this far either way.
NARROWEST_BAND = 1.017
#: So times that were not taken in pairs never differ within this ratio, which is 1.05.
TIE = SAME_WITHIN * NARROWEST_BAND**2
#: One process can read a third apart from the next, which its own quartiles do not show.
SEVERAL_PROCESSES, BAND_OF_ONE_PROCESS = 3, 1.15
#: The metrics that are compared between runs.
TIMES = ("frame", "game", "cold", "threaded", "target")
#: How the names of the controls start. They spend their time in code that fx seldom changes.
CONTROLS = ("floor", "numpy-", "numba-", "pygame-")

type Band = tuple[float, float]
type CaseKey = tuple[str, str, str]


class Interval(NamedTuple):
    """A time after over a time before, and the range in which the true ratio lies."""

    ratio: float
    low: float
    high: float

    @property
    def verdict(self) -> Verdict:
        if self.low > SAME_WITHIN:
            return "slower"
        return "faster" if self.high < 1 / SAME_WITHIN else "no change"


def summarise(metric: str, workload: str, impl: str, seconds: Sequence[float]) -> Measurement:
    q1, median, q3 = np.quantile(seconds, [0.25, 0.5, 0.75]).tolist()
    return Measurement(metric=metric, workload=workload, impl=impl, value=median, q1=q1, q3=q3)


def fewest_pairs(risk: float) -> int:
    """With fewer, even pairs that all agree would do so by chance more often than `risk`."""
    return math.ceil(math.log2(2 / risk))


def paired(ratios: Sequence[float], risk: float) -> Interval:
    """From one ratio per pair of processes. It misses with a chance of at most `risk`.

    Now and then a process runs a third slower than the next, so this goes by ranks rather than by
    a mean: the Hodges-Lehmann estimate, with the interval of Wilcoxon's signed-rank test.
    """
    logs = np.log(ratios)
    means = np.sort(np.add.outer(logs, logs)[np.triu_indices(len(logs))]) / 2
    # The chances of each sum of ranks, when every rank is in or out by the toss of a coin.
    chances = np.zeros(len(means) + 1)
    chances[0] = 1
    for rank in range(1, len(logs) + 1):
        chances = (chances + np.roll(chances, rank)) / 2
    outside = np.count_nonzero(np.cumsum(chances) <= risk / 2) - 1
    if outside < 0:
        raise ValueError(f"{len(logs)} pairs are too few")
    return Interval(*map(math.exp, (np.median(means), means[outside], means[-1 - outside])))


def unpaired(ratio: float, before: Band, after: Band) -> Interval:
    return Interval(ratio, after[0] / before[1], after[1] / before[0])


def quartile_band(median: float, q1: float, q3: float, least: float = NARROWEST_BAND) -> Band:
    """The noise in a time, against others of the same run."""
    return min(q1, median / least), max(q3, median * least)


def band(run: Run, found: Measurement) -> Band:
    """The noise in a time, against the times of other runs."""
    # In the first results, which list no entrants, the samples came from one or two processes.
    is_repeated = run.entrants and len(found.samples or ()) >= SEVERAL_PROCESSES
    value, least = found.value or 0, NARROWEST_BAND if is_repeated else BAND_OF_ONE_PROCESS
    return quartile_band(value, found.q1 or value, found.q3 or value, least)


def changes(before: Run, after: Run) -> dict[CaseKey, Interval]:
    """Each time that both runs took in the same way, by its metric, workload and implementation.

    A machine can be slower for a whole run, and more so on some work than on other. So an interval
    also takes in the movement of the other controls on that workload, or else on any workload.
    """
    raw = _uncorrected(before, after)
    controls = _controls(raw)
    found = {}
    for case, (ratio, low, high) in raw.items():
        others = [other for other in controls if other != case]
        alike = [other for other in others if other[0] == case[0]] or others
        nearest = [other for other in alike if other[1] == case[1]] or alike
        least, most = np.quantile([controls[each] for each in nearest] or [1], [0.25, 0.75])
        found[case] = Interval(ratio, low / max(float(most), 1), high / min(float(least), 1))
    return found


def drift(before: Run, after: Run) -> float:
    """The median of the controls' times after over before, or 1 if there are none."""
    return float(np.median([*_controls(_uncorrected(before, after)).values()] or [1]))


def _controls(intervals: dict[CaseKey, Interval]) -> dict[CaseKey, float]:
    return {case: each.ratio for case, each in intervals.items() if case[2].startswith(CONTROLS)}


def _uncorrected(before: Run, after: Run) -> dict[CaseKey, Interval]:
    earlier = {found.case: found for found in before.measurements if found.metric in TIMES}
    return {
        new.case: unpaired(new.value / old.value, band(before, old), band(after, new))
        for new in after.measurements
        if (old := earlier.get(new.case)) and old.value and new.value
        if old.method == new.method
        if before.version_of(old.workload) == after.version_of(new.workload)
    }
