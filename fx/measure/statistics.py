"""A ratio and its confidence interval, from pairs of processes.

Now and then a process runs a third slower than the next, so this goes by ranks rather than by a
mean: the Hodges-Lehmann estimate, with the interval of Wilcoxon's signed-rank test.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fx.measure.results import Verdict

#: Two builds of the same code can differ this much, by where it falls in memory.
SAME_WITHIN = 1.015


class Interval(NamedTuple):
    ratio: float
    low: float
    high: float

    @property
    def verdict(self) -> Verdict:
        if self.low > SAME_WITHIN:
            return "slower"
        return "faster" if self.high < 1 / SAME_WITHIN else "no change"


def fewest_pairs(risk: float) -> int:
    """With fewer, even pairs that all agree would do so by chance more often than `risk`."""
    return math.ceil(math.log2(2 / risk))


def estimate(ratios: Sequence[float], risk: float) -> Interval:
    """The interval misses the true ratio with a chance of at most `risk`."""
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
