"""The implementations in this folder."""

from pathlib import Path
from typing import Any

from fx.core.cpu import load_kernels
from fx.particles.kernels.ladder.rung1_objects import Objects
from fx.particles.record import ParticleImplementation

#: What the suite's scenes use, and what shared code does for any kernel. A struct also has room
#: to say that its particle has come to rest.
FEATURES = frozenset({"gravity", "floor", "walls", "fields", "one-way"})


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
        "rung1_objects.py",
        summary="a list of objects, as tutorials write it",
        backend="python",
        code="d",
        layout="objects",
    ),
    _compiled(
        "rung2_classic",
        "Classic",
        summary="a fixed array of structs, a flag for the dead, and putpixel",
        parent="python-objects",
        change="Compile it, with a fixed array of C structs for the list of objects.",
        idea="compiling",
        layout="structs",
        pool="ring",
    ),
    _compiled(
        "rung3_typed_store",
        "TypedStore",
        summary="a fixed array of structs, and a typed store",
        parent="cython-classic",
        change="Write each pixel as one 32-bit number, instead of copying its bytes with memcpy.",
        layout="structs",
        pool="ring",
    ),
    _compiled(
        "rung4_columns",
        "Columns",
        summary="a fixed array for each field",
        parent="cython-typed-store",
        change="Keep an array for each field, instead of one array of whole particles.",
        pool="ring",
    ),
    _compiled(
        "rung5_squeezed",
        "Squeezed",
        summary="an array for each field, with the dead squeezed out",
        parent="cython-columns",
        change="Squeeze out the dead now and then, instead of visiting every slot on every frame.",
        pool="static",
    ),
    _compiled(
        "rung6_plain_fixed",
        "PlainFixed",
        summary="16.16 fixed point, one particle at a time",
        parent="cython-squeezed",
        change="Hold positions and velocities as integers, in 65,536ths of a pixel.",
        idea="fixed point",
        code="i",
        pool="static",
    ),
]
