"""The asv suite's plan, and asv itself on a few cases, in a scratch repository."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from fx.measure import git, worker
from fx.report import history, load

ROOT = Path(__file__).parents[2]
CLASSIC = "blobs 320x200 n=6"
PLUGIN = """
import os, sys
import fx

@fx.register("my-wrong")
class Wrong(fx.BlobKernel):
    def fill(self, levels, x, y, strengths):
        print("filling with 7")
        levels[:] = 7

@fx.register("my-crash")
class Crash(fx.BlobKernel):
    def fill(self, levels, x, y, strengths):
        os._exit(9)

if "FX_BROKEN" in os.environ and "worker" in sys.argv[0]:
    raise ImportError("no such commit")
"""
OWN = "def track_mine():\n    return 1\n"
PLAN = """
import json
from benchmarks import line_up, plan
from fx.registry import KINDS
from fx.scenery import SCENES
print(json.dumps({
    "cells": [[*cell.key, job.entrant] for job in plan.jobs() for cell in job.cells],
    "parents": [[e, r.name, r.parent] for e, kind in KINDS.items() for r in kind.catalog.values()],
    "named": list(line_up.ONLY_CONTENDERS),
    "scenes": [name for name, scene in SCENES.items() if scene.suite],
}))
"""

pytest.importorskip("asv")


@pytest.fixture(scope="module")
def plan():
    """From another process, since the plan enters the peers in the registry."""
    printed = subprocess.check_output([sys.executable, "-c", PLAN], cwd=ROOT, text=True)
    return json.loads(printed.splitlines()[-1])


def test_every_implementation_meets_its_parent(plan):
    raced = {}
    for benchmark, workload, _, entrant in plan["cells"]:
        if benchmark.endswith("time_frame"):
            raced.setdefault(tuple(entrant), set()).add(workload)
    apart = [
        name
        for effect, name, parent in plan["parents"]
        if not raced.get((effect, name), set()) & raced.get((effect, parent or name), set())
    ]
    assert apart == []


def test_every_scene_is_timed_warm_and_cold_and_nothing_twice(plan):
    for metric in "time_frame", "time_cold":
        scenes = {cell[1].split()[0] for cell in plan["cells"] if cell[0].endswith(metric)}
        assert scenes >= set(plan["scenes"])
    assert len({tuple(cell[:3]) for cell in plan["cells"]}) == len(plan["cells"])


def test_the_headline_workloads_have_a_games_frame(plan):
    timed = {(cell[1].split(" v")[0], cell[2]) for cell in plan["cells"] if "time_game" in cell[0]}
    assert timed >= {(CLASSIC, "auto"), ("fountain 320x200 n=10000", "auto")}


def test_the_suite_asks_of_fx_only_what_release_0_2_has():
    """Or a history could not cross it. Building that commit would take minutes."""
    try:
        released = git.ask(ROOT, "ls-tree", "-r", "--name-only", "9c6f2c7", "fx").split()
    except git.GitError:
        pytest.skip("needs the repository's history")
    ours = [path for path in (ROOT / "fx" / "measure").glob("*.py") if path.stem != "fblits"]
    text = "".join(path.read_text("utf-8") for path in [*ours, *ROOT.glob("benchmarks/*.py")])
    for module, names in set(re.findall(r"^from (fx\.(?!measure)\S+) import (.*)", text, re.M)):
        stem = worker.MEASURED.get(module, module).replace(".", "/")
        (file,) = {f"{stem}.py", f"{stem}.pyx", f"{stem}/__init__.py"}.intersection(released)
        words = re.findall(r"\w+", git.ask(ROOT, "show", f"9c6f2c7:{file}"))
        assert set(names.split(", ")) <= set(words), module


def test_the_line_up_names_real_workloads(plan):
    assert set(plan["named"]) <= {cell[1].split(" v")[0] for cell in plan["cells"]}


def test_every_target_takes_some_time(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    from benchmarks.targets import TARGETS

    assert [name for name, target in TARGETS.items() if not target() > 0] == []


def test_the_stored_benchmarks_keep_their_names(plan):
    (first,) = (ROOT / "reports" / "results").glob("*/02c6fb32-*.json")
    stored = {name for name in json.loads(first.read_text())["results"] if "peakmem" not in name}
    assert stored <= {cell[0] for cell in plan["cells"]}


class Project:
    """A repository with the suite in it, which measures the installed fx."""

    def __init__(self, folder):
        self.folder, self.results = folder, folder / "reports" / "local"
        shutil.copytree(ROOT / "benchmarks", folder / "benchmarks")
        (folder / "fx").symlink_to(ROOT / "fx")
        for name in "asv.conf.json", "asv_plugin.py", ".gitignore":
            shutil.copy(ROOT / name, folder)
        (folder / "mine.py").write_text(PLUGIN)
        (folder / "benchmarks" / "own.py").write_text(OWN)
        identity = ["-c", "user.name=fx", "-c", "user.email=fx@example.com"]
        for command in ["init", "-q"], ["add", "."], ["commit", "-qm", "First"]:
            subprocess.run(["git", *identity, *command], cwd=folder, check=True)

    def run(self, *options, **variables):
        command = [sys.executable, "-m", "asv", "run", "--python=same", "--set-commit-hash=HEAD"]
        return subprocess.run(
            [*command, *options],
            cwd=self.folder,
            env=os.environ | {"FX_PLUGINS": "mine.py", "FX_MACHINE": "box"} | variables,
            capture_output=True,
            text=True,
            check=False,
        )

    def saved(self):
        (path,) = self.results.glob("box/*-*.json")
        return json.loads(path.read_text())


def frames_of(impls):
    return "-b", rf"BlobFrames.time_frame\('{CLASSIC}', '({impls})'"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """After a run of a right, a wrong and a crashing kernel, and one of the floor, profiled."""
    project = Project(tmp_path_factory.mktemp("project"))
    first = project.run(*frames_of("cython-fixed|my-.*"), "-a", "rounds=2", "-e", "--durations=1")
    project.parameters = project.saved()["params"]
    return project, first, project.run(*frames_of("floor"), "--quick", "--profile")


def test_a_run_keeps_a_sample_per_process_and_says_why_a_case_failed(project):
    project, first, second = project
    assert (first.returncode, second.returncode) == (2, 0), first.stdout + first.stderr
    found = load.load([project.results])
    assert found.problems == []
    ((run,),) = found.machines.values()
    measured = {m.impl: m for m in history.newest([run]).measurements if m.value or m.failure}
    assert measured.keys() == {"cython-fixed", "floor", "my-wrong", "my-crash"}
    assert [len(measured[name].samples) for name in ("cython-fixed", "floor")] == [2, 1]
    assert "expected" in measured["my-wrong"].failure
    assert "crashed" in measured["my-crash"].failure
    assert run.machine["compiler"] and not run.complete
    entrants = run.entrants["blobs"]
    assert entrants["cython-fixed"].digest
    assert run.sources[entrants["my-wrong"].source] == PLUGIN


def test_a_run_is_brief_and_leaves_tracked_files_alone(project):
    project, _, second = project
    assert len(second.stdout.splitlines()) < 15
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=project.folder) == b""


def test_asvs_options_show_output_durations_and_profiles(project):
    project, first, _ = project
    assert "filling with 7" in first.stdout and "Traceback" in first.stdout
    assert re.search(r"BlobFrames.time_frame +[\d.]+m?s", first.stdout)
    saved = project.saved()
    assert saved["results"]["effects.BlobFrames.time_frame"][
        saved["result_columns"].index("profile")
    ]


def test_a_profile_and_ones_own_benchmark_stay_in_the_same_history(project):
    project, *_ = project
    assert project.saved()["params"] == project.parameters
    assert project.run("-b", "track_mine").returncode == 0
    assert project.saved()["results"]["own.track_mine"][0] == [1]
    assert project.saved()["params"] == project.parameters


def test_a_commit_that_cannot_run_is_recorded_as_failed_and_is_nothing_to_report(tmp_path):
    project = Project(tmp_path)
    done = project.run(*frames_of("auto"), FX_BROKEN="1")
    assert (done.returncode, "no such commit" in done.stdout) == (2, True)
    assert project.saved()["results"]["effects.BlobFrames.time_frame"][0] is None
    assert not (tmp_path / ".asv" / "saved").exists()


@pytest.fixture
def asv_plugin(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    monkeypatch.delenv("FX_MACHINE", raising=False)
    import asv_plugin

    machine = {"machine": "box", "compiler": "cc", "flags": ""}
    monkeypatch.setattr(asv_plugin, "describe_machine", lambda: machine)
    monkeypatch.setattr(asv_plugin, "ROOT", tmp_path)
    monkeypatch.setattr(asv_plugin, "STORED", tmp_path)
    return asv_plugin


def test_a_machine_keeps_the_ram_that_it_first_had(asv_plugin, monkeypatch):
    for ram in "1000", "998":
        monkeypatch.setattr(asv_plugin.Machine, "get_defaults", lambda ram=ram: {"ram": ram})
        asv_plugin.name_machine()
    assert asv_plugin.MachineCollection.load("box")["ram"] == "1000"


def test_a_machine_never_takes_the_stored_ones_name(tmp_path, asv_plugin):
    asv_plugin.name_machine()
    assert asv_plugin.Machine.get_unique_machine_name() == "box"
    (tmp_path / "box").mkdir()
    asv_plugin.name_machine()
    assert asv_plugin.Machine.get_unique_machine_name() == "box-local"


@pytest.mark.parametrize(("slowdown", "least", "most"), [(1, 0, 0.01), (1.15, 0.9, 1)])
def test_asv_continuous_has_enough_samples_of_a_few_cases(asv_plugin, slowdown, least, most):
    """By asv's own rule, where processes vary by 2%, and one in 25 is a third slower."""
    from asv.commands.compare import _is_result_better
    from asv_runner.statistics import compute_stats

    def result(factor):
        count = 5 * asv_plugin.PROCESSES_PER_ROUND
        noise = rng.lognormal(0, 0.02, count) * np.where(rng.random(count) < 0.04, 1.32, 1)
        value, stats = compute_stats(samples := list(factor * noise), 1)
        return value, (stats, samples)

    rng = np.random.default_rng(0)
    pairs = [(*result(1), *result(slowdown)) for _ in range(200)]
    flagged = [_is_result_better(a, b, of_a, of_b, 1.1) for a, of_a, b, of_b in pairs]
    assert least <= np.mean(flagged) <= most
