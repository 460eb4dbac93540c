"""One implementation in the viewer: its effect, its picture and its figures."""

import statistics
from collections import deque
from dataclasses import dataclass
from functools import lru_cache
from time import perf_counter

import numpy as np

from fx.core.implementation import Implementation
from fx.core.judge import Frame, Judge, Verdict
from fx.core.palette import ARGB, pack
from fx.measure.workloads import Workload
from fx.scenery import SCENES
from fx.scenery.touch import Point, touch_for

HISTORY = 360  # frames in a graph: enough for a whole explosion


@dataclass(frozen=True)
class Snapshot:
    """What is on screen for a pane. The verdict is of this very `frame`."""

    record: Implementation
    frame: Frame
    verdict: Verdict | None
    count: int
    frames_run: int
    times: tuple[float, ...]
    memory: tuple[int, ...]

    @property
    def seconds(self) -> float:
        """The mean of the middle half of the last few frames."""
        recent = sorted(self.times[-16:])
        return statistics.fmean(recent[len(recent) // 4 : len(recent) - len(recent) // 4])


class Pane:
    def __init__(self, workload: Workload, impl: str, threads: int = 1) -> None:
        self.workload, self.impl, self._threads = workload, impl, threads
        self.frame = np.zeros(workload.size[::-1], np.uint32)
        self._times: deque[float] = deque(maxlen=HISTORY)
        self._memory: deque[int] = deque(maxlen=HISTORY)
        self._backdrop = backdrop(workload)
        self._frames_run = 0
        self.restart()

    def restart(self) -> None:
        self._touch = touch_for(self.workload.effect, self.workload.count)
        self.effect = self.workload.create(self.impl, self._threads, **self._touch.options)
        self._own_palette = self.effect.palette
        self._palette: str | None = None

    @property
    def finished(self) -> bool:
        return not SCENES[self.workload.scene].steady and not len(self.effect)

    def use_palette(self, name: str | None) -> None:
        if name != self._palette:
            self.effect.palette, self._palette = name or self._own_palette, name

    def advance(self, ticks: int, held: Point | None = None) -> None:
        """Step and draw, timing those alone."""
        effect = self.effect
        if not self.workload.kind.overwrites:
            self.frame[...] = self._backdrop
        start = perf_counter()
        effect.step(ticks / 60)
        if held:
            self._touch.hold(effect, held)
        effect.draw(self.frame)
        seconds = perf_counter() - start
        self._frames_run += ticks
        if ticks or not self._times:
            self._times.append(max(seconds, 1e-9))
            self._memory.append(effect.nbytes)

    def press(self, point: Point) -> None:
        self._touch.press(self.effect, point, self._frames_run)

    def snapshot(self, judge: Judge | None) -> Snapshot:
        record, frame = self.workload.kind.catalog[self.effect.impl], self.frame.copy()
        verdict = judge.judge(record, self.effect, frame) if judge else None
        history = tuple(self._times), tuple(self._memory)
        return Snapshot(record, frame, verdict, len(self.effect), self._frames_run, *history)


@lru_cache(maxsize=1)
def backdrop(workload: Workload) -> Frame:
    """What is drawn over: the scene's own picture, or black."""
    paint = SCENES[workload.scene].background
    rgb = paint(workload.size) if paint else np.zeros((*workload.size[::-1], 3), np.uint8)
    return pack(np.insert(rgb, 3, 255, axis=2), ARGB)
