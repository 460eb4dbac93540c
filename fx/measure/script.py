"""The frames that every entrant plays, so that one reference run serves them all."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fx.core.effect import Effect
from fx.core.judge import OPAQUE_BLACK, UNWRITTEN, Frame
from fx.measure import stopwatch
from fx.measure.workloads import Workload
from fx.scenery import SCENES

FRAME = 1 / 60
#: Seconds, as `clock.tick(60) / 1000` gives them in a game that keeps up, and in a busy one.
CLOCK, UNEVEN = (0.017, 0.017, 0.016), (0.016, 0.017, 0.017, 0.015, 0.019, 0.016)
#: By metric, the steps that repeat. All average 1/60 s.
STEPS = {"frame": (FRAME,), "threaded": (FRAME,), "game": CLOCK, "cold": UNEVEN}


@dataclass(frozen=True)
class Script:
    """A workload, and how a metric plays it."""

    workload: Workload
    metric: str = "frame"
    #: Seconds before frame 0. By default, enough to reach a frame that is typical of the scene.
    lead_in: float | None = None

    @property
    def is_game(self) -> bool:
        """Whether it is played as a game would: on a Surface, with frames between ticks."""
        return self.metric in ("game", "cold")

    @property
    def overwrites(self) -> bool:
        """Whether each draw writes every pixel, as it does of 8-bit levels."""
        levels = SCENES[self.workload.scene].levels and not (self.workload.wide or self.is_game)
        return self.workload.kind.overwrites or levels

    def start(self, impl: str, threads: int | None = 1, target: Any = None) -> Effect:
        """An effect at frame 0. One with looks has drawn on any `target` on its way there."""
        effect, scene = self.workload.create(impl, threads), SCENES[self.workload.scene]
        advance(effect, scene.lead_in if self.lead_in is None else self.lead_in)
        if "looks" in scene.features and self.lead_in is None:
            stopwatch.warm_up(effect, target)
        if self.is_game:
            effect.step(FRAME / 2)
        return effect

    def steps(self, first: int, end: int) -> list[float]:
        """The `dt` of each of these frames."""
        cycle = STEPS[self.metric]
        return [cycle[n % len(cycle)] for n in range(first, end)]

    def blank(self) -> Frame:
        frame = self.workload.blank_frame()
        if self.is_game:
            frame = np.full(frame.shape, OPAQUE_BLACK, np.uint32)
        if self.overwrites:
            frame.view(np.uint8).fill(UNWRITTEN)
        return frame


class Screen:
    """The target that a script is drawn on."""

    def __init__(self, script: Script) -> None:
        self.target: Any = script.blank()
        self._blank = self.target.flat[0]
        if script.is_game:
            self.target = surface(script.workload.size)

    def clear(self) -> None:
        self._pixels().fill(self._blank)

    def show(self, picture: Frame) -> None:
        self._pixels()[...] = picture

    def picture(self) -> Frame:
        if isinstance(self.target, np.ndarray):
            return self.target
        return self._pixels() | np.uint32(OPAQUE_BLACK)

    def _pixels(self) -> Frame:
        if isinstance(self.target, np.ndarray):
            return self.target
        return np.asarray(self.target.get_view("2")).T


def surface(size: tuple[int, int]) -> Any:
    """An opaque 32-bit Surface, as a game's display is."""
    import pygame

    return pygame.Surface(size, 0, 32, (0xFF0000, 0xFF00, 0xFF, 0))


def advance(effect: Effect, seconds: float) -> None:
    """Step by any length of time, which one call to a particle system's `step` will not."""
    whole, part = divmod(seconds, 1)
    for dt in [1.0] * int(whole) + [part]:
        effect.step(dt)
