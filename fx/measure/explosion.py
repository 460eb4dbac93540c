"""The classic explosion from burst to death: what its frames cost, and what its pool holds."""

from collections.abc import Iterator
from functools import cache, partial

from fx.core.kind import Sample
from fx.measure.referee import Referee
from fx.measure.results import Measurement
from fx.measure.timing import Trial
from fx.measure.workloads import Workload
from fx.particles.system import Particles

WORKLOAD = Workload.of("explosion")
#: Seconds after the burst. The last are after the last death.
MOMENTS = [quarter / 4 for quarter in range(23)]
STAGES = ["idle", "peak", "drained"]
QUARTER = Sample(frames=15, seconds=0.02)


def measure(impl: str) -> Iterator[Measurement]:
    """At each of MOMENTS, the bytes that its pool holds and then the seconds that a frame takes."""
    record = partial(Measurement, impl=impl)
    trial = Trial(WORKLOAD, impl, referee=_referee(), length=QUARTER, lead_in=0)
    for moment in MOMENTS:
        yield record(metric="explosion", workload=str(moment), value=trial.effect.nbytes)
        yield record(metric="lifetime", workload=str(moment), value=trial.sample())


def measure_pool(impl: str) -> Iterator[Measurement]:
    """The bytes that its pool holds at each of STAGES."""
    particles, target = WORKLOAD.create(impl), WORKLOAD.blank_frame()
    held = []
    for _ in MOMENTS:
        held.append(particles.nbytes)
        particles.step(MOMENTS[1])
        particles.draw(target)
    idle = Particles(WORKLOAD.size, impl=impl).nbytes
    for stage, nbytes in zip(STAGES, (idle, max(held), held[-1]), strict=True):
        yield Measurement(metric="pool", workload=stage, impl=impl, value=nbytes)


@cache
def _referee() -> Referee:
    return Referee(WORKLOAD, lead_in=0)
