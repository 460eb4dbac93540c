"""Does each classic optimisation pay? The rungs that try it answer, against their parents."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import mean

from fx import units
from fx.core.implementation import Idea
from fx.measure.standings import PEERS, Rung, Standings, Timing
from fx.report.blocks import CACHES, Cell, Row, Table, joined, listed, tone, versus
from fx.report.ladders import other_changes
from fx.report.subjects import Subject, backend_order, backend_title, describe_error


@dataclass(frozen=True)
class Question:
    text: str
    meaning: str
    terms: tuple[str, ...] = ()


QUESTIONS: dict[Idea, Question] = {
    "table": Question(
        "Does a table pay?",
        "The formula's results are worked out once, and then looked up in every frame.",
    ),
    "fixed point": Question(
        "Does fixed point pay?",
        "Whole numbers stand for fractions, as cents do for parts of a dollar, so that the sums "
        "need no floats.",
    ),
    "interpolation": Question(
        "Does interpolation pay?",
        "One pixel in four is worked out, and the rest are averaged from their neighbours.",
        ("level", "exact"),
    ),
    "dynamic pool": Question(
        "Does a dynamic pool pay?",
        "The memory for particles grows and shrinks with their number. A static pool is taken "
        "once, at its full size.",
    ),
    "compiling": Question(
        "Does compiling pay?", "The loops run as machine code, not in Python's interpreter."
    ),
    "algorithm": Question(
        "Does a better algorithm pay?",
        "The same picture is reached by another method, rather than by tuning the old one.",
    ),
}
#: The short answer, by the least share of comparisons that must be clear gains.
VERDICTS = {1: "Yes", 2 / 3: "Usually", 1 / 3: "Sometimes"}


@dataclass(frozen=True)
class Answer:
    idea: str
    question: Question
    verdict: str
    #: From its worst ratio to its best.
    range: str
    text: str
    #: By the workload that its Warm and Cold columns are of.
    tables: dict[str, Table]


@dataclass(frozen=True)
class _Trial:
    workload: str
    metric: str
    timing: Timing
    base: Timing

    @property
    def speed_up(self) -> float:
        return self.base.median / self.timing.median

    def __str__(self) -> str:
        return self.timing.against(self.base)


@dataclass(frozen=True)
class _Witness:
    """A rung that tries the idea, and all its meetings with its base."""

    subject: Subject
    workload: str
    rung: Rung
    base: str
    trials: Sequence[_Trial]

    @property
    def impl(self) -> str:
        return self.rung.record.name

    @property
    def share_of_gains(self) -> float:
        return mean(tone(trial.timing, trial.base) == "gain" for trial in self.trials)

    @property
    def outcome(self) -> str:
        tones = {tone(trial.timing, trial.base) for trial in self.trials}
        if "gain" in tones:
            often = "in most cases" if self.share_of_gains > 1 / 2 else "only in some cases"
            return "saves time" if len(tones) == 1 else f"saves time {often}"
        if "loss" in tones:
            return "costs time" if len(tones) == 1 else "saves nothing, and can cost time"
        return "makes no clear difference"


def answers(standings: Standings, subjects: Sequence[Subject]) -> Iterator[Answer]:
    for idea, question in QUESTIONS.items():
        if not (witnesses := _witnesses(standings, subjects, idea)):
            continue
        share = mean(witness.share_of_gains for witness in witnesses)
        least = "Rarely" if share else "No"
        verdict = next((word for bar, word in VERDICTS.items() if share >= bar), least)
        memory = ""
        if idea == "dynamic pool":
            saves, memory = _memory(standings, witnesses[-1])
            verdict = "It saves memory. " * saves + f"For speed, {verdict.lower()}"
        if (price := _worst_error(standings, witnesses)) and share:
            verdict += ", at a price"
        said = [*_outcomes(witnesses), _best(witnesses), price, memory]
        extent = _range([trial for witness in witnesses for trial in witness.trials])
        rows: dict[str, list[Row]] = {}
        for witness in witnesses:
            rows.setdefault(witness.workload, []).append(_row(standings, witness))
        tables = {
            workload: Table((workload, "Warm", "Cold", "Over all workloads"), group)
            for workload, group in rows.items()
        }
        yield Answer(idea, question, verdict, extent, " ".join(filter(None, said)), tables)


def _witnesses(standings: Standings, subjects: Sequence[Subject], idea: str) -> list[_Witness]:
    """One for each subject, backend and algorithm: of several, the fastest true single step."""
    chosen: list[_Witness] = []
    heard: set[object] = set()
    for subject in subjects:
        found: dict[tuple[str, str], _Witness] = {}
        for workload in subject.workloads:
            rungs = standings.ladder(workload)
            for rung in sorted(rungs, key=lambda rung: (len(rung.between), rung.timing.median)):
                record = rung.record
                if record.idea != idea or record.backend in (*PEERS, "plugin") or not rung.base:
                    continue
                # A rung that two subjects share speaks for the first.
                if (key := (record.name, record.source)) not in heard:
                    heard.add(key)
                    trials = list(_trials(standings, subject, record.name, rung.base.impl))
                    witness = _Witness(subject, workload, rung, rung.base.impl, trials)
                    found.setdefault((record.backend, record.algorithm), witness)
        chosen += [found[key] for key in sorted(found, key=lambda key: backend_order(key[0]))]
    return chosen


def _trials(standings: Standings, subject: Subject, impl: str, base: str) -> Iterator[_Trial]:
    for workload in subject.workloads:
        for metric in CACHES:
            timings = standings.timings(workload, metric)
            if impl in timings and base in timings:
                yield _Trial(workload, metric, timings[impl], timings[base])


def _outcomes(witnesses: Sequence[_Witness]) -> Iterator[str]:
    places = [(witness.subject.name, witness.rung.record.backend) for witness in witnesses]
    groups: dict[str, dict[str, list[str]]] = {}
    for witness in sorted(witnesses, key=lambda witness: -round(witness.share_of_gains)):
        subject, backend = witness.subject.name, witness.rung.record.backend
        where = backend_title(backend) + f" ({witness.impl})" * (
            places.count((subject, backend)) > 1
        )
        groups.setdefault(witness.outcome, {}).setdefault(subject, []).append(where)
    for outcome, group in groups.items():
        alike: dict[str, list[str]] = {}
        for subject, backends in group.items():
            alike.setdefault(listed(backends), []).append(subject)
        where = ", and for ".join(f"{listed(names)} in {key}" for key, names in alike.items())
        yield f"For {where}, it {outcome}."


def _range(trials: Sequence[_Trial]) -> str:
    clear = [trial for trial in trials if trial.timing.differs_from(trial.base)]
    if not clear:
        return str(trials[0])
    clear.sort(key=lambda trial: trial.speed_up)
    (worst, first_way), (best, way) = (str(trial).split() for trial in (clear[0], clear[-1]))
    if first_way != way:
        return f"{worst} {first_way} to {best} {way}"
    if len(clear) < len(trials):
        return f"up to {best if way == 'faster' else worst} {way}"
    return (
        " to ".join(dict.fromkeys([worst, best] if way == "faster" else [best, worst])) + f" {way}"
    )


def _best(witnesses: Sequence[_Witness]) -> str:
    gains = [
        (trial, witness)
        for witness in witnesses
        for trial in witness.trials
        if tone(trial.timing, trial.base) == "gain"
    ]
    if len(gains) < 2:
        return ""
    trial, witness = max(gains, key=lambda pair: pair[0].speed_up)
    backend = backend_title(witness.rung.record.backend)
    together = ", together with other changes" * bool(witness.rung.between)
    return f"At best it is {trial}{together}: in {backend}, on {trial.workload}."


def _worst_error(standings: Standings, witnesses: Sequence[_Witness]) -> str:
    errors = [
        (error, workload)
        for witness in witnesses
        if not witness.rung.record.exact
        for workload in witness.subject.workloads
        if (error := standings.value("error", workload, witness.impl))
    ]
    if not errors:
        return ""
    error, workload = max(errors)
    return f"The price is a picture that is not exact: up to {describe_error(workload, error)} off."


def _memory(standings: Standings, witness: _Witness) -> tuple[bool, str]:
    """Whether a dynamic pool holds much less than its static parent, and the two figures."""
    for metric, case, when in (
        ("pool", "drained", "Once an explosion has died out"),
        ("bytes", witness.workload, f"In the middle of {witness.workload}"),
    ):
        ours, theirs = (standings.value(metric, case, n) for n in (witness.impl, witness.base))
        if ours is not None and theirs is not None:
            figures = f"{units.memory(ours)}, where a static pool holds {units.memory(theirs)}"
            return ours < theirs / 2, f"{when} it holds {figures}."
    return False, ""


def _row(standings: Standings, witness: _Witness) -> Row:
    workload, impl, base = witness.workload, witness.impl, witness.base
    spread = Cell()
    if len({trial.workload for trial in witness.trials}) > 1:
        best = max(witness.trials, key=lambda trial: trial.speed_up)
        spread = Cell(_range(witness.trials), href=witness.subject.link(best.workload, impl))
    cells = [
        Cell(backend_title(witness.rung.record.backend), href=witness.subject.link(workload, impl)),
        *(versus(standings, workload, impl, base, metric) for metric in CACHES),
        spread,
    ]
    caveat = standings.caveat(workload, impl, base, brief=True)
    note = joined(f"{impl} against {base}", other_changes(witness.rung), caveat)
    return Row(cells, note)
