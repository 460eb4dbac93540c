"""The commands that time a checkout never run an old binary."""

import os
import shutil
import subprocess
import sys
from importlib.machinery import EXTENSION_SUFFIXES

import pytest

from fx.build import checkout

BINARY = "kernel" + EXTENSION_SUFFIXES[0]
#: Stands in for a compiler: a binary is a copy of its source.
SETUP = f"""
import pathlib, sys
text = pathlib.Path("fx/kernel.pyx").read_text()
sys.exit("error: a typo") if "typo" in text else pathlib.Path("fx/{BINARY}").write_text(text)
"""


@pytest.fixture
def root(tmp_path):
    shutil.copytree(checkout.ROOT / "fx" / "build", tmp_path / "fx" / "build")
    shutil.copy(checkout.ROOT / "_fx_start.py", tmp_path)
    for name, text in {
        "setup.py": SETUP,
        "fx/__init__.py": f"LOADED = open('fx/{BINARY}').read()",
        "fx/cli.py": "import fx\ndef main(): print(fx.LOADED)",
        "fx/kernel.pyx": "from fx.used cimport A",
        "fx/used.pxd": "",
        "fx/unused.pxd": "",
    }.items():
        (tmp_path / name).write_text(text)
        os.utime(tmp_path / name, (1e9, 1e9))
    return tmp_path


def run(root, command):
    program = [sys.executable, "-c", "import _fx_start; _fx_start.main()", command]
    return subprocess.run(program, cwd=root, capture_output=True, text=True)


def edit(path, text):
    path.write_text(text)
    os.utime(path.with_name(BINARY), (1.1e9, 1.1e9))


@pytest.mark.parametrize("command", ["race", "explain"])
def test_an_edit_is_built_before_anything_is_loaded(root, command):
    assert run(root, command).stdout == "from fx.used cimport A\n"
    assert run(root, command).stderr == ""
    edit(root / "fx" / "kernel.pyx", "edited = 1")
    done = run(root, command)
    assert (done.stdout, "rebuilding fx" in done.stderr) == ("edited = 1\n", True)
    edit(root / "fx" / "kernel.pyx", "typo")
    done = run(root, command)
    assert (done.returncode, done.stdout, done.stderr.endswith("\nerror: a typo\n")) == (
        1,
        "",
        True,
    )


def test_only_what_a_module_cimports_makes_it_stale(root):
    checkout.rebuild(root)
    edit(root / "fx" / "unused.pxd", "")
    assert checkout.stale(root) == []
    edit(root / "fx" / "used.pxd", "")
    assert checkout.stale(root) == [root / "fx" / "kernel.pyx"]
    (root / "setup.py").unlink()  # As when it is installed.
    assert checkout.stale(root) == []
