"""How 1/r is split into a near part and a far part, and how well the far part interpolates."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

#: The error bounds hold once a radius is at least this many times the spacing of the nodes.
LEAST_RADIUS = 2
#: How many times greater the error is when charges too are interpolated, onto a mesh.
SPREADING_ERROR = 2.25
#: The roundings that a term meets between its coordinates and its pixel, with room to spare.
ROUNDINGS = 128


@dataclass(frozen=True)
class Scheme:
    """Interpolation through `taps` nodes each way, of a far part with `smoothness` derivatives.

    From nodes h apart, the far part of a charge s with radius a is off, at distance r, by at most

        error * s * h**order / max(r, a)**(order + 1)
    """

    taps: int
    smoothness: int
    error: float

    @property
    def order(self) -> int:
        return self.smoothness + 1

    @cached_property
    def series(self) -> list[float]:
        """What stands for 1/r inside radius 1: its Taylor series there, in powers of 1 - r * r."""
        return [math.comb(2 * k, k) / 4**k for k in range(self.order)]

    def far_part(self, squares: NDArray[Any], radius: float) -> NDArray[Any]:
        """The softened potential of a unit charge, at these squared distances."""
        inside = squares < radius**2
        depths = 1 - squares[inside] / radius**2
        polynomial = np.zeros_like(depths)
        for term in reversed(self.series):
            polynomial *= depths
            polynomial += term / radius
        values: NDArray[Any] = np.sqrt(squares)
        with np.errstate(divide="ignore"):  # only inside
            np.reciprocal(values, out=values)
        values[inside] = polynomial
        return values

    def near_part(self, squares: NDArray[Any], radius: float) -> NDArray[Any]:
        """What the far part leaves out, which is nothing beyond the radius."""
        return np.asarray(1 / np.sqrt(np.maximum(squares, 1)) - self.far_part(squares, radius))

    def weights(self, fractions: NDArray[Any]) -> NDArray[np.float64]:
        """(n, taps) Lagrange weights, for points this far between the two middle nodes."""
        nodes = range(1 - self.taps // 2, 1 + self.taps // 2)
        columns = [
            math.prod((fractions - other) / (node - other) for other in nodes if other != node)
            for node in nodes
        ]
        return np.stack(columns, axis=1)


LINEAR = Scheme(taps=2, smoothness=1, error=0.262)
QUINTIC = Scheme(taps=6, smoothness=4, error=3.4)
