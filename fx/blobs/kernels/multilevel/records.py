"""The implementations whose cost is not pixels times charges."""

from pathlib import Path

from fx.blobs import features
from fx.blobs.kernels import numpy_fft
from fx.blobs.kernels.multilevel import numpy_multilevel
from fx.core.cpu import load_kernels
from fx.core.implementation import Implementation

MULTILEVEL = "multilevel grids"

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
        source=Path(numpy_fft.__file__),
        parent="numpy-direct",
        change="Add up all the charges at once with a Fourier transform, however many there are.",
        features=features.WHOLE_PIXELS,
    ),
    Implementation(
        name="cython-multilevel",
        summary="near parts stamped, far parts upsampled from coarser grids",
        kernel=load_kernels("fx.blobs.kernels.multilevel.cython_multilevel").Multilevel,
        backend="cython",
        algorithm=MULTILEVEL,
        source=Path(__file__).with_name("cython_multilevel.pyx"),
        parent="cython-fixed",
        change="Compute every pixel only near each charge, and fill in the rest from coarse grids.",
        idea="algorithm",
        features=features.ALL,
    ),
]
