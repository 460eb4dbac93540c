"""Baked frames: one look's, and the atlas that joins a system's."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from fx.core.blending import Bytes

#: A particle's look is one byte. Number 0 is the plain square.
LOOK_NUMBERS, PLAIN = 256, 0
#: The columns of `boxes`. START is a frame's first pixel; LEFT and TOP count from the particle.
START, LEFT, TOP, WIDTH, HEIGHT = range(5)


class Baked(Protocol):
    """A look's frames in any painter's form. Frame number step * turns + turn."""

    @property
    def steps(self) -> int: ...
    @property
    def turns(self) -> int: ...
    @property
    def align(self) -> bool: ...
    @property
    def nbytes(self) -> int: ...


@dataclass(frozen=True, eq=False)
class Frames:
    """Each frame is cut down to what is not clear, and stored row after row."""

    #: (n, 4) premultiplied blue, green, red and alpha, as a 32-bit Surface orders them.
    pixels: Bytes
    boxes: NDArray[np.int32]
    steps: int
    turns: int
    align: bool
    #: "add" frames have alpha 0. "replace" frames overwrite their whole box, alpha included.
    blend: str

    @property
    def nbytes(self) -> int:
        return self.pixels.nbytes + self.boxes.nbytes


def grids(looks: Mapping[int, Baked]) -> NDArray[np.uint32]:
    """By look number: first frame, steps, turns and align, with the looks' frames end to end.

    Frame 0 is an empty one, for the numbers that only dead particles still hold.
    """
    table, first = np.zeros((LOOK_NUMBERS, 4), np.uint32), 1
    table[:, 2] = 1
    for number, look in looks.items():
        table[number] = first, look.steps, look.turns, look.align
        first += look.steps * look.turns
    return table


class Atlas:
    """All the frames of a system, in flat arrays."""

    def __init__(self, looks: Mapping[int, Frames]) -> None:
        self.grids = grids(looks)
        parts: list[tuple[Any, ...]] = []
        start = 0
        for look in looks.values():
            through = ~look.pixels[:, 3] * (look.blend != "replace")
            adds = np.full(len(look.boxes), look.blend == "add")
            boxes = look.boxes.copy()
            boxes[:, START] += start
            parts.append((look.pixels, through, boxes, adds))
            start += len(look.pixels)
        empty = np.empty((0, 4), "B"), np.empty(0, "B"), np.zeros((1, 5), "i"), np.zeros(1, bool)
        pixels, through, boxes, adds = map(np.concatenate, zip(empty, *parts, strict=True))
        #: Four bytes a pixel: its colour, and how much of the target's shows through each.
        self.color: Bytes = pixels.ravel()
        self.through: Bytes = through.repeat(4)
        self.boxes: NDArray[np.int32] = boxes
        self.adds: Bytes = adds.view(np.uint8)

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in vars(self).values())
