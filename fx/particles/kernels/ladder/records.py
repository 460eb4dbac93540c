"""The short rungs, from plain Python upward."""

from pathlib import Path
from typing import Any

from fx.core.cpu import load_kernels
from fx.particles.kernels.ladder.rung01_objects import Objects
from fx.particles.kernels.ladder.rung11_inline import Inline
from fx.particles.record import ParticleImplementation

#: The features that the suite's scenes use, or that the engine provides for any kernel. The rungs
#: with structs also have a field that marks a particle at rest, so they can do "stick".
FEATURES = frozenset({"gravity", "floor", "walls", "fields", "one-way"})
#: The most particles that are worth racing, for the compiled rungs that keep an object for each.
MOST_OBJECTS = {"cython-objects": 1e4, "cython-cdef-class": 1e4, "cython-typed-objects": 1e5}


def _record(kernel: Any, file: str, **facts: Any) -> ParticleImplementation:
    return ParticleImplementation(
        name=kernel.rung,
        kernel=kernel,
        algorithm="move all, then draw all",
        source=Path(__file__).with_name(file),
        features=FEATURES | {"stick"} if facts.get("layout") == "structs" else FEATURES,
        **facts,
    )


def _compiled(stem: str, kernel: str, **facts: Any) -> ParticleImplementation:
    module = load_kernels(f"{__package__}.{stem}")
    return _record(getattr(module, kernel), f"{stem}.pyx", backend="cython", **facts)


RECORDS = [
    _record(
        Objects,
        "rung01_objects.py",
        summary="a list of objects, as tutorials write it",
        backend="python",
        code="d",
        layout="objects",
    ),
    _compiled(
        "rung02_compiled",
        "Objects",
        summary="the list of Python objects, compiled unchanged",
        parent="python-objects",
        change="Compile the same code with Cython.",
        idea="compiling",
        code="d",
        layout="objects",
    ),
    _compiled(
        "rung03_cdef_class",
        "CdefClass",
        summary="a list of cdef class objects, which still use Python's numbers and arrays",
        parent="cython-objects",
        change="Make the particle a cdef class, with C fields and C methods.",
        idea="compiling",
        code="d",
        layout="objects",
    ),
    _compiled(
        "rung04_typed_objects",
        "TypedObjects",
        summary="a list of cdef class objects, with C types for everything else",
        parent="cython-cdef-class",
        change="Give everything else a C type, so that no number is a Python object.",
        idea="compiling",
        code="d",
        layout="objects",
    ),
    _compiled(
        "rung05_classic",
        "Classic",
        summary="a fixed array of structs, a flag for the dead, and putpixel",
        parent="cython-typed-objects",
        change="Keep one fixed array of C structs, instead of a list of objects.",
        idea="compiling",
        layout="structs",
        pool="ring",
    ),
    _compiled(
        "rung06_typed_store",
        "TypedStore",
        summary="a fixed array of structs, and a typed store",
        parent="cython-classic",
        change="Store each pixel as one 32-bit number, instead of copying its bytes with memcpy.",
        layout="structs",
        pool="ring",
    ),
    _compiled(
        "rung07_columns",
        "Columns",
        summary="a fixed array for each field",
        parent="cython-typed-store",
        change="Keep an array for each field, instead of one array of whole particles.",
        pool="ring",
    ),
    _compiled(
        "rung08_two_runs",
        "TwoRuns",
        summary="a fixed array for each field, drawn in two runs",
        parent="cython-columns",
        change="Draw the ring in two plain runs, instead of wrapping every index.",
        pool="ring",
    ),
    _compiled(
        "rung09_squeezed",
        "Squeezed",
        summary="an array for each field, with the dead squeezed out",
        parent="cython-two-runs",
        change="Squeeze out the dead now and then, instead of visiting every slot on every frame.",
        pool="static",
    ),
    _compiled(
        "rung10_plain_fixed",
        "PlainFixed",
        summary="16.16 fixed point, one particle at a time",
        parent="cython-squeezed",
        change="Use fixed point, with positions and velocities in 65,536ths of a pixel.",
        idea="fixed point",
        code="i",
        pool="static",
    ),
    _record(
        Inline,
        "rung11_inline.py",
        summary="a list of objects, updated in one loop",
        parent="python-objects",
        change="Write the update out in the loop, instead of calling a method for each particle.",
        backend="python",
        code="d",
        layout="objects",
    ),
]
