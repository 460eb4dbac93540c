"""The answers, on made-up results whose right answers are known, and on the stored ones."""

from pathlib import Path

import pytest

from fx.measure.standings import Standings
from fx.report import answers, load
from fx.report.subjects import subjects

STORED = Path(__file__).parents[2] / "reports" / "results"


def answered(run):
    standings = Standings(run)
    return {answer.idea: answer for answer in answers.answers(standings, subjects(standings))}


def outline(answer):
    return answer.verdict, *(end.text for end in answers.extremes(answer.cases))


def pairs(answer):
    return [(pair.without.name, pair.having.name) for pair in answer.pairs]


def test_the_answers_follow_the_data(made_up):
    found = answered(made_up.run())
    assert {idea: outline(answer) for idea, answer in found.items()} == {
        "compiling": ("Yes", "80.2x faster", "100x faster"),
        "table": ("Yes", "1.67x faster", "4.00x faster"),
        "fixed point": ("Sometimes", "1.20x slower", "2.00x faster"),
        "interpolation": ("Yes, at a price", "1.33x faster", "3.20x faster"),
        "dynamic pool": ("For memory, yes. For speed, no", "a tie"),
        "algorithm": ("Sometimes", "2.00x slower", "40.0x faster"),
    }
    assert found["fixed point"].sentences == [
        "It always saves time: blobs in Cython.",
        "It saves time in some cases, and ties in the rest: particles in Cython.",
        "It makes no clear difference: particles in numpy.",
        "It always costs time: blobs in pure Python.",
    ]
    assert answers.tally(found["fixed point"].cases) == "10 cases: 5 faster, 3 tied, 2 slower"
    assert "up to 57 levels off" in found["interpolation"].sentences[-1]
    assert "3.00 KB, where cython-fixed-static holds 240 KB" in found["dynamic pool"].sentences[-1]


@pytest.mark.parametrize(
    ("slower", "expected"),
    [
        ({"python-table": 4}, ("Usually", "a tie", "4.00x faster")),
        ({"python-table": 4, "cython-table": 8}, ("No", "a tie", "4.00x slower")),
    ],
)
def test_ties_and_losses_lower_the_verdict(made_up, slower, expected):
    assert outline(answered(made_up.run(slower=slower))["table"]) == expected


def test_a_pair_that_flips_the_same_switch_counts_whichever_is_the_parent(made_up):
    answer = answered(made_up.run())["fixed point"]
    assert pairs(answer)[-1] == ("cython-float-static", "cython-fixed-static")
    assert answer.pairs[-1].code == "#particles-cython-float-static"


def test_consecutive_rungs_with_one_idea_are_one_pair(made_up):
    run = made_up.run()
    made_up.edit(run, "cython-table", idea="compiling")
    assert pairs(answered(run)["compiling"]) == [("python-direct", "cython-table")]


def test_a_rung_whose_parent_was_not_timed_gets_no_credit(made_up):
    run = made_up.run()
    run.measurements = [found for found in run.measurements if found.impl != "cython-table"]
    assert "cython-fixed" not in [having for _, having in pairs(answered(run)["fixed point"])]


def test_the_stored_tuned_pair_is_weighed_and_a_withdrawn_claim_is_not():
    ((run,),) = load.load(STORED.glob("*/46d3f4bf-*.json")).machines.values()
    answer = answered(run)["fixed point"]
    (tuned,) = [pair for pair in answer.pairs if pair.having.name == "cython-fixed-static"]
    assert [end.text for end in answers.extremes(tuned.cases)] == ["1.10x slower", "1.23x faster"]
    # Its gain came from 16 bits, as the rung that has been put before it shows.
    assert "numpy-fixed" not in [having for _, having in pairs(answer)]
