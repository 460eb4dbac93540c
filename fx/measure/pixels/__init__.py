"""Two small races about Surfaces: putting one pixel, and the classic program's whole frame."""

from collections.abc import Iterator

from fx.measure.pixels import classic, putting
from fx.measure.pixels.putting import WAYS
from fx.measure.results import Measurement

__all__ = ["CASES", "WAYS", "measure"]

#: By metric, the workloads and the entrants that `measure` gives.
CASES = {
    "pixel": (list(putting.WORKLOADS), list(WAYS)),
    "classic": (classic.WORKLOADS, [classic.IMPL]),
}


def measure() -> Iterator[Measurement]:
    """Seconds per pixel, and then seconds per part of a frame. It takes about a second."""
    yield from putting.measure()
    yield from classic.measure()
