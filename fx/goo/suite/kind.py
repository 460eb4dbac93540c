"""What the tools know of goo."""

from fx.core.kind import Kind, PluginBase, Sample
from fx.goo.drops import MAX_DROPS
from fx.goo.kernel import GooKernel
from fx.goo.suite.battery import BATTERY
from fx.goo.suite.catalog import CATALOG, FASTEST
from fx.goo.suite.judge import GooJudge

GOO = Kind(
    name="goo",
    catalog=CATALOG,
    unit="drops",
    most=MAX_DROPS,
    # A scene's drops cover the same share of the frame at any count.
    work=lambda pixels, count: pixels + 100 * count,
    hopeless_beyond={"python": 2e5, "numpy": 2e6},
    sample=Sample(frames=30, seconds=0.02),
    overwrites=False,
    judge=GooJudge,
    battery=BATTERY,
    describe_error=lambda levels: f"{levels:g} level" + "s" * (levels != 1),
    plugins=[
        PluginBase(GooKernel, "numpy-direct", CATALOG["numpy-direct"].features - {"subpixel"})
    ],
    showcase=("python-table", "numpy-table", FASTEST),
)
