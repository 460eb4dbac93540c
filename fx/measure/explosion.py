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
    """At each of MOMENTS its pool's bytes and a frame's seconds, and then the bytes at STAGES."""
    record, held = partial(Measurement, impl=impl), []
    trial = Trial(WORKLOAD, impl, referee=_referee(), length=QUARTER, lead_in=0)
    for moment in MOMENTS:
        held.append(trial.effect.nbytes)
        yield record(metric="explosion", workload=str(moment), value=held[-1])
        yield record(metric="lifetime", workload=str(moment), value=trial.sample())
    yield from _stages(impl, held)


def measure_pool(impl: str) -> Iterator[Measurement]:
    """Only the bytes at STAGES, which is quicker."""
    particles, held = WORKLOAD.create(impl), []
    for _ in MOMENTS:
        held.append(particles.nbytes)
        particles.step(MOMENTS[1])
    return _stages(impl, held)


def _stages(impl: str, held: list[int]) -> Iterator[Measurement]:
    idle = Particles(WORKLOAD.size, impl=impl).nbytes
    for stage, nbytes in zip(STAGES, (idle, max(held), held[-1]), strict=True):
        yield Measurement(metric="pool", workload=stage, impl=impl, value=nbytes)


@cache
def _referee() -> Referee:
    return Referee(WORKLOAD, lead_in=0)
