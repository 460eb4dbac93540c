"""The rules of a tick, in pixels and ticks, and in the number format that a kernel computes in."""

import math
from dataclasses import dataclass

from fx.core import arguments

#: A particle dies beyond this many pixels from the origin, or if launched faster than this per
#: tick. With MAX_GRAVITY (pixels per tick per tick), no 16.16 sum can then overflow.
RANGE = 16_384
MAX_SPEED = 8_192
MAX_GRAVITY = 1_024
#: How far inside the right or bottom edge a bounce leaves a particle at least: a float32 step.
INSET = 2**-10

POSITION_BITS = 16
RESTITUTION_BITS = 30
DRAG_BITS = 31
GRAVITY_EXTRA_BITS = 32

#: Gravity along x and y for one tick, and the value that rounds that tick's fixed-point drag.
Forces = tuple[float, float, int]


@dataclass(frozen=True)
class Physics:
    """Every length is in units of 1 / `unit` pixel; when `fixed`, every field is an integer.

    A particle bounces when x < left, x >= right, y < top or y >= bottom. Where there is no wall,
    the bound is out of reach.
    """

    fixed: bool
    unit: float
    gravity_x: float
    gravity_y: float
    drag: float  # the share of velocity lost per tick
    left: float
    right: float
    top: float
    bottom: float
    restitution: float
    rest_speed: float
    max_speed: float
    range: float
    inset: float


def define_physics(
    size: tuple[int, int],
    gravity: arguments.Pair,
    drag: float,
    floor: float | None,
    walls: bool,
    restitution: float,
    rest_speed: float,
    tick_rate: float,
    fixed: bool,
) -> Physics:
    """Check the arguments of `Particles`, and convert them from seconds to ticks."""
    strongest = MAX_GRAVITY * tick_rate**2
    gravity_x, gravity_y = arguments.pair("gravity", gravity, -strongest, strongest)
    loss = -math.expm1(-arguments.number("drag", drag, 0) / tick_rate)
    restitution = arguments.number("restitution", restitution, 0, 1)
    rest_speed = min(arguments.number("rest_speed", rest_speed, 0) / tick_rate, 2 * MAX_SPEED)
    unreachable = 2 * RANGE - 1
    left, top = (0, 0) if walls else (-unreachable, -unreachable)
    right, bottom = size if walls else (unreachable, unreachable)
    bottom_edge = float(bottom)
    if floor is not None:
        bottom_edge = min(bottom, arguments.number("floor", floor, 0.5 if walls else -RANGE, RANGE))

    def scaled(value: float, bits: int = POSITION_BITS) -> float:
        return round(value * 2**bits) if fixed else float(value)

    return Physics(
        fixed=fixed,
        unit=scaled(1),
        gravity_x=scaled(gravity_x / tick_rate**2, POSITION_BITS + GRAVITY_EXTRA_BITS),
        gravity_y=scaled(gravity_y / tick_rate**2, POSITION_BITS + GRAVITY_EXTRA_BITS),
        drag=min(scaled(loss, DRAG_BITS), 2**DRAG_BITS - 1),
        left=scaled(left),
        right=scaled(right),
        top=scaled(top),
        bottom=scaled(bottom_edge),
        restitution=scaled(restitution, RESTITUTION_BITS),
        rest_speed=scaled(max(rest_speed, 2**-POSITION_BITS) if rest_speed else 0),
        max_speed=scaled(MAX_SPEED),
        range=scaled(RANGE),
        inset=scaled(INSET),
    )
