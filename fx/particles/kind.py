"""What the tools know of particles."""

from fx.core.arguments import MAX_PARTICLES
from fx.core.kind import Kind
from fx.particles.catalog import CATALOG, plugin_record
from fx.particles.judge import ParticleJudge
from fx.particles.kernel import Kernel

PARTICLES = Kind(
    name="particles",
    catalog=CATALOG,
    unit="particles",
    most=MAX_PARTICLES,
    work=lambda pixels, count: count,
    hopeless_beyond={"python": 1e4, "numpy": 1e6},
    overwrites=False,
    judge=ParticleJudge,
    describe_error=lambda percent: f"{percent:.2f}%",
    plugin_base=Kernel,
    plugin_record=plugin_record,
    showcase=(
        *("python-fixed-dynamic", "numpy-fixed-dynamic"),
        *("cython-fixed-static", "cython-fixed-dynamic"),
    ),
)
