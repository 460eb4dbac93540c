"""Five ways to put scattered pixels on a 32-bit Surface."""

from collections.abc import Callable, Iterator
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fx.core.judge import first_wrong
from fx.measure.pixels import stores
from fx.measure.pixels.samples import summarise
from fx.measure.results import Measurement
from fx.measure.timing import no_collection
from fx.scenery.scene import CLASSIC_SIZE, FULL_HD, Size

if TYPE_CHECKING:
    import pygame

COUNT = 10_000
ROUNDS = 15
WORKLOADS = {f"{width}x{height}": (width, height) for width, height in (CLASSIC_SIZE, FULL_HD)}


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


def measure() -> Iterator[Measurement]:
    for workload, size in WORKLOADS.items():
        yield from _race(workload, size)


def _race(workload: str, size: Size) -> Iterator[Measurement]:
    """The ways take turns, and every timed call is checked."""
    import pygame

    random, surface = np.random.default_rng(0), pygame.Surface(size, 0, 32)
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
                given: list[Any] = [xs.tolist(), ys.tolist(), colors.tolist()]
            else:
                given = [xs.astype(way.dtype), ys.astype(way.dtype), colors]
            surface.fill(0)  # As a frame starts, which also leaves every way the same cache.
            with no_collection():
                start = perf_counter()
                way.put(surface, *given)
                seconds[name].append((perf_counter() - start) / COUNT)
            drawn = pygame.surfarray.pixels2d(surface).T
            if (wrong := drawn != expected).any():
                failures[name] = first_wrong(wrong, expected, drawn)
            del drawn  # It locks the Surface.
    for name in METHODS:
        yield summarise("pixel", workload, name, seconds[name], failures.get(name))
