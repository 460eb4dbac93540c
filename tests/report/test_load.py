"""Reading results by asv's rules, whatever state they are in, and never writing over them."""

import json
import os
import re
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import pytest
from click.testing import CliRunner

from fx.measure.results import Measurement, Run
from fx.report import history, load
from fx.report.command import report

CLASSIC, FRAMES = "blobs 320x200 n=6", "effects.BlobFrames.time_frame"
NAN = float("nan")


def write_asv(folder, commit, day, value, version="1", workload=CLASSIC, others=(), **changes):
    results = {
        "version": 2,
        "commit_hash": commit,
        "date": day * 86_400_000,
        "python": "3.11",
        "env_name": "usual",
        "params": {"machine": "box"},
        "result_columns": ["result", "params", "version"],
        "results": {FRAMES: [[value], [[repr(workload)], ["'x'"]], version], **dict(others)},
    }
    path = folder / "box" / f"{commit[:8]}-{day}.json"
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(results | changes))
    return path


def write_race(path, day, workload, **fields):
    found = Measurement(metric="frame", workload=workload, impl="x", value=day)
    date = datetime(2027, 1, day, tzinfo=UTC)
    run = Run(date=date, machine={"machine": "box"}, measurements=[found], **fields)
    path.write_bytes(run.to_json())
    return path


def values(found):
    machines = found.machines.items()
    return {label: [run.measurements[0].value for run in runs] for label, runs in machines}


def only_runs(*sources):
    found = load.load(sources)
    assert found.problems == []
    (runs,) = found.machines.values()
    return runs


def test_git_orders_the_commits_and_finds_the_gaps(tmp_path):
    def git(*arguments):
        identity = ["-c", "user.name=fx", "-c", "user.email=fx@example.com"]
        return subprocess.check_output(["git", *identity, *arguments], cwd=tmp_path, text=True)

    def commit(subject):
        git("commit", "-q", "--allow-empty", "-m", subject)
        return git("rev-parse", "HEAD").strip()

    git("init", "-q")
    first, _, rebased, side = map(commit, ["First", "Not measured", "Rebased", "Side"])
    git("checkout", "-q", "-b", "other", rebased)
    for name, day, value in (first, 5, 1), (rebased, 2, 2), (side, 9, 3), ("0" * 40, 1, 4):
        write_asv(tmp_path, name, day, value)
    found = load.load([tmp_path])
    assert values(found) == {"box, Python 3.11": [4, 1, 2], "box, Python 3.11, other branches": [3]}
    last = found.machines["box, Python 3.11"][-1]
    assert (last.subject, [gap.subject for gap in last.skipped]) == ("Rebased", ["Not measured"])


def test_gits_own_error_is_passed_on(tmp_path, monkeypatch):
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    (tmp_path / ".git" / "config").write_text("[")
    monkeypatch.chdir(tmp_path)
    write_asv(tmp_path, "a" * 40, 1, 1)
    (problem,) = load.load([tmp_path]).problems
    assert "by their dates" in problem and "bad config line" in problem


@pytest.mark.parametrize(
    "difference",
    [
        {"env_name": "other"},
        {"env_vars": {"FX_OPENMP": "0"}},
        {"python": "3.12"},
        {"params": {"machine": "box", "compiler": "clang"}},
    ],
)
def test_environments_stay_apart(tmp_path, difference):
    write_asv(tmp_path, "a" * 40, 1, 1)
    write_asv(tmp_path, "b" * 40, 2, 5, **difference)
    assert list(values(load.load([tmp_path])).values()) == [[5], [1]]


def test_a_machine_keeps_its_history_when_its_ram_drifts(tmp_path):
    write_asv(tmp_path, "a" * 40, 1, 1, params={"machine": "box", "ram": "25282600960"})
    write_asv(tmp_path, "b" * 40, 2, 5, params={"machine": "box", "ram": "25234665472"})
    assert list(values(load.load([tmp_path])).values()) == [[1, 5]]


def test_a_new_version_of_a_benchmark_breaks_the_line_and_loses_no_run(tmp_path):
    write_asv(tmp_path, "a" * 40, 1, 1)
    write_asv(tmp_path, "b" * 40, 2, 5, version="2")
    (tmp_path / "benchmarks.json").write_text(json.dumps({FRAMES: {"version": "2"}, "version": 2}))
    past = history.History(only_runs(tmp_path))
    assert (len(past.series(CLASSIC, "x")), past.steps) == (2, [])


