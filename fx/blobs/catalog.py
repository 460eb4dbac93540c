"""Every implementation of blobs, by name."""

from collections.abc import Iterator
from functools import partial

from fx import machine
from fx.blobs import numpy_kernel, python_kernel
from fx.blobs.charges import Charges
from fx.effect import Implementation

TECHNIQUES = {
    "direct": "a square root and a division per charge per pixel",
    "table": "a float table indexed by abs(dy) and abs(dx)",
    "fixed": "integers, from a table with mirrored rows",
}


def _built_in() -> Iterator[Implementation]:
    cython_rows = machine.load_kernels("fx.blobs.cython_rows")
    backends = {"python": python_kernel, "numpy": numpy_kernel, "cython": cython_rows}
    for backend, module in backends.items():
        for technique, summary in TECHNIQUES.items():
            name, kernel = f"{backend}-{technique}", getattr(module, technique.title())
            subpixel = technique == "direct"
            yield Implementation(name, summary, kernel, subpixel=subpixel)
            yield Implementation(
                f"{name}-interp",
                f"{technique} on even rows and columns, interpolated between",
                partial(kernel, stride=2),
                exact=False,
                subpixel=subpixel,
            )
    yield Implementation("cython-mirrored", "a float table with mirrored rows", cython_rows.Mirrored)


CATALOG = {implementation.name: implementation for implementation in _built_in()}


def fastest(charges: Charges) -> str:
    """The fastest exact implementation for these charges."""
    return "cython-direct" if charges.subpixel else "cython-fixed"
