"""The report's sentences and figures, on made-up results whose right answers are known."""

import pytest
from msgspec.structs import replace

from fx import units
from fx.measure.results import Measurement
from fx.measure.sources import digest
from fx.measure.standings import Standings
from fx.report import answers, closeups, ladders, listings, machines, pictures, rankings, scaling
from fx.report.history import History
from fx.report.subjects import subjects
from fx.report.timeline import Timeline

CLASSIC, CROWD, FOUNTAIN = "blobs 320x200 n=6", "blobs 320x200 n=64", "fountain 320x200 n=10000"


@pytest.fixture
def standings(made_up):
    return Standings(made_up.run())


def texts(table):
    return [[row.cells[place].text for place in table.columns] for row in table.rows]


def answered(standings):
    return {answer.idea: answer for answer in answers.answers(standings, subjects(standings))}


def edit(run, name, text=None, **facts):
    entrant = run.entrants["blobs"][name]
    if text is not None:
        run.sources[facts.get("source", entrant.source)], facts["digest"] = text, digest(text)
    run.entrants["blobs"][name] = replace(entrant, **facts)


def test_the_answers_follow_the_data(standings, made_up):
    found = answered(standings)
    assert {idea: (answer.verdict, answer.range) for idea, answer in found.items()} == {
        "table": ("Yes", "1.67x to 4.00x faster"),
        "fixed point": ("Sometimes", "1.20x slower to 2.00x faster"),
        "interpolation": ("Yes, at a price", "1.33x to 2.00x faster"),
        "dynamic pool": ("It saves memory. For speed, no", "no clear difference"),
        "compiling": ("Yes", "80.2x to 100x faster"),
        "algorithm": ("Sometimes", "2.00x slower to 40.0x faster"),
    }
    assert texts(found["fixed point"].tables[CLASSIC]) == [
        ["pure Python", "1.20x slower", "1.20x slower", ""],
        ["Cython", "2.00x faster", "1.50x faster", "1.50x to 2.00x faster"],
    ]
    assert "For blobs in pure Python, it costs time." in found["fixed point"].text
    assert "up to 57 levels off" in found["interpolation"].text
    assert "3.00 KB, where a static pool holds 240 KB" in found["dynamic pool"].text
    no_gain = answered(Standings(made_up.run(slower={"python-table": 4})))["table"]
    assert (no_gain.verdict, no_gain.range) == ("Sometimes", "up to 4.00x faster")
    slow_tables = made_up.run(slower={"python-table": 8, "cython-table": 8})
    assert answered(Standings(slow_tables))["table"].verdict == "No"


def test_a_gain_over_untimed_rungs_is_not_credited_to_the_last_alone(made_up):
    run = made_up.run()
    run.measurements = [found for found in run.measurements if found.impl != "cython-table"]
    row = answered(Standings(run))["fixed point"].tables[CLASSIC].rows[1]
    assert row.cells[1].text == "4.00x faster"
    assert "against cython-direct; this includes 1 other change" in row.note


def test_each_rung_stands_against_its_parent(standings):
    python, cython, plugins = ladders.ladders(standings, CLASSIC)
    assert [(s.record.name, s.bars[0].ratio.text, s.aside) for s in cython.steps] == [
        ("cython-direct", "100x faster", False),
        ("cython-direct-interp", "3.20x faster", True),
        ("cython-multilevel", "2.00x slower", True),
        ("cython-table", "2.00x faster", False),
        ("cython-fixed", "2.00x faster", False),
        ("cython-fixed-interp", "2.00x faster", True),
    ]
    assert [bar.time.bar for bar in cython.steps[0].bars] == pytest.approx([4 / 9, 5 / 9])
    assert python.summary == "From python-direct (40.0 ms) to python-table (10.0 ms): 4.00x faster."
    assert [step.against for step in plugins.steps] == ["against cython-table"]
    assert (python.open, cython.open, plugins.open) == (False, True, True)


def test_a_second_chain_is_a_ladder_of_its_own(made_up):
    run = made_up.run(without=["cython-direct"])
    edit(run, "cython-table", parent="python-table")
    found = [
        ladder for ladder in ladders.ladders(Standings(run), CROWD) if ladder.foot != "plugins"
    ]
    assert [(ladder.title, ladder.summary) for ladder in found] == [
        ("In Cython", "From cython-table (1.00 ms) to cython-fixed (500 µs): 2.00x faster."),
        ("Also in Cython", "cython-multilevel takes 100 µs, and is the fastest."),
    ]
    assert found[0].steps[0].against == "its parent, python-table, was not timed here"


