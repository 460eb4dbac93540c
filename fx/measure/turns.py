"""What a worker does in a paired timing. Of fx it needs only `create`, which every commit has."""

import importlib
import random
import sys
from typing import Any

import numpy as np

import fx
from fx.measure import stopwatch

_open: dict[str, Any] = {}


def start(
    scene: dict[str, Any], lead_in: float, looks: bool, blank: tuple[str, int], peers: str | None
) -> int:
    """Start a scene, and return its version. `peers` is a module that registers its kernel."""
    if peers:
        importlib.import_module(peers)
    # A heap full of random holes, or one side could have the luckier addresses every time.
    padding = [bytearray(int(2 ** random.uniform(4, 17))) for _ in range(300)][::2]
    effect = fx.create(**scene, threads=1)
    target = np.full(scene["size"][::-1], blank[1], blank[0])
    _open.update(padding=padding, effect=effect, target=target)
    for _ in range(round(lead_in * 60)):
        effect.step(1 / 60)
    if looks:
        stopwatch.warm_up(effect, target)
    effect.draw(target)
    scenes = getattr(sys.modules[fx.create.__module__], "SCENES", {})
    return getattr(scenes.get(scene["scene"]), "version", 1)


def take_turn(frames: int) -> float:
    """Seconds a frame."""
    effect, target = _open["effect"], _open["target"]
    if frames > 1:
        effect.draw(target)  # The other side has had the cache since.
    return stopwatch.frames(effect, target, [1 / 60] * frames) / frames
