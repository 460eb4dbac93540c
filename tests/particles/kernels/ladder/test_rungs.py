"""The short rungs, and the pools that only they use."""

import ast
import copy

import numpy as np
import pytest

import fx
from fx.measure.referee import Referee
from fx.measure.results import Run
from fx.measure.standings import Standings
from fx.measure.timing import Trial
from fx.measure.workloads import Workload
from fx.particles.kernels.ladder.records import RECORDS
from fx.particles.suite.catalog import CATALOG

RUNGS = [record.name for record in RECORDS]


@pytest.mark.parametrize("record", RECORDS, ids=RUNGS)
def test_a_rung_is_short(record):
    assert len(record.source.read_text("utf-8").splitlines()) <= 80


def test_rungs_are_numbered_after_their_parents():
    folder = RECORDS[0].source.parent
    assert [record.source for record in RECORDS] == sorted(folder.glob("rung*.py*"))
    assert all(record.parent in RUNGS[:n] for n, record in enumerate(RECORDS) if n)


def test_the_compiled_rung_is_the_python_one_unchanged():
    python, compiled = (
        ast.parse(record.source.read_text("utf-8").replace(record.name, ""))
        for record in RECORDS[:2]
    )
    assert list(map(ast.dump, python.body[1:])) == list(map(ast.dump, compiled.body[1:]))


@pytest.mark.parametrize("scene", ["fountain", "explosion", "blood", "scatter"])
@pytest.mark.parametrize("metric", ["frame", "cold"])
def test_the_suites_scenes(scene, metric):
    workload = Workload(scene, (160, 100), 300)
    referee = Referee(workload, metric)
    for name in RUNGS:
        trial = Trial(workload, name, metric=metric, referee=referee)
        trial.sample()
        assert trial.effect.nbytes and trial.error < 10


@pytest.mark.parametrize("scene", ["fountain", "blood", "explosion"])
def test_the_classic_never_moves_a_particle_to_another_slot(scene):
    particles = fx.create(scene, "cython-classic", count=600)
    structs, reused = particles._state.kernel.pool.structs, 0
    for _ in range(400):
        before = structs.copy()
        particles.step(1 / 60)
        going_on = (before["heat"] > before["cooling"]) & (structs["cooling"] != 0)
        assert np.array_equal(
            structs["heat"][going_on], (before["heat"] - before["cooling"])[going_on]
        )
        reused += np.count_nonzero(~going_on & (structs["cooling"] != 0))
    assert (reused > 600) == (scene != "explosion")


@pytest.mark.parametrize("name", ["cython-classic", "cython-typed-store"])
def test_the_classic_draws_what_has_come_to_rest_but_stops_moving_it(name):
    particles = fx.Particles(
        (40, 30), gravity=(20, 400), floor=20, at_rest="stick", capacity=3, impl=name
    )
    particles.add([(5, 15)], (9, 0), life=9)
    particles.step(1)
    rested = particles.positions
    particles.add([(30, 2)] * 2, (0, 0), life=[9, 0.1])
    particles.kill([False, True, False])
    for each in particles, copy.deepcopy(particles):
        each.step(0.51)
        frame = np.zeros((30, 40), np.uint8)
        each.draw(frame)
        assert np.array_equal(each.positions, rested) and not each.velocities.any()
        assert np.argwhere(frame).tolist() == [[19, int(rested[0, 0])]]


@pytest.mark.parametrize("name", RUNGS)
def test_more_than_a_rung_can_do_is_refused_by_name(name):
    with pytest.raises(ValueError, match=f"{name} cannot do drag"):
        fx.Particles((40, 30), drag=1, impl=name)


@pytest.mark.parametrize(
    ("name", "converts"),
    [("python-float-static", True), ("cython-squeezed", True), ("cython-plain-fixed", False)],
)
def test_a_gain_that_includes_converting_the_pool_says_so(name, converts):
    standings = Standings(Run(date="", machine={}, measurements=[]))
    pair = "fountain 320x200 n=10000", name, CATALOG[name].parent
    assert ("convert" in standings.caveat(*pair, "cold")) == converts
    assert standings.caveat(*pair, "frame") == ""
