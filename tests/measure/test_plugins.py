"""Users' own kernels, from .py and .pyx files."""

import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import fx
from fx import plugins
from fx.build import plugin as compiler
from fx.build.process import BuildError
from fx.measure import battery
from fx.measure.workloads import Workload
from fx.registry import CATALOGS

EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "my_kernel.pyx"
KERNEL = "import fx\nclass Mine(fx.BlobKernel):\n    def fill(self, *_): pass\n"
RUNGS = {
    record.name: (effect, record)
    for effect, catalog in CATALOGS.items()
    for record in catalog.values()
    if record.source.parent.name == "ladder"
}
compiles = pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")


@pytest.fixture(autouse=True)
def sandbox(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(plugins, "_files", [])
    yield
    sys.modules.pop("helper", None)


def save(path, text, encoding="utf-8"):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding)
    return path


def test_register_takes_a_parent_a_change_and_features():
    kernel = type("Mine", (fx.BlobKernel,), {})
    fx.register("mine", parent="numpy-fixed", change="Less.", features=["subpixel"])(kernel)
    record = fx.implementations("blobs")[-1]
    assert (record.parent, record.change) == ("numpy-fixed", "Less.")
    assert (record.features, record.source) == ({"subpixel"}, Path(__file__))


@pytest.mark.parametrize(
    "facts", [{"parent": "cython-fixed"}, {"features": ["flight"]}, {"pool": "deep"}, {"change": 3}]
)
def test_register_refuses_what_it_does_not_know(facts):
    with pytest.raises((ValueError, TypeError), match=next(iter(facts))):
        fx.register("mine", **facts)(type("Mine", (fx.ParticleKernel,), {}))
    assert "mine" not in CATALOGS["particles"]


def test_a_plugin_may_choose_its_pool():
    for pool in "static", "dynamic":
        fx.register(pool, pool=pool)(type("Mine", (fx.ParticleKernel,), {}))
    static, dynamic = (fx.Particles((9, 9), capacity=999, impl=p) for p in ("static", "dynamic"))
    assert static.nbytes - dynamic.nbytes >= 999 * 24


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_lone_kernel_is_entered_under_its_files_name(tmp_path, encoding):
    path = save(tmp_path / "my idea.py", KERNEL.replace("\n", "\r\n"), encoding)
    assert plugins.load(path) == ["my_idea"]


@pytest.mark.parametrize(
    ("text", "encoding", "message"),
    [
        (KERNEL, "utf-16", "saved as UTF-16"),
        ("x = 1", "utf-8", "registers nothing"),
        ("\nraise SystemExit(3)", "utf-8", r"SystemExit: 3 \(k.py, line 2\)"),
        ("\ndef f(:", "utf-8", "line 2.*SyntaxError"),
    ],
)
def test_a_file_that_cannot_be_loaded_says_why(tmp_path, text, encoding, message):
    with pytest.raises(ValueError, match=message):
        plugins.load(save(tmp_path / "k.py", text, encoding))


def test_each_plugin_imports_its_own_neighbours(tmp_path):
    for name in "first", "second":
        helper = save(tmp_path / name / "helper.py", f"NAME = {name!r}")
        plugin = save(
            tmp_path / name / "k.py", f"{KERNEL}import helper\nfx.register(helper.NAME)(Mine)"
        )
        assert plugins.load(plugin) == [name]
        assert {helper, plugin} <= set(plugins.loaded())


@compiles
def test_the_cython_example_is_built_once_and_is_right(failure_of, monkeypatch):
    assert plugins.load(EXAMPLE) == ["my-squares"]
    assert CATALOGS["blobs"]["my-squares"].source == EXAMPLE
    assert failure_of(Workload("blobs", (64, 40), 6), "my-squares") is None
    monkeypatch.setattr(compiler, "run_python", None)
    assert compiler.build(EXAMPLE, "fx_plugin_my_kernel")[0].exists()


@compiles
def test_cython_beside_a_plugin_is_built_again_when_what_it_cimports_changes(tmp_path):
    helper = save(tmp_path / "helper.pyx", "from sizes cimport SIZE\nNAME = f'mine-{SIZE}'")
    sizes = save(tmp_path / "sizes.pxd", "cdef enum:\n    SIZE = 7")
    plugin = save(tmp_path / "k.py", f"{KERNEL}import helper\nfx.register(helper.NAME)(Mine)")
    assert plugins.load(plugin) == ["mine-7"]
    assert {helper, sizes} <= set(plugins.loaded())
    save(sizes, "cdef enum:\n    SIZE = = 8")
    with pytest.raises(BuildError, match=r"sizes.pxd:2:\d+: ") as caught:
        compiler.build(helper, "helper")
    assert "Traceback" not in str(caught.value)


@pytest.mark.parametrize("name", RUNGS)
def test_a_copy_of_a_rung_has_its_facts(name, tmp_path):
    """A compiled one takes seconds, so its class is borrowed unless FX_COMPILE_RUNGS is set."""
    effect, rung = RUNGS[name]
    if rung.source.suffix == ".py" or os.environ.get("FX_COMPILE_RUNGS"):
        plugins.load(Path(shutil.copy(rung.source, tmp_path / f"mine{rung.source.suffix}")))
    else:
        (own,) = [part for part in vars(rung).values() if getattr(part, "rung", "") == name]
        fx.register("mine")(type("Copy", (own,), {}))
    copy = CATALOGS[effect]["mine"]
    (role,) = [key for key, part in vars(copy).items() if getattr(part, "rung", "") == name]
    new = (role, "name", "summary", "backend", "source", "parent", "change", "idea", "chooses")
    assert copy == replace(rung, **{key: getattr(copy, key) for key in new})
    assert copy.parent == name
    assert battery.run(effect, "mine") is None


@compiles
def test_rungs_copied_from_release_0_2_still_race(failure_of, tmp_path):
    """The compiled ones are built as one module, which takes a quarter of the time."""
    folder = shutil.copytree(EXAMPLE.parents[2] / "tests/data/release_rungs", tmp_path / "rungs")
    classes = {
        "blobs": "Int16",
        "goo": "Slabs",
        "particles": "PlainFixed",
        "sprites": "BandedSprites",
    }
    entry = 'include "{0}.pyx"\nfx.register("{0}")({1})\n'
    save(folder / "all.pyx", "import fx\n" + "".join(map(entry.format, classes, classes.values())))
    names = [n for file in (folder / "all.pyx", *folder.glob("*.py")) for n in plugins.load(file)]
    assert len(names) == 6
    for name in names:
        scene = name.partition("_")[0].replace("particles", "fountain")
        workload = Workload(scene, (64, 40), 20)
        assert workload.kind.catalog[name].parent
        assert failure_of(workload, name) is None
