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
#: With the untimed frame that follows each sample, a quarter of a second.
QUARTER = Sample(frames=14, seconds=0.02)


def measure(impl: str, judged: bool = True) -> Iterator[Measurement]:
    """At each of MOMENTS, bytes held and then seconds a frame; and bytes at each of STAGES."""
    record = partial(Measurement, impl=impl)
    trial = Trial(WORKLOAD, impl, referee=_referee() if judged else None, length=QUARTER, lead_in=0)
    held = []
    for moment in MOMENTS:
        held.append(trial.effect.nbytes)
        yield record(metric="explosion", workload=str(moment), value=held[-1])
        yield record(metric="lifetime", workload=str(moment), value=trial.sample())
    idle = Particles(WORKLOAD.size, impl=impl).nbytes
    for stage, nbytes in zip(STAGES, (idle, max(held), held[-1]), strict=True):
        yield record(metric="pool", workload=stage, value=nbytes)


@cache
def _referee() -> Referee:
    return Referee(WORKLOAD, lead_in=0)
