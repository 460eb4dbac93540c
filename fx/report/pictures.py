"""Frames and difference images, drawn afresh by the installed code."""

from collections.abc import Iterator

import numpy as np
from PIL import Image

from fx.blobs.field import Blobs
from fx.blobs.judge import BlobReference
from fx.core.judge import ERROR_COLORS, Frame
from fx.race.checking import advance
from fx.registry import CATALOGS, KINDS
from fx.scenery import SCENES, create

TECHNIQUES = ("cython-table", "cython-fixed", "cython-multilevel", "cython-fixed-interp")


def scenes() -> Iterator[tuple[str, Image.Image]]:
    for name, scene in SCENES.items():
        effect = create(name)
        advance(effect, max(scene.lead_in, 0.35))
        frame = np.zeros((*effect.size[::-1], 3), np.uint8)
        effect.draw(frame)
        yield f"{name}: {scene.summary}", Image.fromarray(frame)


def differences() -> Iterator[tuple[str, Image.Image]]:
    for impl in TECHNIQUES:
        blobs = create("blobs", impl)
        assert isinstance(blobs, Blobs)
        blobs.step(0.35)
        frame: Frame = np.empty(blobs.size[::-1], np.uint8)
        blobs.draw(frame)
        verdict = BlobReference(blobs).judge(frame, CATALOGS["blobs"][impl].exact)
        share = np.mean(verdict.differences > 0)
        largest = KINDS["blobs"].describe_error(verdict.error)
        caption = f"{impl}: {share:.1%} of pixels differ, by {largest} at most"
        yield caption, Image.fromarray(ERROR_COLORS[verdict.differences, :3])
