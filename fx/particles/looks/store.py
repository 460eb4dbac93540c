"""Sharing baked frames between equal looks, and between systems."""

from collections.abc import Callable
from typing import Any
from weakref import WeakValueDictionary

from fx.core.locks import new_lock
from fx.particles.looks.baking import bake
from fx.particles.looks.frames import Baked, Frames
from fx.particles.looks.images import Bitmap
from fx.particles.looks.look import Look

#: The latest frames outlive their looks, up to this much, for a game that makes a look per burst.
RECENT_BYTES = 8 << 20


class Store:
    def __init__(self) -> None:
        self._in_use: WeakValueDictionary[Any, Baked] = WeakValueDictionary()
        self._recent: dict[Any, tuple[Baked, int]] = {}
        self._recent_bytes = 0
        self._lock = new_lock()

    def fetch(self, look: Look, prepare: Callable[[Frames], Baked]) -> Baked:
        """A look's frames in a painter's form, baked only if no equal look has them."""
        if prepare not in look._baked:
            # Not the look itself, which holds its frames: they would then never be let go.
            key = look._values, prepare
            images = sum(len(image.data) for image in look.image if isinstance(image, Bitmap))
            with self._lock:
                frames = self._in_use.get(key)
                if frames is None:
                    frames = self._in_use[key] = prepare(bake(look))
                self._remember(key, frames, frames.nbytes + images)
            look._baked[prepare] = frames
        return look._baked[prepare]

    def _remember(self, key: Any, frames: Baked, nbytes: int) -> None:
        if key in self._recent:
            self._forget(key)
        if nbytes <= RECENT_BYTES:
            self._recent[key] = frames, nbytes
            self._recent_bytes += nbytes
        while self._recent_bytes > RECENT_BYTES:
            self._forget(next(iter(self._recent)))

    def _forget(self, key: Any) -> None:
        self._recent_bytes -= self._recent.pop(key)[1]


STORE = Store()
