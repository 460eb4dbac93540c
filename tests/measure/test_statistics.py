"""The interval against published tables, and the verdicts on made-up noise."""

from datetime import datetime
from pathlib import Path

import numpy as np
import pytest
from msgspec import convert
from msgspec.structs import replace

from fx.measure import asv_files, statistics
from fx.measure.results import Run

STORED = Path(__file__).parents[2] / "reports" / "results"


# Critical values of Wilcoxon's signed-rank statistic, two-sided.
@pytest.mark.parametrize(
    ("pairs", "risk", "critical"), [(6, 0.05, 0), (10, 0.05, 8), (10, 0.01, 3), (20, 0.05, 52)]
)
def test_the_interval_is_wilcoxons(pairs, risk, critical):
    logs = np.random.default_rng(pairs).normal(size=pairs)
    means = sorted((a + b) / 2 for i, a in enumerate(logs) for b in logs[i:])
    expected = np.exp([np.median(means), means[critical], means[-1 - critical]])
    assert statistics.paired(np.exp(logs), risk) == pytest.approx(expected)


@pytest.mark.parametrize("risk", [0.05, 0.01, 0.001])
def test_the_fewest_pairs_are_just_enough(risk):
    pairs = statistics.fewest_pairs(risk)
    assert statistics.paired([2] * pairs, risk).verdict == "slower"
    with pytest.raises(ValueError, match="too few"):
        statistics.paired([2] * (pairs - 1), risk)


@pytest.mark.parametrize(("ratio", "right"), [(1, "no change"), (1.05, "slower"), (0.95, "faster")])
def test_verdicts_stand_processes_that_are_a_third_slower(ratio, right):
    rng = np.random.default_rng(0)
    shape = 200, 2, 20
    seconds = rng.lognormal(0, 0.015, shape) * np.where(rng.random(shape) < 0.04, 1.32, 1)
    verdicts = [statistics.paired(ratio * new / old, 0.05).verdict for old, new in seconds]
    assert verdicts.count(right) >= 190


def noisy(rng, *shape):
    """Processes vary by 2%, and one in 25 is a third slower."""
    return rng.lognormal(0, 0.02, shape) * np.where(rng.random(shape) < 0.04, 1.32, 1)


def test_a_paired_interval_has_the_coverage_that_it_claims():
    pairs = noisy(np.random.default_rng(0), 1_000, 2, 10)
    found = [statistics.paired(1.1 * new / old, 0.05) for old, new in pairs]
    assert np.mean([low <= 1.1 <= high for _, low, high in found]) >= 0.95


def simulated_run(rng, processes, ours=1.0, machine=1.0):
    """Each workload has three controls and three kernels, and is off by 3% for the whole run."""
    found = []
    for workload in range(40):
        shared = machine * rng.lognormal(0, 0.03)
        for impl in "floor", "numpy-a", "numba-a", "cython-a", "cython-b", "cython-c":
            seconds = shared * noisy(rng, processes) * (ours if "cython" in impl else 1)
            summary = statistics.summarise("frame", str(workload), impl, seconds)
            found.append(replace(summary, samples=tuple(seconds)))
    return Run(date=datetime.now(), machine={}, measurements=found, entrants={"blobs": {}})


@pytest.mark.parametrize(
    ("processes", "ours", "machine", "covered", "least", "most"),
    [
        (5, 1, 1, 0.95, 0, 0.02),
        (3, 1, 1, 0.92, 0, 0.03),
        (1, 1, 1, 0.95, 0, 0.03),
        (5, 1, 1.2, 0.95, 0, 0.02),
        (5, 1 / 1.12, 1, 0.95, 0.75, 1),
        (5, 1.2, 1, 0.95, 0.9, 1),
    ],
)
def test_changes_between_simulated_runs(processes, ours, machine, covered, least, most):
    rng, found = np.random.default_rng(0), []
    for _ in range(5):
        runs = simulated_run(rng, processes), simulated_run(rng, processes, ours, machine)
        found += [each for case, each in statistics.changes(*runs).items() if "cython" in case[2]]
    coverage = np.mean([low <= ours <= high for _, low, high in found])
    steps = np.mean([each.verdict != "no change" for each in found])
    assert coverage >= covered
    assert least <= steps <= most
    assert statistics.drift(*runs) == pytest.approx(machine, rel=0.03)


def stored_run(commit):
    (path,) = STORED.glob(f"*/{commit}-*.json")
    about = convert(asv_files.read_json(path.with_suffix(asv_files.ABOUT)), Run)
    return convert(asv_files.read_json(path), asv_files.ResultsFile).run(about)


def test_two_real_runs_show_a_real_gain_and_little_else():
    """Between these commits, only goo's kernels changed."""
    changes = statistics.changes(stored_run("ac623cfe"), stored_run("46d3f4bf"))
    others = [each.verdict for case, each in changes.items() if not case[1].startswith("goo")]
    assert others.count("no change") > 0.95 * len(others) > 500
    assert changes["frame", "goo 1280x720 n=2000 32-bit", "auto"].verdict == "faster"
