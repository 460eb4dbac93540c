"""How this build was compiled, and which of its vector widths this CPU can run."""

import importlib

from fx.core.compiler cimport COMPILER_VERSION


cdef extern from "fx_build.h":
    const bint FX_HAS_AVX2
    const char *FX_COMPILER_NAME
    const char *FX_FLAGS


def uses_avx2():
    return FX_HAS_AVX2


def load_kernels(name):
    """Import a module of hot loops, in its AVX2 build if the CPU can run that."""
    return importlib.import_module(name + "_avx2" * uses_avx2())


def build_info():
    return {
        "compiler": f"{FX_COMPILER_NAME.decode()} {COMPILER_VERSION.decode()}",
        "flags": FX_FLAGS.decode() + " -mavx2 -mfma" * uses_avx2(),
    }
