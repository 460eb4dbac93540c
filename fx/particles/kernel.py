"""What a particle kernel is given, and what it must do."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from fx.core.canvas import Canvas
from fx.core.team import Team
from fx.particles.physics import Forces, Physics
from fx.particles.pool import Pool


@dataclass(frozen=True)
class Style:
    additive: bool
    size: int


class Kernel(ABC):
    """Moves and draws the pool's particles. The pool, launches and targets are not its concern."""

    def __init__(self, pool: Pool, physics: Physics, style: Style, team: Team) -> None:
        self.pool, self.physics, self.style, self.threads = pool, physics, style, team.most

    @property
    def nbytes(self) -> int:
        """Scratch memory kept from one frame to the next."""
        return 0

    @abstractmethod
    def tick(self, forces: Forces) -> int:
        """Add gravity, apply drag, move, collide and age. Return how many died."""

    @abstractmethod
    def compact(self) -> int:
        """Move the live particles to the front, in order. Return how many there are."""

    @abstractmethod
    def draw(self, canvas: Canvas, left: int, top: int) -> None:
        """Draw the live particles in order, with the point (left, top) at the canvas's corner."""
