"""Every implementation of particles, by name."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from fx import machine
from fx.effect import Implementation
from fx.particles.numpy_kernel import ParticleKernel
from fx.particles.python_kernel import PythonKernel

#: Number formats, by the type code that the array module and numpy share.
FORMATS = {"d": "float64", "f": "float32", "i": "16.16 fixed point"}
POOLS = {"static": "a pool taken once", "dynamic": "a pool that follows the live count"}
FASTEST = "cython-fixed-dynamic"


@dataclass(frozen=True)
class ParticleImplementation(Implementation):
    code: str = "f"
    dynamic: bool = True


def _built_in() -> Iterator[ParticleImplementation]:
    cython_kernel = machine.load_kernels("fx.particles.cython_kernel").CythonKernel
    backends = {"python": PythonKernel, "numpy": ParticleKernel, "cython": cython_kernel}
    for backend, numbers, pool in product(backends, ("float", "fixed"), POOLS):
        code = "i" if numbers == "fixed" else "d" if backend == "python" else "f"
        yield ParticleImplementation(
            f"{backend}-{numbers}-{pool}",
            f"{FORMATS[code]}, in {POOLS[pool]}",
            backends[backend],
            code=code,
            dynamic=pool == "dynamic",
        )


CATALOG = {implementation.name: implementation for implementation in _built_in()}
#: The float64 result that implementations are held to. It is not in the race.
REFERENCE = ParticleImplementation("reference", FORMATS["d"], ParticleKernel, code="d")
#: The one whose frames every other fixed-point implementation must match bit for bit.
FIXED_REFERENCE = "numpy-fixed-dynamic"
