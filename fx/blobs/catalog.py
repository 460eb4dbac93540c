"""Every implementation of blobs, by name."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from fx.blobs.kernels import numpy_rows, python_rows
from fx.blobs.kernels.multilevel import records as multilevel
from fx.core.cpu import load_kernels
from fx.core.implementation import Implementation

KERNELS = Path(__file__).with_name("kernels")
PER_PIXEL = "every charge at every pixel"
COMMON = frozenset({"truecolor"})
TECHNIQUES = {
    "direct": "a square root and a division per charge per pixel",
    "table": "a float table indexed by abs(dy) and abs(dx)",
    "fixed": "integers, from a table with mirrored rows",
}


def _built_in() -> Iterator[Implementation]:
    cython_rows = load_kernels("fx.blobs.kernels.cython_rows")
    backends = {
        "python": (python_rows, "python_rows.py"),
        "numpy": (numpy_rows, "numpy_rows.py"),
        "cython": (cython_rows, "cython_rows.pyx"),
    }
    for backend, (module, file) in backends.items():
        record = partial(
            Implementation, backend=backend, algorithm=PER_PIXEL, source=KERNELS / file
        )
        for technique, summary in TECHNIQUES.items():
            name, kernel = f"{backend}-{technique}", getattr(module, technique.title())
            features = COMMON | {"subpixel"} if technique == "direct" else COMMON
            yield record(name=name, summary=summary, kernel=kernel, features=features)
            yield record(
                name=f"{name}-interp",
                summary=f"{technique} on even rows and columns, interpolated between",
                kernel=partial(kernel, stride=2),
                exact=False,
                parent=name,
                change="Compute even rows and columns only, and interpolate between them.",
                idea="interpolation",
                features=features,
            )
    yield record(
        name="cython-mirrored",
        summary="a float table with mirrored rows",
        kernel=cython_rows.Mirrored,
        features=COMMON,
    )


def plugin_record(fixed: bool, **facts: Any) -> Implementation:
    facts = {"features": COMMON, "algorithm": PER_PIXEL} | facts
    return Implementation(**facts)


CATALOG = {record.name: record for record in [*_built_in(), *multilevel.RECORDS]}
