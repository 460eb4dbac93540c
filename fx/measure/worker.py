"""A script that runs one commit's fx, and measures it with this checkout's code.

A request is a line of JSON, `["module:function", [arguments]]`. The answer is a line with either a
"value" or an "error". `fx.measure.process` is the other end.
"""

import importlib
import json
import os
import sys
import traceback
from collections.abc import Mapping, Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType

HERE = Path(__file__).resolve().parent
#: These are under measurement, so they are the commit's own. Release 0.2 has the second names.
MEASURED = {
    "fx.core.threads": "fx.core.team",
    "fx.measure.fblits": "fx.race.fblits",
    "fx.measure.peers": "fx.race.peers",
    "fx.measure.stores": "fx.race.pixels.stores",
}


class Overlay(MetaPathFinder, Loader):
    """Takes `fx.measure` from this checkout, so that every commit is measured in the same way.

    `binaries` are files to load in place of the modules that they are listed under.
    """

    def __init__(self, binaries: Mapping[str, str]) -> None:
        self._binaries = binaries

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package, _, module = name.rpartition(".")
        if name in self._binaries:
            return spec_from_file_location(name, self._binaries[name])
        if name in MEASURED:
            # A folder that holds only Numba's cache, left by another commit, has no origin.
            own = PathFinder.find_spec(name, path)
            return own if own and own.origin else ModuleSpec(name, self)
        if name == "fx.measure":
            commits = [str(Path(folder, module)) for folder in path or ()]
            file = HERE / "__init__.py"
            return spec_from_file_location(name, file, submodule_search_locations=commits)
        if package == "fx.measure" and (file := HERE / f"{module}.py").is_file():
            return spec_from_file_location(name, file)
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(MEASURED[module.__name__])


def start(
    path: list[str], cpus: list[int], binaries: Mapping[str, str], plugins: list[str]
) -> None:
    # Before fx is imported, since OpenMP counts the cores as it loads.
    if cpus and sys.platform == "linux":
        os.sched_setaffinity(0, cpus)
    elif cpus:  # Elsewhere only asv asks for this.
        importlib.import_module("asv_runner._aux").set_cpu_affinity(cpus)
    sys.path[:] = path or sys.path
    sys.meta_path.insert(0, Overlay(binaries))
    importlib.import_module("fx")
    for plugin in map(Path, plugins):
        importlib.import_module("fx.plugins").load(plugin, binaries)


def add_to_path(folder: str) -> None:
    """Only after `start`, or an fx in that folder could stand in for one that is not installed."""
    sys.path.insert(0, folder)


def serve() -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # Whatever a kernel prints is no answer.
    for line in sys.stdin:
        name, arguments = json.loads(line)
        module, _, function = name.partition(":")
        try:
            answer = {"value": getattr(importlib.import_module(module), function)(*arguments)}
        except Exception as error:
            traceback.print_exc()
            answer = {"error": f"{type(error).__name__}: {error}"}
        sys.stdout.flush()
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    serve()
