"""What the suite measures, all of it taken from the registry and the scenes."""

import math
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from statistics import median
from time import perf_counter
from typing import NamedTuple

from fx import plugins
from fx.core.threads import available_threads
from fx.measure import battery, capacity, explosion, memory, pixels, timing
from fx.measure.asv_files import SUITE as MODULE
from fx.measure.asv_files import metric_of, versioned
from fx.measure.results import Measurement
from fx.measure.workloads import AUTO, FLOOR, PEERS, Workload, enter_peers
from fx.scenery import SCENES

from . import line_up
from .targets import TARGETS

#: A process takes the median of this many samples, or of those that fit in these seconds.
SAMPLES, SECONDS = 3, 0.03
EMIT_COUNTS = (10, 100_000)
QUALITY = [f"Quality.track_{metric}" for metric in ("error", *memory.Memory._fields)]


class Cell(NamedTuple):
    """One figure: a benchmark, as "Class.method", and its two parameters."""

    benchmark: str
    parameter: str | float
    impl: str

    @property
    def metric(self) -> str:
        return metric_of(self.benchmark)

    @property
    def key(self) -> tuple[str, str, str]:
        """As asv_plugin.py knows it."""
        return MODULE + self.benchmark, str(self.parameter), self.impl


class Job(NamedTuple):
    """Figures that are measured together."""

    cells: list[Cell]
    #: Told whether to judge its frames, it gives a value for each cell.
    measure: Callable[[bool], Iterable[float]]
    #: The effect and the implementation that it runs.
    entrant: tuple[str, str] | None = None

    def run(self, judged: bool) -> dict[Cell, float]:
        if judged and self.entrant:
            battery.run(*self.entrant)
        return dict(zip(self.cells, self.measure(judged), strict=True))


def jobs() -> Iterator[Job]:
    """Jobs that share a referee come together."""
    for load in line_up.workloads():
        yield from _on_workload(load)
    yield from _on_pools()
    for load, impls in capacity.CONTENDERS.items():
        # An older commit lacks some of them.
        yield from (_capacity(load, impl) for impl in impls if impl in load.kind.catalog)
    yield from _put_a_pixel()
    for name, target in TARGETS.items():
        yield Job([Cell("Targets.time_target", name, AUTO)], partial(_target, target))
    yield from _compiling()


def prefix(load: Workload) -> str:
    return load.effect.removesuffix("s").title()


def _on_workload(load: Workload) -> Iterator[Job]:
    name = versioned(load.name, SCENES[load.scene].version)

    def job(benchmarks, measure, impl, **options):
        cells = [Cell(prefix(load) + benchmark, name, impl) for benchmark in benchmarks]
        return Job(cells, partial(measure, load, impl, **options), (load.effect, impl))

    for impl in line_up.warm(load):
        if impl == FLOOR:
            yield job(["Frames.time_frame"], _frames, impl)
        else:
            yield job(["Frames.time_frame", *QUALITY], _frames, impl, quality=True)
    for impl in line_up.setting_up(load):
        yield job(["Start.time_setup"], _setup, impl)
    for impl in line_up.in_phases(load):
        yield job(["Phases.time_step", "Phases.time_draw"], _frames, impl, phases=("step", "draw"))
    for impl in line_up.threaded(load) if available_threads() > 1 else []:
        yield job(["Threads.time_threaded"], _frames, impl, threads=available_threads())
    for impl in line_up.in_a_game(load):
        yield job(["Frames.time_game"], _frames, impl, metric="game")
    for impl in line_up.cold(load):
        yield job(["Frames.time_cold"], _frames, impl, metric="cold")


def _frames(load, impl, judged, phases=("frame",), threads=1, metric="frame", quality=False):
    referee = timing.referee_of(load, metric) if judged else None
    trial = timing.Trial(load, impl, threads, metric, referee)

    def sample(phase):
        seconds = trial.sample(phase)
        trial.referee = None  # Each judged sample costs the reference another frame.
        return seconds

    for phase in phases:
        yield _median(partial(sample, phase))
    if quality:
        yield trial.error
        yield from memory.measure(load, impl, trial.effect) if judged else (math.nan,) * 3


def _median(sample):
    samples, deadline = [], perf_counter() + SECONDS
    while not samples or (len(samples) < SAMPLES and perf_counter() < deadline):
        samples.append(sample())
    return median(samples)


def _target(target, judged):
    try:
        return [target()]
    except AttributeError, TypeError:  # An older commit lacks a name or an argument that it uses.
        return [math.nan]


def _setup(load, impl, judged):
    return [_median(partial(timing.time_setup, load, impl))]


def _emit(count, impl, judged):
    return [_median(partial(timing.time_emit, count, impl))]


def _job(cells, measure: Callable[[], Iterable[Measurement]], entrant=None) -> Job:
    def values(judged):
        found = {each.case: each for each in measure()}
        for cell in cells:
            measurement = found[cell.metric, str(cell.parameter), cell.impl]
            if measurement.failure:
                raise AssertionError(f"{cell.impl}: {measurement.failure}")
            yield measurement.value

    return Job(cells, values, entrant)


def _on_pools() -> Iterator[Job]:
    load = explosion.WORKLOAD
    axes = {
        "Explosion.track_explosion": explosion.MOMENTS,
        "Explosion.track_lifetime": explosion.MOMENTS,
        "Pools.track_pool": explosion.STAGES,
    }
    for impl in line_up.through_an_explosion(load):
        cells = [Cell(name, value, impl) for name, axis in axes.items() for value in axis]
        yield _job(cells, partial(explosion.measure, impl), (load.effect, impl))
    for impl in load.kind.showcase:
        for count in EMIT_COUNTS:
            cell = Cell("Emit.time_emit", count, impl)
            yield Job([cell], partial(_emit, count, impl), (load.effect, impl))


def _capacity(load, impl) -> Job:
    cell = Cell("Capacity.track_capacity", load.name.partition(" n=")[0], impl)
    return _job([cell], partial(capacity.measure, load, impl), (load.effect, impl))


def _put_a_pixel() -> Iterator[Job]:
    cells = [
        Cell(f"Pixels.time_{metric}", workload, impl)
        for metric, (workloads, impls) in pixels.CASES.items()
        for workload in workloads
        for impl in impls
    ]
    yield _job(cells, pixels.measure)


def _compiling() -> Iterator[Job]:
    if not (peers := sys.modules.get(PEERS["numba"])):
        return

    for impl in peers.ENTRY_POINTS:
        cell = Cell("Compile.track_compile", "first use", impl)
        yield Job([cell], lambda _, impl=impl: [peers.time_compile(impl)])


enter_peers()
for plugin in plugins.listed():
    plugins.load(plugin)
