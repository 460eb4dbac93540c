"""The viewer, driven by posted events."""

import threading
from pathlib import Path

import numpy as np
import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import fx
from fx import plugins
from fx.viewer import layout
from fx.viewer.app import Viewer, choose_setup, view
from fx.viewer.painter import VERDICT_COLORS

FAST = {
    "blobs": ["numpy-direct", "cython-fixed-interp", "auto"],
    "particles": ["numpy-float-static", "cython-fixed-static", "auto"],
}


@pytest.fixture
def start():
    pygame.display.init()
    pygame.event.clear()
    viewers = []

    def start(scene, impls, count=None):
        viewers.append(Viewer(choose_setup(scene, impls, [], None, count, 1)))
        return viewers[-1]

    yield start
    for viewer in viewers:
        viewer.close()


def play(viewer, frames=1):
    viewer.run(frames, lambda _: None)
    return viewer.snapshots


def press(*names, mod=0):
    for name in names:
        pygame.event.post(pygame.Event(pygame.KEYDOWN, key=pygame.key.key_code(name), mod=mod))


def mouse(kind, position):
    pygame.event.post(pygame.Event(kind, pos=position, button=pygame.BUTTON_LEFT))


def test_a_wrong_implementation_is_shown_as_different(start):
    plugins.load(Path(__file__).parents[1] / "data" / "wrong_kernel.py")
    viewer = start("blobs", ["python-direct", "cython-fixed", "my-wrong"])
    kinds = [snapshot.verdict.kind for snapshot in play(viewer)]
    assert kinds == ["identical", "within tolerance", "different"]
    screen = viewer.window.get_surface()
    for kind, (_, card) in zip(kinds, viewer.state.shown, strict=True):
        title = pygame.mask.from_threshold(
            screen.subsurface(card.title), VERDICT_COLORS[kind], (9,) * 3
        )
        assert title.count() > 10


def test_the_judged_pixels_are_the_ones_on_screen(start):
    viewer = start("blobs-truecolor", ["auto"])
    (snapshot,), picture = play(viewer), viewer.state.shown[0][1].picture
    zoom = picture.width // 320
    shown = np.asarray(viewer.picture())[picture.top : picture.bottom, picture.left : picture.right]
    expected = snapshot.frame[..., None].view(np.uint8)[..., 2::-1]
    assert np.array_equal(shown, expected.repeat(zoom, 0).repeat(zoom, 1))


def test_every_scene_and_mode(start):
    viewer = start("blobs", FAST["blobs"])
    mouse(pygame.MOUSEMOTION, viewer.state.shown[0][1].picture.topleft)
    press("m", "h")
    for scene in fx.scenes():
        pictures = set()
        for key in "dwtg":
            press(key, "p")
            snapshots = play(viewer, 2)
            pictures.add(viewer.picture().tobytes())
            assert all(key == "t" or each.verdict.kind != "different" for each in snapshots)
        assert (viewer.state.setup.workload.scene, len(pictures)) == (scene, 4)
        press("s")


def test_pause_step_and_restart(start):
    viewer = start("fountain", FAST["particles"])
    play(viewer, 5)
    press("space")
    assert not any(viewer.turn() for _ in range(3))
    press("right", "right")
    assert [snapshot.frames_run for snapshot in play(viewer, 2)] == [7] * 3
    press("r")
    assert [snapshot.count for snapshot in play(viewer)] == [0] * 3


def test_changing_a_pane_and_the_count(start):
    viewer = start("blobs", FAST["blobs"])
    press("2", "up")
    press("i", mod=pygame.KMOD_LSHIFT)
    changed = play(viewer)[1]
    assert (changed.record.name, changed.count) == ("cython-fixed", 12)


def test_stepping_along_a_ladder(start):
    viewer = start("blobs", ["cython-fixed-interp"])
    press("[")
    assert play(viewer)[0].record.name == "cython-fixed"
    press("]")
    (rung,) = play(viewer)
    assert rung.record.parent == "cython-fixed"
    press("l")
    assert [each.record.name for each in play(viewer)] == ["cython-fixed", rung.record.name]


