"""`fx compare`, between commits of a stand-in for fx whose frames take a known time."""

import json
import subprocess

import pytest
from click.testing import CliRunner

from fx.compare import cases, trees
from fx.compare.command import compare
from fx.measure import pairs, sources
from fx.measure.process import Side
from fx.measure.results import Case
from fx.measure.workloads import Workload
from fx.registry import KINDS
from fx.report import load
from fx.scenery import SCENES

BLOBS = Workload.of("blobs")
STAND_IN = """
import os, sys, time

now = 0.0
time.perf_counter = time.thread_time = lambda: now
print("a greeting, as pygame's")

class Effect:
    def __init__(self, cost):
        self.cost = cost
    def step(self, dt):
        pass
    def draw(self, frame):
        global now
        now += self.cost / 100 if self.cost else os._exit(9)

def create(scene, impl, size, count, threads):
    if impl not in COSTS:
        raise ValueError(f"unknown impl {impl}; choose from many")
    return Effect(COSTS[impl])

COSTS = %r
"""
SETUP = "open('../builds', 'a').write('x')"


def stand_in(tree, **costs):
    (tree / "fx").mkdir(parents=True, exist_ok=True)
    (tree / "fx" / "__init__.py").write_text(STAND_IN % costs)
    return tree


@pytest.fixture(autouse=True)
def few_pairs(monkeypatch):
    monkeypatch.setattr(pairs, "FEWEST_PAIRS", 2)
    monkeypatch.setattr(pairs, "RISK", 0.99)


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    tree = stand_in(tmp_path / "checkout", auto=1)
    (tree / "setup.py").write_text(SETUP)
    (tree / ".gitignore").write_text("__pycache__")
    identity = ["-c", "user.name=fx", "-c", "user.email=fx@example.com"]
    for command in ["init", "-q"], ["add", "."], ["commit", "-qm", "First \x1b[31m"]:
        subprocess.run(["git", *identity, *command], cwd=tree, check=True)
    monkeypatch.setattr(sources, "ROOT", tree)
    return tree


def test_every_outcome(tmp_path):
    before = stand_in(tmp_path / "before", crash=1, same=1, worse=1, better=2, gone=1)
    after = stand_in(tmp_path / "after", crash=0, same=1, worse=1.05, better=1, new=1)
    names = "crash", "same", "worse", "better", "gone", "new"
    sides = Side(before), Side(after)
    matches = [pairs.Match(BLOBS, name, *sides) for name in names]
    crash, same, worse, better, gone, new = pairs.play(matches, lambda *_: None)
    assert (crash.verdict, crash.note) == ("failed", "its process crashed, with status 9")
    assert [(case.verdict, round(case.ratio, 3)) for case in (same, worse, better)] == [
        ("no change", 1),
        ("slower", 1.05),
        ("faster", 0.5),
    ]
    assert (better.before, better.after) == pytest.approx((0.02, 0.01))
    assert (gone.verdict, new.verdict, new.note) == (
        "failed",
        None,
        "the commit lacks it",
    )


def test_only_optional_cases_are_left_out_for_time(tmp_path):
    tree = stand_in(tmp_path, a=1)
    sides = Side(tree), Side(tree)
    matches = [pairs.Match(BLOBS, "a", *sides, optional) for optional in (True, False)]
    found = pairs.play(matches, lambda *_: None, seconds=0)
    assert [case.verdict for case in found] == [None, "no change"]


def test_the_command_builds_once_and_exits_by_its_verdict(checkout, tmp_path):
    arguments = ["--scene", "blobs", "--json", str(tmp_path / "saved.json")]
    same = CliRunner().invoke(compare, arguments)
    assert (same.exit_code, "no change" in same.output) == (0, True)
    assert "\x1b" not in same.output
    stand_in(checkout, auto=1.25)
    worse = CliRunner().invoke(compare, arguments)
    assert (worse.exit_code, "slower" in worse.output, "1.250" in worse.output) == (1, True, True)
    assert (checkout / "build" / "compare" / "builds").read_text() == "x"
    (saved,) = load.load([tmp_path / "saved.json"]).comparisons
    assert (saved.dirty, saved.cases[0].verdict) == (True, "slower")
    stand_in(checkout, auto=0)
    assert CliRunner().invoke(compare, arguments).exit_code == 1
    assert json.loads((tmp_path / "saved.json").read_text())["cases"][0]["verdict"] == "slower"


def test_outside_a_checkout_it_says_so(tmp_path):
    with pytest.raises(ValueError, match="needs git and a checkout"):
        trees.commit(tmp_path, "HEAD")


def test_a_failed_build_is_shown_and_not_kept(checkout, monkeypatch):
    head = trees.commit(checkout, "HEAD")
    with monkeypatch.context() as patch:
        patch.setenv("PYTHONHASHSEED", "nonsense")
        with pytest.raises(ValueError, match=r"(?s)does not build.*PYTHONHASHSEED"):
            trees.built(checkout, head)
    assert not trees.place_of(checkout, head).exists()
    assert (trees.built(checkout, head) / "fx").is_dir()


def test_the_default_cases_follow_the_edit():
    def chosen(patterns=(), changed=()):
        found = cases.choose((), None, None, patterns, set(changed))
        return {(workload.scene, impl) for workload, impl in found}

    assert chosen() == {(scene, "auto") for scene in SCENES}
    edited = chosen(changed=[KINDS["blobs"].catalog["python-table"].source]) - chosen()
    assert ("blobs", "python-table") in edited
    assert not any(impl.startswith("cython") for _, impl in edited)
    assert chosen(["cython-multi*l"]) == {("blobs", "cython-multilevel")}
    with pytest.raises(ValueError, match="nonsense"):
        chosen(["nonsense"])
    with pytest.raises(ValueError, match="count, for blobs, must be"):
        cases.choose((), None, 10**9, (), set())


def test_every_scene_that_is_named_is_compared():
    found = cases.choose(("rain", "goo", "rain"), None, None, ["auto"], set())
    assert [load.scene for load, _ in found] == ["rain", "goo"]


def test_a_wrong_picture_is_no_gain(monkeypatch):
    monkeypatch.setattr(KINDS["blobs"].catalog["python-table"].kernel, "draw", lambda *_: None)
    monkeypatch.setattr(cases.timing.battery, "run", lambda *_: None)  # It remembers its verdicts.
    timed = [
        Case("blobs 32x20 n=6", name, "faster", ratio=0.5) for name in ("python-table", "auto")
    ]
    assert [case.verdict for case in cases.verify(timed, lambda *_: None)] == ["failed", "faster"]
