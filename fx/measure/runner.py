"""The quick race on the working tree: the battery, then judged samples in interleaved rounds."""

import statistics
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from time import perf_counter

from fx import registry
from fx.measure import battery, capacity, explosion, failures, fingerprint, pixels
from fx.measure.contention import Waiting
from fx.measure.referee import Referee
from fx.measure.results import Measurement, Run, describe_machine
from fx.measure.timing import Trial
from fx.measure.workloads import AUTO, FLOOR, Workload, entrants
from fx.scenery import SCENES
from fx.terminal import Progress

ROUNDS = 7
#: An entrant whose frames take this many seconds varies little, and stops after fewer rounds.
SLOW_FRAME, FEWER_ROUNDS = 0.003, 3


@dataclass
class _Entry:
    """One entrant's trial and samples, by metric: "frame", and "cold" if that is asked for."""

    trials: dict[str, Trial] = field(default_factory=dict)
    samples: dict[str, list[float]] = field(default_factory=dict)

    @property
    def has_enough(self) -> bool:
        seconds = self.samples.get("frame", [])
        return len(seconds) >= FEWER_ROUNDS and min(seconds) > SLOW_FRAME


class Race:
    """Hopeless combinations are n/a, unless asked for by their full name.

    `extras` adds the explosion's life and the capacities, for the scenes that are raced.
    """

    def __init__(
        self,
        workloads: Sequence[Workload],
        patterns: Sequence[str] = (),
        threads: int = 1,
        cold: bool = False,
        extras: bool = False,
        with_pixels: bool = False,
    ) -> None:
        self._lines = line_up(workloads, patterns)
        self._patterns, self._threads = patterns, threads
        self._metrics = ["frame", "cold"] if cold else ["frame"]
        #: Everyone who takes part.
        self.names = {name for names in self._lines.values() for name in names}
        self._extras = list(self._plan_extras()) if extras else []
        self._with_pixels = with_pixels
        #: What a reader should know, and the results do not hold.
        self.notes: list[str] = []
        self._found: list[Measurement] = []
        self._failed: set[tuple[str, str]] = set()
        self._waiting = Waiting()

    def run(self, progress: Progress = lambda what, done, total: None) -> Run:
        total = sum(len(names) * (ROUNDS + 1) for names in self._lines.values()) + len(self._extras)
        shown = 0.0
        for done, what in enumerate(self._steps()):
            if perf_counter() > shown + 0.1:
                progress(what, done, total)
                shown = perf_counter()
        cases = [(load.effect, name) for load, names in self._lines.items() for name in names]
        cases += [(load.effect, name) for load, name, _, _ in self._extras]
        return Run(
            date=datetime.now(UTC),
            machine=describe_machine(),
            threads=self._threads,
            waiting=self._waiting.share,
            measurements=self._found,
            **fingerprint.describe(cases),
        )

    def _steps(self) -> Iterator[str]:
        """Does the work, and says what it is before each piece."""
        for workload, names in self._lines.items():
            yield from self._race(workload, names)
        if self._with_pixels:
            yield "putting pixels"
            self._found += pixels.measure()
        for workload, name, metric, measure in self._extras:
            yield f"{metric}: {name}"
            if (workload.effect, name) not in self._failed:
                with self._failing(metric, workload, name):
                    battery.run(workload.effect, name)
                    self._found += list(measure(name))

    def _plan_extras(
        self,
    ) -> Iterator[tuple[Workload, str, str, Callable[[str], Iterator[Measurement]]]]:
        scenes = {workload.scene for workload in self._lines}
        if explosion.WORKLOAD.scene in scenes:
            for name in filter(self.names.__contains__, explosion.WORKLOAD.entrants()):
                yield explosion.WORKLOAD, name, "lifetime", explosion.measure
        for workload, names in capacity.CONTENDERS.items():
            for name in filter(self.names.__contains__, names if workload.scene in scenes else ()):
                yield workload, name, "capacity", partial(capacity.measure, workload)

    def _race(self, workload: Workload, names: list[str]) -> Iterator[str]:
        workload.create(AUTO)  # A size or a count that is refused is no entrant's fault.
        referees = {metric: Referee(workload, metric == "cold") for metric in self._metrics}
        entries = {}
        for name in names:
            yield f"{workload.name}: verifying {name}"
            if workload.is_hopeless(name) and name not in self._patterns:
                self._found.append(Measurement(metric="frame", workload=workload.name, impl=name))
                continue
            with self._failing("frame", workload, name):
                battery.run(workload.effect, name)
                entries[name] = _Entry(
                    {
                        metric: Trial(workload, name, self._threads, metric == "cold", referee)
                        for metric, referee in referees.items()
                    }
                )
        for number in range(ROUNDS):
            for name in list(entries)[:: -1 if number % 2 else 1]:
                yield f"{workload.name}: round {number + 1} of {ROUNDS}"
                if not (entries[name].has_enough or self._sample(workload, name, entries[name])):
                    del entries[name]
            if SCENES[workload.scene].steady:
                for referee in referees.values():
                    referee.forget()
        for name, entry in entries.items():
            with self._failing("frame", workload, name):
                self._found += list(_summarise(entry))
        if AUTO in entries:
            chosen = entries[AUTO].trials["frame"].effect.impl
            self.notes.append(f"On {workload.name}, auto chose {chosen}.")

    def _sample(self, workload: Workload, name: str, entry: _Entry) -> bool:
        with self._failing("frame", workload, name):
            with self._waiting if self._threads == 1 else nullcontext():
                for metric, trial in entry.trials.items():
                    entry.samples.setdefault(metric, []).append(trial.sample())
            return True
        return False

    @contextmanager
    def _failing(self, metric: str, workload: Workload, impl: str) -> Iterator[None]:
        try:
            yield
        except failures.ANY as error:
            problem = failures.explain(error)
            self._failed.add((workload.effect, impl))
            self._found.append(
                Measurement(metric=metric, workload=workload.name, impl=impl, failure=problem)
            )


