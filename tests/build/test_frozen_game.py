"""A game that PyInstaller has frozen, with no options, draws what it drew before."""

import subprocess
import sys
import sysconfig
import tomllib
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from pkgutil import resolve_name

import pytest

ROOT = Path(__file__).parents[2]
GAME = """
import zlib
import pygame
import fx

screen = pygame.Surface((64, 48))
effects = [fx.create(scene, size=(64, 48), count=9) for scene in fx.scenes()]
for scene, effect in ("blobs", "blobs"), ("fountain", "particles"), ("goo", "goo"):
    records = [each for each in fx.implementations(effect) if not each.needs]
    effects += [fx.create(scene, each.name, (64, 48), 3) for each in records]
for effect in effects:
    effect.step(0.1)
    effect.draw(screen)
    print(zlib.crc32(screen.get_buffer().raw))
"""


def run(*command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.skipif(
    sys.platform == "linux"
    and not any(Path(sysconfig.get_config_var("LIBDIR")).glob("libpy*.so*")),
    reason="PyInstaller needs a Python that has a shared library",
)
def test_a_frozen_game_has_every_kernel_and_no_tool(tmp_path):
    (tmp_path / "game.py").write_text(GAME)
    # As declared now, since an editable install keeps the entry points that it was made with.
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    (hooks,) = resolve_name(project["entry-points"]["pyinstaller40"]["hook-dirs"])()
    freeze = sys.executable, "-m", "PyInstaller", "--additional-hooks-dir", hooks, "game.py"
    run(*freeze, folder=tmp_path)

    frozen = run(tmp_path / "dist" / "game" / "game", folder=tmp_path)
    assert frozen == run(sys.executable, "game.py", folder=tmp_path)
    assert len(set(frozen.splitlines())) > 10

    contents = (tmp_path / "build" / "game" / "Analysis-00.toc").read_text("utf-8")
    tools = "plotly", "Cython", "numba", "llvmlite", "fx.build", "fx.measure", "fx.report", "fx.cli"
    assert [tool for tool in tools if f"('{tool}'," in contents] == []
    assert "('fx.registry'," in contents
    # On x86-64 these include the twins that this CPU does not load.
    for kernel in ROOT.glob(f"fx/*/kernels/**/*{EXTENSION_SUFFIXES[0]}"):
        assert (tmp_path / "dist" / "game" / "_internal" / kernel.relative_to(ROOT)).exists()
