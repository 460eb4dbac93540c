"""The compiler's flags, for our kernels and a plugin's alike.

FX_OPENMP=0 builds without threads, FX_PLAIN_C=1 without GNU extensions, and FX_SANITIZE=1 with
bounds checks and sanitizers.
"""

import json
import os
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from setuptools import Extension
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError, LinkError

from fx.build import remarks

SANITIZE = os.environ.get("FX_SANITIZE") == "1"
PLAIN_C = os.environ.get("FX_PLAIN_C") == "1"
WINDOWS = sysconfig.get_platform().startswith("win")
#: On macOS one binary may hold code for both Arm and x86-64.
_TARGETS = os.environ.get("ARCHFLAGS") or sysconfig.get_platform()
UNIVERSAL = "universal2" in _TARGETS or ("x86_64" in _TARGETS and "arm64" in _TARGETS)
X86_64 = UNIVERSAL or "x86_64" in _TARGETS or "amd64" in _TARGETS

JOBS = os.process_cpu_count()
#: Where a checkout keeps the C that Cython writes.
GENERATED = Path("build", "cython-checked" if SANITIZE else "cython")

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
# It also sizes a vector loop by the widest type in it, which leaves the particles' 16-bit tests
# half empty. The same flag halves the speed of crowds of blobs.
CLANG_PARTICLE_FLAGS = ["-mllvm", "-force-vector-width=8"]
MSVC_FLAGS = ["/O2", "/fp:precise"]
SANITIZERS = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
DEBUGGING = ["-O1", "-g1"] if SANITIZE else ["-g0"]
# On Windows GCC aligns the stack to 16 bytes, and yet spills 32-byte vectors as if to 32.
AVX2_FLAGS = ["-mavx2", "-mfma"] + ["-Wa,-muse-unaligned-vector-move"] * WINDOWS
if UNIVERSAL:
    AVX2_FLAGS = [word for flag in AVX2_FLAGS for word in ("-Xarch_x86_64", flag)]
AVX2_SUFFIX = "_avx2"

ASK_FOR_AVX2 = """\
#ifdef __x86_64__
#define FX_HAS_AVX2 (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
#else
#define FX_HAS_AVX2 0
#endif
"""
MOST_THREADS = "omp_get_max_threads()"


def has_twin(source: Path) -> bool:
    """Whether a .pyx is compiled again with AVX2 on x86-64: each kernel is that none cimports."""
    return "kernels" in source.parts and not source.with_suffix(".pxd").exists()


class BuildExtensions(build_ext):
    """Asks the compiler what it can do, and tells the modules through `fx_build.h`.

    It saves the compiler's remarks on each module beside the binary.
    """

    compiler: Any
    extensions: list[Extension]

    def build_extensions(self) -> None:
        msvc = self.compiler.compiler_type == "msvc"
        openmp = ["/openmp" if msvc else "-fopenmp"]
        threads = os.environ.get("FX_OPENMP") != "0"
        if not (threads and self.compiles("#include <omp.h>", MOST_THREADS, openmp)):
            openmp = []
        clang = not msvc and self.is_clang()
        linked = [] if msvc else openmp + SANITIZERS * SANITIZE
        flags = MSVC_FLAGS + openmp if msvc else GNU_FLAGS + linked + CLANG_FLAGS * clang
        reporting = remarks.CLANG_FLAGS if clang else remarks.GCC_FLAGS
        twins = [each for each in self.extensions if each.name.endswith(AVX2_SUFFIX)]
        avx2 = bool(twins) and not msvc and self.compiles(ASK_FOR_AVX2, "FX_HAS_AVX2", AVX2_FLAGS)
        if not avx2:
            self.extensions = [each for each in self.extensions if each not in twins]
        name = "msvc" if msvc else Path(self.compiler.compiler_so[0]).name
        flags += ["-DFX_PLAIN_C"] * PLAIN_C
        header = self.write_header(
            f"#define FX_MOST_THREADS {MOST_THREADS if openmp else 1}\n",
            ASK_FOR_AVX2 if avx2 else "#define FX_HAS_AVX2 0\n",
            f"#define FX_COMPILER_NAME {json.dumps(name)}\n",
            f"#define FX_FLAGS {json.dumps(' '.join(flags))}\n",
        )
        for extension in self.extensions:
            # A module's own flags are GNU ones, and come last so that they override ours.
            own = [] if msvc else [*DEBUGGING, *reporting, *extension.extra_compile_args]
            if clang and extension.name.startswith("fx.particles."):
                own += CLANG_PARTICLE_FLAGS
            extension.extra_compile_args = flags + own
            extension.extra_link_args = extension.extra_link_args + linked
            extension.include_dirs = [*extension.include_dirs, np.get_include(), str(header.parent)]
            extension.depends = [*extension.depends, str(header)]
            binary = Path(self.get_ext_fullpath(extension.name))
            if not remarks.path_beside(binary).exists():
                binary.unlink(missing_ok=True)  # Only compiling it again gives its remarks.
        self.parallel = self.parallel or JOBS
        self.compiler.call = partial(self.call_keeping_remarks, self.compiler.call)
        super().build_extensions()

    def call_keeping_remarks(
        self, call: Callable[..., None], command: list[str], **options: Any
    ) -> None:
        """Run the compiler or the linker, and show only its warnings unless it fails."""
        with tempfile.TemporaryFile("w+", errors="replace") as errors:
            try:
                call(command, stderr=errors, **options)
            except subprocess.CalledProcessError:
                errors.seek(0)
                sys.stderr.write(errors.read())
                raise
            errors.seek(0)
            output = errors.read()
        sys.stderr.writelines(remarks.warnings_in(output))
        words = {word.removeprefix("/Tc").removeprefix("/Tp") for word in command}  # MSVC's
        for extension in self.extensions:
            if (c_file := os.fspath(next(iter(extension.sources)))) in words:
                binary = Path(self.get_ext_fullpath(extension.name))
                binary.parent.mkdir(parents=True, exist_ok=True)
                remarks.save(remarks.gather(Path(c_file), output), binary)

    def copy_extensions_to_source(self) -> None:
        super().copy_extensions_to_source()
        for extension in self.extensions:
            saved = remarks.path_beside(Path(self.get_ext_fullpath(extension.name)))
            built = Path(self.build_lib, *extension.name.split(".")).with_name(saved.name)
            self.copy_file(str(built), str(saved))

    def is_clang(self) -> bool:
        """By its version, since on macOS `cc` and `gcc` are Clang too."""
        return b"clang" in subprocess.check_output([*self.compiler.compiler_so, "--version"])

    def write_header(self, *lines: str) -> Path:
        """Touched only by a change of settings, which then rebuilds every module."""
        header = Path(self.build_temp, "fx_build.h")
        text = "".join(lines)
        if not header.exists() or header.read_text("utf-8") != text:
            header.parent.mkdir(parents=True, exist_ok=True)
            header.write_text(text, "utf-8")
        return header

    def compiles(self, preamble: str, expression: str, flags: list[str]) -> bool:
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "probe.c")
            source.write_text(f"{preamble}\nint main(void) {{ return {expression}; }}\n")
            try:
                objects = self.compiler.compile([str(source)], folder, extra_postargs=flags)
                self.compiler.link_executable(objects, "probe", folder, extra_postargs=flags)
            except CompileError, LinkError:
                return False
        return True
