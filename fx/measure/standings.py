"""A run's measurements, arranged for reading: who is fastest, and whether that is clear."""

from collections.abc import Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from fx import units
from fx.measure import sources, statistics
from fx.measure.results import Entrant, Measurement, Run
from fx.measure.workloads import AUTO, FLOOR, PEERS
from fx.registry import KINDS
from fx.scenery import SCENES


@dataclass(frozen=True)
class Timing:
    impl: str
    median: float
    q1: float
    q3: float
    #: Where runs have been merged, the older run that it came from.
    origin: str | None = None

    def __str__(self) -> str:
        return units.duration(self.median)

    @property
    def quartiles(self) -> str:
        return f"{units.duration(self.q1)} to {units.duration(self.q3)}"

    def differs_from(self, other: Timing) -> bool:
        bands = (statistics.quartile_band(t.median, t.q1, t.q3) for t in (other, self))
        return statistics.unpaired(self.median / other.median, *bands).verdict != "no change"

    def against(self, other: Timing) -> str:
        if not self.differs_from(other):
            return "no clear difference"
        return units.change(other.median / self.median)


@dataclass(frozen=True)
class Rung:
    """A timed implementation, and the one that it is fairly compared with."""

    record: Entrant
    timing: Timing
    #: Its nearest ancestor that was timed, and the untimed ones between, whose changes count too.
    base: Timing | None
    between: tuple[str, ...]
    #: How many of its ancestors were timed.
    depth: int


def effect_of(workload: str) -> str:
    scene = SCENES.get(workload.partition(" ")[0])
    return scene.effect if scene else "particles"


