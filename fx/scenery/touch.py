"""What the mouse does to a scene. Every copy of it that is touched alike stays alike."""

import math
from collections import deque
from typing import Any

import numpy as np

from fx.core.arguments import MAX_PARTICLES
from fx.scenery.scene import CLASSIC_SIZE

Point = tuple[float, float]


class Touch:
    """Does nothing. One serves one effect of `count` items, which is made with its `options`."""

    def __init__(self, count: int) -> None:
        self.options: dict[str, Any] = {}

    def press(self, effect: Any, point: Point, tick: int) -> None:
        """Called before the step."""

    def hold(self, effect: Any, point: Point) -> None:
        """Called between the step and the draw."""


class DragCharge(Touch):
    _held: int | None = None

    def press(self, effect: Any, point: Point, tick: int) -> None:
        if len(effect):
            self._held = int(np.hypot(*(effect.positions - point).T).argmin())

    def hold(self, effect: Any, point: Point) -> None:
        if self._held is not None:
            effect.move(self._held, point)


class SetOffBurst(Touch):
    LIFE_TICKS, AT_ONCE = 90, 6

    def __init__(self, count: int) -> None:
        self._size = math.ceil(count / 12)
        self._starts = deque([-self.LIFE_TICKS] * self.AT_ONCE, self.AT_ONCE)
        # A pool that filled up would accept different particles in different number formats.
        self.options = {"capacity": min(count + self.AT_ONCE * self._size, MAX_PARTICLES)}

    def press(self, effect: Any, point: Point, tick: int) -> None:
        if self._starts[0] + self.LIFE_TICKS <= tick:
            self._starts.append(tick)
            speed, life = 200 * effect.size[1] / CLASSIC_SIZE[1], self.LIFE_TICKS / 60
            effect.emit(self._size, point, (0, speed), life=(life / 2, life))


def touch_for(effect: str, count: int) -> Touch:
    return {"blobs": DragCharge, "particles": SetOffBurst}.get(effect, Touch)(count)
