"""Describe implementations and their source files, for a run to keep beside its figures."""

import hashlib
import re
from collections import ChainMap
from collections.abc import Iterable, Iterator
from dataclasses import fields, is_dataclass
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import convert

from fx.core.implementation import Implementation
from fx.measure.results import Entrant
from fx.registry import KINDS
from fx.scenery import SCENES

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "fx"


def describe(cases: Iterable[tuple[str, str]]) -> dict[str, Any]:
    """The fields of a `Run` that say what was measured, from pairs of effect and implementation."""
    entrants: dict[str, dict[str, Entrant]] = {}
    sources = {}
    for effect, name in dict.fromkeys(cases):
        if record := KINDS[effect].catalog.get(name):
            entrants.setdefault(effect, {})[name] = entrant(effect, record)
            files = [place.rpartition(":")[0] for place in entrants[effect][name].chooses]
            for file in record.source, *(ROOT / file for file in files if file):
                sources[_place(file)] = read(file)
    versions = {name: scene.version for name, scene in SCENES.items() if scene.version > 1}
    return {"entrants": entrants, "sources": sources, "versions": versions}


def entrant(effect: str, record: Implementation) -> Entrant:
    kernel, switches = _unwrap(record.kernel)
    for key, value in vars(record).items():
        if key not in Implementation.__dataclass_fields__:
            switches |= _settings(key, value)
    return convert(
        vars(record)
        | {
            "kernel": _name(kernel),
            "switches": switches,
            "source": _place(record.source),
            "digest": digest(read(record.source)),
            "plugin": not record.source.is_relative_to(PACKAGE),
        },
        Entrant,
    )


def kernel_files(record: Implementation) -> set[Path]:
    """The files that define it and its base classes, and the .pxd files beside them."""
    files = {record.source, *_definitions(filter(callable, vars(record).values()))}
    compiled = [file for file in files if file.suffix != ".py"]
    return files.union(*(file.parent.glob("*.pxd") for file in compiled))


def read(path: Path) -> str:
    """A plugin that was typed in, or that has gone since, has no text."""
    return path.read_text("utf-8-sig", "replace") if path.is_file() else ""


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _place(path: Path) -> str:
    return (path.relative_to(ROOT) if path.is_relative_to(PACKAGE) else path).as_posix()


def _unwrap(function: Any) -> tuple[Any, dict[str, str]]:
    if not isinstance(function, partial):
        return function, {}
    given = [*enumerate(function.args), *function.keywords.items()]
    return function.func, dict(ChainMap(*(_settings(str(key), value) for key, value in given)))


def _settings(name: str, value: Any) -> dict[str, str]:
    """An entry for each field, so that two rungs are seen to differ in one."""
    if isinstance(value, partial):
        return {name: _name(value.func)} | _unwrap(value)[1]
    if is_dataclass(value) and not isinstance(value, type):
        return {field.name: _name(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return dict(zip(value._fields, map(_name, value), strict=True))
    return {name: _name(value)}


def _name(value: Any) -> str:
    """Like `repr`, but the same in every process."""
    if isinstance(value, partial):
        return repr((_name(value.func), _unwrap(value)[1]))
    if isinstance(value, set | frozenset):
        return repr(sorted(map(_name, value)))
    return getattr(value, "__qualname__", None) or re.sub(r" at 0x\w+", "", repr(value))


def _definitions(functions: Iterable[Any]) -> Iterator[Path]:
    """The files in fx that define these, their base classes and what is bound to them."""
    for function in functions:
        if isinstance(function, partial):
            bound = [function.func, *function.args, *function.keywords.values()]
            yield from _definitions(filter(callable, bound))
        else:
            for part in getattr(function, "__mro__", [function]):
                module = getattr(part, "__module__", None) or ""
                stem = ROOT.joinpath(*module.removesuffix("_avx2").split("."))
                files = (Path(f"{stem}{suffix}") for suffix in (".py", ".pyx"))
                yield from filter(Path.is_file, files)
