"""The compiler's flags, for our kernels and a plugin's alike. setup.py runs this before fx exists.

FX_OPENMP=0 builds without threads, FX_PLAIN_C=1 without GNU extensions, and FX_SANITIZE=1 with
bounds checks and sanitizers.
"""

import json
import os
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from setuptools import Extension
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError, LinkError

SANITIZE = os.environ.get("FX_SANITIZE") == "1"
PLAIN_C = os.environ.get("FX_PLAIN_C") == "1"
WINDOWS = sysconfig.get_platform().startswith("win")

DIRECTIVES = {
    "language_level": 3,
    "boundscheck": SANITIZE,
    "initializedcheck": SANITIZE,
    "show_performance_hints": not SANITIZE,
    "wraparound": False,
    "cdivision": True,
    "auto_pickle": False,
    "autotestdict": False,
    "freethreading_compatible": True,
}

# These let sqrt and selects vectorise while results stay the same on every CPU. -ffast-math would
# flush subnormals in the whole process, and -march=native would crash on older machines.
GNU_FLAGS = [
    "-O3",
    "-fno-math-errno",
    "-fno-trapping-math",
    "-ffp-contract=off",
    "-fno-strict-aliasing",
    "-fwrapv",
]
# Clang leaves larger `inline` functions as calls. A struct that is passed to one then stays in
# memory, and the constants in it no longer specialise the particles' loops.
CLANG_FLAGS = ["-mllvm", "-inlinehint-threshold=3000"]
MSVC_FLAGS = ["/O2", "/fp:precise"]
SANITIZERS = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
DEBUGGING = ["-O1", "-g1"] if SANITIZE else ["-g0"]
# On Windows GCC aligns the stack to 16 bytes, and yet spills 32-byte vectors as if to 32.
AVX2_FLAGS = ["-mavx2", "-mfma"] + ["-Wa,-muse-unaligned-vector-move"] * WINDOWS
AVX2_SUFFIX = "_avx2"

HAS_AVX2 = '(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))'
MOST_THREADS = "omp_get_max_threads()"


class BuildExtensions(build_ext):
    """Asks the compiler what it can do, and tells the modules through `fx_build.h`."""

    compiler: Any
    extensions: list[Extension]

    def build_extensions(self) -> None:
        msvc = self.compiler.compiler_type == "msvc"
        openmp = ["/openmp" if msvc else "-fopenmp"]
        if os.environ.get("FX_OPENMP") == "0" or not self.compiles(MOST_THREADS, openmp, "omp.h"):
            openmp = []
        linked = [] if msvc else openmp + SANITIZERS * SANITIZE
        flags = MSVC_FLAGS + openmp if msvc else GNU_FLAGS + linked + self.clang_flags()
        twins = [each for each in self.extensions if each.name.endswith(AVX2_SUFFIX)]
        avx2 = bool(twins) and self.compiles(HAS_AVX2, AVX2_FLAGS, "stddef.h")
        if not avx2:
            self.extensions = [each for each in self.extensions if each not in twins]
        header = self.write_header(
            FX_MOST_THREADS=MOST_THREADS if openmp else "1",
            FX_HAS_AVX2=HAS_AVX2 if avx2 else "0",
            FX_COMPILER_NAME=json.dumps(
                "msvc" if msvc else Path(self.compiler.compiler_so[0]).name
            ),
            FX_FLAGS=json.dumps(" ".join(flags + ["-DFX_PLAIN_C"] * PLAIN_C)),
        )
        for extension in self.extensions:
            # A module's own flags are GNU ones, and come last so that they override ours.
            own = [] if msvc else [*DEBUGGING, *extension.extra_compile_args]
            extension.extra_compile_args = flags + own + ["-DFX_PLAIN_C"] * PLAIN_C
            extension.extra_link_args = extension.extra_link_args + linked
            extension.include_dirs = [*extension.include_dirs, np.get_include(), str(header.parent)]
            extension.depends = [*extension.depends, str(header)]
        self.parallel = self.parallel or os.cpu_count()
        super().build_extensions()

    def clang_flags(self) -> list[str]:
        """By its version, since on macOS `cc` and `gcc` are Clang too."""
        version = subprocess.check_output([*self.compiler.compiler_so, "--version"])
        return CLANG_FLAGS if b"clang" in version else []

    def write_header(self, **macros: str) -> Path:
        """Touched only by a change of settings, which then rebuilds every module."""
        header = Path(self.build_temp, "fx_build.h")
        text = "".join(f"#define {name} {value}\n" for name, value in macros.items())
        if not header.exists() or header.read_text("utf-8") != text:
            header.parent.mkdir(parents=True, exist_ok=True)
            header.write_text(text, "utf-8")
        return header

    def compiles(self, expression: str, flags: list[str], include: str) -> bool:
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "probe.c")
            source.write_text(f"#include <{include}>\nint main(void) {{ return {expression}; }}\n")
            try:
                objects = self.compiler.compile([str(source)], folder, extra_postargs=flags)
                self.compiler.link_executable(objects, "probe", folder, extra_postargs=flags)
            except CompileError, LinkError:
                return False
        return True