class Standings:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.tables: dict[str, dict[str, dict[str, Measurement]]] = {}
        for found in run.measurements:
            cases = self.tables.setdefault(found.metric, {})
            cases.setdefault(found.workload, {})[found.impl] = found
        self.failures = [found for found in run.measurements if found.failure]
        self._records = {
            (effect, name): entrant
            for effect, entrants in run.entrants.items()
            for name, entrant in entrants.items()
        }
        self._timings: dict[tuple[str, str], dict[str, Timing]] = {}

    def workloads(self, effect: str | None = None) -> list[str]:
        """Those on which something was timed."""
        names = [name for name in self.tables.get("frame", {}) if self.timings(name)]
        return [name for name in names if effect in (None, effect_of(name))]

    def measurements(self, workload: str, metric: str = "frame") -> dict[str, Measurement]:
        return self.tables.get(metric, {}).get(workload, {})

    def value(self, metric: str, workload: str, impl: str) -> float | None:
        found = self.measurements(workload, metric).get(impl)
        return None if found is None else found.value

    def timings(self, workload: str, metric: str = "frame") -> dict[str, Timing]:
        """Fastest first."""
        if (workload, metric) not in self._timings:
            timings = [
                Timing(impl, value, found.q1 or value, found.q3 or value, found.origin)
                for impl, found in self.measurements(workload, metric).items()
                if (value := found.value)
            ]
            timings.sort(key=lambda timing: timing.median)
            self._timings[workload, metric] = {timing.impl: timing for timing in timings}
        return self._timings[workload, metric]

    def record(self, workload: str, impl: str) -> Entrant:
        """As it was measured. If the run does not say, as it is now, but with no digest."""
        key = effect_of(workload), impl
        if key not in self._records:
            self._records[key] = _unrecorded(*key)
        return self._records[key]

    def ancestors(self, workload: str, impl: str) -> list[str]:
        """Its parent first."""
        line = [impl]
        while (parent := self.record(workload, line[-1]).parent) and parent not in line:
            line.append(parent)
        return line[1:]

    def is_exact(self, workload: str, impl: str) -> bool:
        return impl != FLOOR and self.record(workload, impl).exact

    def caveat(
        self, workload: str, first: str, second: str, metric: str = "frame", brief: bool = False
    ) -> str:
        """Why the ratio between two is more than the doing of a backend or of tuning, if it is."""
        reasons = []
        ours, theirs = (self.record(workload, impl).algorithm for impl in (first, second))
        if AUTO in (first, second):
            reasons.append("auto may pick another algorithm")
        elif ours != theirs and FLOOR not in (first, second):
            reasons.append("different algorithms" + f': "{ours}" against "{theirs}"' * (not brief))
        if metric in ("game", "cold") and any(
            is_converted(self.record(workload, impl)) for impl in (first, second)
        ):
            reasons.append(f"{metric} frames also convert a pool of objects, structs or a ring")
        timings = self.timings(workload, metric)
        if len({timings[impl].origin for impl in (first, second) if impl in timings}) > 1:
            reasons.append("timed in different runs")
        return "; ".join(reasons)

    def ladder(self, workload: str, metric: str = "frame") -> list[Rung]:
        """The implementations that were timed, each after its base. Short branches come first."""
        timings = self.timings(workload, metric)
        children: dict[str | None, list[Rung]] = {}
        for impl in self.measurements(workload, metric):
            if impl in timings and impl not in (AUTO, FLOOR):
                line = self.ancestors(workload, impl)
                # A damaged file may hold a circle of parents, which has no first rung.
                timed = [
                    n for n in line if n in timings and impl not in self.ancestors(workload, n)
                ]
                base = timings[timed[0]] if timed else None
                between = tuple(line[: line.index(base.impl)]) if base else ()
                rung = Rung(self.record(workload, impl), timings[impl], base, between, len(timed))
                children.setdefault(base.impl if base else None, []).append(rung)

        def descendants(impl: str | None) -> Iterator[Rung]:
            branches = [[rung, *descendants(rung.timing.impl)] for rung in children.get(impl, [])]
            algorithm = impl and self.record(workload, impl).algorithm
            branches.sort(key=lambda rungs: (_reach(rungs), rungs[0].record.algorithm == algorithm))
            for branch in branches:
                yield from branch

        return list(descendants(None))

    def podium(self, workload: str, metric: str = "frame") -> list[Timing]:
        """The exact implementations, fastest first. `auto` is only one of them again."""
        timings = self.timings(workload, metric).values()
        return [t for t in timings if t.impl != AUTO and self.is_exact(workload, t.impl)]

    def margin(self, workload: str, metric: str = "frame") -> str:
        """How the winner stands to the rest."""
        winner, *others = self.podium(workload, metric)
        level = [other.impl for other in others if not winner.differs_from(other)]
        if level:
            return f"no clear difference from {', '.join(level)}"
        if not others:
            return "unopposed"
        caveat = self.caveat(workload, winner.impl, others[0].impl, metric)
        return f"{winner.against(others[0])} than {others[0].impl}" + f"; {caveat}" * bool(caveat)


def is_converted(record: Entrant) -> bool:
    """Whether the engine must copy its particles to columns and back, to draw between ticks."""
    storage = {record.switches.get(name) for name in ("layout", "pool")}
    return not storage.isdisjoint(map(repr, ("objects", "structs", "ring")))


def _reach(branch: list[Rung]) -> int:
    """How deep a branch goes while it stays exact and in its backend."""
    backend = branch[0].record.backend
    return max(r.depth * (r.record.exact and r.record.backend == backend) for r in branch)


def _unrecorded(effect: str, impl: str) -> Entrant:
    if record := KINDS[effect].catalog.get(impl):
        return replace(sources.entrant(effect, record), digest="")
    # The first results files hold only names, which told these two facts.
    backend, exact = impl.partition("-")[0], not impl.endswith("-interp")
    return Entrant(
        name=impl,
        backend=backend
        if backend in ("python", "numpy", "cython", *PEERS, AUTO, FLOOR)
        else "plugin",
        algorithm="whichever suits the scene" if impl == AUTO else "not recorded",
        exact=exact,
        source="",
        digest="",
    )
