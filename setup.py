"""Compile the Cython modules. FX_OPENMP=0 builds without threads, FX_SANITIZE=1 with checks."""

import os
import re
import runpy
import sysconfig
import tempfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError, LinkError

SANITIZE = os.environ.get("FX_SANITIZE") == "1"
X86_64 = sysconfig.get_platform().endswith("x86_64")
HAS_AVX2 = '(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))'
GENERATED = Path("build", "cython-checked" if SANITIZE else "cython")

SHARED = SimpleNamespace(**runpy.run_path("fx/build/flags.py"))
FLAGS = SHARED.FLAGS
# One copy of Cython's memoryview code serves every module, which halves the build.
RUNTIME = "fx.core._cython_runtime"
CHECKS = {"boundscheck": True, "initializedcheck": True, "show_performance_hints": False}
SANITIZERS = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
OPENMP_PROBE = "#include <omp.h>\nint main(void) { return omp_get_max_threads() < 1; }\n"


def extensions() -> list[Extension]:
    """One per .pyx file, and on x86-64 an AVX2 twin of each kernel that none cimports."""
    GENERATED.mkdir(parents=True, exist_ok=True)
    found = [Extension(RUNTIME, [str(GENERATED / "_cython_runtime.c")])]
    for source in sorted(Path("fx").rglob("*.pyx")):
        name = ".".join(source.with_suffix("").parts)
        found.append(Extension(name, [str(source)]))
        if X86_64 and "kernels" in source.parts and not source.with_suffix(".pxd").exists():
            twin = GENERATED / source.with_stem(f"{source.stem}_avx2")
            directives = re.findall(r"^# distutils:.*\n", source.read_text(), re.MULTILINE)
            text = "".join([*directives, f'include "{source.as_posix()}"\n'])
            if not twin.exists() or twin.read_text() != text:
                twin.parent.mkdir(parents=True, exist_ok=True)
                twin.write_text(text)
            found.append(
                Extension(f"{name}_avx2", [str(twin)], extra_compile_args=[*SHARED.AVX2_FLAGS])
            )
    return found


class BuildExtensions(build_ext):
    def build_extensions(self) -> None:
        openmp = os.environ.get("FX_OPENMP") != "0" and self.has_openmp()
        shared = ["-fopenmp"] * openmp + SANITIZERS * SANITIZE
        for extension in self.extensions:
            # First, so that a module's own flags override these.
            extension.extra_compile_args[:0] = [*FLAGS, *shared, "-g1" if SANITIZE else "-g0"]
            extension.extra_link_args += shared
            extension.include_dirs.append(np.get_include())
            extension.define_macros += [
                ("FX_MOST_THREADS", "omp_get_max_threads()" if openmp else "1"),
                ("FX_HAS_AVX2", HAS_AVX2 if X86_64 else "0"),
                ("FX_COMPILER", f'"{Path(self.compiler.compiler_so[0]).name} " __VERSION__'),
                ("FX_FLAGS", f'"{" ".join(FLAGS + shared)}"'),
            ]
        self.parallel = self.parallel or os.cpu_count()
        super().build_extensions()

    def has_openmp(self) -> bool:
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "probe.c")
            source.write_text(OPENMP_PROBE)
            try:
                objects = self.compiler.compile([str(source)], folder, extra_postargs=["-fopenmp"])
                self.compiler.link_executable(objects, "probe", folder, extra_postargs=["-fopenmp"])
            except (CompileError, LinkError):
                return False
        return True


setup(
    cmdclass={"build_ext": BuildExtensions},
    ext_modules=cythonize(
        extensions(),
        build_dir=str(GENERATED),
        include_path=["."],
        shared_utility_qualified_name=RUNTIME,
        compiler_directives=SHARED.DIRECTIVES | (CHECKS if SANITIZE else {}),
    ),
)
