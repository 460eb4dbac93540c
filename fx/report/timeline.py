"""A machine's history as the page shows it. history.py decides what is a gain or a loss."""

import math
from collections.abc import Sequence
from dataclasses import replace

from fx import units
from fx.measure import statistics
from fx.measure.standings import Standings
from fx.measure.workloads import FLOOR
from fx.report.blocks import (
    Axis,
    Cell,
    Chart,
    Dot,
    Line,
    Row,
    Table,
    Tone,
    line,
)
from fx.report.history import History, Point, Step
from fx.report.scaling import TIME_PER_FRAME
from fx.report.subjects import leaders, subject_of

BEST_SO_FAR = "best so far"
#: The most labels along the axis, and the most gains, or losses, that are shown at first.
MOST_TICKS, MOST_STEPS = 12, 4
METRICS = {"game": "in a game", "cold": "cold", "threaded": "on every core"}


class Timeline:
    def __init__(self, history: History, standings: Standings) -> None:
        self.history, self.standings = history, standings
        self._ticks: list[Dot] = []
        self._gaps: list[Dot] = []
        for run in history.runs:
            if run.skipped:
                text = f"{units.counted(len(run.skipped), 'commit')} not measured"
                self._gaps.append(Dot(len(self._ticks) + len(self._gaps), text=text))
            self._ticks.append(Dot(len(self._ticks) + len(self._gaps), text=run.label))

    def workloads(self, names: Sequence[str]) -> list[str]:
        """Those that more than one run timed."""
        timed = [
            {
                found.workload
                for found in run.measurements
                if found.metric == "frame" and found.value
            }
            for run in self.history.runs
        ]
        return [name for name in names if sum(name in each for each in timed) > 1]

    def chart(self, workload: str) -> Chart:
        steps = [s for s in self.history.steps if (s.metric, s.workload) == ("frame", workload)]
        takeovers = [step for step in self.history.takeovers if step.workload == workload]
        best = self._dots(self.history.best_so_far(workload), named=True)
        lines = [Line(BEST_SO_FAR, best, steps=True, marks=self._marks(takeovers))] if best else []
        shown = {*list(leaders(self.standings, workload).values())[:1]}
        shown |= {step.impl for step in _largest(steps)[:MOST_STEPS]}
        shown |= {step.before.impl for step in takeovers}
        for impl in self.standings.timings(workload):
            if impl != FLOOR:
                own = [step for step in steps if step.impl == impl]
                dots = self._dots(self.history.series(workload, impl))
                drawn = line(self.standings, workload, impl, dots, impl in shown)
                lines.append(replace(drawn, marks=self._marks(own)))
        ticks = self._ticks[:: -math.ceil(len(self._ticks) / MOST_TICKS)]
        gaps = self._gaps if len(self._gaps) <= MOST_TICKS else [Dot(gap.x) for gap in self._gaps]
        return Chart(Axis("", ticks=ticks), TIME_PER_FRAME, lines, gaps=gaps)

    def changes(self) -> Table:
        """Largest first. A new leader is a gain, although no implementation changed."""
        steps = _largest([*self.history.takeovers, *self.history.steps])
        rows, seen = [], {True: 0, False: 0}
        for step in steps:
            seen[step.gain] += 1
            rows.append(Row(self._cells(step), minor=seen[step.gain] > MOST_STEPS))
        return Table(("Workload", "Implementation", "Change", "Before", "After", "When"), rows)

    def _cells(self, step: Step) -> list[Cell]:
        subject, former = subject_of(step.workload), step.before.impl
        href = subject.link("history", step.workload)
        caveat = self.standings.caveat(step.workload, step.impl, former, brief=True)
        return [
            Cell(step.workload, METRICS.get(step.metric, ""), href=href * (step.metric == "frame")),
            Cell(step.impl, f"takes the lead from {former}" * (former != step.impl)),
            Cell(
                units.change(1 / step.ratio),
                tone=_tone(step),
                caveat=caveat * (former != step.impl),
            ),
            Cell(units.duration(step.before.value)),
            Cell(units.duration(step.after.value)),
            _when(step),
        ]

    def _dot(self, point: Point) -> Dot:
        return Dot(
            self._ticks[point.index].x, point.value, point.run.label, units.duration(point.value)
        )

    def _dots(self, segments: list[list[Point]], named: bool = False) -> list[Dot]:
        """With the name of each point's implementation, or else with its noise."""
        dots = []
        for segment in segments:
            for point in segment:
                dot = self._dot(point)
                if named:
                    dots.append(replace(dot, text=f"{dot.text}, {point.impl}"))
                else:
                    dots.append(replace(dot, band=statistics.band(point.run, point.measurement)))
            dots.append(Dot(dots[-1].x))
        return dots[:-1]

    def _marks(self, steps: Sequence[Step]) -> list[Dot]:
        return [
            replace(self._dot(step.after), text=units.change(1 / step.ratio), tone=_tone(step))
            for step in steps
        ]


def _largest(steps: Sequence[Step]) -> list[Step]:
    return sorted(steps, key=lambda step: -abs(math.log(step.ratio)))


def _tone(step: Step) -> Tone:
    return "gain" if step.gain else "loss"


def _when(step: Step) -> Cell:
    if len(step.commits) > 1:
        span = f"{step.commits[0].hash[:8]} to {step.after.run.label}"
        return Cell(span, f"any of these {len(step.commits)} commits")
    return Cell(step.after.run.label, step.after.run.subject or "")
