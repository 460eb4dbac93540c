"""A race goes on whatever a plugin does, and shows itself on any terminal."""

import io
import re
import sys

import pytest
from rich.console import Console

import fx
from fx.core.threads import available_threads
from fx.measure import battery, runner
from fx.measure.workloads import Workload
from fx.race import table
from fx.registry import CATALOGS

BLOBS = Workload("blobs", (48, 30), 6)
Direct = CATALOGS["blobs"]["numpy-direct"].kernel


def shown(run, width=80, encoding="utf-8"):
    stream = io.TextIOWrapper(io.BytesIO(), encoding, newline="\n")
    table.show(run, Console(file=stream, width=width, markup=False))
    stream.seek(0)
    return stream.read()


@pytest.mark.parametrize(
    ("effect", "impl"), [(effect, impl) for effect, names in CATALOGS.items() for impl in names]
)
def test_all_of_ours_pass_their_battery(effect, impl):
    assert battery.run(effect, impl) is None


@pytest.mark.parametrize("error", [RuntimeError("boom"), SystemExit("boom"), MemoryError("boom")])
@pytest.mark.parametrize("when", ["prepare", "battery", "first frame", "later frame", "nbytes"])
def test_a_plugin_that_raises_is_a_failed_row(error, when):
    def reach(point):
        if point == when:
            raise error

    @fx.register("raises")
    class Raises(Direct):
        calls = 0

        def prepare(self):
            reach("prepare")
            super().prepare()

        def fill(self, *arguments):
            self.calls += 1
            timed = (self.width, self.height) == BLOBS.size
            reach("battery" if not timed else "later frame" if self.calls > 9 else "first frame")
            super().fill(*arguments)

        @property
        def nbytes(self):
            reach("nbytes")
            return 0

    run = runner.Race([BLOBS], ["raises", "cython-fixed"]).run()
    (failed,) = [found for found in run.measurements if found.impl == "raises"]
    assert re.match(rf"{type(error).__name__}: boom \(test_runner.py, line \d+\)", failed.failure)
    assert "Fastest exact: cython-fixed (unopposed)" in shown(run)


@pytest.fixture(scope="module")
def run():
    names = ["numpy-direct", "cython-direct", "cython-fixed*", "cython-multilevel", "auto"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(runner, "describe_machine", dict)
        return runner.Race([BLOBS], names, cold=True).run()


def test_the_ladder_comes_first_and_says_what_is_not_like_for_like(run):
    ladder, _, ranking = shown(run, 120).partition("threads: 1")
    ratio = r"[\d.]+x (?:faster|slower|\(tie\)|\(noisy\))"
    for name, remark in (
        ("cython-fixed-interp", "not exact"),
        ("cython-multilevel", "different algorithms"),
    ):
        mark = re.search(rf"{name} .* {ratio} +(\[\d\]) +{ratio} +cython-fixed", ladder)[1]
        assert re.search(rf"\n{re.escape(mark)} .*{remark}", ladder)
    assert re.search(r"\nauto +[\d.]+ .s +[\d.]+ .s ", ranking)
    assert all(f"exact, {how}, besides auto: " in ranking for how in ("cold", "in a game"))
    assert re.search(r"held +peak +set-up", ranking)


def test_a_plain_race_has_a_games_frame_the_pools_and_all_cores():
    names = ["cython-fixed-*c", "cython-prange"]
    run = runner.Race([BLOBS, Workload("fountain", (48, 30), 100)], names).run()
    found = {each.case: each.value for each in run.measurements}
    assert found["game", BLOBS.name, "cython-prange"] > 0
    assert (("threaded", BLOBS.name, "cython-prange") in found) == (available_threads() > 1)
    static, dynamic = (found["pool", "drained", f"cython-fixed-{k}"] for k in ("static", "dynamic"))
    assert dynamic < static / 10


@pytest.mark.parametrize("width", [20, 30, 44, 60])
@pytest.mark.parametrize("encoding", ["ascii", "utf-8"])
def test_a_narrow_table_keeps_its_names_and_times(run, width, encoding):
    text = shown(run, width, encoding)
    for name in {found.impl for found in run.measurements}:
        assert re.search(rf"\n{name}\s+[\d.]+ [nuµm]s", text)
    rows = [line for line in text.splitlines() if line.startswith(("cython", "numpy", " "))]
    assert max(map(len, rows)) <= width


def test_a_plugins_message_cannot_steer_the_terminal():
    @fx.register("loud")
    class Loud(Direct):
        def prepare(self):
            sys.exit("\x1b[2J\x9b\u202e\ud800é")

    run = runner.Race([BLOBS], ["loud"]).run()
    assert r"\x1b[2J\x9b\u202e\ud800\xe9" in shown(run, encoding="ascii")
    assert run.to_json()


def test_who_cannot_run_a_scene_is_refused_by_name():
    fx.register("plain", features=[])(type("Plain", (Direct,), {}))
    truecolor = Workload.of("blobs-truecolor")
    with pytest.raises(ValueError, match="plain cannot do truecolor"):
        runner.line_up([truecolor], ["plain", "cython-fixed"])
    assert "plain" not in runner.line_up([truecolor], [])[truecolor]
