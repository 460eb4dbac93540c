"""A comparison, for the terminal."""

from collections.abc import Sequence

from rich.console import Console

from fx import units
from fx.columns import Column, print_table, print_text
from fx.measure.results import Case, Comparison

STYLES = {"faster": "green", "slower": "red", "failed": "red", None: "dim"}


def show(comparison: Comparison, console: Console) -> None:
    base, cases = comparison.base, comparison.cases
    print_text(console, f"The working tree against {base.hash[:8]} ({base.subject})", "bold")
    if timed := [case for case in cases if case.ratio]:
        console.print()
        print_table(console, _columns(timed), [STYLES.get(case.verdict, "") for case in timed])
        console.print()
        together = f"all the intervals hold with {comparison.confidence:.0%} confidence"
        print_text(console, f"A ratio is the time now over the time before, and {together}.", "dim")
    notes: dict[tuple[str, str], dict[str, list[str]]] = {}
    for case in cases:
        if case.note:
            heading = "Note" if case.ratio else "FAILED" if case.verdict else "Not compared"
            scenes = notes.setdefault((heading, case.note), {})
            scenes.setdefault(_scene(case), []).append(case.impl)
    for (heading, note), scenes in notes.items():
        console.print()
        print_text(console, f"{heading}: {note}", "red" if heading == "FAILED" else "bold")
        for scene, impls in scenes.items():
            print_text(console, f"  {scene}: {', '.join(impls)}")
    if comparison.busy:
        print_text(console, "The machine was busy: trust the ratios more than the times.", "yellow")


def _columns(cases: Sequence[Case]) -> list[Column]:
    return [
        Column("scene", [_scene(case) for case in cases]),
        Column("implementation", [case.impl for case in cases], left=True),
        Column("verdict", [case.verdict or "" for case in cases], left=True),
        Column("ratio", [f"{case.ratio:.3f}" for case in cases]),
        Column("interval", [f"{case.low:.3f}-{case.high:.3f}" for case in cases]),
        Column("before", [units.duration(case.before or 0) for case in cases], rank=2),
        Column("now", [units.duration(case.after or 0) for case in cases], rank=1),
        Column("size", [case.workload.partition(" ")[2] for case in cases], rank=3, left=True),
    ]


def _scene(case: Case) -> str:
    return case.workload.partition(" ")[0]
