"""What is raced, and who takes part."""

import importlib
import importlib.util
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from fx import registry
from fx.blobs.field import Blobs
from fx.particles.system import Particles
from fx.scenes import CLASSIC_SIZE, SCENES, create
from fx.verify import Frame

#: Not an implementation: the time to fill the frame with a constant, which none can beat.
FLOOR = "floor"

#: The most work, in pixels x charges or in particles, that a backend is asked to do per frame.
HOPELESS_BEYOND = {
    "blobs": {"python": 3e6, "numpy": 2e8},
    "particles": {"python": 1e4, "numpy": 1e6},
}


@dataclass(frozen=True)
class Workload:
    """A scene at a size and a count. Blobs draw 8-bit levels unless `wide` or in truecolor."""

    scene: str
    size: tuple[int, int]
    count: int
    wide: bool = False

    @property
    def name(self) -> str:
        return f"{self.scene} {self.size[0]}x{self.size[1]} n={self.count}" + " 32-bit" * self.wide

    @classmethod
    def of(cls, scene: str, size: tuple[int, int] | None = None, count: int | None = None) -> Self:
        """With the scene's own size and count, where none is given."""
        return cls(scene, size or CLASSIC_SIZE, SCENES[scene].count if count is None else count)

    @classmethod
    def parse(cls, name: str) -> Self:
        match = re.fullmatch(r"(\S+) (\d+)x(\d+) n=(\d+)( 32-bit)?", name)
        if match is None or match[1] not in SCENES:
            raise ValueError(f"{name!r} is not the name of a workload")
        return cls(match[1], (int(match[2]), int(match[3])), int(match[4]), bool(match[5]))

    @property
    def effect(self) -> str:
        return SCENES[self.scene].effect

    @property
    def pixels(self) -> int:
        return self.size[0] * self.size[1]

    def create(self, impl: str, threads: int | None = 1, **options: Any) -> Blobs | Particles:
        return create(self.scene, impl, self.size, self.count, threads=threads, **options)

    def blank_frame(self) -> Frame:
        levels = self.scene == "blobs" and not self.wide
        return np.zeros(self.size[::-1], np.uint8 if levels else np.uint32)

    def is_hopeless(self, impl: str) -> bool:
        work = self.count * (self.pixels if self.effect == "blobs" else 1)
        return work > HOPELESS_BEYOND[self.effect].get(impl.partition("-")[0], work)


SVGA, FULL_HD, UHD = (800, 600), (1920, 1080), (3840, 2160)

SUITE = [
    Workload("blobs", CLASSIC_SIZE, 6),
    Workload("blobs", SVGA, 6),
    Workload("blobs", FULL_HD, 6),
    Workload("blobs", UHD, 6),
    Workload("blobs", FULL_HD, 64),
    Workload("blobs", FULL_HD, 1024),
    Workload("blobs", FULL_HD, 6, wide=True),
    Workload("blobs-truecolor", CLASSIC_SIZE, 6),
    Workload("fountain", CLASSIC_SIZE, 1_000),
    Workload("fountain", CLASSIC_SIZE, 10_000),
    Workload("fountain", SVGA, 100_000),
    Workload("fountain", FULL_HD, 1_000_000),
]
QUICK = [Workload.of("blobs"), Workload.of("fountain")]


def enter_peers(patterns: Sequence[str] = ()) -> None:
    """Register the Numba kernels, if that extra is installed and the patterns could mean them."""
    wanted = not patterns or any(re.match(r"numb|\w*[*?[]", pattern) for pattern in patterns)
    if wanted and importlib.util.find_spec("numba"):
        importlib.import_module("fx.race.peers")


def entrants(effect: str) -> list[str]:
    return [record.name for record in registry.implementations(effect)] + (
        [FLOOR] if effect == "blobs" else []
    )
