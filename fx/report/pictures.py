"""Pictures, drawn afresh by the installed code. Their captions' figures are the measured ones."""

import base64
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from PIL import Image

from fx.core.effect import Effect
from fx.core.judge import ERROR_COLORS, Frame
from fx.measure.standings import Standings
from fx.measure.workloads import AUTO, PEERS, SUITE, Workload
from fx.report.blocks import Cell, Row, Table
from fx.report.subjects import Subject, describe_error, parsed
from fx.scenery import SCENES
from fx.scenery.scene import CLASSIC_SIZE

#: Seconds into a scene that has no lead-in, by when its charges have drawn apart.
MOMENT = 0.35
#: The width and height, in pixels, of the place that is shown enlarged.
CLOSE_UP = (40, 25)
THUMBNAIL = (400, 250)


@dataclass(frozen=True)
class Likeness:
    """An inexact implementation beside the exact one, on the workload where it is furthest off."""

    impl: str
    workload: str
    error: str
    errors: Table
    #: By caption: the whole frame, and its worst place enlarged.
    pictures: dict[str, tuple[str, str]]


@cache
def typical_frame(workload: str) -> str:
    """A small picture of a workload, as a data URI, or nothing if it cannot be drawn quickly."""
    if not (load := parsed(workload)) or not _is_quick(load):
        return ""
    image = Image.fromarray(_in_colour(load, AUTO))
    image.thumbnail(THUMBNAIL)
    return _data_uri(image, lossless=False)


def likenesses(standings: Standings, subjects: Sequence[Subject]) -> Iterator[Likeness]:
    for subject in subjects:
        errors = {
            workload: max(found)
            for workload in subject.workloads
            if (found := list(_inexact_errors(standings, workload)))
        }
        if not errors:
            continue
        workload = max(errors, key=lambda workload: errors[workload][0])
        worst, _, impl = errors[workload]
        rows = [
            Row([Cell(name), Cell(describe_error(name, error), bar=error / (worst or 1))])
            for name, (error, *_) in errors.items()
        ]
        table = Table(("Workload", "The pixel furthest off"), rows)
        yield Likeness(
            impl, workload, describe_error(workload, worst), table, _beside(workload, impl)
        )


def _inexact_errors(standings: Standings, workload: str) -> Iterator[tuple[float, float, str]]:
    """Tuples that sort by error, and then put the faster implementation last."""
    for impl, timing in standings.timings(workload).items():
        error = standings.value("error", workload, impl)
        record = standings.record(workload, impl)
        # A peer that is not exact rounds; it does not interpolate.
        if error is not None and not record.exact and record.backend not in PEERS:
            yield error, -timing.median, impl


@cache
def _beside(workload: str, impl: str) -> dict[str, tuple[str, str]]:
    load = parsed(workload)
    if load is None or impl not in load.entrants():
        return {}
    load = replace(load, wide=False) if _is_quick(load) else Workload.of(load.scene)
    frames = [load.blank_frame(), load.blank_frame()]
    for name, frame in zip((AUTO, impl), frames, strict=True):
        _posed(load, name).draw(frame)
    exact, inexact = (f.view(np.uint8).reshape(*f.shape, -1).astype(np.int16) for f in frames)
    differences = np.abs(exact - inexact).max(axis=2)
    y, x = np.unravel_index(differences.argmax(), differences.shape)
    images = {
        "Exact": _in_colour(load, AUTO),
        impl: _in_colour(load, impl),
        "The difference": ERROR_COLORS[differences, :3],
    }
    return {
        caption: (
            _data_uri(_around(image, int(x), int(y), CLASSIC_SIZE)),
            _data_uri(_around(image, int(x), int(y), CLOSE_UP)),
        )
        for caption, image in images.items()
    }


def _is_quick(load: Workload) -> bool:
    """A results file could name a workload that takes minutes to draw, or one that is refused."""
    suite = [other for other in SUITE if other.effect == load.effect]
    return min(load.size) > 0 and any(
        load.count <= other.count and max(load.size) <= max(other.size) for other in suite
    )


def _posed(load: Workload, impl: str) -> Effect:
    effect = load.create(impl)
    for _ in range(round(60 * (SCENES[load.scene].lead_in or MOMENT))):
        effect.step(1 / 60)
    return effect


def _in_colour(load: Workload, impl: str) -> Frame:
    background = SCENES[load.scene].background
    frame = (
        background(load.size).copy() if background else np.zeros((*load.size[::-1], 3), np.uint8)
    )
    _posed(load, impl).draw(frame)
    return frame


def _around(image: Frame, x: int, y: int, size: tuple[int, int]) -> Image.Image:
    width, height = size
    left = max(min(x - width // 2, image.shape[1] - width), 0)
    top = max(min(y - height // 2, image.shape[0] - height), 0)
    return Image.fromarray(image[top : top + height, left : left + width])


def _data_uri(image: Image.Image, lossless: bool = True) -> str:
    file = io.BytesIO()
    image.save(file, "WEBP", lossless=lossless, quality=85)
    return f"data:image/webp;base64,{base64.b64encode(file.getvalue()).decode()}"
