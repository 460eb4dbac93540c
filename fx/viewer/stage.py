"""The panes and their reference, run together. Nothing here touches the window."""

from collections.abc import Callable
from dataclasses import dataclass
from time import thread_time

import numpy as np

from fx.blobs.field import Blobs
from fx.core.judge import Judge
from fx.race.workloads import Workload
from fx.viewer.pane import Pane, Point, Snapshot

#: Seconds of each displayed frame that the panes share equally in a race.
RACE_BUDGET = 0.011


@dataclass(frozen=True)
class Cast:
    """What is shown. Any change starts the scene again, so that all panes stay on one tick."""

    workload: Workload
    impls: tuple[str, ...]
    threads: int = 1
    racing: bool = False
    take: int = 0  # counts restarts


@dataclass(frozen=True)
class Cue:
    """What happens on one frame."""

    ticks: int = 1
    palette: str | None = None
    clicks: tuple[Point, ...] = ()
    dragged_to: Point | None = None


class Stage:
    def __init__(self, cast: Cast) -> None:
        self.cast = cast
        self.panes = [Pane(cast.workload, impl, cast.threads) for impl in cast.impls]
        kind = cast.workload.kind
        names = kind.judge.companions(kind.catalog[pane.effect.impl] for pane in self.panes)
        self._references = [] if cast.racing else [Pane(cast.workload, name) for name in names]
        self._order = self.panes + self._references
        self._credit = dict.fromkeys(self.panes, 0.0)
        self._charge: int | None = None

    def play(self, cue: Cue, abandoned: Callable[[], bool] = bool) -> list[Snapshot]:
        # Whoever runs first warms the cache for its neighbour, so the order alternates.
        everyone = self._order = self._order[::-1]
        if self._references and cue.ticks and all(pane.finished for pane in self._references):
            for pane in everyone:
                pane.restart()
        held = self._held(cue)
        for pane in everyone:
            if abandoned():
                return []
            for point in cue.clicks:
                pane.burst(point)
            pane.use_palette(cue.palette)
            if self.cast.racing and cue.ticks:
                self._spend_budget(pane, cue, held)
            else:
                pane.advance(cue.ticks, held)
        judge = None if self.cast.racing else self._judge()
        return [pane.snapshot(judge) for pane in self.panes]

    def _held(self, cue: Cue) -> tuple[int, Point] | None:
        effect = self.panes[0].effect
        if cue.clicks and isinstance(effect, Blobs) and len(effect):
            self._charge = int(np.hypot(*(effect.positions - cue.clicks[-1]).T).argmin())
        if self._charge is None or cue.dragged_to is None:
            return None
        return self._charge, cue.dragged_to

    def _spend_budget(self, pane: Pane, cue: Cue, held: tuple[int, Point] | None) -> None:
        """A frame that overruns is paid for out of the following budgets."""
        deadline = thread_time() + self._credit[pane] + RACE_BUDGET / len(self.panes)
        while thread_time() < deadline:
            if pane.finished:
                pane.restart()
                pane.use_palette(cue.palette)
            pane.advance(1, held)
        self._credit[pane] = deadline - thread_time()

    def _judge(self) -> Judge:
        companions = {pane.effect.impl: (pane.effect, pane.frame) for pane in self._references}
        return self.cast.workload.kind.judge(self.panes[0].effect, companions)
