"""Which changes count as gains and losses, on made-up runs and on the stored ones."""

from datetime import UTC, datetime
from pathlib import Path

import pytest

from fx.measure.results import Commit, Entrant, Measurement, Run
from fx.measure.standings import Standings
from fx.report import history, load
from fx.report.timeline import Timeline

STORED = Path(__file__).parents[2] / "reports" / "results"
FIRST_FIVE = ("02c6fb32", "153e28cc", "f415077b", "b5a0439a", "51b472aa")
BLOBS, CROWD, FOUNTAIN = "blobs 320x200 n=6", "blobs 320x200 n=64", "fountain 320x200 n=10000"


def run(day, seconds, workloads=(BLOBS,), spread=0.005, **fields):
    facts = {"backend": "cython", "algorithm": "", "source": "", "digest": ""}
    entrants = {name: Entrant(name=name, exact=name != "rough", **facts) for name in seconds}
    measurements = [
        Measurement(
            metric="frame",
            workload=workload,
            impl=name,
            value=value,
            q1=value and value * (1 - spread),
            q3=value and value * (1 + spread),
            samples=value and [value] * 5,
        )
        for workload in workloads
        for name, value in seconds.items()
    ]
    return Run(
        date=datetime(2027, 1, day, tzinfo=UTC),
        machine={},
        commit=f"{day:02}" * 20,
        measurements=measurements,
        entrants={"blobs": entrants, "particles": entrants},
        **fields,
    )


def steps(*runs):
    return [(step.impl, round(step.ratio, 2)) for step in history.History(runs).steps]


def test_a_step_is_a_change_beyond_the_noise():
    before, after = (
        {"slower": 1, "faster": 1, "same": 1},
        {"slower": 1.15, "faster": 0.5, "same": 1.02},
    )
    assert steps(run(1, before), run(2, after)) == [("slower", 1.15), ("faster", 0.5)]
    assert steps(run(1, before), run(2, after, spread=0.15)) == [("faster", 0.5)]


def test_a_slow_machine_is_named_and_not_blamed_on_the_code():
    before = run(1, {"floor": 1, "numpy-x": 1, "dragged": 1, "worse": 1})
    after = run(2, {"floor": 1.3, "numpy-x": 1.3, "dragged": 1.3, "worse": 3}, waiting=0.25)
    assert steps(before, after) == [("worse", 3)]
    past = history.History([before, after])
    busy, drifted = past.notes(after)
    assert "25%" in busy and drifted.startswith("The baselines ran 1.30x slower")
    assert past.notes(before) == []


def test_the_chart_has_gains_losses_a_best_line_and_gaps(made_up, texts):
    runs = made_up.results().machines["gcc box"]
    timeline = Timeline(history.History(runs), Standings(runs[-1]))
    chart = timeline.chart(CROWD)
    assert [(gap.x, gap.text) for gap in chart.gaps] == [(2, "2 commits not measured")]
    assert [(dot.x, dot.y) for dot in chart.lines[0].dots] == [(0, 750e-6), (1, 500e-6), (3, 1e-4)]
    marks = {(mark.x, mark.text) for line in chart.lines if line.featured for mark in line.marks}
    assert marks >= {(3, "5.00x faster"), (3, "1.25x slower"), (1, "1.25x faster")}
    assert texts(timeline.changes())[0] == [
        *(CROWD, "cython-multilevel", "5.00x faster", "500 µs", "100 µs", "dddddddd to cccccccc")
    ]


def test_a_step_is_credited_to_every_commit_since_the_case_was_last_measured():
    gap = [Commit(hash="f" * 40, subject="Not measured")]
    runs = [run(1, {"x": 1}), run(2, {"y": 1}), run(3, {"x": 2}, skipped=gap)]
    (step,) = history.History(runs).steps
    assert [commit.hash[:2] for commit in step.commits] == ["02", "ff", "03"]
    assert not step.gain


def test_a_scenes_version_breaks_its_own_history_and_no_other():
    both = BLOBS, FOUNTAIN
    after = run(2, {"x": 0.5}, both, versions={"fountain": 2})
    past = history.History([run(1, {"x": 1}, workloads=both), after])
    assert [step.workload for step in past.steps] == [BLOBS]
    assert [len(past.series(workload, "x")) for workload in both] == [1, 2]
    assert [len(past.best_so_far(workload)) for workload in both] == [1, 2]


def test_the_best_so_far_is_exact_and_never_rises():
    past = history.History(
        [
            run(1, {"x": 8, "rough": 1}),
            run(2, {"x": 8.2}),
            run(3, {"x": 7.5}),
            run(4, {"x": 8, "new": 3.75}),
        ]
    )
    (line,) = past.best_so_far(BLOBS)
    assert [point.value for point in line] == [8, 8, 7.5, 3.75]
    assert [(step.impl, step.ratio) for step in past.takeovers] == [("new", 0.5)]


def figures(*runs):
    merged = history.newest(runs).measurements
    return {(found.workload, found.impl): (found.value, found.origin) for found in merged}


def test_the_newest_figure_of_each_case_is_kept():
    whole = run(1, {"x": 1, "y": 2}, workloads=(BLOBS, FOUNTAIN))
    assert figures(whole, run(2, {"x": 3, "y": None})) == {
        (BLOBS, "x"): (3, None),
        (BLOBS, "y"): (2, "01010101"),
        (FOUNTAIN, "x"): (1, "01010101"),
        (FOUNTAIN, "y"): (2, "01010101"),
    }
    assert figures(whole, run(2, {"x": 3}, complete=True)) == {(BLOBS, "x"): (3, None)}
    assert (BLOBS, "y") not in figures(whole, run(2, {"x": 3}, versions={"blobs": 2}))


@pytest.fixture(scope="module")
def stored():
    files = [path for commit in FIRST_FIVE for path in STORED.glob(f"*/{commit}-*.json")]
    found = load.load(files)
    assert found.problems == []
    (runs,) = found.machines.values()
    return history.History(runs)


def test_the_first_stored_results_open_whole(stored):
    assert [(run.label, len(run.measurements)) for run in stored.runs] == [
        (commit, 1051) for commit in FIRST_FIVE
    ]


def test_their_gain_from_multilevel_is_marked(stored):
    (step,) = [step for step in stored.takeovers if step.workload == "blobs 1920x1080 n=64"]
    assert (step.after.run.label, step.impl) == ("f415077b", "cython-multilevel")
    assert round(1 / step.ratio) == 14
