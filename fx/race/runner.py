"""The quick race on the working tree: verify everyone, then time them in interleaved rounds."""

import statistics
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from functools import partial

from fx import registry
from fx.race.checking import Checker
from fx.race.results import Measurement, Run, describe_machine
from fx.race.timing import Trial
from fx.race.workloads import FLOOR, Workload

ROUNDS = 7

#: Told what is starting now, and how many steps are done of how many.
Progress = Callable[[str, int, int], None]


def line_up(workloads: Sequence[Workload], patterns: Sequence[str]) -> dict[Workload, list[str]]:
    """Who matches the patterns, on each workload that anyone does."""
    everyone = {workload: workload.entrants() for workload in workloads}
    known = list(dict.fromkeys(name for names in everyone.values() for name in names))
    chosen = registry.select(patterns, known) if patterns else known
    lines = {load: [name for name in names if name in chosen] for load, names in everyone.items()}
    return {workload: names for workload, names in lines.items() if names}


def race(
    workloads: Sequence[Workload], patterns: Sequence[str], threads: int, progress: Progress
) -> Run:
    """Hopeless combinations are n/a, unless asked for by their full name."""
    lines = line_up(workloads, patterns)
    measurements: list[Measurement] = []
    runners = {
        workload: [name for name in names if name in patterns or not workload.is_hopeless(name)]
        for workload, names in lines.items()
    }
    total = sum(1 + len(names) * (ROUNDS + 3) for names in runners.values())
    done = 0

    def announce(what: str, steps: int) -> None:
        nonlocal done
        progress(what, done, total)
        done += steps

    for workload, names in runners.items():
        measurements += _measure(workload, names, threads, announce)
        measurements += [
            Measurement(metric="frame", workload=workload.name, impl=name)
            for name in lines[workload]
            if name not in names
        ]
    return Run(
        date=datetime.now(UTC),
        machine=describe_machine(),
        threads=threads,
        measurements=measurements,
    )


def _measure(
    workload: Workload, names: list[str], threads: int, announce: Callable[[str, int], None]
) -> Iterator[Measurement]:
    if not names:
        return
    record = partial(Measurement, workload=workload.name)
    announce(f"{workload.name}: reference", 1)
    checker = Checker(workload)
    samples: dict[Trial, list[float]] = {}
    for name in names:
        announce(f"{workload.name}: verifying {name}", 3)
        try:
            if name != FLOOR:
                check = checker.check(name, threads)
                if check.problem:
                    yield record(metric="frame", impl=name, failure=check.problem)
                    continue
                yield record(metric="error", impl=name, value=check.error)
                yield record(metric="bytes", impl=name, value=check.nbytes)
            samples[Trial(workload, name, threads)] = []
        except Exception as error:  # A plugin can raise anything, and the others still race.
            yield record(metric="frame", impl=name, failure=f"{type(error).__name__}: {error}")
    for number in range(ROUNDS):
        for trial in list(samples)[:: -1 if number % 2 else 1]:
            announce(f"{workload.name}: round {number + 1} of {ROUNDS}", 1)
            samples[trial].append(trial.sample())
    for trial, seconds in samples.items():
        q1, median, q3 = statistics.quantiles(seconds, method="inclusive")
        yield record(metric="frame", impl=trial.impl, value=median, q1=q1, q3=q3)
