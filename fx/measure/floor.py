"""The floor: an entrant that only writes a frame's pixels, and computes nothing."""

from typing import Any

import numpy as np

from fx.measure import stores
from fx.measure.script import Script
from fx.measure.workloads import AUTO


class Floor:
    """Fills the frame, or for particles stores a pixel where each is on the first frame."""

    def __init__(self, script: Script) -> None:
        self._size, self._points = script.workload.size, None
        self._target: Any = None
        if not script.workload.kind.overwrites:
            particles: Any = script.start(AUTO)
            places = np.floor(particles.positions).astype(np.int32)
            # By row, or a kernel that sorts its particles would beat the floor.
            places = places[places[:, 1].argsort(kind="stable")]
            xs, ys = places[((places >= 0) & (places < self._size)).all(axis=1)].T.copy()
            self._points = xs, ys, np.arange(len(xs), dtype=np.uint32)

    def __len__(self) -> int:
        return 0

    def step(self, dt: float) -> None:
        pass

    def draw(self, target: Any) -> None:
        if self._points is None:
            target.fill(1)
            return
        if target is not self._target:
            import pygame

            self._target = self._surface = target
            if isinstance(target, np.ndarray):
                self._surface = pygame.image.frombuffer(target.data, self._size, "BGRA")
        stores.with_typed_store(self._surface, *self._points)
