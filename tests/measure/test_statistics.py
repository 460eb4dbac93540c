"""The interval against published tables, and the verdicts on made-up noise."""

import numpy as np
import pytest

from fx.measure import statistics


# Critical values of Wilcoxon's signed-rank statistic, two-sided.
@pytest.mark.parametrize(
    ("pairs", "risk", "critical"), [(6, 0.05, 0), (10, 0.05, 8), (10, 0.01, 3), (20, 0.05, 52)]
)
def test_the_interval_is_wilcoxons(pairs, risk, critical):
    logs = np.random.default_rng(pairs).normal(size=pairs)
    means = sorted((a + b) / 2 for i, a in enumerate(logs) for b in logs[i:])
    expected = np.exp([np.median(means), means[critical], means[-1 - critical]])
    assert statistics.estimate(np.exp(logs), risk) == pytest.approx(expected)


@pytest.mark.parametrize("risk", [0.05, 0.01, 0.001])
def test_the_fewest_pairs_are_just_enough(risk):
    pairs = statistics.fewest_pairs(risk)
    assert statistics.estimate([2] * pairs, risk).verdict == "slower"
    with pytest.raises(ValueError, match="too few"):
        statistics.estimate([2] * (pairs - 1), risk)


@pytest.mark.parametrize(("ratio", "right"), [(1, "no change"), (1.05, "slower"), (0.95, "faster")])
def test_verdicts_stand_processes_that_are_a_third_slower(ratio, right):
    rng = np.random.default_rng(0)
    shape = 200, 2, 20
    seconds = rng.lognormal(0, 0.015, shape) * np.where(rng.random(shape) < 0.04, 1.32, 1)
    verdicts = [statistics.estimate(ratio * new / old, 0.05).verdict for old, new in seconds]
    assert verdicts.count(right) >= 190
