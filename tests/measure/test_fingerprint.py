"""A fingerprint changes with the code that an implementation runs, and with nothing else."""

import time
from dataclasses import replace
from functools import partial

import pytest

from fx.measure import contention, fingerprint
from fx.registry import KINDS

EVERYONE = [(effect, name) for effect, kind in KINDS.items() for name in kind.catalog]
NUMPY, CYTHON = ("blobs", "numpy-fixed"), ("blobs", "cython-fixed")


def fingerprints():
    fingerprint._code_digest.cache_clear()
    entrants = fingerprint.describe(EVERYONE)["entrants"]
    return {(effect, name): entrants[effect][name].fingerprint for effect, name in EVERYONE}


@pytest.fixture
def changed_by(monkeypatch):
    before, read = fingerprints(), fingerprint.read

    def changed_by(file, line):
        edited = fingerprint.ROOT / file
        assert edited.is_file()
        monkeypatch.setattr(fingerprint, "read", lambda path: read(path) + line * (path == edited))
        return {key for key, value in fingerprints().items() if value != before[key]}

    yield changed_by
    fingerprint._code_digest.cache_clear()


def test_a_kernel_changes_its_own_fingerprint_only(changed_by):
    changed = changed_by(KINDS["blobs"].catalog["numpy-fixed"].source, "x = 1\n")
    assert NUMPY in changed and CYTHON not in changed
    assert {effect for effect, _ in changed} == {"blobs"}


def test_shared_code_changes_all_that_run_it(changed_by):
    assert changed_by("fx/core/canvas.pyx", "x = 1\n") == set(EVERYONE)
    assert changed_by("fx/blobs/field.py", "x = 1\n") >= {NUMPY, CYTHON}
    assert CYTHON in changed_by("fx/core/compiler.pxd", "#define X 1\n")
    assert CYTHON in changed_by("fx/core/canvas.pyx", "# cython: boundscheck=True\n")


def test_comments_and_tools_change_none(changed_by):
    assert changed_by("fx/core/canvas.pyx", "\n    # Only a remark.\n") == set()
    assert changed_by("fx/report/load.py", "x = 1\n") == set()


def test_a_switch_counts_and_a_summary_does_not():
    record = KINDS["blobs"].catalog["numpy-fixed"]
    variants = [
        record,
        replace(record, summary="?"),
        replace(record, kernel=partial(record.kernel, on=1)),
    ]
    plain, reworded, switched = (fingerprint.entrant("blobs", each) for each in variants)
    assert plain.fingerprint == reworded.fingerprint != switched.fingerprint
    assert switched.switches["on"] == "1"


def test_a_plugin_runs_what_it_imports_from_beside_it(tmp_path):
    for name in "helper.py", "shared.pxd", "unused.py":
        (tmp_path / name).touch()
    (tmp_path / "mine.pyx").write_text("import fx, helper\nfrom shared cimport (\n  a,\n)\n")
    record = replace(KINDS["blobs"].catalog["numpy-fixed"], source=tmp_path / "mine.pyx")
    beside = {file.name for file in fingerprint.kernel_files(record) if file.parent == tmp_path}
    assert beside == {"mine.pyx", "helper.py", "shared.pxd"}


def test_time_off_the_cpu_counts_as_waiting(monkeypatch):
    waiting = contention.Waiting()
    with waiting:
        time.sleep(0.05)
    assert waiting.share is None
    monkeypatch.setattr(contention, "SHORTEST", 0)
    assert waiting.share > 0.5
