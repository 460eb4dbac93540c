"""A level of square tiles that particles bounce off."""

import sys
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fx.core import arguments

if TYPE_CHECKING:
    import pygame

MAX_TILES = 64_000_000
#: In pixels. Up to this, float32 finds the right cell for every pixel.
MAX_LEVEL_SIDE = 1_000_000
#: Smaller tiles are grouped for `near`, or most moves would cross too many cells to use it.
SMALLEST_CELL = 8


class Tiles:
    """A level of square tiles, which starts at (0, 0).

    Parameters
    ----------
    solid : (rows, columns) array_like of bool, or pygame.Mask
        Which tiles particles cannot enter. It is copied.
    tile_size : int
        The side of a tile, in pixels.

    Examples
    --------
    >>> Tiles([[False, False], [True, False]], 16)
    <Tiles 2x2 of 16 px>
    """

    __slots__ = ("_cell_size", "_near", "_solid", "_tile_size")

    def __init__(self, solid: ArrayLike | pygame.Mask, tile_size: int) -> None:
        self._tile_size = arguments.whole("tile_size", tile_size, 1, MAX_LEVEL_SIDE)
        self._solid = _solid(solid, self._tile_size)
        group = -(-SMALLEST_CELL // self._tile_size)
        self._cell_size = group * self._tile_size
        self._near = _near(self._solid, group)

    @property
    def solid(self) -> NDArray[np.bool_]:
        """Read-only. To change a level, make new Tiles."""
        return self._solid

    @property
    def tile_size(self) -> int:
        """The side of a tile, in pixels."""
        return self._tile_size

    @property
    def nbytes(self) -> int:
        """The memory that it holds."""
        return self._solid.nbytes + self._near.nbytes

    def __reduce__(self) -> tuple[Any, ...]:
        return Tiles, (self._solid, self._tile_size)

    def __repr__(self) -> str:
        rows, columns = self._solid.shape
        return f"<Tiles {columns}x{rows} of {self._tile_size} px>"


def _solid(value: Any, tile_size: int) -> NDArray[np.bool_]:
    pygame = sys.modules.get("pygame")
    if pygame and isinstance(value, pygame.Mask):
        _check_size(value.get_size()[::-1], tile_size)
        value = pygame.surfarray.array_red(value.to_surface()).T
    array = arguments.numeric("solid", value, "biu")
    if array.ndim != 2:
        raise ValueError(f"solid must have shape (rows, columns), not {array.shape}")
    _check_size(array.shape, tile_size)
    solid = array.astype(bool, order="C")
    solid.flags.writeable = False
    return solid


def _check_size(shape: tuple[int, ...], tile_size: int) -> None:
    rows, columns = shape
    if not 0 < rows * columns <= MAX_TILES:
        raise ValueError(f"solid must hold 1 to {MAX_TILES:,} tiles, not {rows * columns:,}")
    if max(rows, columns) * tile_size > MAX_LEVEL_SIDE:
        raise ValueError(f"solid, at this tile_size, is over {MAX_LEVEL_SIDE:,} px long")


def _near(solid: NDArray[np.bool_], group: int) -> NDArray[np.bool_]:
    """[row, down, column, across]: whether 1 + down by 1 + across cells from there hold a solid.

    A cell is `group` tiles square, and an empty border of cells stands for all that is outside.
    """
    cells = solid
    for axis in 0, 1:
        cells = np.logical_or.reduceat(cells, range(0, solid.shape[axis], group), axis)
    cells = np.pad(cells, (1, 2))
    near = np.empty((len(cells) - 1, 2, cells.shape[1] - 1, 2), bool)
    for down, rows in enumerate([cells[:-1], cells[:-1] | cells[1:]]):
        near[:, down, :, 0], near[:, down, :, 1] = rows[:, :-1], rows[:, :-1] | rows[:, 1:]
    # No move starts beyond the border, so this place is free to answer for moves of several cells.
    near[-1, 1, -1, 1] = True
    return near
