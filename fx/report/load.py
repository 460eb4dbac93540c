"""Read asv's results, saved races and comparisons, and put each machine's runs in order."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

from msgspec import convert

from fx.measure import asv_files, git
from fx.measure.results import Commit, Comparison, Run
from fx.report.history import newest

NO_RESULTS = (
    "no results found: run `make bench` in a checkout, "
    "or `fx race --json race.json` and then `fx report race.json`"
)
DEFINITIONS = "benchmarks.json"
NOT_RESULTS = (DEFINITIONS, "machine.json")
DAMAGE = OSError, ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError


@dataclass
class Found:
    #: Each machine's runs from oldest to newest, and first the machine that was measured last.
    machines: dict[str, list[Run]] = field(default_factory=dict)
    #: Newest first.
    comparisons: list[Comparison] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    #: Every file that belongs to the results, whether or not it could be read.
    files: set[Path] = field(default_factory=set)


@dataclass(frozen=True)
class _Entry:
    run: Run
    label: str
    #: Runs that differ in any of these must not meet in a ratio.
    environment: dict[str, str]
    #: When it was measured, in seconds. The date of one of asv's runs is its commit's.
    measured: float
    folder: Path


def load(sources: Iterable[Path], own: Path | None = None) -> Found:
    """Machines with results in the folder `own` come first, whatever the others' clocks said."""

    def rank(group: list[_Entry]) -> tuple[bool, float]:
        return max((bool(own and e.folder.is_relative_to(own)), e.measured) for e in group)

    found, groups = Found(), dict[object, list[_Entry]]()
    for path in _files(sources):
        if path.resolve() in found.files:
            continue
        found.files.add(path.resolve())
        if path.name in NOT_RESULTS and not _is_race(path):
            continue
        try:
            if entry := _read(path, found):
                key = entry.label, frozenset(entry.environment.items())
                groups.setdefault(key, []).append(entry)
        except DAMAGE as error:
            found.problems.append(_damaged(path, error))
    found.comparisons.sort(key=lambda comparison: comparison.date.timestamp(), reverse=True)
    by_age = sorted(groups.values(), key=rank, reverse=True)
    aside = {}
    for group in by_age:
        label = _label(group[0], [other[0] for other in by_age])
        found.machines[label], aside[f"{label}, other branches"] = _in_order(group, found.problems)
    found.machines = {label: runs for label, runs in (found.machines | aside).items() if runs}
    # A file's name may hold bytes that are not text.
    problems = (line.encode(errors="replace").decode() for line in found.problems)
    found.problems = list(dict.fromkeys(problems))
    return found


def _files(sources: Iterable[Path]) -> Iterator[Path]:
    for source in sources:
        yield from sorted(source.rglob("*.json")) if source.is_dir() else [source]


def _is_race(path: Path) -> bool:
    """Nothing stops a user from saving a race under one of asv's names."""
    try:
        return "format" in asv_files.read_json(path)
    except DAMAGE:
        return False


def _read(path: Path, found: Found) -> _Entry | None:
    data = asv_files.read_json(path)
    if not isinstance(data, dict):
        raise TypeError("not a JSON object")
    if data.get("format") == "fx-compare":
        found.comparisons.append(convert(data, Comparison))
        return None
    if "commit_hash" in data:
        return _read_asv(path, data, found)
    run = convert(data, Run)
    label = f"{run.machine['machine']}, fx race, threads: {run.threads}"
    environment = {key: value for key, value in run.machine.items() if key != "flags"}
    return _Entry(run, label, environment, run.date.timestamp(), path.parent)


def _read_asv(path: Path, data: dict[str, Any], found: Found) -> _Entry | None:
    if data["version"] != asv_files.FORMAT:
        raise ValueError(f"asv format {data['version']}, not {asv_files.FORMAT}")
    results, about = convert(data, asv_files.ResultsFile), None
    definitions, beside = (
        path.resolve().parent.parent / DEFINITIONS,
        path.with_suffix(asv_files.ABOUT),
    )
    found.files |= {definitions, beside.resolve(), path.resolve().with_name("machine.json")}
    try:
        about = convert(asv_files.read_json(beside), Run) if beside.exists() else None
    except DAMAGE as error:
        found.problems.append(_damaged(beside, error))
    run = results.run(about)
    label = f"{run.machine['machine']}, Python {results.python}"
    measured = results.started_at() / 1000 or run.date.timestamp()
    entry = _Entry(run, label, results.environment(), measured, path.parent)
    return entry if run.measurements else None


def _label(entry: _Entry, everyone: list[_Entry]) -> str:
    """Its label, with whatever tells it from others that have the same one."""
    namesakes = [other.environment for other in everyone if other.label == entry.label]
    telling = [
        f"{key}: {value}"
        for key, value in entry.environment.items()
        if any(other.get(key) != value for other in namesakes)
    ]
    return ", ".join([entry.label, *telling])


def _in_order(group: list[_Entry], problems: list[str]) -> tuple[list[Run], list[Run]]:
    """The runs on this branch, and those on others. As in asv, git orders them, not their dates."""
    group = sorted(group, key=lambda entry: (entry.run.date.timestamp(), entry.measured))
    if not group[0].run.commit:
        return [entry.run for entry in group], []
    by_commit = sorted(group, key=lambda entry: (entry.run.commit, entry.measured))
    runs = {
        commit: newest([entry.run for entry in same])
        for commit, same in groupby(by_commit, lambda entry: entry.run.commit)
    }
    known, branch = _ask_git(group[-1].folder, runs.keys(), problems)
    ordered = _along(branch, runs)
    aside = _along([commit for commit in known if commit.hash in runs], runs)
    # What git does not know, as in a shallow clone, can only be placed by its date.
    for run in runs.values():
        place = next((i for i, other in enumerate(ordered) if other.date > run.date), len(ordered))
        ordered.insert(place, run)
    return ordered, aside


def _ask_git(
    folder: Path, measured: Container[str | None], problems: list[str]
) -> tuple[list[Commit], list[Commit]]:
    """The measured commits that git knows, and all those on the current branch."""
    for place in folder, Path():
        try:
            if known := [c for c in git.commits(place, "--all") if c.hash in measured]:
                return known, git.commits(place, "--first-parent", "HEAD")
        except git.NoRepository:
            pass
        except git.GitError as error:
            problems.append(f"ordered the runs by their dates, since it could not ask {error}")
    return [], []


def _along(commits: list[Commit], runs: dict[str | None, Run]) -> list[Run]:
    """Take these commits' runs out of `runs`, each with its subject and the gap before it."""
    taken: list[Run] = []
    skipped: list[Commit] = []
    for commit in commits:
        if run := runs.pop(commit.hash, None):
            run.subject, run.skipped, skipped = commit.subject, skipped, []
            taken.append(run)
        elif taken:
            skipped.append(commit)
    return taken


def _damaged(path: Path, error: Exception) -> str:
    reason = f"no {error}" if isinstance(error, KeyError) else str(error)
    return (
        f"left out {path}, which is damaged or not fx's ({reason}): "
        "restore it, or delete it and measure again"
    )
