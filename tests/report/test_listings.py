"""The code that is shown for a rung."""

import pytest
from msgspec.structs import replace

from fx.measure import sources
from fx.measure.standings import Standings
from fx.measure.workloads import Workload
from fx.registry import KINDS
from fx.report import listings
from fx.report.sources import Source, chosen_today, measured_source
from fx.scenery import SCENES

CLASSIC, FOUNTAIN = "blobs 320x200 n=6", "fountain 320x200 n=10000"
RECORDS = {
    f"{effect}-{record.name}": (effect, record)
    for effect, kind in KINDS.items()
    for record in kind.catalog.values()
    if record.parent and record.backend in ("python", "numpy", "cython")
}


def listing(run, name, workload=CLASSIC):
    standings = Standings(run)
    return listings.listing(standings, workload, standings.record(workload, name))


def changed(lines):
    return [(line.kind, line.html.striptags()) for line in lines if line.kind]


def test_rungs_that_share_a_file_differ_in_their_classes(made_up):
    run = made_up.run()
    text = "import x\n\nclass A:\n    a = 1\n\n\ncdef class B(\n    A\n):\n    a = 2\n\nlast = 3\n"
    made_up.edit(run, "cython-direct", text, source="both.pyx", kernel="A")
    made_up.edit(run, "cython-table", text, source="both.pyx", kernel="B")
    found = listing(run, "cython-table")
    assert found.source.span == range(6, 10)
    assert changed(found.diff)[:2] == [("removed", "class A:"), ("removed", "a = 1")]


def test_a_switch_shows_the_function_that_it_chooses(made_up):
    found = listing(made_up.run(), "cython-fixed-dynamic", FOUNTAIN)
    (excerpt,) = found.excerpts
    assert [line.number for line in excerpt.lines] == [5, 6, 7]
    assert (changed(excerpt.lines)[-1], found.diff) == (("marked", "if pool.dynamic:"), [])


@pytest.mark.parametrize(
    ("name", "lines"),
    [("fit", range(3, 7)), ("Pool.fit", range(3, 7)), ("Ring.fit", range(9, 11)), ("it", range(0))],
)
def test_a_definition_is_found_by_its_name(name, lines):
    text = (
        "cdef class Pool:\n    cdef int size = fit(3)\n\n"
        "    cdef (int, int) fit(\n        self\n    ) noexcept:\n        pass\n\n"
        "class Ring:\n    def fit(self):\n        pass\n"
    )
    assert Source("", text, True).focused_on(name).span == lines


@pytest.mark.parametrize(("effect", "record"), RECORDS.values(), ids=RECORDS)
def test_every_rung_shows_a_diff_or_the_functions_that_it_chooses(made_up, effect, record):
    assert len(chosen_today(record)) == len(record.chooses)
    scene = next(name for name, scene in SCENES.items() if scene.effect == effect)
    run = made_up.run(**sources.describe([(effect, record.name), (effect, record.parent)]))
    found = listing(run, record.name, Workload.of(scene).name)
    assert len(found.excerpts) == len(record.chooses)
    assert found.excerpts or found.diff, "name the functions that it chooses in its record"


@pytest.mark.parametrize(
    "text", ["a = 1\r\n\x0c\r\nb = 2", '\n"""a\n"""\nb = 2\n\n', "\ufeffa\nb = 2\n"]
)
def test_a_diff_keeps_its_place_however_the_file_was_saved(made_up, text):
    run = made_up.run()
    made_up.edit(run, "cython-table", text)
    made_up.edit(run, "mine", text.replace("b = 2", "b = 3"))
    assert changed(listing(run, "mine").diff) == [("removed", "b = 2"), ("added", "b = 3")]


def test_the_source_shown_is_the_one_measured_or_is_marked(made_up):
    def shown(entrant):
        source = measured_source(run, CLASSIC, entrant)
        return source.text, source.as_measured

    run = made_up.run(**sources.describe([("blobs", "numpy-fixed")]))
    entrant = run.entrants["blobs"]["numpy-fixed"]
    text, edited = run.sources[entrant.source], replace(entrant, digest=sources.digest("old"))
    assert shown(edited) == (text, False)
    run.sources[entrant.source] = "old"
    assert (shown(edited), shown(entrant)) == (("old", True), (text, True))
