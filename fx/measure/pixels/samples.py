"""From samples to a measurement."""

import statistics
from collections.abc import Sequence

from fx.measure.results import Measurement


def summarise(
    metric: str, workload: str, impl: str, seconds: Sequence[float], failure: str | None
) -> Measurement:
    if failure:
        return Measurement(metric=metric, workload=workload, impl=impl, failure=failure)
    q1, median, q3 = statistics.quantiles(seconds, method="inclusive")
    return Measurement(metric=metric, workload=workload, impl=impl, value=median, q1=q1, q3=q3)
