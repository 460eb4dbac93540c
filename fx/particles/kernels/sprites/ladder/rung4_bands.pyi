from fx.core.blending import Bytes
from fx.particles.looks.frames import Atlas
from fx.particles.looks.painter import Painter, Placed

class BandedSprites(Painter):
    rung: str
    def paint(self, pixels: Bytes, atlas: Atlas, sprites: Placed) -> None: ...
