"""The one list of implementations, which feeds tests, benchmarks, report and viewer."""

import fnmatch
import inspect
import re
import sys
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from fx.blobs.suite.kind import BLOBS
from fx.core import arguments
from fx.core.implementation import Implementation
from fx.core.kind import Kind, PluginBase
from fx.goo.suite.kind import GOO
from fx.particles.suite.kind import PARTICLES

KernelClass = TypeVar("KernelClass", bound=type)

KINDS = {kind.name: kind for kind in (BLOBS, PARTICLES, GOO)}
CATALOGS = {name: kind.catalog for name, kind in KINDS.items()}
RESERVED = ("auto", "reference", "floor")


def implementations(effect: str) -> list[Implementation]:
    """List the records of an effect's implementations, plugins included.

    Parameters
    ----------
    effect : {"blobs", "particles", "goo"}

    Examples
    --------
    >>> import fx
    >>> "cython-fixed" in [record.name for record in fx.implementations("blobs")]
    True
    """
    return list(CATALOGS[arguments.choice("effect", effect, CATALOGS)].values())


def select(patterns: Iterable[str], names: Collection[str]) -> list[str]:
    """The names that match shell-style patterns, in the patterns' order. Each must match some."""
    return [
        name
        for pattern in patterns
        for name in fnmatch.filter(names, pattern) or [arguments.choice("impl", pattern, names)]
    ]


def base_of(kernel: object) -> tuple[Kind, PluginBase] | None:
    """Which effect this is a kernel class of, and in what role, if it is one."""
    bases = kernel.__mro__ if isinstance(kernel, type) else ()
    roles = ((kind, role) for kind in KINDS.values() for role in kind.plugins)
    return next(((kind, role) for kind, role in roles if role.base in bases), None)


def register(
    name: str,
    summary: str = "",
    exact: bool | None = None,
    fixed: bool | None = None,
    *,
    parent: str | None = None,
    change: str | None = None,
    features: Iterable[str] | None = None,
    pool: str | None = None,
) -> Callable[[KernelClass], KernelClass]:
    """Decorate a kernel class, such as a subclass of `BlobKernel`, to enter it in the race.

    A copy of a ladder's rung has that rung as its parent, and its facts as the defaults.

    Parameters
    ----------
    name : str
        What `impl` and `--impl` call it: letters, digits and hyphens.
    summary : str
        What it does, in a line.
    exact : bool, default True
        If false, blobs are held to the interpolated picture.
    fixed : bool, default False
        Whether particles are stored as 16.16 integers, rather than as float32.
    parent : str, optional
        The implementation that the ladder compares it with.
    change : str, optional
        How it differs from its parent, in a sentence.
    features : iterable of str, optional
        What it can do, by default the usual ones. It is tested on these, and refused for the rest.
    pool : {"dynamic", "static"}, default "dynamic"
        Whether its particles' memory follows their number.

    Examples
    --------
    >>> import fx
    >>> @fx.register("my-particles", "numpy's kernel, unchanged")
    ... class Mine(fx.ParticleKernel):
    ...     pass
    >>> fx.Particles((320, 200), impl="my-particles").impl
    'my-particles'
    """
    if not isinstance(name, str) or not re.fullmatch(r"\w[\w.+-]*", name):
        raise ValueError(f"name must be letters, digits and hyphens, not {name!r}")
    for argument, text in ("summary", summary), ("change", change or ""):
        if not isinstance(text, str):
            raise TypeError(f"{argument} must be a string, not {text!r}")

    def enter(kernel: KernelClass) -> KernelClass:
        if not (found := base_of(kernel)):
            raise TypeError("register takes a kernel class, such as a subclass of fx.BlobKernel")
        kind, role = found
        if name in kind.catalog or name in RESERVED:
            raise ValueError(f"name {name!r} is taken")
        rung = kind.catalog.get(getattr(kernel, "rung", ""))
        like = rung or kind.catalog[role.like]
        usual = rung.features if rung else role.features
        base = rung if parent is None else _record("parent", parent, kind)
        kind.catalog[name] = replace(
            like,
            name=name,
            summary=summary,
            backend="plugin",
            algorithm=(base or like).algorithm,
            source=_source(kernel, inspect.stack(0)[1].filename),
            exact=like.exact if exact is None else bool(exact),
            parent=base and base.name,
            change=change,
            idea=None,
            chooses=(),
            features=_features(usual if features is None else features, kind),
            **{role.field: kernel, **role.facts},
            **_storage(fixed, pool, kind),
        )
        return kernel

    return enter


def _record(argument: str, name: str, kind: Kind) -> Any:
    return kind.catalog[arguments.choice(argument, name, kind.catalog)]


def _features(claimed: Iterable[str], kind: Kind) -> frozenset[str]:
    known = sorted({feature for record in kind.catalog.values() for feature in record.features})
    listed = [claimed] if isinstance(claimed, str) else claimed
    return frozenset(arguments.choice("features", feature, known) for feature in listed)


def _storage(fixed: bool | None, pool: str | None, kind: Kind) -> dict[str, Any]:
    if kind.plugin_storage:
        return kind.plugin_storage(fixed, pool)
    if pool is not None:
        raise ValueError(f"pool does not apply to {kind.name}")
    return {}


def _source(kernel: type, caller: str) -> Path:
    # A class that was made by calling `type` takes its module from its metaclass.
    module = None if kernel.__module__ == "abc" else sys.modules.get(kernel.__module__)
    return Path(getattr(module, "__file__", None) or caller)
