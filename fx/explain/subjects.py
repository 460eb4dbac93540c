"""The kernel that is explained, and the workload on which it is timed."""

import os
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fx import plugins, registry
from fx.build import findings, plugin, remarks
from fx.build.findings import Finding
from fx.core import arguments
from fx.core.cpu import build_info
from fx.core.implementation import Implementation
from fx.measure.workloads import QUICK, Workload
from fx.scenery import SCENES


@dataclass(frozen=True)
class Subject:
    """An implementation that Cython compiles, and a workload that it can run."""

    record: Implementation
    workload: Workload

    @property
    def is_plugin(self) -> bool:
        return self.record.backend == "plugin"

    @property
    def module(self) -> str | None:
        """The name of the one module that holds it. None for a tuned kernel, which has several."""
        if self.is_plugin:
            return plugins.module_name(self.record.source)
        is_short_rung = self.record.source.parent.name == "ladder"
        return findings.modules_of(self.record)[0].__name__ if is_short_rung else None

    @property
    def is_rebuilt(self) -> bool:
        """Whether it is compiled now, by the compiler that `CC` names, or taken as installed."""
        return self.is_plugin or (bool(self.module) and "CC" in os.environ)

    def findings(self) -> tuple[list[Finding], str]:
        """With the name of the compiler whose they are."""
        if self.is_rebuilt:
            return findings_in_file(self.record.source, self.module), compiler(rebuilt=True)
        return findings.findings_of(self.record), compiler(rebuilt=False)


def file_named(word: str) -> Path | None:
    """The file that a command's argument names, or None if it names an implementation."""
    path = Path(word)
    if word in _cython() or not (path.suffix in (".pyx", ".py") or path.exists()):
        return None
    if path.suffix != ".pyx":
        raise ValueError(f"{word} is not a .pyx file, and only Cython can be explained")
    if not path.is_file():
        raise ValueError(f"there is no file {word}")
    plugins.refuse_utf16(path)
    return path.resolve()


def built_from(file: Path) -> list[str]:
    """The implementations, among those known so far, whose loop is in this file."""
    return [record.name for record in _records() if record.source.resolve() == file]


def findings_in_file(file: Path, module: str | None = None) -> list[Finding]:
    binary, _ = plugin.build(file, module or plugins.module_name(file))
    return findings.findings_in(remarks.load(binary), file)


def compiler(rebuilt: bool) -> str:
    """The one that builds plugins, or else the one that built fx."""
    chosen = rebuilt and (os.environ.get("CC") or sysconfig.get_config_var("CC"))
    return chosen or build_info()["compiler"]


def choose(
    names: Sequence[str], scene: str | None, size: tuple[int, int] | None, count: int | None
) -> Subject:
    """The first of these implementations that can run the scene, or else any scene."""
    known = _cython()
    for name in names:
        if name not in known and any(record.name == name for record in _records()):
            raise ValueError(f"{name} is not compiled by Cython, so there is nothing to explain")
        arguments.choice("impl", name, known)
    every_scene = dict.fromkeys([*(load.scene for load in QUICK), *SCENES])
    able = [
        (name, each)
        for name in names
        for each in every_scene
        if name in Workload.of(each).entrants()
    ]
    for name, each in able:
        if scene in (None, each):
            workload = Workload.of(each, size, count)
            arguments.whole(f"count, for {each},", workload.count, 1, workload.kind.most)
            if workload.is_hopeless(name):
                raise ValueError(f"{name} is too slow for that: try a smaller --size or --count")
            return Subject(workload.kind.catalog[name], workload)
    scenes = ", ".join(dict.fromkeys(each for _, each in able))
    raise ValueError(f"{names[0]} does not race in scene {scene}; choose from {scenes}")


def _records() -> list[Implementation]:
    return [record for catalog in registry.CATALOGS.values() for record in catalog.values()]


def _cython() -> list[str]:
    records = (each for each in _records() if each.source.suffix in (".pyx", ".pxd"))
    return list(dict.fromkeys(record.name for record in records))
