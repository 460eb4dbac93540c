"""The panes and their reference, run together. Nothing here touches the window."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from time import perf_counter

from fx.core.judge import Judge
from fx.measure import failures
from fx.measure.workloads import Workload
from fx.scenery.touch import Point
from fx.viewer.pane import Pane, Snapshot, backdrop

#: Seconds of each displayed frame that the panes share equally in a race.
RACE_BUDGET = 0.011


@dataclass(frozen=True)
class Setup:
    """What is shown. Any change starts the scene again, so that all panes stay on one tick."""

    workload: Workload
    impls: tuple[str, ...]
    threads: int = 1
    racing: bool = False
    restarts: int = 0


@dataclass(frozen=True)
class FrameInput:
    """What happens on one frame."""

    ticks: int = 1
    palette: str | None = None
    clicks: tuple[Point, ...] = ()
    dragged_to: Point | None = None


class Runner:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.panes: list[Pane] = []
        for impl in setup.impls:
            with _naming_failures(impl):
                self.panes.append(Pane(setup.workload, impl, setup.threads))
        kind = setup.workload.kind
        names = kind.judge.companions(kind.catalog[pane.effect.impl] for pane in self.panes)
        self._references = [] if setup.racing else [Pane(setup.workload, name) for name in names]
        self._order = self.panes + self._references
        self._credit = dict.fromkeys(self.panes, 0.0)

    def run_frame(
        self, frame_input: FrameInput, abandoned: Callable[[], bool] = bool
    ) -> list[Snapshot]:
        # Whoever runs first warms the cache for its neighbour, so the order alternates.
        everyone = self._order = self._order[::-1]
        over = bool(self._references) and all(pane.finished for pane in self._references)
        for pane in everyone:
            if abandoned():
                return []
            with _naming_failures(pane.impl):
                if over and frame_input.ticks:
                    pane.restart()
                self._act(pane, frame_input)
        judge, snapshots = None if self.setup.racing else self._judge(), []
        for pane in self.panes:
            with _naming_failures(pane.impl):
                snapshots.append(pane.snapshot(judge))
        return snapshots

    def _act(self, pane: Pane, frame_input: FrameInput) -> None:
        for point in frame_input.clicks:
            pane.press(point)
        pane.use_palette(frame_input.palette)
        if self.setup.racing and frame_input.ticks:
            self._spend_budget(pane, frame_input)
        else:
            pane.advance(frame_input.ticks, frame_input.dragged_to)

    def _spend_budget(self, pane: Pane, frame_input: FrameInput) -> None:
        """A frame that overruns is paid for out of the following budgets."""
        deadline = perf_counter() + self._credit[pane] + RACE_BUDGET / len(self.panes)
        while perf_counter() < deadline:
            if pane.finished:
                pane.restart()
                pane.use_palette(frame_input.palette)
            pane.advance(1, frame_input.dragged_to)
        self._credit[pane] = deadline - perf_counter()

    def _judge(self) -> Judge:
        companions = {pane.effect.impl: (pane.effect, pane.frame) for pane in self._references}
        judge = self.setup.workload.kind.judge(self.panes[0].effect, companions)
        judge.backdrop = backdrop(self.setup.workload)
        return judge


@contextmanager
def _naming_failures(impl: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except failures.ANY as error:
        raise ValueError(f"{impl} failed: {failures.explain(error)}") from error
