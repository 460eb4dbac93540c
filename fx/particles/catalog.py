"""Every implementation of particles, by name."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from fx.core.cpu import load_kernels
from fx.particles.kernels.ladder import records as ladder
from fx.particles.kernels.numpy_kernel import ParticleKernel
from fx.particles.kernels.python_kernel import PythonKernel
from fx.particles.kernels.sprites import records as sprites
from fx.particles.record import ParticleImplementation

KERNELS = Path(__file__).with_name("kernels")
TWO_PASSES = "move all, then draw all"
#: Number formats, by the type code that the array module and numpy share.
FORMATS = {"d": "float64", "f": "float32", "i": "16.16 fixed point"}
POOLS = {"static": "a pool taken once", "dynamic": "a pool that follows the live count"}
FASTEST = "cython-fixed-dynamic"


def _built_in() -> Iterator[ParticleImplementation]:
    tuned = load_kernels("fx.particles.kernels.tuned.cython_kernel").CythonKernel
    backends = {
        "python": (PythonKernel, "python_kernel.py", TWO_PASSES),
        "numpy": (ParticleKernel, "numpy_kernel.py", TWO_PASSES),
        "cython": (tuned, "tuned/points.pxd", "move and draw in one pass, sorted into bands"),
    }
    for backend, numbers, pool in product(backends, ("float", "fixed"), POOLS):
        code = "i" if numbers == "fixed" else "d" if backend == "python" else "f"
        kernel, file, algorithm = backends[backend]
        yield ParticleImplementation(
            name=f"{backend}-{numbers}-{pool}",
            summary=f"{FORMATS[code]}, in {POOLS[pool]}",
            kernel=kernel,
            backend=backend,
            algorithm=algorithm,
            source=KERNELS / file,
            code=code,
            dynamic=pool == "dynamic",
        )


def plugin_record(fixed: bool, **facts: Any) -> ParticleImplementation:
    facts = {"algorithm": TWO_PASSES} | facts
    return ParticleImplementation(**facts, code="i" if fixed else "f")


CATALOG = {record.name: record for record in [*_built_in(), *ladder.RECORDS, *sprites.RECORDS]}
#: The float64 result that implementations are held to. It is not in the race.
REFERENCE = replace(CATALOG["numpy-float-dynamic"], name="reference", code="d")
#: The one whose frames every other fixed-point implementation must match bit for bit.
FIXED_REFERENCE = "numpy-fixed-dynamic"
