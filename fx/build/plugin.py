"""Compile a user's .pyx, or a rung with a setting changed, and keep the result."""

import codecs
import hashlib
import json
import os
import shutil
import sys
import sysconfig
import tempfile
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from fx.build import remarks
from fx.build.process import run_python, sources_of
from fx.build.settings import Setting
from fx.core.cpu import build_info, uses_avx2

#: The folder that holds the fx package, so that a plugin can cimport from it.
PACKAGES = Path(__file__).parents[2]
C_SUFFIXES = (".h", ".c", ".hpp", ".cpp")
VARIABLES = ("CC", "CFLAGS", "LDFLAGS", "FX_OPENMP", "FX_PLAIN_C", "FX_SANITIZE")
UNCHANGED = Setting("as it is")


def build(source: Path, name: str, change: Setting = UNCHANGED) -> tuple[Path, set[Path]]:
    """The binary of module `name`, built now unless it was before, and the files it is made of."""
    import platformdirs

    sources = sources_of(source, [source.parent, PACKAGES])
    sources |= {path for path in source.parent.iterdir() if path.suffix in C_SUFFIXES}
    home = (
        platformdirs.user_cache_path("fx") / "plugins" / _digest([source, name, change, sys.prefix])
    )
    version_folder = home / _digest([_settings(), *map(Path.read_bytes, sorted(sources))])
    in_package = Path(name.replace(".", "/") + sysconfig.get_config_var("EXT_SUFFIX"))
    binary = version_folder / in_package.name
    if not binary.exists():
        home.mkdir(parents=True, exist_ok=True)
        # Moved into place once whole, so that another fx never loads half a file.
        with tempfile.TemporaryDirectory(prefix=".", dir=home) as scratch:
            command: list[str | Path] = ["-m", __name__, source, name, json.dumps(change)]
            run_python(command, Path(scratch), f"{source} did not compile")
            for outdated in set(home.glob("[!.]*")) - {version_folder}:
                shutil.rmtree(outdated, ignore_errors=True)
            version_folder.mkdir(exist_ok=True)
            built = scratch / in_package
            remarks.path_beside(built).replace(remarks.path_beside(binary))
            with suppress(PermissionError):  # On Windows, if another fx has just loaded its own.
                built.replace(binary)
    return binary, sources


def _settings() -> list[object]:
    """All else that a binary depends on."""
    chosen = [os.environ.get(name) for name in VARIABLES]
    code = [Path(__file__).with_name(file).read_bytes() for file in ("extensions.py", "remarks.py")]
    tools = [version("Cython"), version("numpy"), sys.version]
    return [*chosen, *tools, build_info(), *code]


def _digest(parts: list[object]) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _compile(source: Path, name: str, change: Setting) -> None:
    """Into the current folder."""
    from Cython.Build import cythonize
    from setuptools import Extension, setup

    from fx.build.extensions import AVX2_FLAGS, DIRECTIVES, BuildExtensions

    folder = str(source.parent)
    # Directives are ASCII, so Latin-1 passes a file in any encoding through unharmed.
    text = source.read_bytes().removeprefix(codecs.BOM_UTF8).decode("latin-1")
    if (changed := change.applied_to(text)) != text:
        source = Path(source.name)
        source.write_bytes(changed.encode("latin-1"))
    (extension,) = cythonize(
        [Extension(name, [str(source)], include_dirs=[folder])],
        build_dir="generated",
        include_path=[folder, str(PACKAGES)],
        compiler_directives=DIRECTIVES
        | ({change.directive: change.value} if change.directive else {}),
        quiet=True,
    )
    extension.extra_compile_args += [*AVX2_FLAGS * uses_avx2(), *change.flags]
    setup(
        script_args=["--quiet", "build_ext", "--build-lib", "."],
        cmdclass={"build_ext": BuildExtensions},
        ext_modules=[extension],
    )


if __name__ == "__main__":
    _compile(Path(sys.argv[1]), sys.argv[2], Setting(*json.loads(sys.argv[3])))
