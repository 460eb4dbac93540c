"""Every implementation of blobs, by name."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from fx import machine
from fx.blobs import numpy_kernel, python_kernel
from fx.blobs.charges import Charges
from fx.blobs.tables import premultiplied_format
from fx.effect import Implementation

#: In pixels. Beyond this a table has left the cache, and no longer wins.
LARGEST_TABLE = 300_000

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
    yield Implementation(
        "cython-mirrored", "a float table with mirrored rows", cython_rows.Mirrored
    )
    yield Implementation(
        "cython-multilevel",
        "near parts stamped, far parts upsampled from coarser grids",
        machine.load_kernels("fx.blobs.cython_multilevel").Multilevel,
        subpixel=True,
    )


CATALOG = {implementation.name: implementation for implementation in _built_in()}


def fastest(charges: Charges) -> str:
    """The exact implementation that should take least time on these charges."""
    pixels, count = charges.width * charges.height, charges.count
    # Nanoseconds per frame and channel, fitted to measurements.
    near_part = 30 * math.sqrt(pixels * count) * (1 + 1.5 * charges.subpixel)
    costs = {
        "cython-multilevel": 1_000
        + 0.1 * pixels
        + near_part
        + count * min(2_500, 220 + pixels / 11),
        "cython-direct": pixels * (0.15 + 0.6 * count),
    }
    if not charges.subpixel and pixels <= LARGEST_TABLE:
        x, y = charges.x, charges.y
        covered = np.count_nonzero((x >= 0) & (x < charges.width) & (y >= 0) & (y < charges.height))
        beyond = 0.6 * pixels * (count - covered)
        costs["cython-mirrored"] = beyond + pixels * (0.22 + 0.1 * covered)
        if premultiplied_format(charges):
            costs["cython-fixed"] = beyond + pixels * max(0.11 + 0.032 * covered, 0.055 * covered)
    return min(costs, key=costs.__getitem__)
