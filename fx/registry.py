"""The one list of implementations, which feeds tests, benchmarks, report and viewer."""

import fnmatch
import re
import runpy
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any, TypeVar

from fx import checks
from fx.blobs import catalog as blobs
from fx.blobs.kernel import BlobKernel
from fx.effect import Implementation
from fx.particles import catalog as particles
from fx.particles.kernel import Kernel

KernelClass = TypeVar("KernelClass", bound=type)

CATALOGS: dict[str, dict[str, Any]] = {"blobs": blobs.CATALOG, "particles": particles.CATALOG}
RESERVED = ("auto", "reference", "floor")


def implementations(effect: str) -> list[Implementation]:
    """Every implementation of "blobs" or of "particles"."""
    return list(CATALOGS[checks.choice("effect", effect, CATALOGS)].values())


def select(patterns: Iterable[str], names: Collection[str]) -> list[str]:
    """The names that match shell-style patterns, in the patterns' order. Each must match some."""
    return [
        name
        for pattern in patterns
        for name in fnmatch.filter(names, pattern) or [checks.choice("impl", pattern, names)]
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
        if not (isinstance(kernel, type) and issubclass(kernel, BlobKernel | Kernel)):
            raise TypeError("register takes a subclass of fx.BlobKernel or fx.ParticleKernel")
        if issubclass(kernel, BlobKernel):
            effect, record = "blobs", Implementation(name, summary, kernel, exact)
        else:
            code = "i" if fixed else "f"
            effect = "particles"
            record = particles.ParticleImplementation(name, summary, kernel, code=code)
        if name in CATALOGS[effect] or name in RESERVED:
            raise ValueError(f"name {name!r} is taken")
        CATALOGS[effect][name] = record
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
