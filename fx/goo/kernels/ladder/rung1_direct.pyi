from fx.goo.kernel import Floats, GooKernel, Levels

__all__ = ["Direct"]

class Direct(GooKernel):
    rung: str
    def fill(
        self, levels: Levels, x: Floats, y: Floats, radii: Floats, strengths: Floats
    ) -> None: ...
