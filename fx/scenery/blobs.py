"""Scenes of blobs."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fx.blobs.features import NEGATIVE, TRUECOLOR
from fx.blobs.field import DEFAULT_STRENGTH, Blobs
from fx.core import arguments
from fx.scenery.orbits import Orbits
from fx.scenery.scene import CLASSIC_SIZE, FULL_HD, SVGA, UHD, Case, Scene

#: Per charge and axis, the multiples of cos a, sin a, cos 2a and sin 2a in its offset.
CLASSIC_ORBITS = [
    [(60, -30, 0, 0), (0, 60, 30, 0)],
    [(30, 0, 0, 60), (60, 30, 0, 0)],
    [(45, 45, 0, 0), (0, -45, 45, 0)],
    [(75, 0, 0, 15), (15, 0, 0, 75)],
    [(35, 10, 0, 0), (0, -35, 10, 0)],
    [(40, 0, 0, 30), (40, 10, 0, 0)],
]
CHARGE_COLORS = [
    (255, 40, 20),
    (30, 255, 60),
    (40, 80, 255),
    (255, 200, 0),
    (0, 210, 255),
    (255, 0, 200),
]


class OrbitingBlobs(Blobs):
    """Each coordinate is a sum of multiples of the waves cos a, sin a, cos 2a, sin 2a and 1.

    `fx.create("blobs")` makes one. The angle a turns at 3 radians a second.

    Parameters
    ----------
    size : (int, int)
        The frame's width and height. Orbits and strengths scale with it.
    count : int
        The number of charges. The first six follow the classic orbits.
    seed : int
        Picks the orbits of the others.
    truecolor : bool
        Give each charge a colour.
    **options
        Any other arguments of `Blobs`.

    Examples
    --------
    >>> blobs = OrbitingBlobs((320, 200), count=6, seed=0)
    >>> blobs.positions[0].tolist()
    [220.0, 130.0]
    """

    def __init__(
        self, size: tuple[int, int], count: int, seed: int, truecolor: bool = False, **options: Any
    ) -> None:
        classic, extra = len(CLASSIC_ORBITS), max(count - len(CLASSIC_ORBITS), 0)
        random = np.random.default_rng(seed)
        centres = random.uniform((4, 4), np.subtract(CLASSIC_SIZE, 4), (extra, 2))
        room = np.minimum(np.minimum(centres, CLASSIC_SIZE - centres) - 1, 60)
        swings = random.uniform(-1, 1, (extra, 2, 4))
        swings *= (room / np.abs(swings).sum(axis=2))[..., None]
        middle = np.broadcast_to(np.divide(CLASSIC_SIZE, 2), (classic, 2))
        orbits = np.concatenate([np.dstack([CLASSIC_ORBITS, middle]), np.dstack([swings, centres])])
        scale = np.divide(size, CLASSIC_SIZE)
        # Potential falls with distance and adds over charges: this keeps the picture's brightness.
        strength = DEFAULT_STRENGTH * scale.mean() * classic / max(count, classic)
        options.setdefault("strengths", strength)
        if truecolor:
            options.setdefault("colors", np.resize(CHARGE_COLORS, (count, 3)))
        super().__init__(size, np.zeros((count, 2)), **options)
        self._motion = Orbits(orbits[:count] * scale[:, None], self._positions)
        self.step(0)

    @property
    def orbits(self) -> NDArray[np.float64]:
        """A writable (n, 2, 5) array: by charge and axis, the multiple of each wave."""
        return self._motion.multiples

    @property
    def nbytes(self) -> int:
        return super().nbytes + int(self.orbits.nbytes)

    def step(self, dt: float = 1 / 60) -> None:
        """Move the charges along their orbits.

        Parameters
        ----------
        dt : float
            Seconds, at least 0.

        Examples
        --------
        >>> blobs = OrbitingBlobs((320, 200), count=6, seed=0)
        >>> blobs.step(np.pi / 3)  # half an orbit
        >>> blobs.positions[0].round().tolist()
        [100.0, 130.0]
        """
        dt = arguments.number("dt", dt, 0)
        with self._lock:
            self._motion.advance(dt)

    def move(self, charge: int, position: arguments.Pair) -> None:
        """Shift a charge's whole orbit, so that it is at `position` now.

        Parameters
        ----------
        charge : int
            Its row in `positions`.
        position : (float, float)
            Its new x and y.

        Examples
        --------
        >>> blobs = OrbitingBlobs((320, 200), count=6, seed=0)
        >>> blobs.move(0, (50, 60))
        >>> blobs.step(0)
        >>> blobs.positions[0].tolist()
        [50.0, 60.0]
        """
        position = arguments.pair("position", position)
        with self._lock:
            self.orbits[charge, :, -1] += position - self._positions[charge]
            self._positions[charge] = position


def _crowd(size: tuple[int, int], count: int, seed: int, **options: Any) -> OrbitingBlobs:
    options.setdefault("strengths", DEFAULT_STRENGTH * np.resize((1, -1), count))
    return OrbitingBlobs(size, count, seed, **options)


SCENES = {
    "blobs": Scene(
        "blobs",
        "orbiting charges",
        OrbitingBlobs,
        len(CLASSIC_ORBITS),
        levels=True,
        suite=(
            *(Case(size, 6) for size in (CLASSIC_SIZE, SVGA, FULL_HD, UHD)),
            *(Case(FULL_HD, count) for count in (64, 1024, 16_384)),
            Case(FULL_HD, 6, wide=True),
        ),
    ),
    "blobs-truecolor": Scene(
        "blobs",
        "a colour per charge",
        partial(OrbitingBlobs, truecolor=True),
        len(CLASSIC_ORBITS),
        features=frozenset({TRUECOLOR}),
        suite=(Case(CLASSIC_SIZE, 6),),
    ),
    "blobs-crowd": Scene(
        "blobs",
        "full-strength charges of both signs",
        _crowd,
        64,
        levels=True,
        features=frozenset({NEGATIVE}),
        suite=(Case(CLASSIC_SIZE, 1024), Case(FULL_HD, 4096)),
    ),
}
