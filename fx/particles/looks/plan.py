"""How many frames a look gets: a grid of steps of age by turns, as fine as its memory allows."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Wholes = NDArray[np.intp]

LEVELS_PER_STEP = 4
#: No look is baked into more.
MAX_PIXELS = 1 << 23


class Detail(NamedTuple):
    steps: int
    #: Directions for a look that aligns, and random starts for one that only spins. Powers of two.
    directions: int
    starts: int


FINEST, COARSEST = Detail(256, 128, 16), Detail(8, 16, 1)
#: To get under each number of pixels, detail is given up as far as the one beside it. The first
#: two lose little that an eye can see, and keep a look quick to bake and near the cache.
BUDGETS = {
    1 << 16: Detail(64, 64, 8),
    1 << 19: Detail(32, 32, 4),
    1 << 21: Detail(16, 32, 2),
    MAX_PIXELS: COARSEST,
}


class Recipe(NamedTuple):
    """All of a look that its plan depends on."""

    image_sizes: tuple[tuple[int, int], ...]
    colors: tuple[tuple[float, ...], ...]
    size: tuple[float, ...] | None
    spin: float
    align: bool


@dataclass(frozen=True)
class Plan:
    """Step 0 shows the birth, and the last step the death. Every image has as many steps."""

    recipe: Recipe
    steps: int
    turns: int

    @property
    def ages(self) -> Floats:
        return np.linspace(0, 1, self.steps)

    @property
    def image_numbers(self) -> Wholes:
        return np.arange(self.steps) * len(self.recipe.image_sizes) // self.steps

    @property
    def tints(self) -> Floats:
        """(steps, 4): straight RGBA, from 0 to 1."""
        channels = zip(*self.recipe.colors, strict=True)
        return np.stack([self._through(stops) for stops in channels], axis=1) / 255

    @property
    def sizes(self) -> Wholes:
        """(steps, 2): the image's width and height, before it is turned."""
        own = np.array(self.recipe.image_sizes)[self.image_numbers]
        if self.recipe.size is None:
            return own
        across = np.floor(self._through(self.recipe.size) + 0.5)[:, None]
        sizes: Floats = np.rint(own * across / own.max(axis=1, keepdims=True))
        return np.maximum(sizes, across > 0).astype(np.intp)

    @property
    def angles(self) -> Floats:
        """(steps, turns), in radians, clockwise on screen."""
        starts = np.arange(self.turns) * math.tau / self.turns
        return starts + math.radians(self.recipe.spin) * self.ages[:, None]

    @property
    def boxes(self) -> Wholes:
        """(steps, turns, 2): a width and a height that hold the turned image.

        Each is odd or even as the side nearest to it is, so that a quarter turn blurs nothing.
        """
        angles, sizes = self.angles[..., None], self.sizes[:, None]
        cos, sin, swapped = np.abs(np.cos(angles)), np.abs(np.sin(angles)), sizes[..., ::-1]
        nearest = np.where(cos >= sin, sizes, swapped)
        margins = np.ceil((sizes * cos + swapped * sin - nearest) / 2 - 1e-9)
        boxes: Wholes = nearest + 2 * margins.astype(np.intp)
        return boxes

    @property
    def pixels(self) -> int:
        return int(self.boxes.prod(axis=2).sum())

    def _through(self, stops: tuple[float, ...]) -> Floats:
        return np.interp(self.ages, np.linspace(0, 1, len(stops)), stops)


@lru_cache(256)
def plan_for(recipe: Recipe) -> Plan:
    side = max(recipe.size or map(max, recipe.image_sizes))
    # Enough that no step or turn moves an edge by more than a pixel.
    changes = max(
        _steepest(recipe.colors) / LEVELS_PER_STEP,
        _steepest(recipe.size or (0,)),
        abs(math.radians(recipe.spin)) * side / 2,
    )
    steps = min(math.ceil(changes) + 1, FINEST.steps)
    directions = max(1 << int(math.pi * side).bit_length(), COARSEST.directions)
    turns = min(directions, _turns(recipe, FINEST))
    for budget, least in BUDGETS.items():
        while (pixels := (plan := _grid(recipe, steps, turns)).pixels) > budget:
            if turns > _turns(recipe, least) and (turns * 2 >= steps or steps <= least.steps):
                turns //= 2
            elif steps > least.steps:
                steps = max(steps * 3 // 4, least.steps)
            else:
                break
    if pixels > MAX_PIXELS:
        raise ValueError(
            f"this look needs {pixels:,} pixels of frames, and the cap is {MAX_PIXELS:,}: "
            "give it a smaller size or fewer images, or do not turn it"
        )
    return plan


def _grid(recipe: Recipe, steps: int, turns: int) -> Plan:
    images = len(recipe.image_sizes)
    return Plan(recipe, math.ceil(steps / images) * images, turns)


def _turns(recipe: Recipe, detail: Detail) -> int:
    return detail.directions if recipe.align else detail.starts if recipe.spin else 1


def _steepest(stops: tuple[float, ...] | tuple[tuple[float, ...], ...]) -> float:
    """How far these would change over a life, at their fastest."""
    return float(np.abs(np.diff(stops, axis=0)).max(initial=0)) * (len(stops) - 1)
