"""Hold particles to a run in float64: first their state and events, then their picture.

Rounding puts a few particles in the next pixel, or bounces them a tick late. The states say which
those are, so the picture is excused only where they lie, and must be right everywhere else.
"""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fx.core.effect import Effect
from fx.core.implementation import Implementation
from fx.core.judge import Frame, Judge, Verdict, first_wrong
from fx.particles.record import ParticleImplementation
from fx.particles.suite.catalog import FIXED_REFERENCE, REFERENCE
from fx.particles.system import Particles

#: (5, n): x, y, vx, vy and age.
State = NDArray[np.float64]
Hashes = NDArray[np.uint64]

#: Two particles match if they are within a sixth of this in every row, and never if beyond it.
CELL = np.array([0.25, 0.25, 2, 2, 1 / 128])
#: Where they can bounce, the share of particles that may match none of the reference's, and a
#: number for small counts. In free flight every one must match.
STRAY_SHARE, STRAYS = 0.005, 2
#: The share of particles that may lie in another pixel than the reference's, and a number.
SHIFTED_SHARE, SHIFTED = 0.05, 4
#: How far a channel may be off for an implementation that is not exact.
INEXACT_LEVELS = 8
#: The features that record what happened in a step.
EVENTS = frozenset({"hits", "deaths"})

_MIXERS = np.random.default_rng(0).integers(0, 2**64, len(CELL), np.uint64) | np.uint64(1)


class Sighting(NamedTuple):
    state: State
    frame: Frame


class ParticleJudge(Judge):
    @staticmethod
    def companions(records: Iterable[Implementation]) -> list[str]:
        return [REFERENCE.name] + [FIXED_REFERENCE] * any(map(_is_fixed, records))

    def __init__(self, effect: Effect, companions: Mapping[str, tuple[Effect, Frame]]) -> None:
        self._seen = {
            name: Sighting(state_of(other), frame) for name, (other, frame) in companions.items()
        }
        model = companions[REFERENCE.name][0]
        assert isinstance(model, Particles)
        self._events = {
            name: {feature: _events_of(other, feature) for feature in EVENTS}
            for name, (other, _) in companions.items()
        }
        self._reach = _reach(model)
        self._bounces = model.floor is not None or model.walls or model.tiles is not None

    def judge(self, record: Implementation, effect: Effect, frame: Frame) -> Verdict:
        actual, reference = Sighting(state_of(effect), frame), self._seen[REFERENCE.name]
        twin = self._seen.get(FIXED_REFERENCE) if _is_fixed(record) else None
        differs = frame != reference.frame
        lit = _lit(frame, reference.frame, self.backdrop)
        slack = 0 if record.exact else INEXACT_LEVELS
        problem = (
            _miscount(len(effect), actual.state)
            or _state_problem(actual.state, reference.state, self._bounces)
            or (twin and _twin_problem(actual.state, twin.state))
            or self._events_problem(record, effect, FIXED_REFERENCE if twin else REFERENCE.name)
            or _picture_problem(actual, twin or reference, self._reach, slack)
        )
        error = min(100 * np.count_nonzero(differs) / max(lit, 1), 100)
        return Verdict(float(error), differs.view(np.uint8) * np.uint8(255), problem or None)

    def _events_problem(self, record: Implementation, effect: Effect, model: str) -> str | None:
        for feature in sorted(record.features & EVENTS):
            expected = self._events[model][feature]
            strays, missing = _unmatched(_events_of(effect, feature), expected)
            allowed = (STRAYS + STRAY_SHARE * max(len(effect), expected.shape[1])) * self._bounces
            if max(strays.shape[1], missing.shape[1]) > allowed:
                return (
                    f"of {expected.shape[1]:,} {feature}, {missing.shape[1]:,} are missing, "
                    f"and {strays.shape[1]:,} others were recorded"
                )
        return None


def state_of(particles: Effect) -> State:
    assert isinstance(particles, Particles)
    ages = particles.ages
    state = np.empty((len(CELL), len(ages)))
    state[:2], state[2:4], state[4] = particles.positions.T, particles.velocities.T, ages
    return state


def _events_of(particles: Effect, feature: str) -> State:
    """The last step's hits or deaths, laid out as particles are, with normals for velocities."""
    assert isinstance(particles, Particles)
    points = particles.hits if feature == "hits" else particles.deaths
    events = np.zeros((len(CELL), len(points)))
    events[:2] = points.T
    if feature == "hits":
        events[2:4] = particles.hit_normals.T * CELL[2:4, None]
    return events