@pytest.mark.parametrize("size", [(560, 380), (320, 200), (900, 250)])
def test_no_pane_covers_the_footer_of_a_small_window(start, size):
    viewer = start("fountain", [*FAST["particles"], "auto"], 100)
    viewer.window.size = size
    play(viewer, 2)
    page = pygame.Rect((0, 0), viewer.state.window)
    assert viewer.picture().size == size
    for _, card in viewer.state.shown:
        assert page.contains(card.whole)
        assert card.whole.bottom <= page.bottom - layout.FOOTER
    mouse(pygame.MOUSEBUTTONDOWN, np.multiply(card.title.center, size[0] / page.width).tolist())
    play(viewer)
    assert viewer.state.selected == 3


def test_a_recording_is_not_cropped_by_a_resize(tmp_path, monkeypatch):
    def double_after_the_first(self, frames, on_frame):
        for number in range(4):
            play_on(self, 1, lambda _: None)
            on_frame(number)
            if not number:
                self.window.size = [2 * side for side in self.window.size]

    play_on = Viewer.run
    monkeypatch.setattr(Viewer, "run", double_after_the_first)
    view(choose_setup("blobs", ["auto"], [], None, None, 1), "grid", 4, None, tmp_path / "r.gif")
    with Image.open(tmp_path / "r.gif") as film:
        film.seek(1)
        red, _, blue = np.asarray(film.convert("RGB"), int)[:40, -60:].T
    assert (blue - red).max() > 50  # The mode's name, in blue. A crop has only grey here.


def test_dragging_a_charge_moves_it_in_every_pane(start):
    viewer = start("blobs", FAST["blobs"])
    assert all(snapshot.frame[20, 32] != 0xFFFFFFFF for snapshot in play(viewer))
    picture = viewer.state.shown[2][1].picture
    mouse(pygame.MOUSEBUTTONDOWN, picture.center)
    mouse(pygame.MOUSEMOTION, (picture.x + picture.w // 10, picture.y + picture.h // 10))
    for snapshot in play(viewer, 3):
        assert (snapshot.frame[20, 32], snapshot.verdict.problem) == (0xFFFFFFFF, None)


def test_a_click_sets_off_the_same_burst_everywhere(start):
    viewer = start("explosion", FAST["particles"], 1200)
    mouse(pygame.MOUSEBUTTONDOWN, viewer.state.shown[1][1].picture.center)
    assert [(each.count, each.verdict.problem) for each in play(viewer, 9)] == [(1300, None)] * 3


def test_the_wipe_is_dragged(start):
    viewer = start("blobs", FAST["blobs"])
    press("w")
    play(viewer)
    picture = viewer.state.shown[0][1].picture
    mouse(pygame.MOUSEBUTTONDOWN, picture.center)
    mouse(pygame.MOUSEMOTION, (picture.x + 50, 0))
    play(viewer)
    assert viewer.picture().getpixel((picture.x + 50, picture.y + 5)) == (0xEC, 0xEF, 0xF5)


def test_a_finished_scene_replays_after_the_pool_drains(start):
    static, dynamic = play(start("explosion", FAST["particles"][1:], 2000), 300)
    assert dynamic.count == 2000
    assert min(dynamic.memory) < 4096 < min(static.memory)


def test_keys_work_while_a_pane_is_stuck(start):
    release = threading.Event()

    @fx.register("test-stuck")
    class Stuck(fx.BlobKernel):
        def fill(self, levels, x, y, strengths):
            release.wait()

    viewer = start("blobs", ["test-stuck"])
    viewer.turn()
    press("h", "escape", "escape")
    assert play(viewer) == []
    release.set()


@given(
    extra=st.tuples(st.integers(0, 2000), st.integers(0, 1200)),
    frame=st.tuples(st.integers(1, 8192), st.integers(1, 8192)),
    count=st.integers(1, 6),
)
def test_cards_fit_the_window_and_do_not_overlap(extra, frame, count):
    window = pygame.Rect((0, 0), np.add(layout.least_window(count), extra).tolist())
    rects = [card.whole for card in layout.cards(window.size, frame, count)]
    assert all(window.contains(rect) and len(rect.collidelistall(rects)) == 1 for rect in rects)
