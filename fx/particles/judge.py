"""Hold particles to a run in float64."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from fx.core.effect import Effect
from fx.core.implementation import Implementation
from fx.core.judge import Frame, Judge, Verdict, first_wrong
from fx.particles.catalog import FIXED_REFERENCE, REFERENCE
from fx.particles.record import ParticleImplementation

#: The share of lit pixels that may lie over a pixel from their place: a bounce can be a tick late.
STRAY_SHARE = 0.01


class ParticleJudge(Judge):
    @staticmethod
    def companions(records: Iterable[Implementation]) -> list[str]:
        return [REFERENCE.name] + [FIXED_REFERENCE] * any(map(_is_fixed, records))

    def __init__(self, effect: Effect, companions: Mapping[str, tuple[Effect, Frame]]) -> None:
        self._frames = {name: frame for name, (_, frame) in companions.items()}
        self._live = len(companions[REFERENCE.name][0])

    def judge(self, record: Implementation, effect: Effect, frame: Frame) -> Verdict:
        twin = self._frames[FIXED_REFERENCE] if _is_fixed(record) else None
        verdict = judge_particles(frame, self._frames[REFERENCE.name], twin)
        if not verdict.problem and abs(len(effect) - self._live) > max(self._live / 100, 1):
            miscount = f"expected {self._live:,} live particles, got {len(effect):,}"
            return replace(verdict, problem=miscount)
        return verdict


def _is_fixed(record: Implementation) -> bool:
    return isinstance(record, ParticleImplementation) and record.code == "i"


def judge_particles(frame: Frame, expected: Frame, twin: Frame | None = None) -> Verdict:
    """Compare with the float64 reference's frame. Both must have been drawn on the same colour.

    Nearly every lit pixel must have its colour within a pixel in the other frame. `twin` is
    another fixed-point implementation's frame, which a fixed-point one must match exactly.
    """
    differs = frame != expected
    differences = differs.view(np.uint8) * np.uint8(255)
    error, problem = 0.0, None
    if differs.any():
        visible = 0xFFFFFF if frame.dtype == np.uint32 else 0xFF
        lit = max(int(np.count_nonzero((frame | expected) & visible)), 1)
        y, x = np.divmod(np.flatnonzero(differs), frame.shape[1])
        stray = _is_stray(frame, expected, y, x, visible) | _is_stray(
            expected, frame, y, x, visible
        )
        error = min(100 * len(y) / lit, 100)
        if stray.sum() > 2 * max(STRAY_SHARE * lit, 1):
            differs[y, x] = stray
            problem = first_wrong(differs, expected, frame)
    if problem is None and twin is not None and not np.array_equal(frame, twin):
        problem = first_wrong(frame != twin, twin, frame)
    return Verdict(error, differences, problem)


def _is_stray(frame: Frame, other: Frame, y: Frame, x: Frame, visible: int) -> NDArray[np.bool_]:
    height, width = frame.shape
    rows = (y + np.array([[[-1]], [[0]], [[1]]])).clip(0, height - 1)
    columns = (x + np.array([[-1], [0], [1]])).clip(0, width - 1)
    colors = frame[y, x]
    unmatched = (other[rows, columns] != colors).all(axis=(0, 1))
    return np.asarray(unmatched & (colors & visible != 0))
