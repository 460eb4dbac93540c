"""Time two versions of the same case against each other, in pairs of fresh processes.

A process is steady within itself but differs from the next, so each pair gives one ratio. Its two
processes take turns a millisecond at a time, so that whatever else the machine does falls on both.
"""

import os
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from statistics import median
from time import perf_counter

from msgspec.structs import replace

from fx.measure import statistics
from fx.measure.process import Side, Worker, WorkerError
from fx.measure.results import Case, Progress
from fx.measure.stopwatch import Totals
from fx.measure.workloads import PEERS, Workload
from fx.scenery import SCENES

#: The chance that any of a comparison's intervals misses.
RISK = 0.05
FEWEST_PAIRS, MOST_PAIRS = 10, 30
#: Pairs are added until every interval is this narrow or this far from 1, or the time is up.
NARROW, FAR = 1.02, 1.1
#: Seconds. A turn is shorter than a scheduler's slice, unless the effect needs more frames.
TURN, LONGEST_TURN = 0.001, 0.02
#: The seconds for which a process times a case, and the fewest turns in which it does.
SHARE, FEWEST_TURNS = 0.02, 2


@dataclass
class Match:
    """One case on two sides, and its times so far."""

    workload: Workload
    impl: str
    before: Side
    after: Side
    #: Whether it may be left out for want of time.
    optional: bool = False
    frames: int = 0
    turns: int = 0
    #: By pair: seconds per frame before and after.
    times: list[tuple[float, float]] = field(default_factory=list)
    #: The seconds that it took of the last pair.
    cost: float = 0
    note: str | None = None
    dropped: bool = False
    failed: bool = False

    def time_pair(self, workers: Sequence[Worker]) -> None:
        if len(set(self._start(workers))) > 1:
            self.note = "the scene itself has changed"
        if not self.frames:
            self._size_turns(max(each.call("fx.measure.turns:take_turn", 1) for each in workers))
        turns: dict[Side, list[float]] = {self.before: [], self.after: []}
        for turn in range(self.turns):
            if not SCENES[self.workload.scene].steady:
                self._start(workers)  # A burst would soon be timed dead.
            for worker in workers[:: -1 if turn % 2 else 1]:
                turns[worker.side].append(worker.call("fx.measure.turns:take_turn", self.frames))
        # The lower quartile, since whatever disturbs a turn can only lengthen it.
        before, after = (sorted(times)[len(times) // 4] for times in turns.values())
        self.times.append((before, after))

    def interval(self, risk: float) -> statistics.Interval:
        return statistics.paired([after / before for before, after in self.times], risk)

    def result(self, risk: float) -> Case:
        case = Case(workload=self.workload.name, impl=self.impl, note=self.note)
        if self.dropped:
            return replace(case, verdict="failed" if self.failed else None)
        found = self.interval(risk)
        before, after = map(median, zip(*self.times, strict=True))
        case = replace(case, before=before, after=after, pairs=len(self.times))
        return replace(case, verdict=found.verdict, **found._asdict())

    def drop(self, note: str, failed: bool = False) -> None:
        self.note, self.dropped, self.failed = note, True, failed

    def _start(self, workers: Sequence[Worker]) -> list[int]:
        load, blank = self.workload, self.workload.blank_frame()
        arguments = (
            {"scene": load.scene, "impl": self.impl, "size": load.size, "count": load.count},
            SCENES[load.scene].lead_in,
            "looks" in SCENES[load.scene].features,
            (blank.dtype.name, int(blank.flat[0])),
            PEERS.get(self.impl.partition("-")[0]),
        )
        return [worker.call("fx.measure.turns:start", *arguments) for worker in workers]

    def _size_turns(self, seconds: float) -> None:
        # Where frames differ, as when a pool is compacted, a turn takes in the slow ones too.
        cycle = min(self.workload.kind.sample.frames, int(LONGEST_TURN / seconds))
        is_steady = SCENES[self.workload.scene].steady
        self.frames = max(1, cycle, int(TURN / seconds) if is_steady else 0)
        turns = round(SHARE / (seconds * self.frames)) if is_steady else 0
        self.turns = max(FEWEST_TURNS, turns)


def play(
    matches: Sequence[Match], progress: Progress, seconds: float = 35, totals: Totals | None = None
) -> list[Case]:
    """Time the matches, for about `seconds`. Those that share a `Side` share its processes."""
    deadline, played, risk = perf_counter() + seconds, 0, RISK
    while live := [match for match in matches if not match.dropped]:
        risk = RISK / len(live)
        fewest = max(FEWEST_PAIRS, statistics.fewest_pairs(risk))
        if played >= fewest:
            live = [match for match in live if not _is_clear(match.interval(risk))]
            if played >= MOST_PAIRS or perf_counter() > deadline or not live:
                break
        progress(f"pair {played + 1}", played, max(fewest, played + 1))
        start = perf_counter()
        _play_round(live, played, totals or Totals())
        played += 1
        if played == 1:
            _fit(live, perf_counter() - start - (deadline - perf_counter()) / (fewest - 1))
    return [match.result(risk) for match in matches]


def _play_round(matches: list[Match], number: int, totals: Totals) -> None:
    workers: dict[Side, Worker] = {}
    with ExitStack() as running:
        for match in matches:
            # Whichever starts second runs nearly 1% slower, so they alternate. `after` leads off,
            # so that its failure is told even where `before` lacks the case.
            sides = (match.before, match.after) if number % 2 else (match.after, match.before)
            try:
                for side in sides:
                    if side not in workers or not workers[side].is_alive:
                        workers[side] = running.enter_context(Worker(side, _one_cpu(number // 2)))
                        workers[side].call("fx.measure.stopwatch:take_totals")
                start = perf_counter()
                match.time_pair([workers[side] for side in sides])
                match.cost = perf_counter() - start
                totals.add(*workers[match.after].call("fx.measure.stopwatch:take_totals"))
            except WorkerError as error:
                if error.side is match.after:
                    match.drop(str(error), failed=True)
                elif str(error).startswith("ValueError: unknown "):
                    match.drop("the commit lacks it")
                else:
                    match.drop(f"before the change, {error}")


def _one_cpu(turn: int) -> list[int]:
    """Two sides on one CPU meet the same neighbours and the same clock speed."""
    if sys.platform != "linux":
        return []
    allowed = sorted(os.sched_getaffinity(0))
    return [allowed[turn % len(allowed)]]


def _fit(matches: list[Match], excess: float) -> None:
    """Leave out the slowest optional cases, until a round is `excess` seconds shorter."""
    for match in sorted(matches, key=lambda match: match.cost, reverse=True):
        if excess > 0 and match.optional and not match.dropped:
            match.drop("too slow for the default minute; ask with --impl")
            excess -= match.cost


def _is_clear(found: statistics.Interval) -> bool:
    return found.high < NARROW * found.low or found.low > FAR or found.high < 1 / FAR
