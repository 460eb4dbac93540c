"""Load users' own kernels from .py and .pyx files, with whatever they import from beside them."""

import codecs
import inspect
import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.abc import MetaPathFinder
from importlib.machinery import ExtensionFileLoader, ModuleSpec
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from types import ModuleType

from fx import registry
from fx.build import plugin as compiler
from fx.build.process import BuildError
from fx.measure import failures
from fx.measure.workloads import PEERS, enter_peers

#: The plugins loaded so far, newest first.
_files: list[Path] = []
#: What was read to compile them.
_compiled_from: set[Path] = set()


def listed() -> list[Path]:
    """The files that FX_PLUGINS names."""
    return [Path(path) for path in os.environ.get("FX_PLUGINS", "").split(os.pathsep) if path]


def loaded() -> list[Path]:
    """The plugins' files, and those that they took from beside them."""
    return [*_files, *_compiled_from, *_neighbours().values()]


def load(path: Path, binaries: Mapping[str, str] = {}) -> list[str]:
    """Run a file, and return the names that it entered in the race.

    One that never calls `register`, such as a copy of a rung, is entered under its file's name.
    `binaries` are ready builds of a .pyx, by the name of its module.
    """
    path = path.resolve()
    if any(f"{library}-".encode() in path.read_bytes() for library in PEERS):
        enter_peers()  # It may name one as its parent.
    before = _entered()
    try:
        refuse_utf16(path)
        with _beside(path):
            module = _run(path, binaries)
        if _entered() == before:
            _enter_its_kernel(module, path)
    except BuildError:
        raise
    except failures.ANY as error:
        raise ValueError(f"plugin {path} failed: {failures.explain(error)}") from error
    added = [name for effect, name in _entered() if (effect, name) not in before]
    if not added:
        raise ValueError(f"plugin {path} registers nothing: decorate a kernel with fx.register")
    return added


def _entered() -> list[tuple[str, str]]:
    return [(effect, name) for effect, catalog in registry.CATALOGS.items() for name in catalog]


def refuse_utf16(path: Path) -> None:
    if path.read_bytes().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise ValueError("it is saved as UTF-16, which Python cannot read: save it as UTF-8")


def module_name(path: Path) -> str:
    """A file may have any name, even a library's. But Cython finds a module's .pxd by its name."""
    own_name = path.suffix == ".pyx" and path.with_suffix(".pxd").exists()
    return path.stem if own_name else "fx_plugin_" + re.sub(r"\W", "_", path.stem, flags=re.ASCII)


def _run(path: Path, binaries: Mapping[str, str]) -> ModuleType:
    name = module_name(path)
    if path.suffix == ".pyx":
        spec = _CythonLoader.spec(name, path, binaries.get(name))
        module = sys.modules[name] = module_from_spec(spec)
        assert spec.loader
        spec.loader.exec_module(module)
    else:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module


def _enter_its_kernel(module: ModuleType, path: Path) -> None:
    kernels = {
        value
        for value in vars(module).values()
        if registry.base_of(value)
        and value.__module__ == module.__name__
        and not inspect.isabstract(value)
    }
    if len(kernels) == 1:
        name = re.sub(r"^\W+|[^\w.+-]", "_", path.stem)
        taken = name in registry.RESERVED or any(name == other for _, other in _entered())
        registry.register(name + "-plugin" * taken, f"your own, from {path.name}")(*kernels)


@contextmanager
def _beside(path: Path) -> Iterator[None]:
    """While a plugin loads, its folder comes first, as a script's does. Afterwards, last."""
    folder = str(path.parent)
    for name, file in _neighbours().items():
        # Two plugins may each have a helper of this name.
        if file.parent != path.parent and any(path.parent.glob(f"{name}.py*")):
            del sys.modules[name]
    _files.insert(0, path)
    if _FINDER not in sys.meta_path:
        sys.meta_path.append(_FINDER)
    sys.path.insert(0, folder)
    try:
        yield
    finally:
        sys.path.remove(folder)
        if folder not in sys.path:
            sys.path.append(folder)


def _neighbours() -> dict[str, Path]:
    """The files of the modules that were imported from a plugin's folder."""
    folders = {path.parent for path in _files}
    found = {}
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(file, str) and name.partition(".")[0] != "fx":
            depth = name.count(".") + (Path(file).stem == "__init__")
            if folders.intersection(Path(file).parents[depth : depth + 1]):
                found[name] = Path(file)
    return found


class _CythonLoader(ExtensionFileLoader):
    source: Path

    @classmethod
    def spec(cls, name: str, source: Path, built: str | None = None) -> ModuleSpec:
        binary, sources = (Path(built), set()) if built else compiler.build(source, name)
        _compiled_from.update(sources)
        loader = cls(name, str(binary))
        loader.source = source
        spec = spec_from_loader(name, loader)
        assert spec
        return spec

    def exec_module(self, module: ModuleType) -> None:
        module.__spec__.origin = module.__file__ = str(self.source)  # type: ignore[union-attr]
        super().exec_module(module)


class _CythonFinder(MetaPathFinder):
    """Finds a .pyx beside a plugin, when nothing else has the name."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        for plugin in _files if path is None else []:
            if (source := plugin.with_name(f"{name}.pyx")).is_file():
                return _CythonLoader.spec(name, source)
        return None


_FINDER = _CythonFinder()
