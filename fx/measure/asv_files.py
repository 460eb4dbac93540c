"""Read one of asv's results files as a run.

asv's own loader is no use here: asv is not installed with the library, and it skips any folder
that has no machine.json.
"""

import ast
import json
import math
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import product
from pathlib import Path
from typing import Any

from msgspec import Struct, convert

from fx.measure.results import Measurement, Run

FORMAT = 2
#: The suite's module. Benchmarks in any other are someone's own, which `asv publish` shows.
SUITE = "effects."
#: Beside each results file is a run with this suffix, which holds what asv's format cannot.
ABOUT = ".about"
#: asv has one version for a whole benchmark, so a scene's is written after its workload's name.
VERSIONED = re.compile(r"(.*?)(?: v(\d+))?", re.DOTALL)
FAILURE = "wrong output or an error; `asv run` or `fx race` shows which"


class ResultsFile(Struct, kw_only=True):
    commit_hash: str
    date: float
    python: str
    env_name: str = ""
    env_vars: dict[str, Any] = {}
    params: dict[str, Any]
    result_columns: list[str]
    results: dict[str, list[Any]]

    def benchmarks(self) -> dict[str, dict[str, Any]]:
        """The suite's rows, each by the names of its columns."""
        return {
            name: dict(zip(self.result_columns, row, strict=False))
            for name, row in self.results.items()
            if name.startswith(SUITE)
        }

    def environment(self) -> dict[str, str]:
        """What asv keeps graphs apart by, but for two.

        The flags belong to the commit, and the RAM that a system reports drifts between boots.
        """
        facts = self.params | self.env_vars | {"environment": self.env_name}
        return {key: str(value) for key, value in facts.items() if key not in ("flags", "ram")}

    def started_at(self) -> float:
        return max(
            (float(row.get("started_at") or 0) for row in self.benchmarks().values()), default=0
        )

    def run(self, about: Run | None) -> Run:
        reasons = {found.case: found.failure for found in about.measurements} if about else {}
        versions: dict[str, int] = {}
        measurements = []
        for name, row in self.benchmarks().items():
            for workload, impl, figures in _cases(row):
                workload, version = unversioned(workload)
                case = metric_of(name), workload, impl
                if "failure" in figures:
                    figures["failure"] = reasons.get(case) or FAILURE
                if figures and version > 1:
                    versions[workload.partition(" ")[0]] = version
                figures |= dict(zip(("metric", "workload", "impl"), case, strict=True))
                measurements.append(convert(figures | {"method": row.get("version")}, Measurement))
        run = Run(
            date=datetime.fromtimestamp(self.date / 1000, UTC),
            machine={key: str(value) for key, value in self.params.items()},
            commit=self.commit_hash,
            measurements=measurements,
            versions=versions,
        )
        if about:
            run.waiting, run.complete = about.waiting, about.complete
            run.entrants, run.sources = about.entrants, about.sources
        return run


def read_json(path: Path) -> Any:
    """asv writes NaN, which only the standard library reads."""
    data = json.loads(path.read_bytes())
    json.dumps(data, ensure_ascii=False).encode()  # Refuses lone surrogates, as a page would.
    return data


def metric_of(benchmark: str) -> str:
    """A method's name, less asv's prefix."""
    return benchmark.rpartition(".")[2].partition("_")[2]


def versioned(workload: str, version: int) -> str:
    return workload if version == 1 else f"{workload} v{version}"


def unversioned(parameter: str) -> tuple[str, int]:
    match = VERSIONED.fullmatch(parameter)
    assert match
    return match[1], int(match[2] or 1)


def parameter_text(written: str) -> str:
    """asv stores each parameter's `repr`."""
    try:
        text = str(ast.literal_eval(written))
    except ValueError, SyntaxError, TypeError, MemoryError, RecursionError:
        return written
    return text if text.isprintable() else written


def _cases(row: dict[str, Any]) -> Iterator[tuple[str, str, dict[str, Any]]]:
    if len(row["params"]) != 2:
        return  # It has no implementations to compare.
    cases = list(product(*(map(parameter_text, axis) for axis in row["params"])))
    columns = [
        row.get(column) or [None] * len(cases)
        for column in ("result", "stats_q_25", "stats_q_75", "samples")
    ]
    for (workload, impl), value, q1, q3, samples in zip(cases, *columns, strict=True):
        if value is None:
            yield workload, impl, {"failure": FAILURE}
        elif not isinstance(value, int | float) or not 0 <= value < math.inf:
            yield workload, impl, {}
        else:
            yield workload, impl, {"value": value, "q1": q1, "q3": q3, "samples": samples}
