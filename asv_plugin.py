"""Runs inside asv before any command. It names the machine, and measures the suite in batches.

asv starts a process for every case in every round, which for thousands of cases would take far
longer than the cases do. So each round is one fresh process (benchmarks/survey.py) that measures
them all, and each process gives asv one sample per case.
"""

import json
import math
import os
import tempfile
import threading
from contextlib import suppress
from datetime import UTC, datetime
from itertools import product
from pathlib import Path
from statistics import median

from asv import runner
from asv.commands import find, run
from asv.console import log
from asv.machine import Machine, MachineCollection
from asv.results import Results, get_filename
from asv.util import UserError, human_value
from msgspec import convert
from msgspec.structs import replace

from fx import plugins, terminal
from fx.measure import asv_files, git
from fx.measure.contention import Waiting
from fx.measure.results import Measurement, Run, describe_machine

ROOT = Path(__file__).parent
STORED = ROOT / "reports" / "results"
#: The checkout goes last on the path, or its fx would be measured in place of the commit's.
SURVEY = (
    "import runpy, sys; sys.path.append(sys.argv.pop()); "
    "runpy.run_module('benchmarks.survey', run_name='__main__')"
)
MARK = "fx-survey: "
#: A time is taken in this many processes, and in the rest only if it costs this little.
FEWEST_PROCESSES, CHEAP_SECONDS = 3, 0.08
#: A time as long as this varies little, and is taken only once.
LONG_SECONDS = 0.5
#: With no more cases than this, each figure is printed.
FEW_CASES = 60
SETTINGS = {"rounds", "timeout", "cpu_affinity"}

#: By commit and environment, since `asv continuous` takes its commits in turn, a round at a time.
_surveys = {}


def setup():
    name_machine()
    check_plugins()
    os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    run.run_benchmarks = find.run_benchmarks = run_benchmarks
    if git.ask(ROOT, "status", "--porcelain", "--", "fx", "setup.py"):
        log.warning("asv measures commits, not your uncommitted edits: `fx compare` times those.")


def check_plugins():
    """Now, rather than after a build. The benchmarks, in another folder, need their whole paths."""
    try:
        paths = [path.resolve() for path in plugins.listed()]
        for path in paths:
            plugins.load(path)
    except (ValueError, OSError) as error:
        raise UserError(str(error)) from error
    os.environ["FX_PLUGINS"] = os.pathsep.join(map(str, paths))


def name_machine():
    """Spare a first run asv's questions, and leave other projects' machine file alone."""
    path = ROOT / ".asv" / "machine.json"
    path.parent.mkdir(exist_ok=True)
    MachineCollection.get_machine_file_path = staticmethod(lambda: str(path))
    machine = Machine.get_defaults() | describe_machine()
    del machine["compiler"], machine["flags"]  # The working tree's, which is not measured.
    # Virtual machines often share a CPU and a host name with the one that the stored results had.
    usual = machine["machine"] + "-local" * (STORED / machine["machine"]).exists()
    machine["machine"] = Machine.hardcoded_machine_name = os.environ.get("FX_MACHINE") or usual
    with suppress(UserError):  # The RAM drifts between boots, and asv would start a new graph.
        machine["ram"] = MachineCollection.load(machine["machine"])["ram"]
    MachineCollection.save(machine["machine"], machine)


def run_benchmarks(benchmarks, env, results=None, **options):
    """Stands in for asv's own, which is left a user's benchmarks and those that need a process."""
    results = results or Results.unnamed()
    batched = {name for name, benchmark in benchmarks.items() if benchmark.get("batched")}
    if options.get("profile") or not batched:
        return runner.run_benchmarks(benchmarks, env, results, **options)
    ours = benchmarks.filter_out(benchmarks.keys() - batched)
    settings = options.get("extra_params") or {}
    if unknown := settings.keys() - SETTINGS:
        raise UserError(f"fx's benchmarks size their own samples, so take no {min(unknown)}")
    rounds = settings.get("rounds") or max(each.get("rounds", 1) for each in ours.values())
    key, turns = (results.commit_hash, env.name), options.get("run_rounds") or range(rounds, 0, -1)
    if key not in _surveys or not options.get("run_rounds"):
        _surveys[key] = Survey(ours, results, options.get("append_samples"))
    survey, started_at = _surveys[key], datetime.now(UTC)
    for _ in turns:
        if survey.rounds < (1 if options.get("quick") else rounds):
            survey.run_round(env, settings, every_case="rounds" in settings)
        for _ in ours:
            log.step()
    survey.record(results, started_at)
    if turns[-1] == 1:
        survey.summarise()
    if batched != benchmarks.keys():
        runner.run_benchmarks(benchmarks.filter_out(batched), env, results, **options)
    return results


