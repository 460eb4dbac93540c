"""Verify an implementation on a workload, before any of its times count."""

from collections.abc import Iterator
from dataclasses import dataclass

from fx.blobs.field import Blobs
from fx.effect import Effect
from fx.particles.catalog import FIXED_REFERENCE, REFERENCE
from fx.race.workloads import Workload
from fx.registry import CATALOGS
from fx.scenes import SCENES
from fx.verify import BlobReference, Frame, Verdict, judge_particles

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
        if workload.effect == "blobs":
            heavy = workload.pixels * workload.count > ONE_FRAME_BEYOND
            self.waits = [0.35] if heavy else [0.35, 0.7]
            self.blobs = [
                BlobReference(effect)
                for effect in self._moments(workload.create("auto"))
                if isinstance(effect, Blobs)
            ]
        else:
            self.waits = [SCENES[workload.scene].lead_in, 0.5]
            self.floats, self.twins = (
                [
                    (self._draw(effect), len(effect))
                    for effect in self._moments(workload.create(impl))
                ]
                for impl in (REFERENCE.name, FIXED_REFERENCE)
            )

    def check(self, impl: str, threads: int | None = 1) -> Check:
        verdicts, nbytes, problem = [], 0, None
        for moment, effect in enumerate(self._moments(self.workload.create(impl, threads))):
            verdicts.append(self._judge(effect, moment))
            nbytes = max(nbytes, effect.nbytes)
            problem = problem or verdicts[-1].problem or self._miscount(effect, moment)
        return Check(max(verdict.error for verdict in verdicts), nbytes, problem)

    def _judge(self, effect: Effect, moment: int) -> Verdict:
        record, frame = CATALOGS[self.workload.effect][effect.impl], self._draw(effect)
        if self.workload.effect == "blobs":
            return self.blobs[moment].judge(frame, record.exact)
        twin = self.twins[moment][0] if record.code == "i" else None
        return judge_particles(frame, self.floats[moment][0], twin=twin)

    def _miscount(self, effect: Effect, moment: int) -> str | None:
        expected = len(effect) if self.workload.effect == "blobs" else self.floats[moment][1]
        if abs(len(effect) - expected) > max(expected / 100, 1):
            return f"expected {expected:,} live particles, got {len(effect):,}"
        return None

    def _moments(self, effect: Effect) -> Iterator[Effect]:
        for wait in self.waits:
            advance(effect, wait)
            yield effect

    def _draw(self, effect: Effect) -> Frame:
        frame = self.workload.blank_frame()
        if self.workload.effect == "blobs":
            frame.fill(0xA5)  # A pixel left unwritten must not pass for a dark one.
        effect.draw(frame)
        return frame


def advance(effect: Effect, seconds: float) -> None:
    """Step by any length of time, which one call to a particle system's `step` will not."""
    whole, part = divmod(seconds, 1)
    for dt in [1.0] * int(whole) + [part]:
        effect.step(dt)
