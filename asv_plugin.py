"""An asv plugin that names the machine, and measures the suite many cases to a process.

asv starts a process for every case in every round, which for thousands of cases would take far
longer than the cases do. Here one fresh process measures them all, and gives one sample of each.
asv has no hook for how benchmarks are run, so `setup` replaces the function that its commands call.
"""

import json
import math
import os
from collections import Counter
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from itertools import accumulate, product
from pathlib import Path
from statistics import median
from time import perf_counter

from asv import runner
from asv.commands import find, run
from asv.commands.setup import Setup
from asv.console import log
from asv.machine import Machine, MachineCollection
from asv.results import Results, get_filename
from asv.util import ProcessError, UserError, human_value
from msgspec import convert
from msgspec.structs import replace

from fx import plugins, terminal, units
from fx.measure import asv_files, git
from fx.measure.process import QUIET, Side, Worker, WorkerError
from fx.measure.results import Measurement, Run, describe_machine
from fx.measure.stopwatch import Totals

ROOT = Path(__file__).parent
STORED = ROOT / "reports" / "results"
#: Touched when a figure is saved, so that `make bench` knows whether there is anything to report.
SAVED = ROOT / ".asv" / "saved"
#: Every time is taken in this many processes, unless it is so many seconds long and varies little.
FEWEST_PROCESSES, LONG_SECONDS = 3, 0.25
#: Each further process repeats the quickest cases, for this many seconds.
FURTHER_SECONDS = 5
#: asv's test needs about 15 samples to see a change of 10%. So a round has up to this many
#: processes, if each takes no more than these seconds.
PROCESSES_PER_ROUND, QUICK_SECONDS = 3, 6
#: With no more cases than this, each figure is printed.
FEW_CASES = 60
SETTINGS = {"rounds", "timeout", "cpu_affinity"}

#: By commit and environment, since `asv continuous` takes its commits in turn, a round at a time.
_surveys = {}


def setup():
    name_machine()
    check_plugins()
    os.environ.update(QUIET)
    run.run_benchmarks = find.run_benchmarks = run_benchmarks
    find.Setup = SetupForFind
    try:
        if git.ask(ROOT, "status", "--porcelain", "--", "fx", "setup.py"):
            log.warning("asv measures commits, not uncommitted edits: `fx compare` times those.")
    except git.GitError as error:
        log.warning(str(error))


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
    # With the working tree's compiler, which keeps a commit that does not build in this history.
    machine = Machine.get_defaults() | describe_machine()
    # Virtual machines often share a CPU and a host name with the one that the stored results had.
    usual = machine["machine"] + "-local" * (STORED / machine["machine"]).exists()
    machine["machine"] = Machine.hardcoded_machine_name = os.environ.get("FX_MACHINE") or usual
    with suppress(UserError):  # The RAM drifts between boots, and asv would start a new graph.
        machine["ram"] = MachineCollection.load(machine["machine"])["ram"]
    MachineCollection.save(machine["machine"], machine)


class SetupForFind:
    """`asv find` stops at a commit that does not build. This lets it fail there, and go on."""

    @staticmethod
    def run(**options):
        environments = Setup.run(**options)
        for env in environments:
            env.install_project = _going_on_after_failure(env.install_project)
        return environments


def _going_on_after_failure(install):
    def try_to_install(*arguments):
        with suppress(ProcessError):  # asv has shown it, and has uninstalled the commit before.
            install(*arguments)

    return try_to_install


def run_benchmarks(benchmarks, env, results=None, **options):
    """Stands in for asv's own, which is left a user's benchmarks and those that need a process."""
    results, side = results or Results.unnamed(), side_of(env)
    batched = {name for name, benchmark in benchmarks.items() if benchmark.get("batched")}
    ours = benchmarks.filter_out(benchmarks.keys() - batched)
    try:
        with Worker(side) as worker:
            # On every path, since asv keeps results apart that differ in any parameter.
            results.params.update(worker.call("fx.core.cpu:build_info"))
        if batched:
            run_batched(ours, env, side, results, options)
    except WorkerError as error:
        log.error(terminal.printable(f"The suite cannot run on this commit: {error}"))
        for name, benchmark in ours.items():
            failure = runner.fail_benchmark(benchmark, str(error))
            results.add_result(benchmark, failure, selected_idx=ours.benchmark_selection[name])
    if batched != benchmarks.keys():
        runner.run_benchmarks(benchmarks.filter_out(batched), env, results, **options)
    return results


