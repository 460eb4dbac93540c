"""A run's measurements, arranged for reading: who is fastest, and whether that is clear."""

from dataclasses import dataclass

from fx import units
from fx.race.results import Measurement, Run
from fx.race.workloads import FLOOR
from fx.scenery import SCENES

#: Medians closer than this ratio are never called different, whatever their quartiles.
SAME_WITHIN = 1.05


@dataclass(frozen=True)
class Timing:
    impl: str
    median: float
    q1: float
    q3: float

    def __str__(self) -> str:
        return units.duration(self.median)

    @property
    def quartiles(self) -> str:
        return f"{units.duration(self.q1)} to {units.duration(self.q3)}"

    def differs_from(self, other: "Timing") -> bool:
        fast, slow = sorted((self, other), key=lambda timing: timing.median)
        return fast.q3 < slow.q1 and slow.median > SAME_WITHIN * fast.median

    def against(self, other: "Timing") -> str:
        if not self.differs_from(other):
            return "no clear difference"
        ratio = other.median / self.median
        return f"{units.times(ratio)} faster" if ratio > 1 else f"{units.times(1 / ratio)} slower"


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
        timings = [
            Timing(impl, found.value, found.q1 or found.value, found.q3 or found.value)
            for impl, found in self.measurements(workload, metric).items()
            if found.value
        ]
        return {timing.impl: timing for timing in sorted(timings, key=lambda each: each.median)}

    def is_exact(self, workload: str, impl: str) -> bool:
        levels = self.value("error", workload, impl) if effect_of(workload) == "blobs" else 0
        return impl != FLOOR and not impl.endswith("-interp") and (levels or 0) <= 1

    def podium(self, workload: str) -> list[Timing]:
        """The exact implementations, fastest first."""
        timings = self.timings(workload).values()
        return [timing for timing in timings if self.is_exact(workload, timing.impl)]

    def margin(self, workload: str) -> str:
        """How the winner stands to the rest."""
        winner, *others = self.podium(workload)
        level = [other.impl for other in others if not winner.differs_from(other)]
        if level:
            return f"no clear difference from {', '.join(level)}"
        return f"{winner.against(others[0])} than {others[0].impl}" if others else "unopposed"
