"""The stopwatch. Each function returns seconds for one frame, or for one call."""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from time import perf_counter
from typing import Any

import numpy as np

from fx.core.effect import Effect
from fx.core.kind import Sample
from fx.measure.referee import Referee
from fx.measure.script import Screen, Script
from fx.measure.workloads import FLOOR, Workload
from fx.particles.system import Particles
from fx.scenery import SCENES

#: Stands for the rest of a game's frame. It is several times a core's own caches.
SWEPT_BYTES = 16 << 20
#: About what a sweep takes, which counts towards the length of a sample.
SWEEP_SECONDS = 0.0007
#: A frame that takes this many seconds gains nothing from a warm cache or from the frame before.
SLOW = 0.05


class Trial:
    """One implementation on one workload, kept ready to be sampled.

    Every entrant's samples end on the same frames of the script. A slow one steps through the
    first of a sample's frames without drawing them. Given a referee, each sample's last frame is
    judged, and then the next, so that a picture which is kept for a while does not pass.
    """

    def __init__(
        self,
        workload: Workload,
        impl: str,
        threads: int | None = 1,
        cold: bool = False,
        referee: Referee | None = None,
        length: Sample | None = None,
        lead_in: float | None = None,
    ) -> None:
        self.workload, self.impl, self.threads = workload, impl, threads
        self._script = Script(workload, cold, lead_in)
        if referee and referee.script != self._script:
            raise ValueError("the referee must follow the same script")
        self.referee = None if impl == FLOOR else referee
        self._length = length or workload.kind.sample
        #: The worst error and the most memory of the frames judged so far.
        self.error, self.nbytes = 0.0, 0
        self.effect = self._script.start(impl, threads)
        self._screen = Screen(self._script)
        #: How many of the script's frames the effect has been stepped through.
        self.played = 0
        self._samples = 0
        # A first draw pays for page faults and tables, which only matters if it is short.
        self._frame_seconds = self._time_draw()
        if self._frame_seconds < 10 * SLOW:
            self._frame_seconds = self._time_draw()

    def sample(self, phase: str = "frame") -> float:
        """Time "frame", which is step and draw, or one of those two. Raises `Wrong`."""
        # A burst would soon be timed dead, unless the script asks for its whole life.
        if self.played and not SCENES[self.workload.scene].steady and self._script.lead_in is None:
            self.effect, self.played = self._script.start(self.impl, self.threads), 0
        cold, slow = self._script.cold, self._frame_seconds >= SLOW
        fitting = int(self._length.seconds / (self._frame_seconds + SWEEP_SECONDS * cold))
        frames = min(max(fitting, 1), self._length.frames)
        for dt in self._next(self._length.frames - frames):
            self.effect.step(dt)
        len(self.effect)  # Or a step could leave its last tick to the first timed frame.
        if frames > 1:
            # Another entrant may have had the cache. The number varies, so that a fault which
            # comes every so many draws cannot keep missing the frames that are judged.
            for _ in range(1 + self._samples % 3):
                self.effect.draw(self._screen.target)
        seconds = self._time(self._next(frames - 1), phase)
        self._screen.clear()
        seconds += self._time(self._next(1), phase)
        self._judge()
        self.effect.step(*self._next(1))
        if self.referee and not slow:
            # Where it can be, this one is drawn over the last, as most timed frames are.
            if not self._script.overwrites:
                self._screen.clear()
            self.effect.draw(self._screen.target)
            self._judge()
        self._samples += 1
        if phase == "frame":
            self._frame_seconds = seconds / frames
        return seconds / frames

    def _next(self, frames: int) -> list[float]:
        self.played += frames
        return self._script.steps(self.played - frames, self.played)

    def _judge(self) -> None:
        if self.referee:
            error = self.referee.judge(self.played, self.effect, self._screen.picture())
            self.error, self.nbytes = max(self.error, error), max(self.nbytes, self.effect.nbytes)

    def _time_draw(self) -> float:
        start = perf_counter()
        self.effect.draw(self._screen.target)
        return max(perf_counter() - start, 1e-7)

    def _time(self, steps: Sequence[float], phase: str) -> float:
        run = _cold_frames if self._script.cold else _frames
        with no_collection():
            return (run if phase == "frame" else _PHASES[phase])(
                self.effect, self._screen.target, steps
            )


def _frames(effect: Effect, target: Any, steps: Sequence[float]) -> float:
    step, draw = effect.step, effect.draw
    start = perf_counter()
    for dt in steps:
        step(dt)
        draw(target)
    return perf_counter() - start


def _cold_frames(effect: Effect, target: Any, steps: Sequence[float]) -> float:
    seconds, rest_of_the_game = 0.0, _swept()
    for dt in steps:
        rest_of_the_game += 1  # Read and written, since a plain fill can bypass the caches.
        seconds += _frames(effect, target, [dt])
    return seconds


@cache
def _swept() -> Any:
    return np.zeros(SWEPT_BYTES // 8, np.uint64)


def _apart(effect: Effect, target: Any, steps: Sequence[float]) -> tuple[float, float]:
    stepping = drawing = 0.0
    for dt in steps:
        start = perf_counter()
        effect.step(dt)
        len(effect)  # Or the step could leave its last tick for the draw to finish.
        middle = perf_counter()
        effect.draw(target)
        drawing += perf_counter() - middle
        stepping += middle - start
    return stepping, drawing


_PHASES: dict[str, Callable[..., float]] = {
    "step": lambda *arguments: _apart(*arguments)[0],
    "draw": lambda *arguments: _apart(*arguments)[1],
}


def time_setup(workload: Workload, impl: str) -> float:
    with no_collection():
        start = perf_counter()
        workload.create(impl)
        return perf_counter() - start


def time_emit(count: int, impl: str) -> float:
    """One burst into an empty system."""
    repeats = max(1, min(100, 10_000 // count))
    systems = [Particles((320, 200), capacity=count, impl=impl) for _ in range(repeats)]
    with no_collection():
        start = perf_counter()
        for particles in systems:
            particles.emit(count, (160, 100), speed=(0, 240), angle=(0, 360), life=(1, 2))
        return (perf_counter() - start) / repeats


@contextmanager
def no_collection() -> Iterator[None]:
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
