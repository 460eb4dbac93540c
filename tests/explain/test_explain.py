"""`fx explain`, from its arguments to its lines."""

import re
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from fx.build import plugin
from fx.build.settings import Setting, changes_to
from fx.explain import measuring, subjects, text
from fx.explain.command import explain
from fx.measure.process import Worker
from fx.measure.results import Case
from fx.measure.workloads import Workload

MISTAKES = Path(__file__).parents[1] / "data" / "mistakes.pyx"


def run(*words):
    return CliRunner().invoke(explain, list(map(str, words)), catch_exceptions=False).stdout


def test_a_users_file(monkeypatch, tmp_path):
    # Only the bounds checks are really rebuilt, since each build takes seconds.
    def build(subject, change):
        if change.directive == "boundscheck":
            return real_build(subject, change)
        copy = Path(shutil.copy(real_build(subject, plugin.UNCHANGED), tmp_path / change.name))
        copy.write_bytes(copy.read_bytes() + b"\0" * (change.name == "padded"))
        return copy

    real_build = measuring._build
    changes = [changes_to("")[0], Setting("copied"), Setting("padded")]
    monkeypatch.setattr(measuring, "_build", build)
    monkeypatch.setattr(measuring, "changes_to", lambda _: changes)
    monkeypatch.setattr(measuring, "NARROWING_SECONDS", 0)
    said = run(MISTAKES, "--size", "64x40")
    for line in [
        r"mistakes.pyx:40 +calls Python on every pass: a\[i\] = math.sqrt\(a\[i\]\)",
        r"mistakes.pyx:64 +vectorised, .*",
        r"Distance from the floor: mistakes on blobs 64x\d+ n=6.*",
        r".* a frame: .* a pixel, .*x a plain fill",
        r"bounds checks on: it fails: IndexError.*",
        r"copied: no difference: the machine code is the same",
        r"padded: .*\(\d\.\d\d to \d\.\d\d.*",
    ]:
        assert re.search(f"^{line}$", said, re.MULTILINE), line
    assert all(line.count(".pyx:") <= 1 for line in said.splitlines())


def test_a_tuned_kernel_is_explained_as_it_was_built():
    said = run("cython-fixed-dynamic", "--count", 500)
    assert re.search(r"^\w+\.p(yx|xd):\d+ +vectorised", said, re.MULTILINE)
    assert re.search(r"a particle, .*x only storing their pixels", said)
    assert "built from several files" in said


def test_a_name_that_two_effects_share_goes_by_the_scene():
    assert subjects.choose(["cython-direct"], None, None, None).workload.effect == "blobs"
    assert subjects.choose(["cython-direct"], "goo", None, None).workload.effect == "goo"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["numpy-fixed"], "numpy-fixed is not compiled by Cython"),
        (["cython-nothing"], "unknown impl 'cython-nothing'; choose from cython-"),
        (["absent.pyx"], "there is no file absent.pyx"),
        ([__file__], "is not a .pyx file"),
        (["cython-bytes", "--scene", "fountain"], "scene fountain; choose from blobs"),
        (["cython-bytes", "--count", 0], "count"),
        (["cython-compiled", "--size", "1920x1080"], "too slow"),
    ],
)
def test_bad_arguments(words, message):
    with pytest.raises(ValueError, match=message):
        run(*words)


@pytest.mark.parametrize(
    ("verdict", "figures", "words"),
    [
        ("slower", (1.44, 1.41, 1.47), "1.44x slower (1.41 to 1.47)"),
        ("faster", (0.5, 0.4, 0.8), "2.00x faster (1.25 to 2.50)"),
        ("no change", (1, 0.99, 1.02), "no clear difference (0.99 to 1.02 of the time)"),
    ],
)
def test_a_ratio_reads_in_its_own_direction(capsys, verdict, figures, words):
    subject = subjects.choose(["cython-loop-order"], None, None, None)
    ratios = dict(zip(("ratio", "low", "high"), figures, strict=True))
    case = Case(workload="", impl="", verdict=verdict, **ratios)
    text.show_settings(subject, Workload.of("blobs"), {"bounds checks on": case})
    assert f"\nbounds checks on: {words}\n" in capsys.readouterr().out


def test_a_rung_is_rebuilt_under_its_own_name_and_loaded_in_its_place():
    subject = subjects.choose(["cython-compiled"], None, (16, 4), None)
    binary = measuring._build(subject, Setting("unoptimised", flags=("-O0",)))
    with Worker(measuring._side(subject, binary)) as worker:
        worker.call("fx.explain.measuring:verify", subject.workload.name, "cython-compiled")
        loaded = worker.call(
            "builtins:eval", f"__import__('sys').modules['{subject.module}'].__file__"
        )
    assert loaded == str(binary)