class Survey:
    """One commit's figures so far. A cell is a benchmark's name and its two parameters."""

    def __init__(self, benchmarks, results, append=False):
        self.benchmarks, self.rounds, self.waiting = benchmarks, 0, Waiting()
        self.about = None
        self.values, self.failures, self.seconds = {}, {}, {}
        self.wanted = [
            cell
            for name, benchmark in benchmarks.items()
            for cell in map(_cells(benchmark).__getitem__, benchmarks.benchmark_selection[name])
        ]
        self.earlier = {}
        for name in results.get_result_keys(benchmarks) if append else []:
            samples = results.get_result_samples(name, benchmarks[name]["params"])
            self.earlier |= zip(_cells(benchmarks[name]), samples, strict=True)

    def run_round(self, env, settings, every_case):
        """The first judges the frames that it times, and takes the figures that never vary."""
        times = filter(self._is_time, self.values)
        repeated = times if every_case else filter(self._is_worth_repeating, times)
        pending = dict.fromkeys(repeated if self.rounds else self.wanted)
        if pending:
            log.info(f"Process {self.rounds + 1}" + ", which also verifies" * (not self.rounds))
            log.flush()
        with terminal.progress() as progress:
            while pending:  # Again only after a crash.
                self._run_process(env, settings, pending, progress)
        self.rounds += 1

    def _run_process(self, env, settings, pending, progress):
        request = settings | {"cells": list(pending), "judged": not self.rounds, "mark": MARK}
        timeout = settings.get("timeout") or env._default_benchmark_timeout
        cells, total = [], 0
        for event, value in _events(env, request, timeout):
            if event == "about":
                about = convert(value | {"date": datetime.now(UTC), "measurements": []}, Run)
                self.about = self.about or about
            elif event == "planned":
                pending.clear()
                pending |= dict.fromkeys(map(tuple, value))
                total = len(pending)
            elif event == "began":
                cells = list(map(tuple, value))
                progress(" ".join(cells[0][1:]), total - len(pending), total)
            elif event == "ended":
                self.waiting.add(*value)
            elif not cells:
                raise UserError(f"The suite cannot run on this commit: {value}")
            else:
                for place, cell in enumerate(cells):
                    del pending[cell]
                    if event == "found":
                        self.values.setdefault(cell, []).append(value[0][place])
                        self.seconds[cell] = value[1]
                    else:
                        self.values.pop(cell, None)
                        self.failures[cell] = value
                cells = []

    def record(self, results, started_at):
        for name, benchmark in self.benchmarks.items():
            cells, selected = _cells(benchmark), set(self.benchmarks.benchmark_selection[name])
            # asv would take an unselected case that it has no figure for as a failure.
            known = name in results.get_result_keys(self.benchmarks)
            kept = set(product(*results.get_result_params(name))) if known else set()
            selected |= {
                i for i, case in enumerate(product(*benchmark["params"])) if case not in kept
            }
            figures = map(list, zip(*map(self._figures, cells), strict=True))
            errors = [f"{' '.join(c[1:])}: {self.failures[c]}" for c in cells if c in self.failures]
            result = runner.BenchmarkResult(*figures, int(bool(errors)), "\n".join(errors), None)
            results.add_result(benchmark, result, started_at, None, True, selected_idx=selected)
        results.params.update(self.about.machine)
        save = results.save
        results.save = lambda folder: (self._save_about(results, folder), save(folder))

    def summarise(self):
        if len(self.values) <= FEW_CASES:
            for cell, values in self.values.items():
                log.info(_describe(self.benchmarks[cell[0]], cell, values), color="default")
        reasons = {}
        for (_, workload, impl), reason in self.failures.items():
            reasons.setdefault((impl, reason), workload)
        for (impl, reason), workload in reasons.items():
            log.error(terminal.printable(f"{impl} failed on {workload}: {reason}"))
        log.info(f"Measured {len(self.values):,} cases, and {len(self.failures):,} failed")
        if replace(self.about, waiting=self.waiting.share).busy:
            log.warning("The machine was busy, so these times may be high.")

    def _is_time(self, cell):
        return self.benchmarks[cell[0]]["type"] == "time"

    def _is_worth_repeating(self, cell):
        if self.rounds < FEWEST_PROCESSES:
            return self.values[cell][0] < LONG_SECONDS
        return self.seconds[cell] < CHEAP_SECONDS

    def _figures(self, cell):
        """asv's result, samples and calls per sample."""
        if cell not in self.values:
            return None if cell in self.failures else math.nan, None, None
        if self._is_time(cell):
            rounded = [float(f"{value:.5g}") for value in self.values[cell]]
            return True, (self.earlier.get(cell) or []) + rounded, 1
        return self.values[cell][0], None, None

    def _save_about(self, results, folder):
        name = get_filename(results.params["machine"], results.commit_hash, results.env_name)
        path = Path(folder, name).with_suffix(asv_files.ABOUT)
        about = replace(self.about, waiting=self.waiting.share, entrants=dict(self.about.entrants))
        # git has the rest of the source.
        places = {e.source for each in about.entrants.values() for e in each.values() if e.plugin}
        about.sources = {place: about.sources[place] for place in places}
        about.measurements = [
            Measurement(
                metric=asv_files.metric_of(benchmark),
                workload=asv_files.unversioned(workload)[0],
                impl=impl,
                failure=reason,
            )
            for (benchmark, workload, impl), reason in self.failures.items()
        ]
        if path.exists() and not about.complete:
            _add_earlier(about, convert(asv_files.read_json(path), Run), path)
        path.write_bytes(about.to_json(indent=-1))


