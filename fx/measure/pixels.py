"""Two small races about Surfaces: five ways to put a pixel, and the classic program's frame."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fx.core.judge import Wrong, first_wrong
from fx.measure import statistics, stopwatch, stores
from fx.measure.referee import Referee
from fx.measure.results import Measurement
from fx.measure.script import FRAME, Screen, Script, surface
from fx.measure.workloads import Workload
from fx.scenery.scene import CLASSIC_SIZE, FULL_HD, SVGA, Size

if TYPE_CHECKING:
    import pygame

COUNT = 10_000
ROUNDS, FRAMES = 15, 60
#: The classic program clears a second Surface, draws on it, blits that, and moves.
CLASSIC, PARTS = "cython-classic", ("clear", "draw", "blit", "move")
PIXEL_SIZES, CLASSIC_SIZES = (
    {f"{width}x{height}": (width, height) for width, height in (CLASSIC_SIZE, larger)}
    for larger in (FULL_HD, SVGA)
)


def with_set_at(surface: pygame.Surface, xs: Any, ys: Any, colors: Any) -> None:
    set_at = surface.set_at
    for x, y, color in zip(xs, ys, colors, strict=True):
        set_at((x, y), color)


def with_pixel_array(surface: pygame.Surface, xs: Any, ys: Any, colors: Any) -> None:
    import pygame

    with pygame.PixelArray(surface) as pixels:
        for x, y, color in zip(xs, ys, colors, strict=True):
            pixels[x, y] = color


def with_surfarray(surface: pygame.Surface, xs: Any, ys: Any, colors: Any) -> None:
    import pygame

    pygame.surfarray.pixels2d(surface)[xs, ys] = colors


class Way(NamedTuple):
    summary: str
    put: Callable[..., None]
    #: The type of coordinates that suits it best, or None for lists. Converting is not timed.
    dtype: type | None


METHODS = {
    "set_at": Way("Surface.set_at, called from Python for each pixel.", with_set_at, None),
    "PixelArray": Way("A PixelArray, indexed from Python for each pixel.", with_pixel_array, None),
    "surfarray": Way("One numpy assignment to surfarray.pixels2d.", with_surfarray, np.intp),
    "putpixel": Way(
        "In Cython, memcpy to pitch * y + depth * x, with the depth known only at run time.",
        stores.with_putpixel,
        np.int32,
    ),
    "typed store": Way(
        "In Cython, an assignment to a memoryview of 32-bit pixels.",
        stores.with_typed_store,
        np.int32,
    ),
}
WAYS = {name: way.summary for name, way in METHODS.items()}
#: By metric, the workloads and the entrants that `measure` gives.
CASES = {
    "pixel": (list(PIXEL_SIZES), list(WAYS)),
    "classic": ([f"{size} {part}" for size in CLASSIC_SIZES for part in PARTS], [CLASSIC]),
}


def measure() -> Iterator[Measurement]:
    """Seconds per pixel, and then seconds per part of a frame. It takes about a second."""
    for name, size in PIXEL_SIZES.items():
        yield from _put_pixels(name, size)
    for name, size in CLASSIC_SIZES.items():
        yield from _play_the_classic(name, size)


def _put_pixels(workload: str, size: Size) -> Iterator[Measurement]:
    """The ways take turns, and every timed call is checked."""
    random, target = np.random.default_rng(0), surface(size)
    # No pixel is put twice, since numpy does not promise which of two writes would stay.
    places = random.choice(size[0] * size[1], COUNT, replace=False)
    ys, xs = np.divmod(places, size[0])
    colors = random.integers(1, 1 << 24, COUNT, np.uint32)
    expected = np.zeros(size[::-1], np.uint32)
    expected.put(places, colors)
    seconds: dict[str, list[float]] = {name: [] for name in METHODS}
    failures: dict[str, str] = {}
    for _ in range(ROUNDS):
        for name, way in METHODS.items():
            if way.dtype is None:
                points: list[Any] = [xs.tolist(), ys.tolist(), colors.tolist()]
            else:
                points = [xs.astype(way.dtype), ys.astype(way.dtype), colors]
            target.fill(0)  # As a frame starts, which also leaves every way the same cache.
            seconds[name].append(stopwatch.seconds(partial(way.put, target, *points)) / COUNT)
            drawn = np.asarray(target.get_view("2")).T
            if (wrong := drawn != expected).any():
                failures[name] = first_wrong(wrong, expected, drawn)
            del drawn  # It locks the Surface.
    for name in METHODS:
        yield _summarise(("pixel", workload, name), seconds[name], failures.get(name))


def _play_the_classic(name: str, size: Size) -> Iterator[Measurement]:
    workload = Workload("fountain", size, COUNT)
    referee, screen, second = Referee(workload), Screen(Script(workload, "game")), surface(size)
    particles = referee.script.start(CLASSIC)
    actions: dict[str, Callable[[], object]] = {
        "clear": partial(second.fill, 0),
        "draw": partial(particles.draw, second),
        "blit": partial(screen.target.blit, second, (0, 0)),
        "move": partial(particles.step, FRAME),
    }
    seconds: dict[str, list[float]] = {part: [] for part in PARTS}
    # The last move is left out, so that the particles are where the screen shows them.
    for part in (PARTS * (FRAMES + 1))[:-1]:
        seconds[part].append(stopwatch.seconds(actions[part]))
    failure = None
    try:
        referee.judge(FRAMES, particles, screen.picture())
    except Wrong as wrong:
        failure = str(wrong)
    for part in PARTS:
        yield _summarise(("classic", f"{name} {part}", CLASSIC), seconds[part], failure)


def _summarise(case: statistics.CaseKey, seconds: list[float], failure: str | None) -> Measurement:
    return Measurement(*case, failure=failure) if failure else statistics.summarise(*case, seconds)
