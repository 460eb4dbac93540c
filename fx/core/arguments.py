"""Turn arguments as people write them into plain values, or raise an error that names them."""

import math
import reprlib
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fx.core.checks import is_finite_array
from fx.core.checks import number as number
from fx.core.checks import offset as offset
from fx.core.checks import pair as pair
from fx.core.checks import zoom as zoom

MAX_SIDE = 8_192
MAX_CHARGES = 65_536
MAX_PARTICLES = 50_000_000
MAX_COORDINATE = 1e9

type Pair = Iterable[float]
type Range = float | Iterable[float]


def whole(name: str, value: Any, low: int, high: float = math.inf) -> int:
    """An int from `low` to `high`."""
    if not number(name, value, low, high).is_integer():
        raise ValueError(f"{name} must be a whole number, not {value}")
    return int(value)


def place(name: str, value: Any) -> tuple[float, float]:
    """An x and a y."""
    return pair(name, value, -MAX_COORDINATE, MAX_COORDINATE)


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, int | np.bool_ | np.integer):
        raise TypeError(f"{name} must be True or False, not {reprlib.repr(value)}")
    return bool(value)


def span(
    name: str, value: Any, low: float = -math.inf, endless: bool = False
) -> tuple[float, float]:
    """A (low, high) range, for which one number may stand. If `endless`, so may infinity."""
    if not hasattr(value, "__len__") or getattr(value, "ndim", 1) == 0:
        value = (value, value)
    try:
        start, stop = pair(name, value, low)
    except ValueError:
        if endless and np.array_equal(value, (math.inf, math.inf)):
            return math.inf, math.inf
        raise
    if start > stop:
        raise ValueError(f"{name} must run from low to high, not from {start:g} to {stop:g}")
    if stop - start == math.inf:
        raise ValueError(f"{name} is too wide a range")
    return start, stop


def size(value: Any) -> tuple[int, int]:
    """A frame's width and height."""
    width, height = pair("size", value)
    return whole("size", width, 1, MAX_SIDE), whole("size", height, 1, MAX_SIDE)


def choice(name: str, value: Any, valid: Collection[str]) -> str:
    if not isinstance(value, str) or value not in valid:
        raise ValueError(f"unknown {name} {reprlib.repr(value)}; choose from {', '.join(valid)}")
    return value


def points(name: str, value: Any, most: int) -> NDArray[np.float64]:
    """An (n, 2) array, which may share memory with `value`."""
    array = numeric(name, value)
    if array.shape == (0,):
        array = array.reshape(0, 2)
    if array.ndim != 2 or array.shape[1] != 2:
        raise ValueError(f"{name} must have shape (n, 2), not {array.shape}")
    if len(array) > most:
        raise ValueError(f"{name} may hold at most {most:,} points, not {len(array):,}")
    return _finite(name, array)


def each(name: str, value: Any, shape: tuple[int, ...]) -> NDArray[np.float64]:
    """An array of `shape`, from one value per item or one for them all.

    It may share memory with `value`, or be read-only, so copy it before you write to it.
    """
    array = numeric(name, value)
    if array.shape == shape:
        return _finite(name, array)
    if array.shape != shape[1:] and not array.size == shape[0] == 0:
        one = "one number" if len(shape) == 1 else "one pair"
        raise ValueError(f"{name} must be {one} or have shape {shape}, not {array.shape}")
    return np.broadcast_to(_finite(name, array), shape) if array.size else np.empty(shape)


def numeric(name: str, value: Any, kinds: str = "iuf") -> NDArray[Any]:
    """An array of one of these kinds of dtype."""
    try:
        array = np.asarray(value)
    except ValueError:
        raise ValueError(f"{name} must have rows of equal length") from None
    if array.dtype.kind not in kinds:
        wanted = "real numbers" if "f" in kinds else "bools"
        raise TypeError(f"{name} must hold {wanted}, not {reprlib.repr(value)}")
    return array


def _finite(name: str, array: NDArray[Any]) -> NDArray[np.float64]:
    if is_finite_array(array):
        return array
    array = np.require(array, np.float64, "A")
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite, but holds NaN or infinity")
    return array