def side_of(env):
    """The Python and the variables that asv would run a benchmark with."""
    ask = "import json, os, sys; print(json.dumps([sys.executable, dict(os.environ)]))"
    python, variables = json.loads(env.run(["-c", ask], env=os.environ | env.env_vars, dots=False))
    return Side(python=python, environment=variables)


def run_batched(benchmarks, env, side, results, options):
    settings = options.get("extra_params") or {}
    if unknown := settings.keys() - SETTINGS:
        raise UserError(f"fx's benchmarks size their own samples, so take no {min(unknown)}")
    rounds = settings.get("rounds") or max(each.get("rounds", 1) for each in benchmarks.values())
    key, turns = (results.commit_hash, env.name), options.get("run_rounds") or range(rounds, 0, -1)
    if key not in _surveys or not options.get("run_rounds"):
        timeout = {"timeout": env._default_benchmark_timeout}
        _surveys[key] = Survey(benchmarks, side, results, options | timeout | settings)
    survey, started_at = _surveys[key], datetime.now(UTC)
    for turn in turns:
        if turn <= rounds and not (survey.processes and options.get("quick")):
            survey.run_round()
        for _ in benchmarks:
            log.step()
    if survey.processes:
        is_last = turns[-1] == 1
        profiles = survey.profile(env) if is_last and options.get("profile") else {}
        survey.record(results, started_at, profiles)
        if is_last:
            survey.summarise()


