"""One machine's runs over time: the newest figures, and the changes that are more than noise."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from msgspec.structs import replace

from fx import units
from fx.measure import statistics
from fx.measure.results import Commit, Measurement, Run
from fx.measure.standings import Standings
from fx.measure.workloads import AUTO, FLOOR, PEERS

#: Runs whose baselines moved by more than this ratio get a note.
NOTABLE_DRIFT = 1.05


@dataclass(frozen=True, eq=False)
class Point:
    run: Run
    #: The run's place in the history.
    index: int
    measurement: Measurement
    value: float

    @property
    def impl(self) -> str:
        return self.measurement.impl


@dataclass(frozen=True)
class Step:
    """A gain or a loss. `ratio` is the time after over the time before."""

    before: Point
    after: Point
    #: Every commit since `before`, oldest first. Any of them may be the cause.
    commits: list[Commit]

    @property
    def metric(self) -> str:
        return self.after.measurement.metric

    @property
    def workload(self) -> str:
        return self.after.measurement.workload

    @property
    def impl(self) -> str:
        return self.after.impl

    @property
    def ratio(self) -> float:
        return self.after.value / self.before.value

    @property
    def gain(self) -> bool:
        return self.ratio < 1


def working(runs: Sequence[Run]) -> list[Run]:
    """Less the commits on which every case failed, as when they do not build, unless all did."""
    kept = [run for run in runs if not run.commit or any(found.value for found in run.measurements)]
    return kept or list(runs)


def newest(runs: Sequence[Run]) -> Run:
    """The last run, with what it lacks filled in from those before it, back to a complete one."""
    last = runs[-1]
    merged = replace(last, versions={}, sources={}, entrants={})
    figures: dict[tuple[str, str, str], Measurement] = {}
    methods: dict[tuple[str, str], object] = {}
    for run in reversed(runs):
        origin = None if run.label == last.label else run.label
        for found in run.measurements:
            if found.value is None and not found.failure:
                figures.setdefault(found.case, found)
                continue
            scene = found.workload.partition(" ")[0]
            version = merged.versions.setdefault(scene, run.version_of(scene))
            method = methods.setdefault((found.metric, found.workload), found.method)
            known = figures.get(found.case)
            is_missing = known is None or (known.value is None and not known.failure)
            if is_missing and (version, method) == (run.version_of(scene), found.method):
                figures[found.case] = replace(found, origin=origin)
        merged.sources = run.sources | merged.sources
        for effect, entrants in run.entrants.items():
            merged.entrants[effect] = entrants | merged.entrants.get(effect, {})
        if run.complete:
            break
    merged.measurements = list(figures.values())
    return merged


class History:
    """From one machine's runs, oldest first."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self.runs = list(runs)
        self._points: dict[tuple[str, str], list[Point]] = {}
        for index, run in enumerate(runs):
            for found in run.measurements:
                if found.value:
                    point = Point(run, index, found, found.value)
                    self._points.setdefault((found.metric, found.workload), []).append(point)
        self._standings = [Standings(run) for run in runs]
        self._changes: dict[tuple[int, int], dict[tuple[str, str, str], statistics.Interval]] = {}

    def series(self, workload: str, impl: str, metric: str = "frame") -> list[list[Point]]:
        """One case's figures, broken wherever the scene or the benchmark has a new version."""
        points = self._points.get((metric, workload), [])
        return _unbroken([point for point in points if point.impl == impl])

    def best_so_far(self, workload: str) -> list[list[Point]]:
        """At each run, the least time that any of fx's exact implementations has taken yet."""
        points = self._points.get(("frame", workload), [])
        segments = []
        for segment in _unbroken([point for point in points if self._can_lead(point)]):
            best, line = segment[0], {}
            for point in segment:
                best = point if point.value < best.value else best
                line[point.index] = Point(point.run, point.index, best.measurement, best.value)
            segments.append(list(line.values()))
        return segments

    @cached_property
    def steps(self) -> list[Step]:
        """Every implementation's gains and losses, oldest first."""
        steps = [
            step
            for (metric, workload), points in self._points.items()
            if metric in statistics.TIMES
            for impl in dict.fromkeys(point.impl for point in points if point.impl != FLOOR)
            for segment in self.series(workload, impl, metric)
            for step in self._steps_along(segment)
        ]
        return sorted(steps, key=lambda step: step.after.index)

    @cached_property
    def takeovers(self) -> list[Step]:
        """The gains of the best so far that came from a new implementation, oldest first."""
        steps = [
            self._step(before, after)
            for metric, workload in self._points
            if metric == "frame"
            for segment in self.best_so_far(workload)
            for before, after in pairwise(segment)
            if after.impl != before.impl and self._is_clear_lead(after, before.impl)
        ]
        return sorted(steps, key=lambda step: step.after.index)

    def notes(self, run: Run) -> list[str]:
        """Reasons to doubt a run's figures, or its comparison with the run before."""
        index = next(i for i, other in enumerate(self.runs) if other is run)
        notes = []
        if not any(found.value for found in run.measurements):
            notes.append("Every case failed.")
        if run.busy:
            notes.append(
                f"The machine was busy: timed code waited for a CPU {run.waiting:.0%} of the time."
            )
        before = self.runs[max(index - 1, 0)]
        if not 1 / NOTABLE_DRIFT < (drift := statistics.drift(before, run)) < NOTABLE_DRIFT:
            notes.append(
                f"The baselines ran {units.change(1 / drift)} than in the run before. "
                "The gains and losses that are marked allow for that."
            )
        if len({each.machine.get("flags") for each in (before, run)} - {None}) > 1:
            notes.append("The compiler's flags changed.")
        return notes

    def _steps_along(self, points: list[Point]) -> Iterator[Step]:
        for before, after in pairwise(points):
            if (runs := (before.index, after.index)) not in self._changes:
                self._changes[runs] = statistics.changes(before.run, after.run)
            change = self._changes[runs].get(after.measurement.case)
            if change and change.verdict != "no change":
                yield self._step(before, after)

    def _step(self, before: Point, after: Point) -> Step:
        commits = [
            commit
            for run in self.runs[before.index + 1 : after.index + 1]
            if run.commit
            for commit in [*run.skipped, Commit(hash=run.commit, subject=run.subject or "")]
        ]
        return Step(before, after, commits)

    def _can_lead(self, point: Point) -> bool:
        record = self._standings[point.index].record(point.measurement.workload, point.impl)
        return record.exact and record.backend not in (*PEERS, AUTO, FLOOR)

    def _is_clear_lead(self, point: Point, former: str) -> bool:
        """Whether it is new, and clearly beat the former leader in the same run."""
        workload = point.measurement.workload
        is_new = any(each[0].index == point.index for each in self.series(workload, point.impl))
        timings = self._standings[point.index].timings(workload)
        if not (is_new and former in timings):
            return False
        ours, theirs = timings[point.impl], timings[former]
        return ours.median < theirs.median and ours.differs_from(theirs)


def _unbroken(points: list[Point]) -> list[list[Point]]:
    segments: dict[object, list[Point]] = {}
    for point in points:
        version = point.run.version_of(point.measurement.workload), point.measurement.method
        segments.setdefault(version, []).append(point)
    return list(segments.values())
