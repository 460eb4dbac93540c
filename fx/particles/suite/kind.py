"""What the tools know of particles."""

from typing import Any

from fx.core import arguments
from fx.core.kind import Kind, PluginBase, Sample
from fx.particles.features import ALL_FEATURES, PLUGIN_FEATURES
from fx.particles.kernel import Kernel
from fx.particles.kernels.ladder.records import MOST_OBJECTS
from fx.particles.looks.battery import LOOKS_BATTERY
from fx.particles.looks.painter import Painter
from fx.particles.looks.timeline import keep_apart
from fx.particles.suite.battery import BATTERY
from fx.particles.suite.catalog import CATALOG, POOLS
from fx.particles.suite.judge import ParticleJudge


def _storage(fixed: bool | None, pool: str | None) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    if fixed is not None:
        fields["code"] = "i" if fixed else "f"
    if pool is not None:
        fields["pool"] = arguments.choice("pool", pool, POOLS)
    return fields


PARTICLES = Kind(
    name="particles",
    catalog=CATALOG,
    unit="particles",
    most=arguments.MAX_PARTICLES,
    work=lambda pixels, count: count,
    heavier={"looks": 50},
    own_ladders=frozenset({"looks"}),
    hopeless_beyond={"python": 1e4, "numpy": 1e6, "python-sprites": 1e5, **MOST_OBJECTS},
    # Enough frames to include a compaction of the pool.
    sample=Sample(frames=30, seconds=0.1),
    overwrites=False,
    judge=ParticleJudge,
    battery=[*BATTERY, *LOOKS_BATTERY],
    describe_error=lambda percent: f"{percent:.2f}%",
    plugins=[
        PluginBase(Kernel, "numpy-float-dynamic", PLUGIN_FEATURES, facts={"refines": False}),
        PluginBase(Painter, "cython-sprites", ALL_FEATURES, field="painter"),
    ],
    plugin_storage=_storage,
    keep_apart=keep_apart,
    showcase=(
        *("python-fixed-dynamic", "numpy-fixed-dynamic"),
        *("cython-fixed-static", "cython-fixed-dynamic"),
        *("numpy-sprites", "cython-sprites", "cython-sprites-compact"),
    ),
)
