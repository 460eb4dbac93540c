"""What a pool holds through the life of the classic explosion."""

from fx.particles.system import Particles
from fx.scenery import create
from fx.scenery.scene import CLASSIC_SIZE

MOMENTS = [quarter / 4 for quarter in range(23)]
STAGES = ["idle", "peak", "drained"]


def explosion_bytes(impl: str) -> dict[float | str, int]:
    """`nbytes` at each of MOMENTS, in seconds, and at each of STAGES."""
    explosion, timeline = create("explosion", impl, threads=1), []
    for _ in MOMENTS:
        timeline.append(explosion.nbytes)
        explosion.step(MOMENTS[1])
    stages = [Particles(CLASSIC_SIZE, impl=impl).nbytes, max(timeline), timeline[-1]]
    return dict(zip([*MOMENTS, *STAGES], timeline + stages, strict=True))