def line_up(workloads: Sequence[Workload], patterns: Sequence[str]) -> dict[Workload, list[str]]:
    """Who matches the patterns, on each workload that anyone does."""
    known = list(dict.fromkeys(name for load in workloads for name in entrants(load.effect)))
    named = [pattern for pattern in patterns if pattern != AUTO]
    chosen = registry.select(named, known) if patterns else known
    lines = {}
    for workload in workloads:
        used, catalog = SCENES[workload.scene].features, workload.kind.catalog
        usual = [name for name in workload.entrants() if name in chosen]
        # Named in full, it races even where it runs as its parent does.
        able = [name for name in named if name in catalog and used <= catalog[name].features]
        if names := [*dict.fromkeys(usual + able), *[AUTO] * (AUTO in patterns)]:
            lines[workload] = names
    racing = {name for names in lines.values() for name in names}
    for name in chosen:
        if name not in racing and (name in named or not racing):
            raise ValueError(_why_not(name, workloads))
    return lines


def _why_not(name: str, workloads: Sequence[Workload]) -> str:
    workload = next(load for load in workloads if name in load.kind.catalog)
    record, used = workload.kind.catalog[name], SCENES[workload.scene].features
    if lacking := used - record.features:
        return f"{name} cannot do {', '.join(sorted(lacking))}, which {workload.scene} uses"
    return f"{name} has nothing of its own to show on {workload.scene}: name it in full to race it"


def _summarise(entry: _Entry) -> Iterator[Measurement]:
    warm = entry.trials["frame"]
    record = partial(Measurement, workload=warm.workload.name, impl=warm.impl)
    for metric, seconds in entry.samples.items():
        q1, median, q3 = statistics.quantiles(seconds, method="inclusive")
        yield record(metric=metric, value=median, q1=q1, q3=q3)
    if warm.impl != FLOOR:
        yield record(metric="error", value=warm.error)
        yield record(metric="bytes", value=warm.nbytes)
