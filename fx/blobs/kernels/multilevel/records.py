"""The implementations whose cost is not pixels times charges."""

from functools import partial
from pathlib import Path

from fx.blobs import features
from fx.blobs.kernels import numpy_fft
from fx.blobs.kernels.multilevel import numpy_multilevel
from fx.core.cpu import load_kernels
from fx.core.implementation import Implementation

MULTILEVEL = "multilevel grids"

_Multilevel = load_kernels(f"{__package__}.cython_multilevel").Multilevel
_compiled = partial(Implementation, backend="cython", algorithm=MULTILEVEL, features=features.ALL)

RECORDS = [
    Implementation(
        name="numpy-multilevel",
        summary="near parts stamped, far parts interpolated from one coarse grid",
        kernel=numpy_multilevel.Multilevel,
        backend="numpy",
        algorithm=MULTILEVEL,
        source=Path(numpy_multilevel.__file__),
        parent="numpy-direct",
        change="Compute every pixel only near each charge, and fill in the rest from one grid.",
        idea="algorithm",
        features=features.ALL,
    ),
    Implementation(
        name="numpy-fft",
        summary="the charges convolved with 1/r, by fast Fourier transform",
        kernel=numpy_fft.Convolution,
        backend="numpy",
        algorithm="convolution by FFT",
        idea="algorithm",
        source=Path(numpy_fft.__file__),
        parent="numpy-direct",
        change="Add up all the charges at once with a Fourier transform, however many there are.",
        features=features.WHOLE_PIXELS,
    ),
    _compiled(
        name="cython-multilevel-floats",
        summary="near parts stamped in floats, far parts upsampled from coarser grids",
        kernel=partial(_Multilevel, patches=False),
        source=Path(__file__).with_name("cython_multilevel.pyx"),
        parent="cython-fixed",
        change="Compute every pixel only near each charge, and fill in the rest from coarse grids.",
        idea="algorithm",
    ),
    _compiled(
        name="cython-multilevel",
        summary="near parts added as 16-bit patches, far parts upsampled from coarser grids",
        kernel=_Multilevel,
        source=Path(__file__).with_name("cython_multilevel.pyx"),
        parent="cython-multilevel-floats",
        change="Add the near parts in 16 bits, while each tile is in registers.",
        chooses=(
            "fx/blobs/kernels/multilevel/tiles.pxd:draw_tiles",
            "fx/blobs/kernels/multilevel/cython_cells.pyx:redo_in_floats",
        ),
    ),
    _compiled(
        name="cython-two-level",
        summary="near parts added as 16-bit patches, far parts summed on one grid from a table",
        kernel=load_kernels(f"{__package__}.cython_two_level").TwoLevel,
        source=Path(__file__).with_name("cython_two_level.pyx"),
        parent="cython-multilevel",
        change="Look the far parts up in a table, instead of computing them on a stack of grids.",
        chooses=("FarParts.sum_row",),
        features=features.WHOLE_PIXELS,
    ),
]
