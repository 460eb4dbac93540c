"""Read asv's results and saved races into runs, grouped by machine.

asv's files are read directly, because asv is not installed with the library.
"""

import ast
import json
import math
import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import product
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from fx.race.results import Measurement, Run

NO_RESULTS = (
    "no results found: run `make bench` in a checkout, "
    "or `fx race --json race.json` and then `fx report race.json`"
)
ASV_FORMAT = 2
ASV_FAILURE = "wrong output or an error; `asv run -e` or `fx race` shows which"
NOT_RESULTS = ("benchmarks.json", "machine.json")


@dataclass
class Found:
    #: Each machine's runs from oldest to newest, and the machine with the newest first.
    machines: dict[str, list[Run]] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    files: set[Path] = field(default_factory=set)


def load(sources: Iterable[Path]) -> Found:
    found, runs = Found(), []
    for path in _files(sources):
        if path.resolve() in found.files:
            continue
        found.files.add(path.resolve())
        try:
            label, run = _read(path)
            runs.append((run.date.timestamp(), path.stat().st_mtime, label, run))
        except (OSError, ValueError, LookupError, TypeError, SyntaxError, AttributeError) as error:
            found.problems.append(
                f"left out {path}, which is damaged or not fx's ({_reason(error)}): "
                "restore it, or delete it and measure again"
            )
    for *_, label, run in sorted(runs, key=lambda entry: entry[:3], reverse=True):
        found.machines.setdefault(label, []).insert(0, run)
    return found


def _files(sources: Iterable[Path]) -> Iterator[Path]:
    for source in sources:
        if source.is_file():
            yield source
        else:
            yield from sorted(
                path for path in source.rglob("*.json") if path.name not in NOT_RESULTS
            )


def _read(path: Path) -> tuple[str, Run]:
    """The label keeps apart whatever must not meet in a ratio."""
    data = json.loads(path.read_bytes())
    if "commit_hash" not in data:
        run = Run.model_validate(data)
        return f"{run.machine['machine']}, fx race, threads: {run.threads}", run
    if data["version"] != ASV_FORMAT:
        raise ValueError(f"asv format {data['version']}, not {ASV_FORMAT}")
    run = Run(
        date=datetime.fromtimestamp(data["date"] / 1000, UTC),
        machine={key: str(value) for key, value in data["params"].items()},
        commit=data["commit_hash"],
        subject=_subject(data["commit_hash"], path.parent),
        measurements=[
            measurement
            for name, row in data["results"].items()
            for measurement in _measurements(
                name, dict(zip(data["result_columns"], row, strict=False))
            )
        ],
    )
    return f"{run.machine['machine']}, Python {data['python']}", run


def _measurements(name: str, columns: dict[str, Any]) -> Iterator[Measurement]:
    metric = name.rpartition(".")[2].partition("_")[2]
    cases = list(product(*columns["params"]))
    if len(columns["params"]) != 2:
        return  # Someone's own benchmark, with no implementations to compare.
    values, lower, upper = (
        columns.get(column) or [None] * len(cases)
        for column in ("result", "stats_q_25", "stats_q_75")
    )
    for case, value, q1, q3 in zip(cases, values, lower, upper, strict=True):
        workload, impl = (str(ast.literal_eval(word)) for word in case)
        figures: dict[str, Any] = {"value": value, "q1": q1, "q3": q3}
        if value is None or math.isnan(value):
            figures = {"failure": ASV_FAILURE if value is None else None}
        yield Measurement(metric=metric, workload=workload, impl=impl, **figures)


def _subject(commit: str, folder: Path) -> str | None:
    if not (re.fullmatch(r"[0-9a-f]{7,64}", commit) and shutil.which("git")):
        return None
    command = ["git", "log", "-1", "--format=%s", commit, "--"]
    shown = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    return shown.stdout.decode(errors="replace").strip() or None


def _reason(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    return f"no {error}" if isinstance(error, KeyError) else str(error)
