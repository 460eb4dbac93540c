"""Verify an implementation on a workload, before any of its times count."""

from collections.abc import Iterator
from dataclasses import dataclass

from fx.core.effect import Effect
from fx.core.judge import Frame
from fx.race.workloads import Workload
from fx.scenery import SCENES

#: The reference takes seconds a frame beyond this many pixels x charges, so one must do.
ONE_FRAME_BEYOND = 1e9


@dataclass(frozen=True)
class Check:
    error: float
    nbytes: int
    problem: str | None


class Checker:
    """The expected frames at a few moments of a workload, computed once for all its entrants."""

    def __init__(self, workload: Workload) -> None:
        self.workload = workload
        kind, lead_in = workload.kind, SCENES[workload.scene].lead_in
        heavy = kind.work(workload.pixels, workload.count) > ONE_FRAME_BEYOND
        self.waits = [lead_in, 0.5] if lead_in else [0.35] if heavy else [0.35, 0.7]
        names = kind.judge.companions(kind.catalog.values())
        runs = [self._moments(workload.create(name)) for name in ["auto", *names]]
        self.judges = [
            kind.judge(effect, {other.impl: (other, self._draw(other)) for other in companions})
            for effect, *companions in zip(*runs, strict=True)
        ]

    def check(self, impl: str, threads: int | None = 1) -> Check:
        verdicts, nbytes = [], 0
        moments = self._moments(self.workload.create(impl, threads))
        for judge, effect in zip(self.judges, moments, strict=True):
            record = self.workload.kind.catalog[effect.impl]
            verdicts.append(judge.judge(record, effect, self._draw(effect)))
            nbytes = max(nbytes, effect.nbytes)
        problem = next((verdict.problem for verdict in verdicts if verdict.problem), None)
        return Check(max(verdict.error for verdict in verdicts), nbytes, problem)

    def _moments(self, effect: Effect) -> Iterator[Effect]:
        for wait in self.waits:
            advance(effect, wait)
            yield effect

    def _draw(self, effect: Effect) -> Frame:
        frame = self.workload.blank_frame()
        if self.workload.kind.overwrites:
            frame.fill(0xA5)  # A pixel left unwritten must not pass for a dark one.
        effect.draw(frame)
        return frame


def advance(effect: Effect, seconds: float) -> None:
    """Step by any length of time, which one call to a particle system's `step` will not."""
    whole, part = divmod(seconds, 1)
    for dt in [1.0] * int(whole) + [part]:
        effect.step(dt)
