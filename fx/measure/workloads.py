"""What is raced, and who takes part."""

import importlib
import importlib.util
import math
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np

from fx.core.effect import Effect
from fx.core.judge import OPAQUE_BLACK, Frame
from fx.core.kind import Kind
from fx.registry import KINDS
from fx.scenery import SCENES, create
from fx.scenery.scene import CLASSIC_SIZE

#: Not an implementation: the time that it takes only to write the frame's pixels.
FLOOR = "floor"
#: Whichever implementation an effect picks for itself. It races only when asked for.
AUTO = "auto"
#: By the library that starts their names, the module that registers its peers.
PEERS = {"numba": "fx.measure.peers", "pygame": "fx.measure.fblits"}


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
    def kind(self) -> Kind:
        return KINDS[self.effect]

    @property
    def pixels(self) -> int:
        return self.size[0] * self.size[1]

    def create(self, impl: str, threads: int | None = 1, **options: Any) -> Effect:
        effect: Effect = create(self.scene, impl, self.size, self.count, threads=threads, **options)
        return effect

    def keep_apart(self, entrant: object) -> None:
        """Let the effects that are made next share no cache with earlier ones."""
        if keep_apart := vars(self.kind).get("keep_apart"):  # Release 0.2 has no such field.
            keep_apart(entrant)

    def blank_frame(self) -> Frame:
        if SCENES[self.scene].levels and not self.wide:
            return np.zeros(self.size[::-1], np.uint8)
        return np.full(self.size[::-1], OPAQUE_BLACK, np.uint32)

    def is_hopeless(self, impl: str) -> bool:
        kind, used = self.kind, SCENES[self.scene].features
        work = kind.work(self.pixels, self.count)
        work *= math.prod(kind.heavier.get(feature, 1) for feature in used)
        return work > self._most_work(impl)

    def is_slow(self, impl: str) -> bool:
        """Whether it runs at about the speed of pure Python, as some compiled rungs do."""
        return self._most_work(impl) <= self.kind.hopeless_beyond["python"]

    def _most_work(self, impl: str) -> float:
        limits, record = self.kind.hopeless_beyond, self.kind.catalog.get(impl)
        return limits.get(impl, limits.get(record.backend, math.inf)) if record else math.inf

    def entrants(self) -> list[str]:
        """The implementations that can run the scene, and whose change shows on it."""
        used = SCENES[self.scene].features
        able = [r for r in self.kind.catalog.values() if r.needs <= used <= r.features]
        for feature in self.kind.own_ladders & used:
            able = [r for r in able if feature in r.needs or r.backend == "plugin"]
        has_floor = self.kind.overwrites or (self.effect == "particles" and "looks" not in used)
        return [record.name for record in able] + [FLOOR] * has_floor


SUITE = [Workload(name, *case) for name, scene in SCENES.items() for case in scene.suite]
QUICK = [Workload.of("blobs"), Workload.of("fountain")]


def enter_peers(patterns: Sequence[str] = ()) -> None:
    """Register the kernels of each library that is installed, if the patterns could mean them.

    A library that fails to import is left out, unless a pattern names it.
    """
    starts = [re.split(r"[*?[]", pattern)[0] for pattern in patterns or "*"]
    for library, module in PEERS.items():
        wanted = any(library.startswith(start[: len(library)]) for start in starts)
        if wanted and importlib.util.find_spec(library) and (reason := _import_failure(module)):
            if any(start.startswith(library) for start in starts):
                raise ValueError(f"{library} cannot be imported: {reason}")
            _say_once(f"fx: leaving out {library}, which cannot be imported: {reason}")


@cache
def _import_failure(module: str) -> str | None:
    try:
        importlib.import_module(module)
    except Exception as error:  # A mismatched binary can raise anything.
        return " ".join(str(error).split()) or type(error).__name__
    return None


@cache
def _say_once(message: str) -> None:
    print(message, file=sys.stderr)