def test_a_circle_of_parents_loses_no_rung(made_up):
    run = made_up.run()
    edit(run, "python-direct", parent="cython-fixed")
    assert len(Standings(run).ladder(CLASSIC)) == len(run.entrants["blobs"])


def test_every_ratio_across_algorithms_says_so(standings):
    blobs, particles = subjects(standings)
    said = "different algorithms"
    _, tie, peer = ladders.headline(standings, FOUNTAIN)
    assert said in peer and tie.endswith("between it and cython-fixed-dynamic.")
    assert said in next(ladders.ladders(standings, FOUNTAIN)).summary
    assert said in standings.margin(CROWD)
    assert said in answered(standings)["algorithm"].tables[CLASSIC].rows[0].note
    assert said in rankings.winners(standings, [particles]).rows[0].cells[4].note
    assert said in rankings.ranking(standings, blobs, CROWD).rows[-1].cells[3].note
    assert (
        said in rankings.speed_up_maps(standings, blobs)["cython-multilevel"].rows[0].cells[0].note
    )
    assert rankings.peers(standings, FOUNTAIN).rows[0].note == (
        'Different algorithms: "one pass" against "plain".'
    )
    assert rankings.peers(standings, CLASSIC).rows[0].note == ""
    assert closeups.explosion(standings)["time per frame"].mixes_algorithms


def test_auto_is_no_rung_but_stands_in_for_fx_where_only_peers_were_timed(made_up):
    run = made_up.run()
    run.measurements = [m for m in run.measurements if m.metric != "cold" or "numba" in m.impl]
    run.measurements += [
        made_up.timing(metric, CLASSIC, "auto", 80) for metric in ("frame", "cold")
    ]
    standings = Standings(run)
    assert "auto" not in [rung.record.name for rung in standings.ladder(CLASSIC)]
    assert texts(rankings.winners(standings, subjects(standings)))[0] == [
        *(CLASSIC, "cython-fixed", "1.50x faster", "25.0x slower"),
        *("3.00x faster", "80.0 µs", "5.00x faster"),
    ]


def test_a_ratio_across_runs_says_so(made_up):
    run = made_up.run(without=["numba-fixed"])
    older = replace(made_up.timing("frame", CLASSIC, "numba-fixed", 300), origin="abc")
    run.measurements.append(older)
    assert "timed in different runs" in Standings(run).caveat(CLASSIC, "mine", "numba-fixed")


def test_the_small_races(standings):
    (capacity,) = scaling.capacities(standings)
    assert texts(capacity) == [["pure Python", "none"], ["Cython", "5,000"]]
    (pixels,) = closeups.pixel_races(standings)
    assert [row[1:] for row in texts(pixels)] == [["100 ns", ""], ["2.00 ns", "50.0x faster"]]
    (frame,) = closeups.classic_frames(standings)
    assert [row[2] for row in texts(frame)] == ["75%", "25%", "100%"]
    memory = {line.name: line for line in closeups.explosion(standings)["memory held"].lines}
    assert [dot.y for dot in memory["cython-fixed-dynamic"].dots] == [240e3, 192.6e3, 26.7e3, 3e3]
    assert [name for name, line in memory.items() if not line.featured] == ["numba-float-dynamic"]


def test_interpolation_is_shown_where_it_is_worst(standings):
    (likeness,) = pictures.likenesses(standings, subjects(standings))
    assert (likeness.error, likeness.workload) == ("57 levels", "blobs-truecolor 320x200 n=6")
    assert len({image for pair in likeness.pictures.values() for image in pair}) == 6


