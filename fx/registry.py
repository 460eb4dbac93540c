"""The one list of implementations, which feeds tests, benchmarks, report and viewer."""

import fnmatch
import inspect
import re
import runpy
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import TypeVar

from fx.blobs.kind import BLOBS
from fx.core import arguments
from fx.core.implementation import Implementation
from fx.particles.kind import PARTICLES

KernelClass = TypeVar("KernelClass", bound=type)

KINDS = {kind.name: kind for kind in (BLOBS, PARTICLES)}
CATALOGS = {name: kind.catalog for name, kind in KINDS.items()}
RESERVED = ("auto", "reference", "floor")


def implementations(effect: str) -> list[Implementation]:
    """Every implementation of "blobs" or of "particles"."""
    return list(CATALOGS[arguments.choice("effect", effect, CATALOGS)].values())


def select(patterns: Iterable[str], names: Collection[str]) -> list[str]:
    """The names that match shell-style patterns, in the patterns' order. Each must match some."""
    return [
        name
        for pattern in patterns
        for name in fnmatch.filter(names, pattern) or [arguments.choice("impl", pattern, names)]
    ]


def register(
    name: str, summary: str = "", exact: bool = True, fixed: bool = False
) -> Callable[[KernelClass], KernelClass]:
    """Decorate a subclass of `BlobKernel` or `ParticleKernel` to enter it in the race.

    Blobs that are not `exact` are held to the interpolated picture. Particles are given a dynamic
    pool of float32, or of 16.16 integers if `fixed`.
    """
    if not isinstance(name, str) or not re.fullmatch(r"\w[\w.+-]*", name):
        raise ValueError(f"name must be letters, digits and hyphens, not {name!r}")

    def enter(kernel: KernelClass) -> KernelClass:
        bases = {kind.plugin_base: kind for kind in KINDS.values()}
        kind = next((bases[base] for base in getattr(kernel, "__mro__", ()) if base in bases), None)
        if kind is None:
            raise TypeError("register takes a subclass of fx.BlobKernel or fx.ParticleKernel")
        if name in kind.catalog or name in RESERVED:
            raise ValueError(f"name {name!r} is taken")
        kind.catalog[name] = kind.plugin_record(
            name=name,
            summary=summary,
            kernel=kernel,
            backend="plugin",
            source=Path(inspect.stack(0)[1].filename),
            exact=exact,
            fixed=fixed,
        )
        return kernel

    return enter


def load_plugin(path: Path) -> list[str]:
    """Run a file that calls `register`, and return the names that it added."""
    before = {(effect, name) for effect, catalog in CATALOGS.items() for name in catalog}
    try:
        runpy.run_path(str(path))
    except Exception as error:
        raise ValueError(f"plugin {path} failed: {type(error).__name__}: {error}") from error
    after = [(effect, name) for effect, catalog in CATALOGS.items() for name in catalog]
    added = [name for effect, name in after if (effect, name) not in before]
    if not added:
        raise ValueError(f"plugin {path} registers nothing: decorate a kernel with fx.register")
    return added
