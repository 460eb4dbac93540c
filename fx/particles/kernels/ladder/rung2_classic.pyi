from fx.core.canvas import Canvas
from fx.particles.kernel import Kernel
from fx.particles.physics import Forces

class Classic(Kernel):
    rung: str
    def tick(self, forces: Forces) -> int: ...
    def draw(self, canvas: Canvas, left: int, top: int) -> None: ...
