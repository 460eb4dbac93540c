"""Each short rung is what its lesson says. Their pictures are tested with every other kernel's."""

import ast
from itertools import pairwise

import numpy as np
import pytest
from Cython.Compiler.Options import get_directive_defaults, parse_directive_list

import fx
from fx.blobs.kernels.ladder.records import RECORDS
from fx.blobs.suite.catalog import CATALOG

LESSON = [record.name for record in RECORDS[:7]]
CHECKED = ["cython-compiled", "cython-typed-scalars", "cython-memoryviews", "cython-c-sqrt"]


def source_of(name):
    return CATALOG[name].source.read_text("utf-8")


def test_rungs_are_short_and_numbered_after_their_parents():
    folder, names = RECORDS[0].source.parent, [record.name for record in RECORDS]
    assert [record.source for record in RECORDS] == sorted(folder.glob("rung*.py*"))
    assert all(record.parent in names[:n] for n, record in enumerate(RECORDS) if n)
    assert all(CATALOG[child].parent == parent for parent, child in pairwise(LESSON))
    assert max(len(source_of(name).splitlines()) for name in names) <= 80


def test_the_compiled_rung_is_the_python_one_unchanged():
    python, compiled = (ast.parse(source_of(name).replace(name, "")) for name in LESSON[:2])
    assert list(map(ast.dump, python.body[1:])) == list(map(ast.dump, compiled.body[1:]))


@pytest.mark.parametrize("name", CHECKED)
def test_the_first_rungs_have_cythons_defaults(name):
    stated = parse_directive_list(source_of(name).splitlines()[0].removeprefix("# cython:"))
    defaults = get_directive_defaults()
    assert stated == {key: defaults[key] for key in ("boundscheck", "wraparound", "cdivision")}


@pytest.mark.parametrize("name", CHECKED)
def test_a_rungs_own_directives_outweigh_the_builds(name):
    kernel = fx.Blobs((4, 3), [(1, 1)], impl=name)._renderer.kernel
    with pytest.raises(IndexError):
        kernel.fill(np.empty((3, 4), np.uint8), np.ones(2), np.ones(2), np.ones(1))


def test_prange_draws_its_parents_picture_on_any_number_of_threads():
    parent, *frames = np.zeros((3, 201, 203), np.uint8)
    fx.create("blobs", "cython-classic-direct", (203, 201)).draw(parent)
    for threads, frame in enumerate(frames, 1):
        fx.create("blobs", "cython-prange", (203, 201), threads=threads).draw(frame)
        assert np.array_equal(frame, parent)