def _add_earlier(about, earlier, path):
    """A partial run leaves the commit's other figures in place, so their story must stay too."""
    if earlier.machine != about.machine:
        raise UserError(f"{path.parent} has this commit from another compiler: set FX_MACHINE")
    about.complete, about.sources = earlier.complete, earlier.sources | about.sources
    about.waiting = max(about.waiting or 0, earlier.waiting or 0)
    failures = {found.case: found for found in earlier.measurements + about.measurements}
    about.measurements = list(failures.values())
    for effect, entrants in earlier.entrants.items():
        about.entrants[effect] = entrants | about.entrants.get(effect, {})


def _cells(benchmark):
    axes = [map(asv_files.parameter_text, axis) for axis in benchmark["params"]]
    return list(product([benchmark["name"]], *axes))


def _describe(benchmark, cell, values):
    figure = human_value(median(values), benchmark["unit"])
    return f"{figure:>9}  {asv_files.metric_of(cell[0])}, {cell[1]}, {cell[2]}"


def _events(env, request, timeout):
    """What a fresh survey process tells. If it dies or falls silent, the last is a failure."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "request.json")
        path.write_text(json.dumps(request), "utf-8")
        process = env.run(
            ["-c", SURVEY, str(path), str(ROOT)],
            cwd=folder,
            env=os.environ | env.env_vars,
            return_popen=True,
            redirect_stderr=True,
        )
        said, event = "", None
        watchdog = threading.Timer(timeout, process.kill)
        try:
            watchdog.start()
            for line in process.stdout:
                text = line.decode(errors="replace").strip()
                if text.startswith(MARK):
                    watchdog.cancel()
                    (watchdog := threading.Timer(timeout, process.kill)).start()
                    event, value = json.loads(text.removeprefix(MARK))
                    yield event, value
                elif text:
                    said = text
            if event != "ended":
                yield "failed", f"its process crashed or timed out (status {process.wait()}) {said}"
        finally:
            watchdog.cancel()
            process.kill()
            process.communicate()
