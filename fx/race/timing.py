"""The stopwatch. Each function returns seconds for one frame, or for one call."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter

from fx.core.effect import Effect, Target
from fx.particles.system import Particles
from fx.race.checking import advance
from fx.race.workloads import FLOOR, Workload
from fx.scenery import SCENES

#: Every particle sample covers the same frames, enough to include a compaction of the pool.
PARTICLE_FRAMES = 30
#: Blob frames all cost alike, so a sample takes as many as fit in this many seconds.
BLOB_SAMPLE = 0.005


class Trial:
    """One implementation on one workload, kept ready to be sampled."""

    def __init__(self, workload: Workload, impl: str, threads: int | None = 1) -> None:
        self.workload, self.impl, self.threads = workload, impl, threads
        self.frame = workload.blank_frame()
        self.effect = self._start()
        self.frames = PARTICLE_FRAMES
        self._used = False
        if workload.effect == "blobs":
            self.frames = 1
            first = self._run()
            # A first frame pays for page faults, which only matters if it is short.
            seconds = self._run() if first < 20 * BLOB_SAMPLE else first
            self.frames = max(1, int(BLOB_SAMPLE / seconds))

    def sample(self, phase: str = "frame") -> float:
        """Time "frame", which is step and draw, or one of those two."""
        if self._used and not SCENES[self.workload.scene].steady:
            self.effect = self._start()  # A burst would soon be timed dead.
        self._used = True
        if self.frames > 1:
            self.effect.draw(self.frame)  # Another entrant may have had the cache since.
        return self._run() if phase == "frame" else self._run_apart()[phase]

    def _start(self) -> Effect:
        if self.impl == FLOOR:
            return _Floor(self.workload.size, "gray", 1)
        effect = self.workload.create(self.impl, self.threads)
        advance(effect, SCENES[self.workload.scene].lead_in)
        return effect

    def _run(self) -> float:
        step, draw, frame = self.effect.step, self.effect.draw, self.frame
        with _no_collection():
            start = perf_counter()
            for _ in range(self.frames):
                step(1 / 60)
                draw(frame)
            return (perf_counter() - start) / self.frames

    def _run_apart(self) -> dict[str, float]:
        effect, stepping, drawing = self.effect, 0.0, 0.0
        with _no_collection():
            for _ in range(self.frames):
                start = perf_counter()
                effect.step(1 / 60)
                len(effect)  # Or the step could leave its last tick for the draw to finish.
                middle = perf_counter()
                effect.draw(self.frame)
                drawing += perf_counter() - middle
                stepping += middle - start
        return {"step": stepping / self.frames, "draw": drawing / self.frames}


def time_setup(workload: Workload, impl: str) -> float:
    with _no_collection():
        start = perf_counter()
        workload.create(impl)
        return perf_counter() - start


def time_emit(count: int, impl: str) -> float:
    """One burst into an empty system."""
    repeats = max(1, min(100, 10_000 // count))
    systems = [Particles((320, 200), capacity=count, impl=impl) for _ in range(repeats)]
    with _no_collection():
        start = perf_counter()
        for particles in systems:
            particles.emit(count, (160, 100), speed=(0, 240), angle=(0, 360), life=(1, 2))
        return (perf_counter() - start) / repeats


@contextmanager
def _no_collection() -> Iterator[None]:
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


class _Floor(Effect):
    _impl = FLOOR
    nbytes = 0

    def __len__(self) -> int:
        return 0

    def step(self, dt: float = 1 / 60) -> None:
        pass

    def draw(self, target: Target) -> None:
        target.fill(1)
