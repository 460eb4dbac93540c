"""Whether each classic optimisation pays, from every pair of implementations that tests it."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

from fx import units
from fx.core.implementation import Idea
from fx.measure.results import Entrant
from fx.measure.standings import Standings, Timing
from fx.measure.workloads import PEERS
from fx.report.blocks import CACHES, Cell, Row, Table, link, listed, ratio, slug, versus
from fx.report.listings import changed_switches
from fx.report.sources import installed
from fx.report.subjects import Subject, backend_order, backend_title, describe_error

#: The question, and what the optimisation is.
QUESTIONS: dict[Idea, tuple[str, str]] = {
    "compiling": (
        "Does compiling pay?",
        "The loops run as machine code with C's types, not in Python's interpreter.",
    ),
    "table": (
        "Does a table pay?",
        "The formula's results are worked out once, and then looked up in every frame.",
    ),
    "fixed point": (
        "Does fixed point pay?",
        "Whole numbers stand for fractions, as cents do for parts of a dollar, so that the sums "
        "need no floats.",
    ),
    "interpolation": (
        "Does interpolation pay?",
        "One pixel in four is worked out, and the rest are averaged from their neighbours.",
    ),
    "dynamic pool": (
        "Does a dynamic pool pay?",
        "The memory for particles grows and shrinks with their number. A static pool is taken "
        "once, at its full size.",
    ),
    "algorithm": (
        "Does a better algorithm pay?",
        "The same picture is reached by another method, rather than by tuning the old one.",
    ),
}
#: The short answer, by the least share of the cases that must be clearly faster.
VERDICTS = {1: "Yes", 2 / 3: "Usually", 1 / 5: "Sometimes"}
#: By whether a group of cases has any that is faster, any tie, and any that is slower.
OUTCOMES = {
    (True, False, False): "It always saves time",
    (True, True, False): "It saves time in some cases, and ties in the rest",
    (True, True, True): "It saves time in some cases, and costs time in others",
    (True, False, True): "It saves time in some cases, and costs time in others",
    (False, True, False): "It makes no clear difference",
    (False, True, True): "It never saves time, and sometimes costs time",
    (False, False, True): "It always costs time",
}
TONES = {"gain": "faster", "": "tied", "loss": "slower"}


@dataclass(frozen=True)
class Case:
    """One pair's times on one workload, warm or cold."""

    workload: str
    metric: str
    without: Timing
    having: Timing
    #: The ratio, which links to its row of the evidence.
    ratio: Cell

    @property
    def speed_up(self) -> float:
        return self.without.median / self.having.median


@dataclass(frozen=True)
class Pair:
    """Two implementations that differ only in that one has the idea."""

    subject: Subject
    without: Entrant
    having: Entrant
    cases: Sequence[Case]
    evidence: Table

    @property
    def code(self) -> str:
        """A link to whichever of the two is the other's child, since that shows the change."""
        child = self.without if self.without.parent == self.having.name else self.having
        return link(self.subject.view(child.name))


@dataclass(frozen=True)
class Answer:
    idea: str
    question: str
    meaning: str
    verdict: str
    #: Where it pays, and at what price.
    sentences: Sequence[str]
    pairs: Sequence[Pair]

    @property
    def cases(self) -> list[Case]:
        return [case for pair in self.pairs for case in pair.cases]

    def position(self, speed_up: float) -> float:
        """Where a ratio lies on the answer's logarithmic scale, from 0 to 1."""
        logs = [math.log(case.speed_up) for case in self.cases]
        low, high = min(*logs, -0.2), max(*logs, 0.2)
        return (math.log(speed_up) - low) / (high - low)


def answers(standings: Standings, subjects: Sequence[Subject]) -> Iterator[Answer]:
    for idea, (question, meaning) in QUESTIONS.items():
        pairs = [pair for subject in subjects for pair in _pairs(standings, subject, idea)]
        if not pairs:
            continue
        tones = [case.ratio.tone for pair in pairs for case in pair.cases]
        share = tones.count("gain") / len(tones)
        least = "Rarely" if share else "No"
        verdict = next((word for bar, word in VERDICTS.items() if share >= bar), least)
        sentences = list(_outcomes(pairs))
        if price := _price(standings, pairs):
            verdict += ", at a price" * bool(share)
            sentences.append(price)
        if idea == "dynamic pool" and (memory := _memory(standings, pairs[-1])):
            when, dynamic, static = memory
            verdict = "For memory, yes. " * (dynamic < static / 2) + f"For speed, {verdict.lower()}"
            sentences.append(
                f"{when}, {pairs[-1].having.name} holds {units.memory(dynamic)}, where "
                f"{pairs[-1].without.name} holds {units.memory(static)}."
            )
        yield Answer(idea, question, meaning, verdict, sentences, pairs)


