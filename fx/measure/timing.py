"""Time an implementation on a workload. Each function returns seconds for a frame, or a call."""

from collections.abc import Sequence
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np

from fx.core.kind import Sample
from fx.measure import battery, stopwatch
from fx.measure.floor import Floor
from fx.measure.referee import Referee
from fx.measure.script import Screen, Script
from fx.measure.workloads import FLOOR, Workload
from fx.particles.system import Particles
from fx.scenery import SCENES

#: Stands for the rest of a game's frame. It is several times a core's own caches.
SWEPT_BYTES = 16 << 20
#: About what a sweep takes, which counts towards the length of a sample.
SWEEP_SECONDS = 0.0007
#: A first draw pays for page faults and tables. Beyond these seconds, that does not matter.
SLOW = 0.02


class Trial:
    """One implementation on one workload, kept ready to be sampled.

    Every entrant's samples end on the same frames of the script. A slow one steps through the
    first of a sample's frames without drawing them. Given a referee, the opening frames are judged
    before any is timed, and then the last frame of each sample.
    """

    def __init__(
        self,
        workload: Workload,
        impl: str,
        threads: int | None = 1,
        metric: str = "frame",
        referee: Referee | None = None,
        length: Sample | None = None,
        lead_in: float | None = None,
    ) -> None:
        self.workload, self.impl, self.threads = workload, impl, threads
        self._script = Script(workload, metric, lead_in)
        if referee and referee.script != self._script:
            raise ValueError("the referee must follow the same script")
        self.referee = None if impl == FLOOR else referee
        self._length = length or workload.kind.sample
        #: The worst error of the samples that were judged.
        self.error = 0.0
        workload.keep_apart(self)
        self._screen = Screen(self._script)
        self._start()
        draw = partial(self.effect.draw, self._screen.target)
        self._frame_seconds = stopwatch.seconds(draw)
        if self._frame_seconds < SLOW:
            self._frame_seconds = stopwatch.seconds(draw)
        # A script with a lead-in of its own is timed from its very first frame.
        if self.referee and lead_in is None:
            self.played = self.referee.judge_opening(self.effect, self._screen)

    def sample(self, phase: str = "frame") -> float:
        """Time "frame", which is step and draw, or one of those two. Raises `Wrong`."""
        # A burst would soon be timed dead, unless the script asks for its whole life.
        if self.played and not SCENES[self.workload.scene].steady and self._script.lead_in is None:
            self._start()
        sweep = SWEEP_SECONDS * (self._script.metric == "cold")
        fitting = int(self._length.seconds / max(self._frame_seconds + sweep, 1e-7))
        frames = min(max(fitting, 1), self._length.frames)
        for dt in self._next(-(self.played + frames) % self._length.frames):
            self.effect.step(dt)
        len(self.effect)  # Or a step could leave its last tick to the first timed frame.
        if frames > 1:
            self.effect.draw(self._screen.target)  # Another entrant may have had the cache.
        if self._script.overwrites:
            seconds = self._time(self._next(frames), phase)
        else:
            seconds = self._time(self._next(frames - 1), phase)
            self._screen.clear()  # The last frame can only be judged over a known picture.
            seconds += self._time(self._next(1), phase)
        if self.referee:
            error = self.referee.judge(self.played, self.effect, self._screen.picture())
            self.error = max(self.error, error)
        if phase == "frame":
            self._frame_seconds = seconds / frames
        return seconds / frames

    def _start(self) -> None:
        self.effect: Any
        if self.impl == FLOOR:
            self.effect = Floor(self._script)
        else:
            self.effect = self._script.start(self.impl, self.threads, self._screen.target)
        #: How many of the script's frames the effect has been stepped through.
        self.played = 0

    def _next(self, frames: int) -> list[float]:
        self.played += frames
        return self._script.steps(self.played - frames, self.played)

    def _time(self, steps: Sequence[float], phase: str) -> float:
        effect, target = self.effect, self._screen.target
        if phase != "frame":
            return sum(_phases(effect, target, dt)[phase] for dt in steps)
        if self._script.metric == "cold":
            return sum(_cold_frame(effect, target, dt) for dt in steps)
        return stopwatch.frames(effect, target, steps) if steps else 0


def verify(workload: Workload, impl: str) -> None:
    """Raise `Wrong` unless it passes its battery, and draws this workload right."""
    battery.run(workload.effect, impl)
    Trial(workload, impl, referee=referee_of(workload, "frame")).sample()


@lru_cache(maxsize=1)
def referee_of(workload: Workload, metric: str) -> Referee:
    """One that is shared by the entrants of a workload, when they come one after another."""
    return Referee(workload, metric)


def time_setup(workload: Workload, impl: str) -> float:
    return stopwatch.seconds(partial(workload.create, impl))


def time_emit(count: int, impl: str) -> float:
    """One burst into an empty system."""
    repeats = max(1, min(100, 10_000 // count))
    systems = [Particles((320, 200), capacity=count, impl=impl) for _ in range(repeats)]

    def emit() -> None:
        for particles in systems:
            particles.emit(count, (160, 100), speed=(0, 240), angle=(0, 360), life=(1, 2))

    return stopwatch.seconds(emit) / repeats


def sweep_caches() -> None:
    rest_of_the_game = _swept()
    rest_of_the_game += 1  # Read and written, since a plain fill can bypass the caches.


def _cold_frame(effect: Any, target: Any, dt: float) -> float:
    sweep_caches()
    return stopwatch.frames(effect, target, [dt])


@cache
def _swept() -> Any:
    return np.zeros(SWEPT_BYTES // 8, np.uint64)


def _phases(effect: Any, target: Any, dt: float) -> dict[str, float]:
    def step() -> None:
        effect.step(dt)
        len(effect)  # Or the step could leave its last tick for the draw to finish.

    return {"step": stopwatch.seconds(step), "draw": stopwatch.seconds(lambda: effect.draw(target))}
