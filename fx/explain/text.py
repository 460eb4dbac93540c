"""An explanation, as the terminal shows it."""

from collections.abc import Mapping, Sequence

from fx import terminal, units
from fx.build.findings import Finding
from fx.explain.measuring import Distance
from fx.explain.subjects import Subject
from fx.measure.results import Case
from fx.measure.workloads import Workload

STYLES = {"python": "red", "not vectorised": "yellow", "vectorised": "green", "removed": ""}


def show_findings(name: str, compiler: str, findings: Sequence[Finding]) -> None:
    _say(f"{name}, compiled by {compiler}")
    in_frames = [each for each in findings if not each.set_up]
    python = [each for each in in_frames if each.kind == "python"]
    loops = [each for each in in_frames if each.kind != "python"]
    _section("Lines in loops that call Python", python)
    _section("Innermost loops", loops)
    if set_up := [each for each in findings if each.set_up]:
        _section("Only in set-up, which no frame waits for", set_up)


def show_distance(subject: Subject, distance: Distance) -> None:
    workload, seconds, floor = distance
    _heading("Distance from the floor", subject, workload)
    is_per_pixel = workload.kind.overwrites
    unit, count = ("pixel", workload.pixels) if is_per_pixel else ("particle", workload.count)
    line = f"{units.duration(seconds)} a frame: {units.duration(seconds / count)} a {unit}"
    least = "a plain fill" if is_per_pixel else "only storing their pixels"
    _say(f"{line}, {units.times(seconds / floor)} {least}" if floor else line)


def show_settings(subject: Subject, workload: Workload, worth: Mapping[str, Case | str]) -> None:
    _heading("With one setting changed", subject, workload)
    for setting, outcome in worth.items():
        _say(f"{setting}: {outcome if isinstance(outcome, str) else _change(outcome)}")


def show_no_settings() -> None:
    _say()
    _say("Its settings are not timed, because it is built from several files.")


def _change(case: Case) -> str:
    if not (case.ratio and case.low and case.high):
        return f"it fails: {case.note}"
    ends = [case.low, case.high]
    if case.verdict == "no change":
        return "no clear difference ({:.2f} to {:.2f} of the time)".format(*ends)
    ends = sorted(1 / end for end in ends) if case.verdict == "faster" else ends
    return "{} ({} to {})".format(units.change(1 / case.ratio), *map(units.rounded, ends))


def _section(title: str, findings: Sequence[Finding]) -> None:
    _say()
    _say(title, "bold")
    width = max((len(each.place) for each in findings), default=0)
    said = set()
    for finding in findings:
        _say(f"{finding.place:{width}}  {finding.text}", STYLES[finding.kind])
        for note in finding.notes * (not finding.set_up):
            if finding.kind != "python" or note not in said:
                _say(f"{'':{width}}  - {note}")
            said.add(note)
    if not findings:
        _say("None.")


def _heading(title: str, subject: Subject, workload: Workload) -> None:
    smaller = " (made smaller, to save time)" * (workload != subject.workload)
    _say()
    _say(f"{title}: {subject.record.name} on {workload.name}{smaller}", "bold")


def _say(line: str = "", style: str = "") -> None:
    """Never wrapped, so that each place starts a line of its own."""
    console = terminal.console()
    console.print(terminal.printable(line, console.encoding), style=style, soft_wrap=True)
