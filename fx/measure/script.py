"""The frames that every entrant plays, so that one reference run serves them all."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fx.core.effect import Effect, Target
from fx.core.judge import OPAQUE_BLACK, UNWRITTEN, Frame
from fx.measure.workloads import FLOOR, Workload
from fx.scenery import SCENES

FRAME = 1 / 60
#: Seconds, as pygame's Clock gives them at 60 frames a second. They too average 1/60.
UNEVEN = (0.016, 0.017, 0.017, 0.015, 0.019, 0.016)


@dataclass(frozen=True)
class Script:
    """A workload, and how it is played. `cold` is as a game would: uneven steps, on a Surface."""

    workload: Workload
    cold: bool = False
    #: Seconds before frame 0. By default, those that reach a frame typical of the scene.
    lead_in: float | None = None

    def start(self, impl: str, threads: int | None = 1) -> Effect:
        if impl == FLOOR:
            return _Floor(self.workload.size, "gray", 1)
        effect = self.workload.create(impl, threads)
        advance(
            effect, SCENES[self.workload.scene].lead_in if self.lead_in is None else self.lead_in
        )
        if self.cold:
            effect.step(FRAME / 2)  # A game's frames fall between ticks.
        return effect

    def steps(self, first: int, end: int) -> list[float]:
        """The `dt` of each of these frames."""
        return [UNEVEN[n % len(UNEVEN)] if self.cold else FRAME for n in range(first, end)]

    @property
    def overwrites(self) -> bool:
        """Whether each draw writes every pixel, as it does of 8-bit levels."""
        levels = SCENES[self.workload.scene].levels and not (self.workload.wide or self.cold)
        return self.workload.kind.overwrites or levels

    def blank(self) -> Frame:
        """What a frame that is to be judged is drawn on."""
        workload = self.workload
        frame = workload.blank_frame()
        if self.cold:
            frame = np.full(frame.shape, OPAQUE_BLACK, np.uint32)
        if self.overwrites:
            frame.view(np.uint8).fill(UNWRITTEN)
        return frame


class Screen:
    """The target that a script is drawn on."""

    def __init__(self, script: Script) -> None:
        self.target: Any = script.blank()
        self._blank = self.target.flat[0]
        if script.cold:
            import pygame

            masks = 0xFF0000, 0xFF00, 0xFF, 0
            self.target = pygame.Surface(script.workload.size, 0, 32, masks)

    def clear(self) -> None:
        self._pixels().fill(self._blank)

    def picture(self) -> Frame:
        if isinstance(self.target, np.ndarray):
            return self.target
        return self._pixels() | np.uint32(OPAQUE_BLACK)

    def _pixels(self) -> Frame:
        if isinstance(self.target, np.ndarray):
            return self.target
        return np.asarray(self.target.get_view("2")).T


def advance(effect: Effect, seconds: float) -> None:
    """Step by any length of time, which one call to a particle system's `step` will not."""
    whole, part = divmod(seconds, 1)
    for dt in [1.0] * int(whole) + [part]:
        effect.step(dt)


class _Floor(Effect):
    _impl = FLOOR
    nbytes = 0

    def __len__(self) -> int:
        return 0

    def step(self, dt: float = FRAME) -> None:
        pass

    def draw(self, target: Target, offset: object = None) -> None:
        target.fill(1)
