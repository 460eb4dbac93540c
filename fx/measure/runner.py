"""The quick race on the working tree: the battery, then judged samples in interleaved rounds."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial
from time import perf_counter
from typing import Any

from fx import registry
from fx.core.threads import available_threads
from fx.measure import (
    battery,
    capacity,
    explosion,
    failures,
    memory,
    pixels,
    sources,
    statistics,
    stopwatch,
)
from fx.measure.referee import Referee
from fx.measure.results import Measurement, Progress, Run, describe_machine
from fx.measure.timing import Trial
from fx.measure.workloads import AUTO, FLOOR, PEERS, Workload
from fx.scenery import SCENES

ROUNDS = 7
#: An entrant whose frames take this many seconds varies little, and stops after fewer rounds.
SLOW_FRAME, FEWER_ROUNDS = 0.003, 3
#: A game's frames are timed for this many of the fastest, and for the peers and the plugins.
FINALISTS = 3

type Extra = tuple[Workload, str, str, Callable[[str], Iterator[Measurement]]]


class Race:
    """Hopeless combinations are n/a, unless asked for by their full name.

    `extras` adds the explosion's life and the capacities, for the scenes that are raced. `cold`
    adds cold frames, and a game's frames for everyone.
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
        self._patterns, self._threads, self._cold = patterns, threads, cold
        #: Everyone who takes part.
        self.names = {name for names in self._lines.values() for name in names}
        self._extras = list(self._plan_extras(extras))
        self._with_pixels = with_pixels
        #: What a reader should know, and the results do not hold.
        self.notes: list[str] = []
        self._found: list[Measurement] = []
        self._failed: set[tuple[str, str]] = set()

    def run(self, progress: Progress = lambda what, done, total: None) -> Run:
        total = sum(len(names) * (ROUNDS + 3) for names in self._lines.values()) + len(self._extras)
        shown = 0.0
        stopwatch.take_totals()
        for done, what in enumerate(self._steps()):
            if perf_counter() > shown + 0.1:
                progress(what, min(done, total), total)
                shown = perf_counter()
        cases = [(load.effect, name) for load, names in self._lines.items() for name in names]
        cases += [(load.effect, name) for load, name, _, _ in self._extras]
        return Run(
            date=datetime.now(UTC),
            machine=describe_machine(),
            threads=self._threads,
            waiting=stopwatch.Totals(*stopwatch.take_totals()).waiting,
            measurements=self._found,
            **sources.describe(cases),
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

    def _plan_extras(self, everything: bool) -> Iterator[Extra]:
        burst, scenes = explosion.WORKLOAD, {workload.scene for workload in self._lines}
        on_points = [names for load, names in self._lines.items() if load.effect == burst.effect]
        for name in burst.entrants():
            if name != FLOOR and any(name in names for names in on_points):
                if everything and burst.scene in scenes:
                    yield burst, name, "lifetime", explosion.measure
                elif not burst.is_slow(name):  # They would take a second each.
                    yield burst, name, "pool", explosion.measure_pool
        for workload, names in capacity.CONTENDERS.items():
            for name in filter(self.names.__contains__, names):
                if everything and workload.scene in scenes:
                    yield workload, name, "capacity", partial(capacity.measure, workload)

    def _race(self, workload: Workload, names: list[str]) -> Iterator[str]:
        workload.create(AUTO)  # A size or a count that is refused is no entrant's fault.
        hopeless = [n for n in names if workload.is_hopeless(n) and n not in self._patterns]
        self._found += [Measurement("frame", workload.name, name) for name in hopeless]
        found: dict[str, list[Measurement]] = {name: [] for name in names if name not in hopeless}
        trials = yield from self._time(workload, "frame", list(found), found)
        for name, trial in trials.items():
            yield f"{workload.name}: the memory of {name}"
            if name != FLOOR:
                with self._failing("frame", workload, name, found):
                    figures = memory.measure(workload, name, trial.effect)._asdict()
                    for metric, value in ({"error": trial.error} | figures).items():
                        found[name].append(Measurement(metric, workload.name, name, value))
        if AUTO in trials:
            self.notes.append(f"On {workload.name}, auto chose {trials[AUTO].effect.impl}.")
        del trials
        yield from self._time(workload, "game", self._finalists(workload, found), found)
        if self._cold:
            yield from self._time(workload, "cold", list(found), found)
        if self._threads < available_threads():
            catalog = workload.kind.catalog
            threaded = [name for name in found if name in catalog and catalog[name].threaded]
            yield from self._time(workload, "threaded", threaded, found)
        self._found += [each for measurements in found.values() for each in measurements]

    def _finalists(self, workload: Workload, found: dict[str, list[Measurement]]) -> list[str]:
        catalog = workload.kind.catalog
        exact = [name for name in found if name in catalog and catalog[name].exact]
        fastest = sorted(exact, key=lambda name: found[name][0].value or 0)[:FINALISTS]
        return [
            name
            for name in found
            if name != FLOOR
            if self._cold or name in (AUTO, *fastest) or catalog[name].backend in (*PEERS, "plugin")
        ]

    def _time(
        self, workload: Workload, metric: str, names: list[str], found: dict[str, list[Measurement]]
    ) -> Generator[str, None, dict[str, Trial]]:
        """Add each one's time to `found`, or take it out if it fails."""
        referee, trials = Referee(workload, metric), {}
        threads = available_threads() if metric == "threaded" else self._threads
        for name in names:
            yield f"{workload.name}: verifying {name}"
            with self._failing("frame", workload, name, found):
                battery.run(workload.effect, name)
                trials[name] = Trial(workload, name, threads, metric, referee)
        samples: dict[str, list[float]] = {name: [] for name in trials}
        for number in range(ROUNDS):
            for name in list(trials)[:: -1 if number % 2 else 1]:
                yield f"{workload.name}: round {number + 1} of {ROUNDS}"
                if name in found and (number < FEWER_ROUNDS or min(samples[name]) < SLOW_FRAME):
                    with self._failing("frame", workload, name, found):
                        samples[name].append(trials[name].sample())
            if SCENES[workload.scene].steady:
                referee.forget()
        for name in trials.keys() & found.keys():
            found[name].append(statistics.summarise(metric, workload.name, name, samples[name]))
        return {name: trial for name, trial in trials.items() if name in found}

    @contextmanager
    def _failing(
        self, metric: str, workload: Workload, impl: str, found: dict[str, Any] | None = None
    ) -> Iterator[None]:
        try:
            yield
        except failures.ANY as error:
            problem = failures.explain(error)
            self._failed.add((workload.effect, impl))
            (found or {}).pop(impl, None)
            self._found.append(
                Measurement(metric=metric, workload=workload.name, impl=impl, failure=problem)
            )


def line_up(workloads: Sequence[Workload], patterns: Sequence[str]) -> dict[Workload, list[str]]:
    """Who matches the patterns, on each workload that anyone does."""
    everyone = (name for load in workloads for name in [*load.kind.catalog, *load.entrants()])
    known = list(dict.fromkeys(everyone))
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
