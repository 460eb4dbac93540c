"""The programs in the docs run, and show what they say."""

import doctest
import importlib
import inspect
import itertools
import random
import re
import runpy
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pygame
import pytest

import fx
from fx import plugins
from fx.blobs.suite.judge import BlobReference

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "docs" / "examples"


@pytest.fixture
def play(monkeypatch):
    """Run a program by a clock of 17 ms. Return its variables and last picture.

    `watch` is given its variables before each frame but the first.
    """

    def play(path, frames=45, watch=lambda variables: None):
        ticks = itertools.count(1)

        def tick(_rate):
            if (frame := next(ticks)) > 1:
                watch(inspect.currentframe().f_back.f_globals)
            if frame == frames:
                pygame.event.post(pygame.Event(pygame.QUIT))
            return 17

        monkeypatch.setattr(pygame, "Clock", lambda: SimpleNamespace(tick=tick))
        variables = runpy.run_path(str(EXAMPLES / path))
        return variables, pygame.surfarray.array3d(pygame.display.get_surface())

    monkeypatch.setattr(fx, "Particles", partial(fx.Particles, seed=0))
    random.seed(0)
    yield play
    pygame.quit()


def pixels_of(color, picture):
    return np.count_nonzero((picture == pygame.Color(color)[:3]).all(axis=2))


def test_leaves_of_every_colour_sway_both_ways(play):
    variables, picture = play("leaves.py", 2)
    assert min(pixels_of(hue, picture) for hue in variables["HUES"]) > 500
    sideways = variables["autumn"].velocities[:, 0]
    assert sideways.min() < -15 and sideways.max() > 30


def test_confetti_fires_again_once_it_has_gone(play):
    counts = []
    play("confetti.py", 520, lambda variables: counts.append(len(variables["party"])))
    assert max(counts[counts.index(0) :]) == 540


def test_the_muzzle_flash_is_ahead_of_the_ship_and_the_exhaust_behind(play):
    variables, picture = play("ship.py", 37)
    red, blue = picture[..., 0].astype(int), picture[..., 2].astype(int)
    for lit, side in (red > blue + 100, 1), (blue > red + 100, -1):
        centre = pygame.Vector2(*np.median(np.argwhere(lit), axis=0)) - variables["SIZE"] / 2
        assert side * centre.dot(variables["ahead"]) > 50
        assert abs(centre.cross(variables["ahead"])) < 12


def test_rockets_burst_where_they_die(play):
    bursts = []

    def watch(variables):
        for place in variables["rockets"].deaths:
            bursts.append(np.sum(np.hypot(*(variables["sparks"].positions - place).T) < 0.01))

    play("rockets.py", 150, watch)
    assert bursts and min(bursts) > 400


def test_the_explosion_flashes_on_its_first_frame_and_replays(play):
    centres = []
    play(
        "explosion.py",
        170,
        lambda variables: centres.append(variables["screen"].get_at((400, 250))),
    )
    assert centres[0] == centres[-12] == pygame.Color("white") != centres[130]


def test_dust_breaks_the_wall_and_keeps_its_few_colours(play):
    variables, picture = play("dust.py", 150)
    assert 4 <= 14 * 10 + 2 * 30 - np.sum(variables["solid"]) <= 10
    assert len(variables["dust"]) and variables["chips"].positions[:, 1].max() <= 17 * 8
    assert len(np.unique(picture[::4, ::4].reshape(-1, 3), axis=0)) == 7


def test_game(play):
    variables, picture = play("game.py")
    assert len(variables["effects"]) > 300
    assert np.count_nonzero(picture[..., 0] > 200) > 5000


def test_lava_lamp(play):
    _, picture = play("lava_lamp.py")
    assert 0.05 < np.mean(picture[..., 0] == 255) < 0.6


def test_my_kernel_is_right_off_screen_too():
    plugins.load(EXAMPLES / "my_kernel.py")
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


def test_rain_splashes_on_the_tiles():
    variables = {}
    exec(snippet_of("docs/particles.md"), variables)
    assert len(variables["splashes"]) > 100
    assert variables["splashes"].positions[:, 1].max() <= 160


@pytest.mark.parametrize("name", fx.__all__)
def test_the_examples_in_docstrings_run(name):
    public = getattr(fx, name)
    variables = vars(importlib.import_module(public.__module__))
    members = [member for key, member in inspect.getmembers(public) if not key.startswith("_")]
    runner, parser = doctest.DocTestRunner(), doctest.DocTestParser()
    for text in filter(None, map(inspect.getdoc, [public, *members])):
        runner.run(parser.get_doctest(text, variables, name, None, 0))
    assert not runner.failures


def test_links_lead_somewhere():
    for document in [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), ROOT / "CHANGELOG.md"]:
        for link in re.findall(r"\]\((?!http)([^)]+)\)", document.read_text("utf-8")):
            name, _, section = link.partition("#")
            page = document.parent / name if name else document
            assert page.exists(), f"{document.name}: {link}"
            assert not section or section in anchors(page), f"{document.name}: {link}"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
