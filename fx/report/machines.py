"""What a machine is, two machines side by side, and two commits side by side."""

from collections.abc import Mapping, Sequence

from fx import units
from fx.measure.results import Case, Commit, Comparison, Run
from fx.measure.standings import Standings
from fx.report.blocks import Cell, Row, Table, Tone, listed, ratio
from fx.report.subjects import Subject, leaders

#: The names of what asv and `fx race` record. Anything else is shown under its own key.
FACTS = {
    "cpu": "Processor",
    "num_cpu": "Cores",
    "ram": "Memory",
    "arch": "Architecture",
    "os": "System",
    "python": "Python",
    "compiler": "Compiler",
    "flags": "Compiler flags",
    "machine": "Filed under",
}
VERDICT_TONES: dict[str | None, Tone] = {"faster": "gain", "slower": "loss", "failed": "loss"}


def facts(runs: Mapping[str, Run]) -> Table:
    """A column for each of these runs, by heading."""
    columns = [_facts(run) for run in runs.values()]
    names = dict.fromkeys(name for column in columns for name in column)
    rows = [Row([Cell(name), *(Cell(each.get(name, "")) for each in columns)]) for name in names]
    return Table(("Fact", *runs), rows)


def byline(run: Run) -> list[str]:
    """Where and when a run was made, in a few short parts."""
    machine = run.machine
    python = machine.get("python") and f"Python {machine['python']}"
    day = f"{run.date.day} {run.date:%B %Y}"
    when = (
        f"commit {run.label} of {day}" if run.commit else f"raced on {day} at {run.date:%H:%M %Z}"
    )
    parts = machine.get("cpu") or machine.get("machine"), python, machine.get("compiler"), when
    return [part.strip() for part in parts if part]


def side_by_side(here: Standings, there: Standings, subjects: Sequence[Subject]) -> Table:
    """Each backend's leaders on either machine, wherever both timed them on the same work."""
    rows = []
    for subject in subjects:
        for workload in subject.workloads:
            if here.run.version_of(workload) != there.run.version_of(workload):
                continue
            ours, theirs = here.timings(workload), there.timings(workload)
            best = {*leaders(here, workload).values(), *leaders(there, workload).values()}
            shared = [impl for impl in ours if impl in theirs]
            for place, impl in enumerate([impl for impl in shared if impl in best] or shared[:1]):
                pair = ours[impl], theirs[impl]
                longest = max(timing.median for timing in pair)
                digests = {each.record(workload, impl).digest for each in (here, there)}
                cells = [
                    Cell(workload),
                    Cell(impl, "its source differs" * (len(digests - {""}) > 1)),
                    *(Cell(str(timing), bar=timing.median / longest) for timing in pair),
                    ratio(theirs[impl], ours[impl]),
                ]
                rows.append(Row(cells, minor=place > 0 and workload != subject.workloads[0]))
    headings = "Workload", "Implementation", "This machine", "The other", "The other, against this"
    return Table(headings, rows)


def comparison_titles(comparisons: Sequence[Comparison]) -> dict[str, Comparison]:
    titles: dict[str, Comparison] = {}
    for each in comparisons:
        title = f"{each.date:%Y-%m-%d %H:%M:%S}, against {each.base.hash[:8]}"
        titles[title + f" ({len(titles) + 1})" * (title in titles)] = each
    return titles


def comparison_summary(comparison: Comparison) -> str:
    verdicts = [case.verdict or "not compared" for case in comparison.cases]
    tally = [f"{verdicts.count(verdict)} {verdict}" for verdict in dict.fromkeys(verdicts)]
    edits = "edits on top of " * comparison.dirty
    return (
        f"This compares {edits}{_commit(comparison.head)} with {_commit(comparison.base)}. "
        f"Of {units.counted(len(verdicts), 'case')}: {listed(tally or ['none'])}."
    )


def comparison_table(comparison: Comparison) -> Table:
    rows = [
        Row(
            [
                Cell(case.workload),
                Cell(case.impl, case.note or ""),
                Cell(case.verdict or "not compared", tone=VERDICT_TONES.get(case.verdict, "")),
                *(Cell(units.duration(time) if time else "") for time in (case.before, case.after)),
                _interval(case),
            ],
        )
        for case in comparison.cases
    ]
    return Table(("Workload", "Implementation", "Verdict", "Before", "After", "Measured"), rows)


def _facts(run: Run) -> dict[str, str]:
    known = {key: run.machine[key] for key in FACTS | run.machine if run.machine.get(key)}
    if known.get("ram", "").isdecimal():
        known["ram"] = units.memory(float(known["ram"]))
    named = {FACTS.get(key, key): value for key, value in known.items()}
    return named | {"Threads": str(run.threads), "Newest run": run.label}


def _commit(commit: Commit) -> str:
    return commit.hash[:8] + f" ({commit.subject})" * bool(commit.subject)


def _interval(case: Case) -> Cell:
    if not (case.ratio and case.low and case.high):
        return Cell()
    middle, low, high = (units.change(1 / each) for each in (case.ratio, case.low, case.high))
    return Cell(middle, f"between {low} and {high}, from {units.counted(case.pairs, 'pair')}")
