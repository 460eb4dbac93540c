"""The interface that blobs, particles and goo share."""

import copy
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from fx.core import arguments
from fx.core.checks import set_known_attribute
from fx.core.locks import new_lock
from fx.core.palette import Palette, PaletteLike
from fx.core.threads import ThreadLimit

if TYPE_CHECKING:
    import pygame

type Target = "NDArray[np.uint8] | NDArray[np.uint32] | pygame.Surface"


class Effect(ABC):
    """The base of `Blobs`, `Particles` and `Goo`: it moves with `step` and appears with `draw`.

    An effect can be copied, pickled, and shared by threads, which take turns. Setting an attribute
    that it does not have raises AttributeError.

    Parameters
    ----------
    size : (int, int)
        Width and height of the targets that it draws on, up to 8,192 px.
    palette : str or sequence of colours
        A palette's name, or 1 to 256 colours to blend between.
    threads : int or None
        The most threads to use. With None they are used only where they surely pay.

    Examples
    --------
    >>> import fx
    >>> frame = np.zeros((200, 320, 3), np.uint8)
    >>> for effect in fx.create("blobs"), fx.create("fountain"), fx.create("goo"):
    ...     effect.step(1 / 60)
    ...     effect.draw(frame)
    """

    #: The attributes that a copy or a pickle leaves out, and `_rebuild` makes again.
    _REBUILT: ClassVar[tuple[str, ...]] = ()
    _impl: str

    def __init__(self, size: arguments.Pair, palette: PaletteLike, threads: int | None) -> None:
        self._size = arguments.size(size)
        self._palette = Palette(palette)
        self._threads = None if threads is None else arguments.whole("threads", threads, 1)
        self._prepare_for_threads()

    def _prepare_for_threads(self) -> None:
        self._thread_limit = ThreadLimit(self._threads)
        # Kernels release the GIL, so without this a second thread could free what they are using.
        self._lock = new_lock()

    def _rebuild(self) -> None:  # noqa: B027
        """Make the attributes in `_REBUILT` from the others."""

    if not TYPE_CHECKING:  # A type checker would take this to allow every name.
        __setattr__ = set_known_attribute

    def __getstate__(self) -> dict[str, Any]:
        left_out = ("_thread_limit", "_lock", *self._REBUILT)
        with self._lock:
            state = {name: value for name, value in vars(self).items() if name not in left_out}
        return state | {"_palette": self._palette.rgba}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _palette=Palette(state["_palette"]))
        self._prepare_for_threads()
        self._rebuild()

    def __copy__(self) -> Self:
        return copy.deepcopy(self)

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
        """Bytes held now: state, tables and scratch."""

    @abstractmethod
    def step(self, dt: float = 1 / 60) -> None:
        """Advance the effect in time.

        Parameters
        ----------
        dt : float
            Seconds, at least 0.
        """

    @abstractmethod
    def draw(self, target: Target, offset: arguments.Pair = (0, 0), zoom: float = 1) -> None:
        """Draw the effect in place.

        Parameters
        ----------
        target : pygame.Surface or numpy.ndarray
            Of the effect's size.
        offset : (float, float)
            The point that appears at the top left corner.
        zoom : float
            From 1/64 to 64. The point q appears at (q - offset) * zoom.
        """

    @abstractmethod
    def __len__(self) -> int:
        """The number of charges, live particles or drops."""

    def __repr__(self) -> str:
        width, height = self.size
        return f"<{type(self).__name__} {width}x{height}, {len(self):,} by {self.impl}>"
