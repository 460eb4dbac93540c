"""Compile the Cython modules. fx/build/extensions.py has the flags and the switches."""

import os
import re
import sys
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

# Running fx/__init__.py needs the binaries. Its build tools can be imported without running it.
sys.modules["fx"] = module_from_spec(spec_from_file_location("fx", "fx/__init__.py"))
BUILD = import_module("fx.build.extensions")
TWINS = BUILD.X86_64 and not BUILD.PLAIN_C
GENERATED = BUILD.GENERATED
# One copy of Cython's memoryview code serves most modules, which halves the build.
RUNTIME = "fx.core._cython_runtime"


def extensions() -> Iterator[Extension]:
    """One per .pyx file, and on x86-64 the kernels' AVX2 twins."""
    GENERATED.mkdir(parents=True, exist_ok=True)
    yield Extension(RUNTIME, [str(GENERATED / "_cython_runtime.c")])
    # The largest first, so that no core is left compiling one alone at the end.
    for source in sorted(Path("fx").rglob("*.pyx"), key=lambda path: -path.stat().st_size):
        name = ".".join(source.with_suffix("").parts)
        yield Extension(name, [str(source)])
        if TWINS and BUILD.has_twin(source):
            flags = list(BUILD.AVX2_FLAGS)
            yield Extension(name + BUILD.AVX2_SUFFIX, [twin_of(source)], extra_compile_args=flags)


def twin_of(source: Path) -> str:
    twin = GENERATED / source.with_stem(source.stem + BUILD.AVX2_SUFFIX)
    directives = re.findall(r"^# (?:distutils|cython):.*\n", source.read_text("utf-8"), re.M)
    text = "".join([*directives, f'include "{source.as_posix()}"\n'])
    if not twin.exists() or twin.read_text("utf-8") != text:
        twin.parent.mkdir(parents=True, exist_ok=True)
        twin.write_text(text, "utf-8")
    return str(twin)


def modules() -> list[Extension]:
    """A rung keeps its own runtime, as a plugin does, so that it ties with an unedited copy."""
    translate = partial(
        cythonize,
        build_dir=str(GENERATED),
        include_path=["."],
        compiler_directives=BUILD.DIRECTIVES,
        nthreads=BUILD.JOBS,
    )
    every = list(extensions())
    rungs = [each for each in every if ".ladder." in each.name and not BUILD.SANITIZE]
    others = [each for each in every if each not in rungs]
    return translate(others, shared_utility_qualified_name=RUNTIME) + translate(rungs)


if __name__ == "__main__":  # Cython's worker processes import this file too.
    # pip compiles in a folder that it throws away. `make` keeps its own, so it tells pip not to.
    setup(
        cmdclass={"build_ext": BUILD.BuildExtensions},
        ext_modules=[] if os.environ.get("FX_COMPILE_LATER") else modules(),
    )