class Survey:
    """One commit's figures so far. A cell is a benchmark's name and its two parameters."""

    def __init__(self, benchmarks, side, results, options):
        self.benchmarks, self.side, self.options = benchmarks, side, options
        self.processes, self.totals, self.durations = 0, Totals(), Counter()
        #: By cell: a value from each process, and the reason for a failure.
        self.values, self.failures = {}, {}
        #: By job: its cells, and the seconds that it last took.
        self.jobs, self.seconds = {}, {}
        self.earlier = {}
        for name in results.get_result_keys(benchmarks) if options.get("append_samples") else []:
            samples = results.get_result_samples(name, benchmarks[name]["params"])
            self.earlier |= zip(_cells(benchmarks[name]), samples, strict=True)

    def run_round(self):
        if self.processes and not self._worth_repeating():
            return
        log.info("Timing again" if self.processes else "Verifying and measuring")
        log.flush()
        is_counted = self.options.get("quick") or "rounds" in self.options
        for _ in range(1 if is_counted else PROCESSES_PER_ROUND):
            start = perf_counter()
            self._run_process()
            if perf_counter() - start > QUICK_SECONDS or not self._worth_repeating():
                break

    def _run_process(self):
        """The first judges the frames that it times, and takes the figures that never vary."""
        is_first = not self.processes
        with ExitStack() as stack, terminal.progress() as progress:
            worker = self._start(stack)
            if is_first:
                self._plan(worker)
            jobs = self.jobs if is_first else self._worth_repeating()
            for done, (number, cells) in enumerate(jobs.items()):
                progress(f"process {self.processes + 1}: {' '.join(cells[0][1:])}", done, len(jobs))
                worker = worker if worker.is_alive else self._start(stack)
                self._measure(worker, number, cells, is_first)
        self.processes += 1

    def _start(self, stack):
        worker = Worker(self.side, self.options.get("cpu_affinity") or (), self.options["timeout"])
        stack.enter_context(worker).call("__main__:add_to_path", ROOT)
        return worker

    def _plan(self, worker):
        wanted = [
            cell
            for name, benchmark in self.benchmarks.items()
            for cell in map(_cells(benchmark).__getitem__, self._selected(name))
        ]
        try:
            jobs, about = worker.call("benchmarks.survey:choose", wanted)
        finally:
            self._show_output(worker, "Importing the suite")
        self.jobs = {number: list(map(tuple, cells)) for number, cells in jobs}
        facts = {"date": datetime.now(UTC), "machine": worker.call("fx.core.cpu:build_info")}
        self.about = convert(about | facts | {"measurements": []}, Run)

    def _measure(self, worker, number, cells, judged):
        start = perf_counter()
        try:
            found, seconds, totals = worker.call("benchmarks.survey:measure", number, cells, judged)
            self.totals.add(*totals)
        except WorkerError as error:
            found, seconds = str(error), perf_counter() - start
        self.seconds[number] = seconds
        self._show_output(worker, " ".join(cells[0]))
        for place, cell in enumerate(cells):
            self.durations[cell[0]] += seconds / len(cells)
            if isinstance(found, str):
                self.values.pop(cell, None)
                self.failures[cell] = found
            else:
                self.values.setdefault(cell, []).append(found[place])

    def _show_output(self, worker, heading):
        if (output := worker.take_output().rstrip()) and self.options.get("show_stderr"):
            log.error("\n".join(map(terminal.printable, [f"{heading}:", *output.split("\n")])))

    def _worth_repeating(self):
        """By job, the times to take again."""
        everything = "rounds" in self.options
        jobs = {
            number: times
            for number, cells in self.jobs.items()
            if (times := [cell for cell in cells if self._is_time(cell) and cell in self.values])
            if everything or self.values[times[0]][0] < LONG_SECONDS
        }
        if everything or self.processes < FEWEST_PROCESSES:
            return jobs
        quickest = sorted(jobs, key=self.seconds.get)
        spent = accumulate(map(self.seconds.get, quickest))
        fitting = {n for n, total in zip(quickest, spent, strict=True) if total < FURTHER_SECONDS}
        return {number: cells for number, cells in jobs.items() if number in fitting}

    def profile(self, env):
        """By benchmark. asv profiles each case in a process of its own, whose time is not kept."""
        spawner = runner.get_spawner(env, self.benchmarks.benchmark_dir, "spawn")
        profiles = {}
        for name, benchmark in self.benchmarks.items():
            measured = [i for i, cell in enumerate(_cells(benchmark)) if cell in self.values]
            timed = benchmark | {"timeout": self.options["timeout"]}
            profiles[name] = runner.run_benchmark(timed, spawner, True, measured).profile
        return profiles

    def record(self, results, started_at, profiles):
        for name, benchmark in self.benchmarks.items():
            cells, selected = _cells(benchmark), set(self._selected(name))
            # asv would take an unselected case that it has no figure for as a failure.
            known = name in results.get_result_keys(self.benchmarks)
            kept = set(product(*results.get_result_params(name))) if known else set()
            selected |= {
                i for i, case in enumerate(product(*benchmark["params"])) if case not in kept
            }
            figures = map(list, zip(*map(self._figures, cells), strict=True))
            errors = [f"{' '.join(c[1:])}: {self.failures[c]}" for c in cells if c in self.failures]
            outcome = int(bool(errors)), "\n".join(errors), profiles.get(name)
            result = runner.BenchmarkResult(*figures, *outcome)
            duration = self.durations[name]
            results.add_result(benchmark, result, started_at, duration, True, selected_idx=selected)
        # Only asv knows whether and where results are saved.
        save = results.save
        results.save = lambda folder: (self._save_about(results, folder), save(folder))

    def summarise(self):
        if len(self.values) <= FEW_CASES:
            for cell, values in self.values.items():
                figure = human_value(median(values), self.benchmarks[cell[0]]["unit"])
                case = ", ".join([asv_files.metric_of(cell[0]), *cell[1:]])
                log.info(f"{figure:>9}  {case}", color="default")
        reasons = {}
        for (_, workload, impl), reason in self.failures.items():
            reasons.setdefault((impl, reason), workload)
        for (impl, reason), workload in reasons.items():
            log.error(terminal.printable(f"{impl} failed on {workload}: {reason}"))
        cases = units.counted(len(self.values), "case")
        log.info(f"Measured {cases}, and {len(self.failures):,} failed")
        if replace(self.about, waiting=self.totals.waiting).busy:
            log.warning("The machine was busy, so these times may be high.")

    def _selected(self, name):
        return self.benchmarks.benchmark_selection[name]

    def _is_time(self, cell):
        return self.benchmarks[cell[0]]["type"] == "time"

    def _figures(self, cell):
        """asv's result, samples and calls per sample."""
        if cell not in self.values:
            return None if cell in self.failures else math.nan, None, None
        if math.isnan(self.values[cell][0]) or not self._is_time(cell):
            return self.values[cell][0], None, None
        rounded = [float(f"{value:.5g}") for value in self.values[cell]]
        return True, (self.earlier.get(cell) or []) + rounded, 1

    def _save_about(self, results, folder):
        name = get_filename(results.params["machine"], results.commit_hash, results.env_name)
        path = Path(folder, name).with_suffix(asv_files.ABOUT)
        about = replace(self.about, waiting=self.totals.waiting, entrants=dict(self.about.entrants))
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
        if self.values:
            SAVED.touch()


def _add_earlier(about, earlier, path):
    """A partial run leaves the commit's other figures in place, so their facts must stay too."""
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
