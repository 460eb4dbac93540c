"""One machine's runs over time: the newest figures, and which changes are more than noise.

Changes and spreads are logarithms of ratios, so that a gain and the loss that undoes it are equal.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import median, median_low

import numpy as np
from msgspec.structs import replace

from fx.measure.results import Commit, Entrant, Measurement, Run
from fx.measure.standings import PEERS
from fx.measure.workloads import AUTO, FLOOR
from fx.registry import KINDS
from fx.scenery import SCENES

#: The metrics in which steps are looked for.
TIMES = ("frame", "cold", "threaded", "target")
#: The least step between figures that several processes agree on, and between any others.
LEAST_STEP, LEAST_WEAK_STEP = math.log(1.05), math.log(1.1)
SEVERAL_PROCESSES = 3
#: Processes that run the same code have been seen a third apart. Any more is not taken for noise.
MOST_NOISE = math.log(1.35)
#: A drift is trusted from this many unchanged cases, or from this many that stand in for them.
ENOUGH_CONTROLS, ENOUGH_STAND_INS = 3, 8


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

    @cached_property
    def fingerprint(self) -> str | None:
        if self.impl == FLOOR:
            return FLOOR
        if self.impl == AUTO and self.run.complete:
            # It may run any implementation of its effect, or for a target, of any effect.
            effect = _effect(self.measurement)
            catalogs = [each for name, each in self.run.entrants.items() if effect in (name, "")]
            return " ".join(sorted(e.fingerprint for each in catalogs for e in each.values()))
        entrant = _entrant(self.run, self.measurement)
        return entrant.fingerprint if entrant else None

    @property
    def spread(self) -> float:
        q1, q3 = self.measurement.q1, self.measurement.q3
        return abs(math.log(q3) - math.log(q1)) if q1 and q3 else 0

    @property
    def is_repeated(self) -> bool:
        # In results with no fingerprints, asv's samples all came from one or two processes.
        samples = self.measurement.samples or ()
        return bool(self.run.entrants) and len(samples) >= SEVERAL_PROCESSES


@dataclass(frozen=True)
class Step:
    """A gain or a loss. `ratio` is after over before, and `margin` what it had to beat."""

    before: Point
    after: Point
    margin: float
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


@dataclass(frozen=True, eq=False)
class _Move:
    """From one figure to the next."""

    before: Point
    after: Point

    @cached_property
    def change(self) -> float:
        return math.log(self.after.value) - math.log(self.before.value)

    @property
    def runs(self) -> tuple[int, int]:
        return self.before.index, self.after.index

    @property
    def is_unknown(self) -> bool:
        return None in (self.before.fingerprint, self.after.fingerprint)

    @property
    def is_control(self) -> bool:
        return not self.is_unknown and self.before.fingerprint == self.after.fingerprint

    @cached_property
    def may_be_noise(self) -> bool:
        return self.is_control or (self.is_unknown and abs(self.change) < MOST_NOISE)


class _Controls:
    """What shows the noise between two runs: unchanged code, or failing that its stand-ins."""

    def __init__(self, moves: list[_Move]) -> None:
        self.are_unchanged = bool(_unchanged(moves))
        pick = _unchanged if self.are_unchanged else _stand_ins
        self.overall = pick(moves)
        # A machine's memory can slow down alone, which moves cold frames and leaves warm ones.
        self.by_metric = {
            metric: pick([m for m in moves if m.after.measurement.metric == metric]) or self.overall
            for metric in TIMES
        }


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
        self._segments = [
            segment
            for (metric, workload), points in self._points.items()
            if metric in TIMES
            for impl in dict.fromkeys(point.impl for point in points)
            for segment in self.series(workload, impl, metric)
        ]
        self._by_workload: dict[tuple[str, str], list[_Move]] = {}
        by_runs: dict[tuple[int, int], list[_Move]] = {}
        for segment in self._segments:
            for before, after in pairwise(segment):
                move = _Move(before, after)
                self._by_workload.setdefault(after.measurement.case[:2], []).append(move)
                by_runs.setdefault(move.runs, []).append(move)
        self._controls = {pair: _Controls(moves) for pair, moves in by_runs.items()}

    def series(self, workload: str, impl: str, metric: str = "frame") -> list[list[Point]]:
        """One case's figures, broken wherever the scene or the benchmark has a new version."""
        points = self._points.get((metric, workload), [])
        return _unbroken([point for point in points if point.impl == impl])

    def best_so_far(self, workload: str) -> list[list[Point]]:
        """At each run, the least time that any of fx's exact implementations has taken yet."""
        points = self._points.get(("frame", workload), [])
        segments = []
        for segment in _unbroken([point for point in points if _can_lead(point)]):
            best, line = segment[0], {}
            for point in segment:
                best = point if point.value < best.value else best
                line[point.index] = Point(point.run, point.index, best.measurement, best.value)
            segments.append(list(line.values()))
        return segments

    @cached_property
    def steps(self) -> list[Step]:
        """Every implementation's gains and losses, oldest first."""
        steps = [step for segment in self._segments for step in self._steps_along(segment)]
        return sorted(steps, key=lambda step: step.after.index)

    @cached_property
    def records(self) -> list[Step]:
        """The gains of the best so far, oldest first."""
        gained = {
            (step.after.measurement.case, step.after.index) for step in self.steps if step.gain
        }
        records = []
        for metric, workload in self._points:
            for segment in self.best_so_far(workload) if metric == "frame" else []:
                for step in self._steps_along(segment):
                    earlier = self.series(workload, step.impl)
                    is_new = any(points[0].index == step.after.index for points in earlier)
                    if is_new or (step.after.measurement.case, step.after.index) in gained:
                        records.append(step)
        return sorted(records, key=lambda step: step.after.index)

    def notes(self, run: Run) -> list[str]:
        """Reasons to doubt a run's figures, or its comparison with the run before."""
        index = next(i for i, other in enumerate(self.runs) if other is run)
        notes = []
        if run.busy:
            notes.append(
                f"The machine was busy: timed code waited for a CPU {run.waiting:.0%} of the time."
            )
        controls = self._controls.get((index - 1, index)) or _Controls([])
        if controls.overall and abs(drift := _drift(controls.overall)) > LEAST_STEP:
            who = "Unchanged code" if controls.are_unchanged else "Most implementations"
            how, when = ("slower", "this") if drift > 0 else ("faster", "that")
            notes.append(
                f"{who} ran {math.exp(abs(drift)):.2f}x {how} than in the run before, so the "
                f"machine may have been busy in {when} run. Steps allow for it."
            )
        if index and run.machine.get("flags") != self.runs[index - 1].machine.get("flags"):
            notes.append("The compiler's flags changed.")
        return notes

    def _steps_along(self, points: list[Point]) -> Iterator[Step]:
        for place, (before, after) in enumerate(pairwise(points)):
            move = _Move(before, after)
            if move.is_control or abs(move.change) <= LEAST_STEP:
                continue
            controls = self._controls.get(move.runs) or _Controls([])
            is_weak = not (before.is_repeated and after.is_repeated and controls.are_unchanged)
            drift, noise = self._noise(move, controls)
            least = LEAST_WEAK_STEP if is_weak else LEAST_STEP
            margin = math.hypot(least, noise, before.spread, after.spread)
            if is_weak and not _lasts(points[: place + 1][-2:], points[place + 1 :][:2], margin):
                margin *= 2
            # The controls may have drifted where this did not, so it must be a step either way.
            changes = move.change, move.change - drift
            if min(changes) > margin or max(changes) < -margin:
                yield Step(before, after, math.exp(margin), self._commits(move))

    def _noise(self, move: _Move, further: _Controls) -> tuple[float, float]:
        """How far the controls moved between its runs, and how far noise alone could move it."""
        case = move.after.measurement.case
        own, others = [], []
        for other in self._by_workload.get(case[:2], []):
            if other.after.impl != move.after.impl:
                others.append(other)
            elif other.may_be_noise and other.after.index != move.after.index:
                own.append(abs(other.change))
        nearby = [other for other in others if other.runs == move.runs]
        controls = _unchanged(nearby) or further.by_metric[case[0]]
        drift = _drift(controls)
        scatter = [abs(control.change - drift) for control in controls if not control.is_unknown]
        usual = [abs(other.change) for other in others if other.may_be_noise]
        # Of normal noise, 3 medians and 2 upper quartiles each cover a little over 95%.
        shared = 2 * max(np.quantile(sizes or [0], 0.75) for sizes in (scatter, usual))
        return drift, math.hypot(3 * median_low(own or [0]), shared)

    def _commits(self, move: _Move) -> list[Commit]:
        return [
            commit
            for run in self.runs[move.before.index + 1 : move.after.index + 1]
            if run.commit
            for commit in [*run.skipped, Commit(hash=run.commit, subject=run.subject or "")]
        ]


