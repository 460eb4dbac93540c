"""Which changes count as gains and losses, on made-up runs and on the stored ones."""

import random
from datetime import UTC, datetime
from pathlib import Path

import pytest

from fx.measure.results import Commit, Entrant, Measurement, Run
from fx.report import history, load

STORED = Path(__file__).parents[2] / "reports" / "results"
FIRST_FIVE = ("02c6fb32", "153e28cc", "f415077b", "b5a0439a", "51b472aa")
BLOBS, FOUNTAIN = "blobs 320x200 n=6", "fountain 320x200 n=10000"
CONTROLS = {"a": 1.0, "b": 2.0, "c": 3.0, "d": 4.0}


def run(day, seconds, edited=(), workloads=(BLOBS,), spread=0.005, processes=5, **fields):
    """`edited` names those whose code is like no other day's."""
    entrants = {
        name: Entrant(
            name=name,
            backend="cython",
            algorithm="",
            source="",
            digest="",
            exact=name != "rough",
            fingerprint=f"{name}{day if name in edited else ''}",
        )
        for name in seconds
    }
    measurements = [
        Measurement(
            metric="frame",
            workload=workload,
            impl=name,
            value=value,
            q1=value and value * (1 - spread),
            q3=value and value * (1 + spread),
            samples=value and [value] * processes,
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


def test_a_change_in_changed_code_is_a_step_and_in_unchanged_code_is_noise():
    before = run(1, CONTROLS | {"slower": 1, "faster": 1, "same": 1, "jumpy": 1})
    seconds = CONTROLS | {"slower": 1.08, "faster": 0.5, "same": 1.02, "jumpy": 1.3}
    after = run(2, seconds, edited=["slower", "faster", "same"])
    assert steps(before, after) == [("slower", 1.08), ("faster", 0.5)]


def test_auto_changes_only_when_an_implementation_does():
    before, after = CONTROLS | {"auto": 1}, CONTROLS | {"auto": 1.3}
    first = run(1, before, complete=True)
    assert steps(first, run(2, after, complete=True)) == []
    assert steps(first, run(2, after, ["a"], complete=True)) == [("auto", 1.3)]


def test_a_step_must_beat_the_spread_between_processes():
    before, after = CONTROLS | {"x": 1}, CONTROLS | {"x": 1.15}
    assert steps(run(1, before), run(2, after, ["x"])) == [("x", 1.15)]
    assert steps(run(1, before), run(2, after, ["x"], spread=0.08)) == []
    assert steps(run(1, before, processes=1), run(2, after, ["x"], processes=1)) == []


def test_a_step_must_beat_the_spread_between_runs():
    runs = [run(day, CONTROLS | {"x": x}) for day, x in enumerate([1, 1.1, 0.99], 1)]
    assert steps(*runs, run(4, CONTROLS | {"x": 1.15}, ["x"])) == []
    assert steps(*runs, run(4, CONTROLS | {"x": 1.98}, ["x"])) == [("x", 2)]


def test_a_slow_machine_is_named_and_not_blamed_on_the_code():
    slow = {name: 1.3 * value for name, value in CONTROLS.items()}
    before = run(1, CONTROLS | {"dragged": 1, "immune": 1, "worse": 1})
    seconds = slow | {"dragged": 1.3, "immune": 1, "worse": 3}
    after = run(2, seconds, ["dragged", "immune", "worse"], waiting=0.25)
    assert steps(before, after) == [("worse", 3)]
    past = history.History([before, after])
    busy, drifted = past.notes(after)
    assert "busy" in busy and "25%" in busy
    assert drifted.startswith("Unchanged code ran 1.30x slower")
    assert past.notes(before) == []


@pytest.mark.parametrize("later_runs", [0, 1])
def test_an_edit_to_shared_code_leaves_no_controls_and_no_false_steps(later_runs):
    names = [f"k{number}" for number in range(12)]
    slow = {name: 1 + 0.02 * number for number, name in enumerate(names)} | {"k0": 2}
    runs = [run(1, dict.fromkeys(names, 1), names)]
    runs += [run(day, slow, names) for day in range(2, 3 + later_runs)]
    assert steps(*runs) == [("k0", 2)]
    (note,) = history.History(runs).notes(runs[1])
    assert note.startswith("Most implementations ran 1.12x slower")


def test_shared_code_that_slows_everything_is_a_step():
    names = [f"k{number}" for number in range(12)]
    before, after = run(1, dict.fromkeys(names, 1)), run(2, dict.fromkeys(names, 1.5), names)
    assert steps(before, after) == [(name, 1.5) for name in names]


def test_noise_alone_is_hardly_ever_a_step():
    rng, names = random.Random(0), [f"k{number}" for number in range(20)]
    runs = [
        run(day, {name: rng.lognormvariate(0, 0.04) for name in names}, names[:10], spread=0.025)
        for day in range(1, 21)
    ]
    assert len(steps(*runs)) <= 1  # Of 190 chances.


def test_a_step_is_credited_to_every_commit_since_the_case_was_last_measured():
    gap = [Commit(hash="f" * 40, subject="Not measured")]
    runs = [run(1, {"x": 1}), run(2, {"y": 1}), run(3, {"x": 2}, ["x"], skipped=gap)]
    (step,) = history.History(runs).steps
    assert [commit.hash[:2] for commit in step.commits] == ["02", "ff", "03"]
    assert not step.gain


def test_a_scenes_version_breaks_its_own_history_and_no_other():
    both = BLOBS, FOUNTAIN
    after = run(2, {"x": 0.5}, ["x"], both, versions={"fountain": 2})
    past = history.History([run(1, {"x": 1}, workloads=both), after])
    assert [step.workload for step in past.steps + past.records] == [BLOBS, BLOBS]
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
    assert [(step.impl, step.ratio) for step in past.records] == [("new", 0.5)]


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


def test_only_one_of_their_losses_is_more_than_noise(stored):
    losses = [(s.after.run.label, s.workload, s.impl) for s in stored.steps if not s.gain]
    assert losses == [("153e28cc", "blobs 1920x1080 n=1024", "cython-mirrored")]


def test_a_run_with_slower_memory_and_no_controls_has_no_losses():
    files = [
        path for commit in ("ac623cfe", "46d3f4bf") for path in STORED.glob(f"*/{commit}*.json")
    ]
    ((before, after),) = load.load(files).machines.values()
    assert [step for step in history.History([before, after]).steps if not step.gain] == []


def test_their_gain_from_multilevel_is_marked(stored):
    (step,) = [step for step in stored.records if step.workload == "blobs 1920x1080 n=64"]
    assert (step.after.run.label, step.impl) == ("f415077b", "cython-multilevel")
    assert round(1 / step.ratio) == 14
