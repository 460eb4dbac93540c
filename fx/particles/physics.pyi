from typing import final

from fx.particles.settings import Settings
from fx.particles.tiles import Tiles

POSITION_BITS: int
RESTITUTION_BITS: int
DRAG_BITS: int
GRAVITY_EXTRA_BITS: int
SHARE_BITS: int
AGEING_BITS: int
INDEX_SHIFT: int
RANGE: int
REACH: int
MAX_SPEED: int
MAX_BOUNCES: int

type Forces = tuple[float, float, int]

@final
class Physics:
    fixed: bool
    origin: tuple[float, float]
    unit: float
    gravity_x: float
    gravity_y: float
    drag: float
    left: float
    right: float
    top: float
    bottom: float
    restitution: float
    rest_speed: float
    max_speed: float
    range: float
    inset: float
    slack: float
    rest_speeds: list[list[float]]
    slow_speeds: list[list[float]]
    sticks: bool
    traces: bool
    tiles: Tiles | None
    tile_size: float
    tile_corner: tuple[float, float]
    fine_bits: int
    def __new__(
        cls, settings: Settings, code: str, refines: bool, origin: tuple[float, float]
    ) -> Physics: ...
    @property
    def range_box(self) -> tuple[float, float, float, float]: ...
    @property
    def step_dither(self) -> int: ...
    @property
    def phase(self) -> float: ...
