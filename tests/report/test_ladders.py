"""The staircases, on made-up results whose right answers are known."""

import pytest

from fx.measure.standings import Standings
from fx.report import ladders
from fx.report.subjects import subjects

CLASSIC, CROWD, FOUNTAIN = "blobs 320x200 n=6", "blobs 320x200 n=64", "fountain 320x200 n=10000"


def outline(steps):
    return [(step.record.name, step.ratios[0].text) for step in steps]


def test_the_staircase_goes_from_the_first_rung_to_the_exact_winner(standings):
    climb = ladders.climb(standings, CLASSIC)
    steps, others = climb.chart.groups.values()
    assert outline(steps) == [
        ("python-direct", ""),
        ("cython-direct", "100x faster"),
        ("cython-table", "2.00x faster"),
        ("cython-fixed", "2.00x faster"),
    ]
    assert [(step.title, step.ratios[0].text) for step in others] == [
        ("The best in pure Python", "100x slower"),
        ("The best in Numba", "3.00x slower"),
        ("Your mine", "1.50x slower"),
    ]
    assert climb.summary == "from 40.0 ms to 100 µs, 400x faster"
    assert str(climb.chart.floor) == "4.00 µs"


def test_its_scale_is_logarithmic(standings):
    chart = ladders.climb(standings, CLASSIC).chart
    assert [tick.text for tick in chart.ticks] == ["10 µs", "100 µs", "1 ms", "10 ms"]
    floor, middle, top = map(chart.position, (4e-6, 4e-4, 4e-2))
    assert 0 < floor < 0.1 < 0.9 < top < 1 and middle == pytest.approx((floor + top) / 2)


def test_a_plugin_that_wins_is_the_last_step(made_up):
    climb = ladders.climb(Standings(made_up.run(slower={"mine": 0.5})), CLASSIC)
    assert outline(climb.chart.groups[""])[-1] == ("mine", "2.67x faster")


@pytest.mark.parametrize(
    ("change", "title"),
    [
        ("Swap the loops, so that they vectorise.", "Swap the loops"),
        ("Use integers instead of floats.", "Use integers"),
        ("Count in 65,536ths.", "Count in 65,536ths"),
    ],
)
def test_a_step_is_named_by_the_first_clause_of_its_change(made_up, change, title):
    run = made_up.run()
    made_up.edit(run, "cython-fixed", change=change)
    assert ladders.climb(Standings(run), CLASSIC).chart.groups[""][-1].title == title


def test_a_gain_over_untimed_rungs_is_not_credited_to_the_last_alone(made_up, texts):
    run = made_up.run()
    run.measurements = [found for found in run.measurements if found.impl != "cython-table"]
    standings = Standings(run)
    step = ladders.climb(standings, CLASSIC).chart.groups[""][-1]
    assert (step.ratios[0].text, step.tags) == ("4.00x faster", ["with 1 other change"])
    row = ladders.evidence(standings, subjects(standings)[0], "cython-fixed").rows[0]
    assert row.cells[1].note == "cython-direct; with 1 other change"


def test_every_rung_stands_against_its_parent(standings):
    chart = ladders.every_rung(standings, CLASSIC)
    assert list(chart.groups) == ["In pure Python", "In Cython", "In your own code"]
    assert outline(chart.groups["In Cython"]) == [
        ("cython-direct", "100x faster"),
        ("cython-direct-interp", "3.20x faster"),
        ("cython-multilevel", "2.00x slower"),
        ("cython-table", "2.00x faster"),
        ("cython-fixed", "2.00x faster"),
        ("cython-fixed-interp", "2.00x faster"),
    ]
    assert [step.tags for step in chart.groups["In Cython"][:3]] == [
        *([], ["not exact"], ["different algorithms"])
    ]


def test_a_backends_longest_ladder_comes_first(made_up):
    run = made_up.run()
    made_up.edit(run, "cython-multilevel", parent="python-direct")
    steps = ladders.every_rung(Standings(run), CLASSIC).groups["In Cython"]
    assert steps[-1].record.name == "cython-multilevel"


def test_a_circle_of_parents_loses_no_rung(made_up):
    run = made_up.run()
    made_up.edit(run, "python-direct", parent="cython-fixed")
    assert len(ladders.every_rung(Standings(run), CLASSIC).steps) == len(run.entrants["blobs"]) - 1


def test_a_rungs_evidence_covers_every_workload(standings, texts):
    assert texts(ladders.evidence(standings, subjects(standings)[0], "cython-multilevel")) == [
        [CLASSIC, "400 µs", "800 µs", "2.00x slower", "1.80x slower", "1 level"],
        [CROWD, "4.00 ms", "100 µs", "40.0x faster", "20.5x faster", "1 level"],
    ]


def test_the_headline_names_the_winner_and_its_ties(standings):
    assert list(ladders.headline(standings, FOUNTAIN)) == [
        "The fastest exact one is cython-fixed-static, at 20.0 µs a frame and 120 µs cold.",
        "It ties with cython-fixed-dynamic.",
    ]


def test_an_effect_opens_on_a_ladder_that_starts_from_python(made_up):
    run = made_up.run()
    dropped = {CLASSIC: ("cython", "numba", "mine"), CROWD: ("python",)}
    run.measurements = [
        found
        for found in run.measurements
        if not found.impl.startswith(dropped.get(found.workload, ()))
    ]
    run.measurements = [found for found in run.measurements if found.impl != "python-fixed"]
    assert subjects(Standings(run))[0].workloads[0] == CLASSIC
