"""Which code an implementation runs, so that history can tell a change from noise.

That is its kernel's files, its effect's scenes, and all that those import. When in doubt a file is
included, since code that is wrongly taken for unchanged would hide a regression.
"""

import hashlib
import re
from collections import ChainMap
from collections.abc import Iterable, Iterator
from dataclasses import fields, is_dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from msgspec import convert

from fx.core.cpu import build_info
from fx.core.implementation import Implementation
from fx.measure.results import Entrant
from fx.registry import KINDS
from fx.scenery import SCENES

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "fx"

#: These import every implementation, and run none.
LISTS = {"__init__.py", "catalog.py", "records.py", "registry.py"}
FROM_IMPORT = re.compile(r"^\s*from\s+([\w.]+)\s+c?import\s+(\([^)]*\)|.*)", re.MULTILINE)
IMPORT = re.compile(r"^\s*c?import\s+(.*)|\"(fx\.[\w.]+)\"", re.MULTILINE)
INCLUDE = re.compile(r"^\s*(?:include|cdef extern from)\s+[\"'](.+?)[\"']", re.MULTILINE)
#: A blank line or a comment, but no directive to Cython or to C's preprocessor.
REMARK = re.compile(
    r"\s*(#[ :](?!\s*(cython:|distutils:|define|undef|if|el|endif|pragma|incl)).*)?"
)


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
    scenes = [scene.build for scene in SCENES.values() if scene.effect == effect]
    files = kernel_files(record) | _with_imports(_definitions(scenes))
    for key, value in vars(record).items():
        if key not in Implementation.__dataclass_fields__:
            switches |= _settings(key, value)
    code = sorted(_code_digest(file) for file in files)
    return convert(
        vars(record)
        | {
            "kernel": _name(kernel),
            "switches": switches,
            "source": _place(record.source),
            "digest": digest(read(record.source)),
            "fingerprint": digest(repr([code, _name(kernel), switches, build_info()["flags"]])),
            "plugin": not record.source.is_relative_to(PACKAGE),
        },
        Entrant,
    )


def kernel_files(record: Implementation) -> set[Path]:
    """Its own source files, and all that they import."""
    return _with_imports([record.source, *_definitions(filter(callable, vars(record).values()))])


def read(path: Path) -> str:
    """A plugin that was typed in, or that has gone since, has no text."""
    return path.read_text("utf-8-sig", "replace") if path.is_file() else ""


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _place(path: Path) -> str:
    return (path.relative_to(ROOT) if path.is_relative_to(PACKAGE) else path).as_posix()


@cache
def _code_digest(path: Path) -> str:
    return digest("\n".join(line for line in read(path).splitlines() if not REMARK.fullmatch(line)))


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
                yield from _module_files(module.removesuffix("_avx2"), PACKAGE)


def _with_imports(files: Iterable[Path]) -> set[Path]:
    found, pending = set(), list(files)
    while pending:
        if (file := pending.pop()) not in found:
            found.add(file)
            pending += _imports(file)
    return found


@cache
def _imports(file: Path) -> list[Path]:
    text = read(file)
    modules = [name for found in IMPORT.findall(text) for name in re.findall(r"[\w.]+", str(found))]
    for module, names in FROM_IMPORT.findall(text):
        modules += [module, *(f"{module}.{name}" for name in re.findall(r"\w+", names))]
    files = [path for module in modules for path in _module_files(module, file.parent)]
    files += [folder / name for name in INCLUDE.findall(text) for folder in (file.parent, ROOT)]
    if file.suffix in (".pyx", ".pxd"):
        files += [file.with_suffix(".pyx"), file.with_suffix(".pxd")]
    return [path for path in files if path.name not in LISTS and path.is_file()]


def _module_files(module: str, folder: Path) -> list[Path]:
    """A module of fx, or one in `folder`, as a plugin's helpers are."""
    base = (ROOT if module.startswith("fx.") else folder).joinpath(*module.split("."))
    candidates = [f"{base}{ending}" for ending in (".py", ".pyx", ".pxd", "/__init__.py")]
    return [path for path in map(Path, candidates) if module and path.is_file()]
