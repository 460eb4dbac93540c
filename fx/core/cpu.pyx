"""How this build was compiled, and which of its vector widths this CPU can run."""

import importlib


cdef extern from *:
    const bint FX_HAS_AVX2
    const char *FX_COMPILER
    const char *FX_FLAGS


def uses_avx2():
    return FX_HAS_AVX2


def load_kernels(name):
    """Import a module of hot loops, in its AVX2 build if the CPU can run that."""
    return importlib.import_module(name + "_avx2" * uses_avx2())


def build_info():
    return {
        "compiler": FX_COMPILER.decode(),
        "flags": FX_FLAGS.decode() + " -mavx2 -mfma" * uses_avx2(),
    }
