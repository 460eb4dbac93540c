"""What the tools know of blobs."""

import math

from fx.blobs.kernel import BlobKernel
from fx.blobs.kernels.ladder.records import CALLING_PYTHON
from fx.blobs.suite.battery import BATTERY
from fx.blobs.suite.catalog import CATALOG, PLUGIN_FEATURES
from fx.blobs.suite.judge import BlobJudge
from fx.core.arguments import MAX_CHARGES
from fx.core.kind import Kind, PluginBase, Sample

#: The short rungs are there to be compared on the small workloads.
RUNGS = [name for name, record in CATALOG.items() if hasattr(record.kernel, "rung")]
HOPELESS_BEYOND = {
    "python": 3e6,
    "numpy": 2e8,
    **dict.fromkeys(("cython", "numba", "plugin"), 3e9),
    **dict.fromkeys(RUNGS, 2e8),
    **dict.fromkeys(CALLING_PYTHON, 1e6),
    # These do not visit every charge at every pixel.
    "numpy-multilevel": 1e10,
    **dict.fromkeys(("numpy-fft", "cython-multilevel-floats", "cython-multilevel"), math.inf),
}

BLOBS = Kind(
    name="blobs",
    catalog=CATALOG,
    unit="charges",
    most=MAX_CHARGES,
    work=lambda pixels, count: pixels * count,
    hopeless_beyond=HOPELESS_BEYOND,
    # About one orbit. Its frames all cost alike, so a few of them will do.
    sample=Sample(frames=120, seconds=0.005),
    overwrites=True,
    judge=BlobJudge,
    battery=BATTERY,
    describe_error=lambda levels: f"{levels:g} level" + "s" * (levels != 1),
    plugins=[PluginBase(BlobKernel, "numpy-direct", PLUGIN_FEATURES)],
    showcase=("python-fixed", "numpy-fixed", "cython-fixed"),
)
