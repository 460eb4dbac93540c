"""The other views' figures, on made-up results whose right answers are known."""

from msgspec.structs import replace

from fx import units
from fx.measure.results import Measurement
from fx.measure.standings import Standings
from fx.report import closeups, machines, pictures, rankings, scaling
from fx.report.subjects import subjects

CLASSIC, CROWD, FOUNTAIN = "blobs 320x200 n=6", "blobs 320x200 n=64", "fountain 320x200 n=10000"


def test_every_ratio_across_algorithms_says_so(standings):
    blobs, particles = subjects(standings)
    tables = [
        rankings.winners(standings, particles),
        rankings.ranking(standings, CROWD),
        rankings.speed_up_maps(standings, blobs)["cython-multilevel"],
        rankings.peers(standings, FOUNTAIN),
    ]
    assert [table.footnotes for table in tables] == [["different algorithms"]] * 4
    assert rankings.peers(standings, CLASSIC).footnotes == []


def test_a_ratio_across_runs_says_so(made_up):
    run = made_up.run()
    run.measurements.append(replace(made_up.timing("frame", CLASSIC, "mine", 300), origin="abc"))
    assert "timed in different runs" in rankings.ranking(Standings(run), CLASSIC).footnotes


def test_auto_wins_nothing_but_stands_for_fx_where_only_peers_were_timed(made_up, texts):
    run = made_up.run()
    run.measurements = [m for m in run.measurements if m.metric != "cold" or "numba" in m.impl]
    run.measurements += [made_up.timing(way, CLASSIC, "auto", 80) for way in ("frame", "cold")]
    standings = Standings(run)
    table = rankings.winners(standings, subjects(standings)[0])
    assert texts(table)[0] == [
        *(CLASSIC, "cython-fixed", "100 µs", "1.50x faster", "25.0x"),
        *("3.00x faster", "140 µs", "80.0 µs"),
    ]
    assert [cell.note for cell in table.rows[0].cells[-2:]] == ["2.50x faster", "5.00x faster"]


def test_memory_has_three_figures_on_one_scale(standings, texts):
    table = rankings.memory(standings, CLASSIC, ["mine"])
    assert texts(table) == [["mine", "240 KB", "480 KB", "960 KB"]]
    assert [cell.bar for cell in table.rows[0].cells[1:4]] == [0.25, 0.5, 1]


def test_the_small_races(standings, texts):
    (capacity,) = scaling.capacities(standings).values()
    assert texts(capacity) == [["pure Python", "none"], ["Cython", "5,000"]]
    (pixels,) = closeups.pixel_races(standings).values()
    assert [row[1:] for row in texts(pixels)] == [["100 ns", ""], ["2.00 ns", "50.0x faster"]]
    (frame,) = closeups.classic_frames(standings).values()
    assert [row[2] for row in texts(frame)] == ["75%", "25%", "100%"]
    assert [row[-1] for row in texts(closeups.targets(standings))] == ["", "2.00x slower"]
    memory = {line.name: line for line in closeups.explosion(standings)["memory held"].lines}
    assert [dot.y for dot in memory["cython-fixed-dynamic"].dots] == [240e3, 192.6e3, 26.7e3, 3e3]
    assert [name for name, line in memory.items() if line.featured] == [
        *("cython-classic", "cython-fixed-static", "cython-fixed-dynamic")
    ]


def test_interpolation_is_shown_where_it_is_worst_and_a_peer_that_rounds_is_not(made_up):
    run = made_up.run()
    peer = run.entrants["particles"]["numba-float-dynamic"]
    run.entrants["particles"][peer.name] = replace(peer, exact=False)
    standings = Standings(run)
    (likeness,) = pictures.likenesses(standings, subjects(standings))
    assert (likeness.error, likeness.workload) == ("57 levels", "blobs-truecolor 320x200 n=6")
    assert len({image for pair in likeness.pictures.values() for image in pair}) == 6


def test_a_workload_that_would_take_long_or_be_refused_has_no_picture():
    odd = "blobs 8000x8000 n=6", "blobs 0x0 n=6", "goo 320x200 n=99999999", "gone 8x8 n=1"
    assert [pictures.typical_frame(workload) for workload in odd] == [""] * 4


def test_machines_meet_only_on_the_same_work(standings, made_up, texts):
    other = made_up.run(slower={"cython-fixed": 1.25}, versions={"fountain": 2})
    rows = texts(machines.side_by_side(standings, Standings(other), subjects(standings)))
    assert rows[0] == [CLASSIC, "cython-fixed", "100 µs", "125 µs", "1.25x slower"]
    assert FOUNTAIN not in [row[0] for row in rows]


def test_an_unknown_scene_and_a_time_with_no_spread(made_up, texts):
    run = made_up.run()
    run.measurements.append(Measurement(metric="frame", workload="odd", impl="thing", value=1))
    standings = Standings(run)
    assert subjects(standings)[1].workloads == [FOUNTAIN, "odd"]
    assert texts(rankings.ranking(standings, "odd")) == [["thing", "1.00 s"]]


def test_the_first_baseline_has_the_plain_algorithm(made_up):
    run = made_up.run()
    run.measurements.append(made_up.timing("frame", "blobs 320x200 n=999", "cython-multilevel", 9))
    standings = Standings(run)
    assert next(iter(rankings.speed_up_maps(standings, subjects(standings)[0]))) == "cython-direct"


def test_units():
    assert list(map(units.duration, [2e-9, 999.7e-6, 61])) == ["2.00 ns", "1.00 ms", "61.0 s"]
    assert list(map(units.memory, [0, 999.7, 25282600960])) == ["0 B", "1.00 KB", "25.3 GB"]
    assert list(map(units.change, [0.12, 1 / 11.7, 2])) == [
        *("8.33x slower", "11.7x slower", "2.00x faster")
    ]
