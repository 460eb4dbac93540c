"""The window and its event loop."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextlib import ExitStack
from pathlib import Path

import pygame
from PIL import Image, ImageOps

from fx import plugins, registry
from fx.files import replacing
from fx.measure import workloads
from fx.scenery import SCENES
from fx.viewer import layout
from fx.viewer.ladder import runnable
from fx.viewer.painter import BACKGROUND, Painter
from fx.viewer.pane import Snapshot
from fx.viewer.runner import Setup
from fx.viewer.state import MOST_PANES, State, showcase
from fx.viewer.worker import Worker

#: How many frames a screenshot or a recording runs for, unless told.
CAPTURE_FRAMES = 120
#: A GIF counts in hundredths of a second, so every third frame lasts exactly five.
RECORD_EVERY, RECORD_MILLISECONDS = 3, 50
SMALLEST_WINDOW = 320, 200
HEADLESS_DRIVERS = ("dummy", "offscreen")


class Viewer:
    def __init__(self, setup: Setup, mode: str = "grid") -> None:
        pygame.font.init()
        self.visible = pygame.display.get_driver() not in HEADLESS_DRIVERS
        desktop = pygame.display.get_desktop_sizes()[0] if self.visible else (1920, 1080)
        size = layout.best_window(desktop, setup.workload.size, len(setup.impls))
        if pygame.display.get_driver() == "x11":
            # X11 shows pixels directly. By way of OpenGL, with no GPU, it takes half the frame.
            os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
        self.window = pygame.Window("fx view", size, resizable=True)
        self.window.minimum_size = SMALLEST_WINDOW
        pygame.key.set_repeat(350, 40)
        self.state = State(setup, size, mode)
        self.snapshots: list[Snapshot] = []
        self._painter, self._clock = Painter(), pygame.Clock()
        self._worker = Worker(self.state.setup)
        self._job: Future[list[Snapshot]] | None = None
        self._repaint()

    def turn(self) -> bool:
        """Handle input and wait briefly for a frame. Return whether a new one is on screen."""
        events = pygame.event.get()
        for event in events:
            self._handle(event)
        if self.state.setup != self._worker.setup:
            self._worker.abandon()
            self._worker, self._job, self.snapshots = Worker(self.state.setup), None, []
            self.state.running = ()
        if self._job is None and (frame_input := self.state.next_input()):
            self._job = self._worker.submit(frame_input)
        arrived = self._job is not None and bool(wait([self._job], 0.04).done)
        if self._job and arrived:
            self.snapshots, self._job = self._job.result(), None
            self.state.running = tuple(snapshot.record.name for snapshot in self.snapshots)
        if arrived or events:
            self._repaint()
        if self._job is None and (self.visible or not arrived):
            self._clock.tick(60)
        return arrived

    def run(self, frames: int | None, on_frame: Callable[[int], None]) -> None:
        shown = 0
        while self.state.open and shown != frames:
            if self.turn():
                on_frame(shown)
                shown += 1

    def picture(self) -> Image.Image:
        screen = self.window.get_surface()
        return Image.frombytes("RGB", screen.size, pygame.image.tobytes(screen, "RGB"))

    def close(self) -> None:
        self._worker.abandon()
        self.window.destroy()

    def _repaint(self) -> None:
        screen = self.window.get_surface()
        size = self.state.window = layout.page_for(screen.size, len(self.state.setup.impls))
        page = screen if size == screen.size else pygame.Surface(size, 0, 32)
        self._painter.paint(page, self.state, self.snapshots)
        if page is not screen:
            screen.blit(pygame.transform.smoothscale(page, screen.size))
        self.window.flip()

    def _on_page(self, position: tuple[int, int]) -> tuple[int, int]:
        zoom = self.state.window[0] / self.window.size[0]
        return int(position[0] * zoom), int(position[1] * zoom)

    def _handle(self, event: pygame.Event) -> None:
        match event.type:
            case pygame.QUIT | pygame.WINDOWCLOSE:
                self.state.open = False
            case pygame.KEYDOWN:
                shift = getattr(event, "mod", 0) & pygame.KMOD_SHIFT
                self.state.press(pygame.key.name(event.key), bool(shift))
            case pygame.MOUSEBUTTONDOWN if event.button == pygame.BUTTON_LEFT:
                self.state.mouse_down(self._on_page(event.pos))
            case pygame.MOUSEBUTTONUP if event.button == pygame.BUTTON_LEFT:
                self.state.mouse_up()
            case pygame.MOUSEMOTION:
                self.state.mouse_move(self._on_page(event.pos))


def choose_setup(
    scene: str | None,
    patterns: Sequence[str],
    plugged_in: Sequence[str],
    size: layout.Size | None,
    count: int | None,
    threads: int,
) -> Setup:
    """With no scene, it is the first that all the implementations can run."""
    if patterns:
        workloads.enter_peers(patterns)
    known = ["auto", *dict.fromkeys(name for each in registry.CATALOGS.values() for name in each)]
    named = [set(registry.select([name], known)) for name in patterns or plugged_in]

    def suits(scene: str) -> bool:
        return all(names & {"auto", *runnable(workloads.Workload.of(scene))} for names in named)

    workload = workloads.Workload.of(scene or next(filter(suits, SCENES), "blobs"), size, count)
    valid = [*runnable(workload), "auto"]
    for name in patterns:
        if record := workload.kind.catalog.get(name):
            record.require(sorted(SCENES[workload.scene].features), workload.kind.catalog)
            valid += [name] * (name not in valid)
    impls, own = registry.select(patterns, valid), [name for name in plugged_in if name in valid]
    if not impls:
        impls = [*own[: MOST_PANES - 1], "auto"] if own else list(showcase(workload))
    if len(impls) > MOST_PANES:
        raise ValueError(f"--impl names {len(impls)} panes, and the most is {MOST_PANES}")
    return Setup(workload, tuple(impls), threads)


def view(
    setup: Setup, mode: str, frames: int | None, screenshot: Path | None, record: Path | None
) -> None:
    if frames is None and (screenshot or record):
        frames = CAPTURE_FRAMES
    with ExitStack() as stack:
        _open_display(allow_headless=frames is not None)
        stack.callback(pygame.quit)
        inputs = plugins.loaded()
        still = screenshot and stack.enter_context(replacing(screenshot, inputs))
        inputs += [screenshot] if screenshot else []
        film = record and stack.enter_context(replacing(record, inputs))
        viewer = Viewer(setup, mode)
        images: list[Image.Image] = []
        stack.callback(viewer.close)

        def on_frame(number: int) -> None:
            if film and number % RECORD_EVERY == 0:
                picture = viewer.picture()
                if images:  # A GIF has one size, however the window changes.
                    picture = ImageOps.pad(picture, images[0].size, color=BACKGROUND)
                images.append(picture.quantize(255))

        viewer.run(frames, on_frame)
        if still:
            viewer.picture().save(still, "PNG")
        if film:
            first, *rest = images or [viewer.picture()]
            first.save(
                film, "GIF", save_all=True, append_images=rest, duration=RECORD_MILLISECONDS, loop=0
            )


def _open_display(allow_headless: bool) -> None:
    advice = "add --screenshot FILE.png, --record FILE.gif or --frames N to run without one"
    try:
        pygame.display.init()
    except pygame.error as error:
        raise OSError(f"no display ({error}): set SDL_VIDEODRIVER=dummy and {advice}") from error
    if pygame.display.get_driver() in HEADLESS_DRIVERS and not allow_headless:
        raise OSError(f"no display to show a window on: {advice}")
