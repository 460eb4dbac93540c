"""The classic program's whole frame: clear a second Surface, draw on it, blit that, and move."""

from collections.abc import Callable, Iterator
from time import perf_counter

import numpy as np

from fx.core.judge import OPAQUE_BLACK, Wrong
from fx.measure.pixels.samples import summarise
from fx.measure.referee import Referee
from fx.measure.results import Measurement
from fx.measure.script import FRAME
from fx.measure.timing import no_collection
from fx.measure.workloads import Workload
from fx.scenery.scene import CLASSIC_SIZE, SVGA

IMPL = "cython-classic"
SCENE, COUNT, FRAMES = "fountain", 10_000, 60
PARTS = ("clear", "draw", "blit", "move")
SIZES = {f"{width}x{height}": (width, height) for width, height in (CLASSIC_SIZE, SVGA)}
WORKLOADS = [f"{size} {part}" for size in SIZES for part in PARTS]


def measure() -> Iterator[Measurement]:
    for name, size in SIZES.items():
        seconds, failure = _play(Workload(SCENE, size, COUNT))
        for part in PARTS:
            yield summarise("classic", f"{name} {part}", IMPL, seconds[part], failure)


def _play(workload: Workload) -> tuple[dict[str, list[float]], str | None]:
    """Each part's time on each frame, and what is wrong with the last screen, if anything."""
    import pygame

    referee = Referee(workload)
    particles = referee.script.start(IMPL)
    screen, second = (pygame.Surface(workload.size, 0, 32) for _ in range(2))
    actions: dict[str, Callable[[], object]] = {
        "clear": lambda: second.fill(0),
        "draw": lambda: particles.draw(second),
        "blit": lambda: screen.blit(second, (0, 0)),
        "move": lambda: particles.step(FRAME),
    }
    seconds: dict[str, list[float]] = {part: [] for part in PARTS}
    with no_collection():
        # The last move is left out, so that the particles are where the screen shows them.
        for part in (PARTS * (FRAMES + 1))[:-1]:
            start = perf_counter()
            actions[part]()
            seconds[part].append(perf_counter() - start)
    picture = pygame.surfarray.pixels2d(screen).T | np.uint32(OPAQUE_BLACK)
    try:
        referee.judge(FRAMES, particles, picture)
    except Wrong as wrong:
        return seconds, str(wrong)
    return seconds, None
