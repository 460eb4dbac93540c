"""Time two trees against each other, in pairs of fresh processes.

A process is steady within itself but differs from the next, so each pair gives one ratio. Its two
processes take turns a millisecond at a time, so that whatever else the machine does falls on both.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from time import perf_counter

from msgspec.structs import replace

from fx.measure import statistics
from fx.measure.contention import Waiting
from fx.measure.results import Case
from fx.measure.side import Side, SideError, shared_cpu
from fx.measure.workloads import Workload
from fx.scenery import SCENES
from fx.terminal import Progress

#: The chance that any of a comparison's intervals misses.
RISK = 0.05
FEWEST_PAIRS, MOST_PAIRS = 10, 30
#: Pairs are added until every interval is this narrow or this far from 1, or the time is up.
NARROW, FAR, SECONDS = 1.02, 1.1, 35
#: Seconds. A turn is shorter than a scheduler's slice, unless the effect needs more frames.
TURN, LONGEST_TURN = 0.001, 0.02
#: The seconds for which a process times a case, and the fewest turns in which it does.
SHARE, FEWEST_TURNS = 0.02, 2


@dataclass
class Match:
    """A case, and its times so far."""

    workload: Workload
    impl: str
    #: Whether it may be left out for want of time.
    optional: bool = False
    peer: bool = False
    frames: int = 0
    turns: int = 0
    #: By pair: seconds per frame before and after.
    times: list[tuple[float, float]] = field(default_factory=list)
    #: The seconds that it took of the last pair.
    cost: float = 0
    note: str | None = None
    dropped: bool = False
    failed: bool = False

    def play(self, sides: tuple[Side, Side], base: Side) -> None:
        versions = self._open(sides)
        if versions[0] != versions[1]:
            self.note = "the scene itself has changed"
        if not self.frames:
            self._size_turns(max(side.ask("time", frames=1) for side in sides))
        turns = []
        for turn in range(self.turns):
            if not SCENES[self.workload.scene].steady:
                self._open(sides)  # A burst would soon be timed dead.
            order = sides[::-1] if turn % 2 else sides
            seconds = {side is base: side.ask("time", frames=self.frames) for side in order}
            turns.append((seconds[True], seconds[False]))
        # The lower quartile, since whatever disturbs a turn can only lengthen it.
        before, after = (sorted(times)[len(times) // 4] for times in zip(*turns, strict=True))
        self.times.append((before, after))

    def estimate(self, risk: float) -> statistics.Interval:
        return statistics.estimate([after / before for before, after in self.times], risk)

    def result(self, risk: float) -> Case:
        case = Case(workload=self.workload.name, impl=self.impl, note=self.note)
        if self.dropped:
            return replace(case, verdict="failed" if self.failed else None)
        found = self.estimate(risk)
        before, after = map(median, zip(*self.times, strict=True))
        case = replace(case, before=before, after=after, pairs=len(self.times))
        return replace(case, verdict=found.verdict, **found._asdict())

    def drop(self, note: str, failed: bool = False) -> None:
        self.note, self.dropped, self.failed = note, True, failed

    def _open(self, sides: tuple[Side, Side]) -> list[int]:
        load, scene = self.workload, SCENES[self.workload.scene]
        blank = load.blank_frame()
        request = {
            "scene": {
                "scene": load.scene,
                "impl": self.impl,
                "size": load.size,
                "count": load.count,
            },
            "lead_in": scene.lead_in,
            "blank": [blank.dtype.name, int(blank.flat[0])],
            "peer": self.peer,
        }
        return [side.ask("open", **request) for side in sides]

    def _size_turns(self, seconds: float) -> None:
        # Where frames differ, as when a pool is compacted, a turn takes in the dear ones too.
        cycle = min(self.workload.kind.sample.frames, int(LONGEST_TURN / seconds))
        is_steady = SCENES[self.workload.scene].steady
        self.frames = max(1, cycle, int(TURN / seconds) if is_steady else 0)
        turns = round(SHARE / (seconds * self.frames)) if is_steady else 0
        self.turns = max(FEWEST_TURNS, turns)


def play(
    base: Path, tree: Path, matches: Sequence[Match], waiting: Waiting, progress: Progress
) -> float:
    """Fill in the matches' times, and return the risk that each interval may take."""
    deadline, played = perf_counter() + SECONDS, 0
    while live := [match for match in matches if not match.dropped]:
        risk = RISK / len(live)
        fewest = max(FEWEST_PAIRS, statistics.fewest_pairs(risk))
        if played >= fewest:
            is_out_of_time = played >= MOST_PAIRS or perf_counter() > deadline
            live = [match for match in live if not _is_settled(match.estimate(risk))]
            if is_out_of_time or not live:
                return risk
        progress(f"pair {played + 1}", played, max(fewest, played + 1))
        start = perf_counter()
        _play_pair(base, tree, live, waiting, played)
        played += 1
        if played == 1:
            _fit(live, perf_counter() - start - (deadline - perf_counter()) / (fewest - 1))
    return RISK


def _play_pair(base: Path, tree: Path, matches: list[Match], waiting: Waiting, number: int) -> None:
    # Whichever starts second runs nearly 1% slower, so they alternate. The working tree leads off,
    # so that its failure is told even where the commit lacks the case.
    trees, cpu = (base, tree) if number % 2 else (tree, base), shared_cpu(number // 2)
    pending = matches[::-1]
    while pending:  # Again only after a crash.
        with Side(trees[0], cpu) as first, Side(trees[1], cpu) as second:
            before, after = (first, second) if number % 2 else (second, first)
            for side in first, second:
                side.start()
            while pending and before.is_alive and after.is_alive:
                match, start = pending.pop(), perf_counter()
                try:
                    match.play((first, second), before)
                except SideError as error:
                    if error.tree == tree:
                        match.drop(str(error), failed=True)
                    elif str(error).startswith("ValueError: unknown "):
                        match.drop("the commit lacks it")
                    else:
                        match.drop(f"at the commit, {error}")
                match.cost = perf_counter() - start
            if after.is_alive:
                waiting.add(*after.ask("totals"))


def _fit(matches: list[Match], excess: float) -> None:
    """Leave out the dearest optional cases, until a pair is `excess` seconds shorter."""
    excess -= sum(match.cost for match in matches if match.dropped)
    for match in sorted(matches, key=lambda match: match.cost, reverse=True):
        if excess > 0 and match.optional and not match.dropped:
            match.drop("too slow for the default minute; ask with --impl")
            excess -= match.cost


def _is_settled(found: statistics.Interval) -> bool:
    return found.high < NARROW * found.low or found.low > FAR or found.high < 1 / FAR