def _drift(controls: list[_Move]) -> float:
    return median(move.change for move in controls) if controls else 0


def _unchanged(moves: list[_Move]) -> list[_Move]:
    same = [move for move in moves if move.is_control]
    is_enough = len(same) >= ENOUGH_CONTROLS and any(m.after.impl != FLOOR for m in same)
    return same if is_enough else []


def _stand_ins(moves: list[_Move]) -> list[_Move]:
    """Most code runs as it did, even if it has no fingerprint or imports a file that changed."""
    likely = [move for move in moves if move.is_unknown or abs(move.change) < MOST_NOISE]
    return likely if len(likely) >= ENOUGH_STAND_INS else []


def _lasts(before: list[Point], after: list[Point], margin: float) -> bool:
    """Whether a later run bears a step out, and the run before it was no spike."""
    changes = [_Move(old, new).change for old in before for new in after]
    return len(after) > 1 and (min(changes) > margin or max(changes) < -margin)


def _unbroken(points: list[Point]) -> list[list[Point]]:
    segments: dict[object, list[Point]] = {}
    for point in points:
        version = point.run.version_of(point.measurement.workload), point.measurement.method
        segments.setdefault(version, []).append(point)
    return list(segments.values())


def _effect(found: Measurement) -> str:
    scene = SCENES.get(found.workload.partition(" ")[0])
    return scene.effect if scene else ""


def _entrant(run: Run, found: Measurement) -> Entrant | None:
    return run.entrants.get(_effect(found), {}).get(found.impl)


def _can_lead(point: Point) -> bool:
    kind = KINDS.get(_effect(point.measurement))
    record = _entrant(point.run, point.measurement) or (kind and kind.catalog.get(point.impl))
    return bool(record and record.exact and record.backend not in PEERS)
