"""The programs in the docs run, and show what they say."""

import doctest
import re
import runpy
from pathlib import Path

import numpy as np
import pygame
import pytest

import fx
from fx import plugins
from fx.blobs.suite.judge import BlobReference

ROOT = Path(__file__).parents[1]


@pytest.fixture
def play(monkeypatch):
    """Run a game for 45 frames of a sixtieth of a second. Return its variables and last picture."""

    class SteadyClock:
        frames = 0

        def tick(self, _rate):
            self.frames += 1
            if self.frames == 45:
                pygame.event.post(pygame.Event(pygame.QUIT))
            return 1000 / 60

    def play(path):
        variables = runpy.run_path(str(path))
        return variables, pygame.surfarray.array3d(pygame.display.get_surface())

    monkeypatch.setattr(pygame, "Clock", SteadyClock)
    yield play
    pygame.quit()


def test_game(play):
    variables, picture = play(ROOT / "docs" / "examples" / "game.py")
    assert len(variables["effects"]) > 300
    assert np.count_nonzero(picture[..., 0] > 200) > 5000


def test_lava_lamp(play):
    _, picture = play(ROOT / "docs" / "examples" / "lava_lamp.py")
    assert 0.05 < np.mean(picture[..., 0] == 255) < 0.6


def test_my_kernel_is_right_off_screen_too():
    plugins.load(ROOT / "docs" / "examples" / "my_kernel.py")
    blobs = fx.Blobs((40, 30), [(0, 0), (39, 29), (-7, 50)], 500, impl="my-window")
    frame = np.empty((30, 40), np.uint8)
    blobs.draw(frame)
    assert BlobReference(blobs).judge(frame).problem is None


def snippet_of(page):
    (snippet,) = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    return snippet


def test_readme_snippet(play, tmp_path):
    (tmp_path / "snippet.py").write_text(snippet_of("README.md"))
    assert np.count_nonzero(play(tmp_path / "snippet.py")[1][..., 0] > 200) > 100


def test_steering_snippet():
    variables = {}
    exec(snippet_of("docs/particles.md"), variables)
    assert len(variables["splashes"]) > 100
    assert variables["splashes"].positions[:, 1].max() <= 160


@pytest.mark.parametrize("effect", [fx.Blobs, fx.Particles, fx.Goo])
def test_docstrings(effect):
    variables = {"np": np, effect.__name__: effect}
    examples = doctest.DocTestParser().get_doctest(effect.__doc__, variables, "", "", 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert (failed, attempted > 0) == (0, True)


def test_links_lead_somewhere():
    for document in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for link in re.findall(r"\]\((?!http)([^)]+)\)", document.read_text("utf-8")):
            name, _, section = link.partition("#")
            page = document.parent / name if name else document
            assert page.exists(), f"{document.name}: {link}"
            assert not section or section in anchors(page), f"{document.name}: {link}"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
