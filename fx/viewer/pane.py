"""One implementation in the viewer: its effect, its picture and its figures."""

import math
import statistics
from collections import deque
from dataclasses import dataclass
from time import thread_time

import numpy as np

from fx.core.arguments import MAX_PARTICLES
from fx.core.judge import Frame, Judge, Verdict
from fx.particles.system import Particles
from fx.race.workloads import Workload
from fx.scenery import SCENES
from fx.scenery.blobs import OrbitingBlobs
from fx.scenery.scene import CLASSIC_SIZE

HISTORY = 360  # frames in a graph: enough for a whole explosion
BLACK = 0xFF000000
BURST_TICKS = 90
BURSTS_AT_ONCE = 6

Point = tuple[float, float]


@dataclass(frozen=True)
class Snapshot:
    """What is on screen for a pane. The verdict is of this very `frame`."""

    impl: str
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
        self.workload, self._impl, self._threads = workload, impl, threads
        self.frame = np.zeros(workload.size[::-1], np.uint32)
        self._times: deque[float] = deque(maxlen=HISTORY)
        self._memory: deque[int] = deque(maxlen=HISTORY)
        self._burst_size = math.ceil(workload.count / 12)
        self._frames_run = 0
        self.restart()

    def restart(self) -> None:
        options = {}
        if self.workload.effect == "particles":
            # A pool that filled up would accept different particles in different number formats.
            capacity = self.workload.count + BURSTS_AT_ONCE * self._burst_size
            options["capacity"] = min(capacity, MAX_PARTICLES)
        self.effect = self.workload.create(self._impl, self._threads, **options)
        self._own_palette = self.effect.palette
        self._palette: str | None = None
        self._bursts = deque([-BURST_TICKS] * BURSTS_AT_ONCE, BURSTS_AT_ONCE)

    @property
    def finished(self) -> bool:
        return not SCENES[self.workload.scene].steady and not len(self.effect)

    def use_palette(self, name: str | None) -> None:
        if name != self._palette:
            self.effect.palette, self._palette = name or self._own_palette, name

    def advance(self, ticks: int, held: tuple[int, Point] | None = None) -> None:
        """Step and draw, timing those alone. The clock stops while the window's thread runs."""
        effect = self.effect
        if isinstance(effect, Particles):
            self.frame.fill(BLACK)
        try:
            start = thread_time()
            effect.step(ticks / 60)
            if held and isinstance(effect, OrbitingBlobs):
                effect.move(*held)
            effect.draw(self.frame)
            seconds = thread_time() - start
        except Exception as error:  # A plugin can raise anything.
            raise ValueError(f"{effect.impl} failed: {type(error).__name__}: {error}") from error
        self._frames_run += ticks
        if ticks or not self._times:
            self._times.append(max(seconds, 1e-9))
            self._memory.append(effect.nbytes)

    def burst(self, point: Point) -> None:
        if isinstance(self.effect, Particles) and self._bursts[0] + BURST_TICKS <= self._frames_run:
            self._bursts.append(self._frames_run)
            speed, life = 200 * self.workload.size[1] / CLASSIC_SIZE[1], BURST_TICKS / 60
            self.effect.emit(self._burst_size, point, (0, speed), life=(life / 2, life))

    def snapshot(self, judge: Judge | None) -> Snapshot:
        impl, frame = self.effect.impl, self.frame.copy()
        verdict = (
            judge.judge(self.workload.kind.catalog[impl], self.effect, frame) if judge else None
        )
        history = tuple(self._times), tuple(self._memory)
        return Snapshot(impl, frame, verdict, len(self.effect), self._frames_run, *history)