def test_history_has_gains_losses_a_best_line_and_gaps(made_up):
    runs = made_up.results().machines["gcc box"]
    timeline = Timeline(History(runs), Standings(runs[-1]))
    chart = timeline.chart(CROWD)
    assert [(band.x, band.text) for band in chart.bands] == [(2, "2 commits not measured")]
    best = chart.lines[0]
    assert [(dot.x, dot.y) for dot in best.dots] == [(0, 750e-6), (1, 500e-6), (3, 100e-6)]
    marks = {(mark.x, mark.text) for line in chart.lines if line.featured for mark in line.marks}
    assert marks >= {(3, "5.00x faster"), (3, "1.25x slower"), (1, "1.25x faster")}
    assert texts(timeline.changes())[0] == [
        *("5.00x faster", CROWD, "cython-multilevel", "500 µs", "100 µs", "dddddddd to cccccccc")
    ]


def test_machines_meet_only_on_the_same_work(standings, made_up):
    other = made_up.run(slower={"cython-fixed": 1.25}, versions={"fountain": 2})
    rows = texts(machines.side_by_side(standings, Standings(other), subjects(standings)))
    assert rows[0] == [CLASSIC, "cython-fixed", "100 µs", "125 µs", "1.25x slower"]
    assert FOUNTAIN not in [row[0] for row in rows]


def changed_lines(run, name):
    standings = Standings(run)
    listing = listings.listing(standings, CLASSIC, standings.record(CLASSIC, name))
    return listing, [(line.kind, line.html.striptags()) for line in listing.diff if line.kind]


def test_rungs_that_share_a_file_differ_in_their_classes_or_switches(made_up):
    run = made_up.run()
    text = "import x\n\nclass A:\n    a = 1\n\n\ncdef class B(\n    A\n):\n    a = 2\n\nlast = 3\n"
    edit(run, "cython-direct", text, source="both.pyx", kernel="A")
    edit(run, "cython-table", text, source="both.pyx", kernel="B", switches={"bands": "False"})
    edit(run, "cython-fixed", text, source="both.pyx", kernel="B", switches={"bands": "True"})
    listing, lines = changed_lines(run, "cython-table")
    assert listing.source.span == range(6, 10)
    assert [line for kind, line in lines if kind == "removed"] == ["class A:", "a = 1"]
    listing, lines = changed_lines(run, "cython-fixed")
    assert (listing.switches, lines) == ({"bands": ("False", "True")}, [])


@pytest.mark.parametrize(
    "text", ["a = 1\r\n\x0c\r\nb = 2", '\n"""a\n"""\nb = 2\n\n', "\ufeffa\nb = 2\n"]
)
def test_a_diff_keeps_its_place_however_the_file_was_saved(made_up, text):
    run = made_up.run()
    edit(run, "cython-table", text)
    edit(run, "mine", text.replace("b = 2", "b = 3"))
    assert changed_lines(run, "mine")[1] == [("removed", "b = 2"), ("added", "b = 3")]


def test_an_unknown_scene_and_a_time_with_no_spread(made_up):
    run = made_up.run()
    run.measurements.append(Measurement(metric="frame", workload="odd", impl="thing", value=1))
    standings = Standings(run)
    assert subjects(standings)[1].workloads == [FOUNTAIN, "odd"]
    assert texts(rankings.ranking(standings, subjects(standings)[1], "odd")) == [
        ["thing", "1.00 s"]
    ]


def test_units():
    assert list(map(units.duration, [2e-9, 999.7e-6, 61])) == ["2.00 ns", "1.00 ms", "61.0 s"]
    assert list(map(units.memory, [0, 999.7, 25282600960])) == ["0 B", "1.00 KB", "25.3 GB"]
    assert list(map(units.change, [0.12, 1 / 11.7, 2])) == [
        *("8.33x slower", "11.7x slower", "2.00x faster")
    ]


def test_a_peer_that_rounds_is_not_shown_as_interpolation(made_up):
    run = made_up.run()
    peer = run.entrants["particles"]["numba-float-dynamic"]
    run.entrants["particles"][peer.name] = replace(peer, exact=False)
    standings = Standings(run)
    shown = pictures.likenesses(standings, subjects(standings))
    assert [likeness.impl for likeness in shown] == ["cython-fixed-interp"]


def test_the_first_baseline_has_the_plain_algorithm(made_up):
    run = made_up.run()
    run.measurements.append(made_up.timing("frame", "blobs 320x200 n=999", "cython-multilevel", 9))
    standings = Standings(run)
    assert next(iter(rankings.speed_up_maps(standings, subjects(standings)[0]))) == "cython-direct"
