"""How the Numba peers are compiled, and entered in the race."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numba
from numpy.typing import NDArray

from fx.registry import CATALOGS, KernelClass, register

Array = NDArray[Any]

OPTIONS = {"fastmath": {"nnan", "nsz", "contract"}, "error_model": "numpy", "nogil": True}
jit: Callable[[Callable[..., Any]], Any] = numba.njit(cache=True, **OPTIONS)
inline: Callable[[Callable[..., Any]], Any] = numba.njit(inline="always", **OPTIONS)

#: By peer: a scene that uses it, and the loops that Numba compiles for that.
ENTRY_POINTS: dict[str, tuple[str, list[Any]]] = {}


def peer(
    name: str, summary: str, parent: str, scene: str, loops: list[Any], **facts: Any
) -> Callable[[KernelClass], KernelClass]:
    """Enter a kernel that does in Numba what `parent` does in Cython."""

    def enter(kernel: KernelClass) -> KernelClass:
        register(name, summary)(kernel)
        catalog = next(catalog for catalog in CATALOGS.values() if name in catalog)
        usual = {
            "backend": "numba",
            "source": Path(loops[0].py_func.__code__.co_filename),
            "parent": parent,
            "change": "Compile it with Numba instead.",
        }
        catalog[name] = replace(catalog[name], **usual | facts)
        ENTRY_POINTS[name] = scene, loops
        return kernel

    return enter
