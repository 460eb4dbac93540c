"""The one interface."""

import threading
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fx.core import arguments
from fx.core.palette import Palette, PaletteLike
from fx.core.team import Team

if TYPE_CHECKING:
    import pygame

Target: TypeAlias = "NDArray[np.uint8] | NDArray[np.uint32] | pygame.Surface"


class Effect(ABC):
    """Something that moves with `step` and appears with `draw`."""

    _impl: str

    def __init__(self, size: arguments.Pair, palette: PaletteLike, threads: int | None) -> None:
        self._size = arguments.size(size)
        self._palette = Palette(palette)
        self._team = Team(None if threads is None else arguments.whole("threads", threads, 1))
        # Kernels release the GIL, so without this a second thread could free what they are using.
        self._lock = threading.Lock()

    @property
    def size(self) -> tuple[int, int]:
        """Width and height in pixels."""
        return self._size

    @property
    def impl(self) -> str:
        """The name of the implementation that runs, never "auto"."""
        return self._impl

    @property
    def palette(self) -> NDArray[np.uint8]:
        """A read-only (256, 4) RGBA array. Assign any palette to change it."""
        return self._palette.rgba

    @palette.setter
    def palette(self, palette: PaletteLike) -> None:
        self._palette = Palette(palette)

    @property
    @abstractmethod
    def nbytes(self) -> int:
        """Memory held now: tables, pools and scratch."""

    @abstractmethod
    def step(self, dt: float = 1 / 60) -> None:
        """Advance by `dt` seconds."""

    @abstractmethod
    def draw(self, target: Target) -> None:
        """Draw in place on a numpy array or a pygame Surface of the effect's size."""

    @abstractmethod
    def __len__(self) -> int:
        """The number of charges, or of live particles."""

    def __repr__(self) -> str:
        width, height = self.size
        return f"<{type(self).__name__} {width}x{height}, {len(self):,} by {self.impl}>"