def extremes(cases: Sequence[Case]) -> list[Cell]:
    """The two ends of these cases' range, or one if they read alike."""
    ordered = sorted(cases, key=lambda case: (-list(TONES).index(case.ratio.tone), case.speed_up))
    worst, best = ordered[0].ratio, ordered[-1].ratio
    if worst.text == best.text:
        return [best]
    return [worst, best] if best.tone == "gain" else [best, worst]


def tally(cases: Sequence[Case]) -> str:
    tones = [case.ratio.tone for case in cases]
    parts = [f"{tones.count(tone)} {word}" for tone, word in TONES.items() if tone in tones]
    return f"{units.counted(len(cases), 'case')}: {', '.join(parts)}"


def _pairs(standings: Standings, subject: Subject, idea: str) -> Iterator[Pair]:
    home = subject.workloads[0]
    names = dict.fromkeys(name for load in subject.workloads for name in standings.timings(load))
    records = [standings.record(home, name) for name in names]
    ours = {record.name: record for record in records if record.backend not in (*PEERS, "plugin")}
    marked = [record for record in ours.values() if _tries(home, record, idea)]
    found = []
    # Consecutive rungs with the same idea are one change, taken from end to end.
    for record in marked:
        if all(other.parent != record.name for other in marked):
            line = (standings.record(home, name) for name in standings.ancestors(home, record.name))
            found += [(before, record) for before in line if before.idea != idea][:1]
    # Where the idea is a switch, any two that differ only in that switch test it as well.
    flips = [_flip(*pair) for pair in found if _flip(*pair)]
    twins = [pair for pair in permutations(ours.values(), 2) if _flip(*pair) in flips]
    found += [pair for pair in twins if pair not in found]
    found.sort(key=lambda pair: (backend_order(pair[1].backend), pair[1].name))
    pairs = (_timed_pair(standings, subject, idea, *pair) for pair in found)
    return (pair for pair in pairs if pair.cases)


def _tries(workload: str, record: Entrant, idea: str) -> bool:
    """Older results may credit a change of tuning that a control has since ruled out."""
    today = installed(workload, record)
    if today and today.source.as_posix().endswith(record.source) and idea != "algorithm":
        return record.idea == idea == today.idea
    return record.idea == idea


def _flip(before: Entrant, after: Entrant) -> dict[str, tuple[str | None, str | None]]:
    """The switches that differ, if the two are otherwise the same kernel."""
    is_same = (before.kernel, before.source) == (after.kernel, after.source)
    return changed_switches(before, after) if is_same else {}


def _timed_pair(
    standings: Standings, subject: Subject, idea: str, without: Entrant, having: Entrant
) -> Pair:
    cases, rows = [], []
    for workload in subject.workloads:
        for metric, caches in CACHES.items():
            timings = standings.timings(workload, metric)
            if without.name in timings and having.name in timings:
                before, after = timings[without.name], timings[having.name]
                anchor = slug(f"{having.name} {workload} {caches}")
                linked = replace(ratio(after, before), href=link("answers", {"idea": idea}, anchor))
                cases.append(Case(workload, metric, before, after, linked))
                cells = [Cell(text) for text in (workload, caches, str(before), str(after))]
                cells.append(versus(standings, workload, having.name, without.name, metric))
                rows.append(Row(cells, anchor))
    table = Table(("Workload", "Frames", without.name, having.name, "Change"), rows)
    return Pair(subject, without, having, cases, table)


def _outcomes(pairs: Iterable[Pair]) -> Iterator[str]:
    tones: dict[tuple[str, str], set[str]] = {}
    for pair in pairs:
        where = pair.subject.name, backend_title(pair.having.backend)
        tones.setdefault(where, set()).update(case.ratio.tone for case in pair.cases)
    groups: dict[str, dict[str, list[str]]] = {outcome: {} for outcome in OUTCOMES.values()}
    for (subject, backend), seen in tones.items():
        outcome = OUTCOMES["gain" in seen, "" in seen, "loss" in seen]
        groups[outcome].setdefault(subject, []).append(backend)
    for outcome, group in groups.items():
        if places := [f"{subject} in {listed(backends)}" for subject, backends in group.items()]:
            yield f"{outcome}: {'; '.join(places)}."


def _price(standings: Standings, pairs: Iterable[Pair]) -> str:
    errors = [
        (error, workload)
        for pair in pairs
        if not pair.having.exact
        for workload in pair.subject.workloads
        if (error := standings.value("error", workload, pair.having.name))
    ]
    if not errors:
        return ""
    error, workload = max(errors)
    return f"The price is a picture that is not exact: up to {describe_error(workload, error)} off."


def _memory(standings: Standings, pair: Pair) -> tuple[str, float, float] | None:
    """The moment of the measurement, the dynamic pool's bytes, and the static pool's."""
    names, workload = (pair.having.name, pair.without.name), pair.cases[0].workload
    figures = {
        "Once an explosion has died out": [standings.value("pool", "drained", n) for n in names],
        f"In the middle of {workload}": [standings.value("bytes", workload, n) for n in names],
    }
    for when, (dynamic, static) in figures.items():
        if dynamic is not None and static is not None:
            return when, dynamic, static
    return None
