"""What the tools know of blobs."""

from fx.blobs.catalog import CATALOG, plugin_record
from fx.blobs.judge import BlobJudge
from fx.blobs.kernel import BlobKernel
from fx.core.arguments import MAX_CHARGES
from fx.core.kind import Kind

BLOBS = Kind(
    name="blobs",
    catalog=CATALOG,
    unit="charges",
    most=MAX_CHARGES,
    work=lambda pixels, count: pixels * count,
    hopeless_beyond={"python": 3e6, "numpy": 2e8},
    overwrites=True,
    judge=BlobJudge,
    describe_error=lambda levels: f"{levels:g} level" + "s" * (levels != 1),
    plugin_base=BlobKernel,
    plugin_record=plugin_record,
    showcase=("python-fixed", "numpy-fixed", "cython-fixed"),
)
