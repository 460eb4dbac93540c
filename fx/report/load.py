"""Read asv's results, saved races and comparisons, and put each machine's runs in order."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

from msgspec import convert

from fx.measure import asv_files, git, sources
from fx.measure.results import Commit, Comparison, Entrant, Run
from fx.registry import KINDS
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
    #: Each machine's runs from oldest to newest, and the machine with the newest first.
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
    #: The run's date, then when it was measured.
    age: tuple[float, float]
    folder: Path


def load(paths: Iterable[Path]) -> Found:
    found, groups = Found(), dict[object, list[_Entry]]()
    for path in _files(paths):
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
    by_age = sorted(groups.values(), key=lambda group: max(e.age for e in group), reverse=True)
    aside = {}
    for group in by_age:
        label = _label(group[0], [other[0] for other in by_age])
        found.machines[label], aside[f"{label}, other branches"] = _in_order(group)
    found.machines = {label: runs for label, runs in (found.machines | aside).items() if runs}
    # A file's name may hold bytes that are not text.
    found.problems = [line.encode(errors="replace").decode() for line in found.problems]
    return found


def measured_source(run: Run, entrant: Entrant) -> tuple[str, bool]:
    """The file that holds an entrant's loop, and whether that is the text that was measured."""
    catalogs = [kind.catalog for kind in KINDS.values() if entrant.name in kind.catalog]
    files = [catalog[entrant.name].source for catalog in catalogs]
    # The path in a results file is never opened: it could name any file.
    installed = [sources.read(file) for file in files if file.as_posix().endswith(entrant.source)]
    for text in [run.sources.get(entrant.source, ""), *installed]:
        if text and sources.digest(text) == entrant.digest:
            return text, True
    if run.commit:
        text = _committed(f"{run.commit}:{entrant.source}")
        if text and sources.digest(text) == entrant.digest:
            return text, True
    return "".join(installed[:1]), False


@cache
def _committed(name: str) -> str:
    with suppress(git.GitError):
        return git.ask(sources.ROOT, "cat-file", "blob", "--end-of-options", name)
    return ""


def _files(paths: Iterable[Path]) -> Iterator[Path]:
    for source in paths:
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
    return _Entry(run, label, environment, (run.date.timestamp(), 0), path.parent)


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
        if definitions.exists() and (
            outdated := results.drop_outdated(asv_files.read_json(definitions))
        ):
            found.problems.append(
                f"left out {', '.join(outdated)} in {path}, measured by another version of the "
                "benchmark: measure that commit again"
            )
    except DAMAGE as error:
        if (problem := _damaged(definitions, error)) not in found.problems:
            found.problems.append(problem)
    try:
        about = convert(asv_files.read_json(beside), Run) if beside.exists() else None
    except DAMAGE as error:
        found.problems.append(_damaged(beside, error))
    run = results.run(about)
    label = f"{run.machine['machine']}, Python {results.python}"
    age = run.date.timestamp(), results.started_at()
    return _Entry(run, label, results.environment(), age, path.parent) if run.measurements else None


def _label(entry: _Entry, everyone: list[_Entry]) -> str:
    """With whatever tells it from others of the same name."""
    namesakes = [other.environment for other in everyone if other.label == entry.label]
    telling = [
        f"{key}: {value}"
        for key, value in entry.environment.items()
        if any(other.get(key) != value for other in namesakes)
    ]
    return ", ".join([entry.label, *telling])


def _in_order(group: list[_Entry]) -> tuple[list[Run], list[Run]]:
    """The runs on this branch, and those on others. As in asv, git orders them, not their dates."""
    group = sorted(group, key=lambda entry: entry.age)
    if not group[0].run.commit:
        return [entry.run for entry in group], []
    by_commit = sorted(group, key=lambda entry: (entry.run.commit, entry.age))
    runs = {
        commit: newest([entry.run for entry in same])
        for commit, same in groupby(by_commit, lambda entry: entry.run.commit)
    }
    known: list[Commit] = []
    for folder in group[-1].folder, Path():
        with suppress(git.GitError):
            known = [c for c in git.commits(folder, "--all") if c.hash in runs]
        if known:
            break
    branch = git.commits(folder, "--first-parent", "HEAD") if known else []
    ordered = _along(branch, runs)
    aside = _along([commit for commit in known if commit.hash in runs], runs)
    # What git does not know, as in a shallow clone, can only be placed by its date.
    for run in runs.values():
        place = next((i for i, other in enumerate(ordered) if other.date > run.date), len(ordered))
        ordered.insert(place, run)
    return ordered, aside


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
