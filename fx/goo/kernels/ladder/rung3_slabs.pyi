from fx.goo.kernel import Floats, GooKernel, Levels

__all__ = ["Slabs"]

class Slabs(GooKernel):
    rung: str
    def fill(
        self, levels: Levels, x: Floats, y: Floats, radii: Floats, strengths: Floats
    ) -> None: ...
