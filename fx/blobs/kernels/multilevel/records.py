"""The implementations whose cost is not pixels times charges."""

from pathlib import Path

from fx.core.cpu import load_kernels
from fx.core.implementation import Implementation

RECORDS = [
    Implementation(
        name="cython-multilevel",
        summary="near parts stamped, far parts upsampled from coarser grids",
        kernel=load_kernels("fx.blobs.kernels.multilevel.cython_multilevel").Multilevel,
        backend="cython",
        algorithm="multilevel grids",
        source=Path(__file__).with_name("cython_multilevel.pyx"),
        parent="cython-fixed",
        change="Stamp each charge's near part, and upsample the rest from coarser grids.",
        idea="algorithm",
        features=frozenset({"truecolor", "subpixel"}),
    )
]