def _reach(particles: Effect) -> int:
    """How many pixels from its position a particle may draw."""
    assert isinstance(particles, Particles)
    return max(particles.particle_size // 2, int(particles._simulation.sprites.looks.reach))


def _is_fixed(record: Implementation) -> bool:
    return isinstance(record, ParticleImplementation) and record.code == "i"


def _lit(first: Frame, second: Frame, backdrop: Frame | None) -> int:
    if backdrop is not None:
        return int(np.count_nonzero((first != backdrop) | (second != backdrop)))
    return int(np.count_nonzero((first | second) & (0xFFFFFF if first.itemsize > 1 else 0xFF)))


def _miscount(counted: int, state: State) -> str | None:
    if counted == state.shape[1]:
        return None
    return f"expected {state.shape[1]:,} live particles, but its deaths leave {counted:,}"


def _state_problem(actual: State, expected: State, bounces: bool) -> str | None:
    count, expected_count = actual.shape[1], expected.shape[1]
    allowed = (STRAYS + STRAY_SHARE * expected_count) * bounces
    if abs(count - expected_count) > allowed:
        return f"expected {expected_count:,} live particles, got {count:,}"
    if not np.isfinite(actual).all():
        return "a position, a velocity or an age is not finite"
    strays, missing = _unmatched(actual, expected)
    wrong = max(strays.shape[1], missing.shape[1])
    if wrong <= allowed:
        return None
    return (
        f"{wrong:,} of {expected_count:,} particles are wrong: "
        f"expected {_first(missing)}, got {_first(strays)}"
    )


def _twin_problem(actual: State, twin: State) -> str | None:
    if np.array_equal(actual[:4], twin[:4]):
        return None
    both = min(actual.shape[1], twin.shape[1])
    first = np.append((actual[:4, :both] != twin[:4, :both]).any(axis=0), True).argmax()
    return (
        f"fixed point must match {FIXED_REFERENCE} bit for bit: "
        f"expected {_first(twin[:, first:], 10)}, got {_first(actual[:, first:], 10)}"
    )


def _first(state: State, digits: int = 5) -> str:
    if not state.size:
        return "none"
    x, y, vx, vy, age = (f"{value:.{digits}g}" for value in state[:, 0])
    return f"one at ({x}, {y}) with velocity ({vx}, {vy}) and age {age}"


def _unmatched(first: State, second: State) -> tuple[State, State]:
    """Each side's particles that have no match. A late death shifts the order, so that is ignored.

    Particles in the same cell of a grid cancel. A cell's edge can part two close ones, but each
    row parts them in at most one of these shifted grids, and there is one grid more than rows.
    """
    if first.shape == second.shape:  # Most often nearly all match in order, which is quick to see.
        apart = (np.abs(first - second) > CELL[:, None] / 6).any(axis=0)
        first, second = first[:, apart], second[:, apart]
    bits = max(first.shape[1], second.shape[1], 1 << 12).bit_length() + 1
    grids = len(CELL) + 1
    for grid in range(grids if first.size and second.size else 0):
        # Offset by a half, so that round numbers do not lie on the first grid's edges.
        hashes = [_hash(state, (grid + 0.5) / grids) for state in (first, second)]
        buckets = [(each >> np.uint64(64 - bits)).view(np.intp) for each in hashes]
        left_over = _unbalanced(1 << bits, buckets, hashes)
        first, second = first[:, left_over[buckets[0]]], second[:, left_over[buckets[1]]]
    return first, second


def _hash(state: State, shift: float) -> Hashes:
    hashes = np.zeros(state.shape[1], np.uint64)
    for row, cell, mixer in zip(state, CELL, _MIXERS, strict=True):
        scaled = np.floor(row * (1 / cell) + shift)
        hashes += scaled.view(np.uint64) >> np.uint64(20)  # The low bits of a whole number are 0.
        hashes *= mixer
    return hashes


def _unbalanced(size: int, buckets: list[Any], weights: list[Any]) -> NDArray[np.bool_]:
    """The buckets in which the two sides' weights do not add up to the same."""
    totals = np.zeros(size, weights[0].dtype)
    np.add.at(totals, buckets[0], weights[0])
    np.subtract.at(totals, buckets[1], weights[1])
    return np.asarray(totals != 0)


def _picture_problem(actual: Sighting, expected: Sighting, reach: int, slack: int) -> str | None:
    wrong = actual.frame != expected.frame
    if slack:
        got, wanted = (each.frame[wrong][:, None].view(np.uint8) for each in (actual, expected))
        wrong[wrong] = np.abs(got.astype(np.int16) - wanted).max(axis=1) > slack
    if not wrong.any():
        return None
    count = expected.state.shape[1]
    shifted = _shifted(actual.state, expected.state, wrong.shape, reach)
    # Each one is missing from one pixel and appears in another.
    if np.count_nonzero(shifted) <= 2 * (SHIFTED + SHIFTED_SHARE * count):
        wrong &= ~_spread(shifted, reach)
    return first_wrong(wrong, expected.frame, actual.frame) if wrong.any() else None


def _shifted(first: State, second: State, shape: tuple[int, ...], margin: int) -> NDArray[np.bool_]:
    """The pixels, of the frame and a margin round it, that do not hold the same ages in both."""
    height, width = shape[0] + 2 * margin, shape[1] + 2 * margin
    places, weights = [], []
    for state in first, second:
        x, y = np.floor(state[:2]) + margin
        inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
        places.append(np.where(inside, y * width + x, height * width).astype(np.intp))
        # An age all but identifies a particle. Cubed, two seldom add up to two others.
        weights.append((state[4] * 2**20 + 1_000).astype(np.uint64) ** 3)
    return _unbalanced(height * width + 1, places, weights)[:-1].reshape(height, width)


def _spread(marks: NDArray[np.bool_], reach: int) -> NDArray[np.bool_]:
    """The pixels within `reach` of a mark, less the margin of that width."""
    if not reach:
        return marks
    covered = np.zeros(np.subtract(marks.shape, 2 * reach), bool)
    for y, x in np.argwhere(marks).tolist():
        covered[max(y - 2 * reach, 0) : y + 1, max(x - 2 * reach, 0) : x + 1] = True
    return covered