def test_the_page_opens_on_ones_own_results_or_else_on_those_measured_last(tmp_path, monkeypatch):
    def first_machine():
        assert CliRunner().invoke(report).exit_code == 0
        return re.search(r'data-option="(.*?)"', Path("reports/index.html").read_text("utf-8"))[1]

    def write(folder, python, committed, measured):
        folder.mkdir(parents=True, exist_ok=True)
        row = [[1], [[repr(CLASSIC)], ["'x'"]], measured * 86_400_000]
        columns = {"result_columns": ["result", "params", "started_at"], "results": {FRAMES: row}}
        write_asv(folder, "a" * 40, committed, 1, python=python, **columns)

    monkeypatch.chdir(tmp_path)
    write(tmp_path / "reports" / "results", "3.11", committed=5, measured=6)
    write(tmp_path / "reports" / "results", "3.14", committed=4, measured=9)
    assert first_machine() == "box, Python 3.14"
    write(tmp_path / "reports" / "local", "3.15", committed=1, measured=2)
    assert first_machine() == "box, Python 3.15"


def test_a_scenes_version_is_read_from_the_workload(tmp_path):
    write_asv(tmp_path, "a" * 40, 1, 1, workload=f"{CLASSIC} v3")
    (run,) = only_runs(tmp_path)
    assert (run.measurements[0].workload, run.version_of(CLASSIC)) == (CLASSIC, 3)


def test_someones_own_benchmarks_do_no_harm(tmp_path):
    odd = [[-1, "text", 1e400, 2], [["<class 'int'>", "'\\ud800'"], ["{[]}", "'y'"]]]
    others = {"mine.time_frame": [[7], [[repr(CLASSIC)], ["'x'"]]], "effects.track_odd": odd}
    write_asv(tmp_path, "a" * 40, 1, 1, others=others | {"effects.time_plain": [[1], []]})
    (run,) = only_runs(tmp_path)
    assert [found.value for found in run.measurements if found.value] == [1, 2]
    assert run.to_json()


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: "[" * 100_000,
        lambda text: text[:-9],
        lambda text: text.replace("172800000", "1e30"),
        lambda text: text.replace("172800000", "NaN"),
        lambda text: text.replace("box", "\\ud800"),
        lambda text: text.replace("[5]", "[5, 6]"),
        lambda text: text.replace("[5]", "5"),
        lambda text: text.replace('"1"]', "[]]"),
    ],
)
def test_a_damaged_file_is_named_and_the_rest_read(tmp_path, damage):
    write_asv(tmp_path, "a" * 40, 1, 1)
    path = write_asv(tmp_path, "b" * 40, 2, 5)
    path.write_text(damage(path.read_text()))
    found = load.load([tmp_path])
    assert list(values(found).values()) == [[1]]
    (problem,) = found.problems
    assert f"{path}, which is damaged" in problem


def test_damage_beside_the_results_does_not_lose_them(tmp_path):
    write_asv(tmp_path, "a" * 40, 1, 1)
    (tmp_path / "box" / "aaaaaaaa-1.about").write_text("{")
    found = load.load([tmp_path])
    assert (list(values(found).values()), len(found.problems)) == ([[1]], 1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_reads_however_it_was_saved(tmp_path, encoding):
    path = write_race(tmp_path / "machine.json", 1, CLASSIC)
    path.write_text(path.read_text(), encoding)
    assert only_runs(path)[0].measurements[0].workload == CLASSIC


def test_races_of_different_workloads_both_show(tmp_path):
    write_race(tmp_path / "a.json", 1, CLASSIC)
    write_race(tmp_path / "b.json", 2, "rain 320x200 n=10")
    assert {found.value for found in history.newest(only_runs(tmp_path)).measurements} == {1, 2}


def test_a_partial_run_does_not_hide_the_whole_one(tmp_path):
    write_asv(tmp_path, "a" * 40, 1, 1)
    write_asv(tmp_path, "b" * 40, 2, NAN)
    assert [found.value for found in history.newest(only_runs(tmp_path)).measurements] == [1]


@pytest.mark.parametrize("source", ["broken.json", "empty"])
def test_a_report_of_nothing_leaves_the_old_page(tmp_path, source):
    (tmp_path / "broken.json").write_text("{")
    (tmp_path / "empty").mkdir()
    page = tmp_path / "keep.html"
    page.write_text("good")
    done = CliRunner().invoke(report, [str(tmp_path / source), "--output", str(page)])
    assert (done.exit_code, page.read_text()) == (1, "good")
    assert "no results" in done.output


@pytest.mark.parametrize("name", ["benchmarks.json", "box/aaaaaaaa-1.json", "link.html"])
def test_a_report_never_replaces_results(tmp_path, name):
    results = write_asv(tmp_path, "a" * 40, 1, 1)
    (tmp_path / "benchmarks.json").write_text("{}")
    os.link(results, tmp_path / "link.html")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.json")}
    done = CliRunner().invoke(report, [str(tmp_path), "--output", str(tmp_path / name)])
    assert before == {path: path.read_bytes() for path in before}
    assert done.exit_code
