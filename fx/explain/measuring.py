"""Time a kernel against its floor, and against itself with one setting changed."""

import math
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import NamedTuple

from fx.build import plugin
from fx.build.process import BuildError
from fx.build.settings import Setting, changes_to
from fx.core.cpu import build_info
from fx.explain.subjects import Subject
from fx.measure import failures, timing
from fx.measure.pairs import Match, play
from fx.measure.process import Side, Worker, WorkerError
from fx.measure.referee import Referee
from fx.measure.results import Case, Progress
from fx.measure.timing import Trial
from fx.measure.workloads import FLOOR, Workload
from fx.scenery import SCENES

SAMPLES = 5
#: The seconds that frames may take while a kernel is verified, and about how many that draws.
VERIFYING_SECONDS, VERIFIED_FRAMES = 4, 60
#: The same for each process of a paired timing, of which there are over a hundred.
PAIRED_SECONDS, PAIRED_FRAMES = 0.05, 3
#: After this long, no pair is added just to narrow an interval.
NARROWING_SECONDS = 15


class Distance(NamedTuple):
    """Seconds a frame, of a kernel and of the floor. Sprites have no floor."""

    workload: Workload
    seconds: float
    floor: float | None = None


def distance(subject: Subject, progress: Progress) -> Distance:
    """Timed in a worker, so that a kernel which crashes ends in a message."""
    name = subject.record.name
    progress("verifying and timing", 0, 1)
    side = _side(subject, _build(subject, plugin.UNCHANGED)) if subject.is_rebuilt else Side()
    try:
        with Worker(side) as worker:
            workload, *seconds = worker.call(f"{__name__}:time_frames", subject.workload.name, name)
    except WorkerError as error:
        reason = str(error).removeprefix("ValueError: ")
        hint = ". Try `# cython: boundscheck=True` as its first line" * ("crashed" in reason)
        raise ValueError(f"{name} failed, so it is not timed: {reason}{hint}") from error
    return Distance(Workload.parse(workload), *seconds)


def time_frames(workload: str, impl: str) -> tuple[str, *tuple[float, ...]]:
    """The workload as it was timed, the kernel's seconds a frame, and any floor's."""
    load = Workload.parse(workload)
    try:
        load = _fitted(load, Trial(load, impl).sample(), VERIFYING_SECONDS, VERIFIED_FRAMES)
        timing.verify(load, impl)
        names = [impl, FLOOR] if FLOOR in load.entrants() else [impl]
        trials = [Trial(load, name) for name in names]
        rounds = [[trial.sample() for trial in trials] for _ in range(SAMPLES)]
    except failures.ANY as error:
        raise ValueError(failures.explain(error)) from error
    return load.name, *map(median, zip(*rounds, strict=True))


def settings(
    subject: Subject, timed: Distance, progress: Progress
) -> tuple[Workload, dict[str, Case | str]]:
    """By setting, its paired timing against the kernel as it is, or why there is none."""
    workload = _fitted(timed.workload, timed.seconds, PAIRED_SECONDS, PAIRED_FRAMES)
    changes = changes_to(subject.record.source.read_text("utf-8-sig", "replace"))
    if build_info()["compiler"].startswith("msvc"):
        changes = [change for change in changes if not change.flags]
    worth: dict[str, Case | str] = {}
    matches = {}
    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        baseline = pool.submit(_build, subject, plugin.UNCHANGED)
        builds = [pool.submit(_build, subject, change) for change in changes]
        try:
            progress("rebuilding", 0, len(changes))
            before = _side(subject, baseline.result())
            for done, (change, build) in enumerate(zip(changes, builds, strict=True)):
                progress(f"rebuilding with {change.name}", done, len(changes))
                try:
                    binary = build.result()
                    if binary.read_bytes() == baseline.result().read_bytes():
                        worth[change.name] = "no difference: the machine code is the same"
                        continue
                    with Worker(after := _side(subject, binary)) as worker:
                        worker.call(f"{__name__}:verify", workload.name, subject.record.name)
                    matches[change.name] = Match(workload, subject.record.name, before, after)
                except BuildError:
                    worth[change.name] = "it does not compile"
                except WorkerError as error:
                    worth[change.name] = f"it fails: {error}"
        finally:
            pool.shutdown(cancel_futures=True)
    cases = play(list(matches.values()), progress, NARROWING_SECONDS)
    worth |= zip(matches, cases, strict=True)
    return workload, {change.name: worth[change.name] for change in changes}


def verify(workload: str, impl: str) -> None:
    """In a worker: a setting that changes the picture must not pass for a gain."""
    load = Workload.parse(workload)
    Trial(load, impl, referee=Referee(load)).sample()


def _build(subject: Subject, change: Setting) -> Path:
    assert subject.module
    return plugin.build(subject.record.source, subject.module, change)[0]


def _side(subject: Subject, binary: Path) -> Side:
    assert subject.module
    files = [subject.record.source] * subject.is_plugin
    return Side(plugins=files, binaries={subject.module: binary})


def _fitted(workload: Workload, frame: float, seconds: float, frames: int) -> Workload:
    """The workload, made smaller if its lead-in and these frames would take longer than this."""
    share = seconds / (frame * (frames + 60 * SCENES[workload.scene].lead_in))
    if share >= 1:
        return workload
    if workload.effect != "blobs":
        workload = replace(workload, count=math.ceil(workload.count * share))
    if workload.kind.overwrites:
        # Whole rows, since a loop's length decides what vectorising it is worth.
        workload = replace(workload, size=(workload.size[0], math.ceil(workload.size[1] * share)))
    return workload
