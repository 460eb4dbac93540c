"""What a particle kernel is given, and what it must do."""

from abc import ABC, abstractmethod

from fx.core.canvas import Canvas
from fx.core.threads import ThreadLimit
from fx.particles.engine.events import Events
from fx.particles.physics import Forces, Physics
from fx.particles.pool import Pool
from fx.particles.style import Style


class Kernel(ABC):
    """Moves and draws the pool's particles. Launches, fields and targets are not its concern.

    Read `pool`, `physics` and `style` afresh in every call. Settings change, and between ticks
    `draw` is given a pool that holds the particles as they are at that moment.
    """

    #: Where a kernel with the features "hits" and "deaths" records them.
    events: Events
    #: Whether it has `tick_and_draw`, and so needs no copy of the particles between ticks.
    extrapolates = False
    #: Whether `step` should also leave its last tick to `tick_and_draw`.
    defers = False

    def __init__(
        self, pool: Pool, physics: Physics, style: Style, thread_limit: ThreadLimit
    ) -> None:
        self.pool, self.physics, self.style, self.threads = pool, physics, style, thread_limit.most

    @property
    def nbytes(self) -> int:
        """Scratch memory kept from one frame to the next."""
        return 0

    @abstractmethod
    def tick(self, forces: Forces) -> int:
        """Apply the rules of a tick, and return how many died.

        Each live particle, in this order:
        1. gains gravity, loses drag, and moves;
        2. bounces off the tiles that it met, and off the walls if it started within them;
        3. comes to rest if it left a surface slower than `physics.rest_speeds` has for it;
        4. cools, and dies if it is cold, out of range, or at rest and not to stick.
        """

    def compact(self) -> int:
        """Move the live particles to the front, in order. Return how many there are."""
        return self.pool.squeeze()

    @abstractmethod
    def draw(self, canvas: Canvas, left: int, top: int) -> None:
        """Draw the live particles in order, with the point (left, top) at the canvas's corner."""

    def tick_and_draw(
        self, forces: Forces | None, count: int, canvas: Canvas | None, left: int, top: int
    ) -> int:
        """If there are forces, tick the first `count` slots, and return how many died. If there
        is a canvas, draw every slot as it is `physics.phase` of a tick later."""
        raise NotImplementedError
