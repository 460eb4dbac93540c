"""What the records of the kernels that add every charge at every pixel have in common."""

from dataclasses import replace
from functools import partial

from fx.blobs.features import WHOLE_PIXELS
from fx.core.implementation import Implementation

EVERY_CHARGE = "every charge at every pixel"
#: By backend, the functions that a stride of 2 chooses.
INTERPOLATING = {
    "python": ("PythonKernel.fill", "PythonKernel.interpolate"),
    "numpy": ("NumpyKernel.fill", "interpolate"),
    "cython": ("fx/blobs/kernels/rows/row_kernel.pyx:interpolate_strip",),
}

record = partial(Implementation, algorithm=EVERY_CHARGE, features=WHOLE_PIXELS)


def with_interpolation(exact: Implementation) -> list[Implementation]:
    """An implementation whose kernel takes a `stride`, and its `-interp` child."""
    child = replace(
        exact,
        name=f"{exact.name}-interp",
        summary=f"{exact.summary}, on even rows and columns only",
        kernel=partial(exact.kernel, stride=2),
        algorithm="every charge at a quarter of the pixels",
        exact=False,
        parent=exact.name,
        change="Compute even rows and columns only, and interpolate between them.",
        idea="interpolation",
        chooses=INTERPOLATING[exact.backend],
    )
    return [exact, child]
