from typing import final

from fx.particles.looks.images import Image

@final
class Texture:
    def __init__(self, image: Image, stencil: bool) -> None: ...
    @property
    def image(self) -> Image: ...

def texture_of(image: Image, stencil: bool) -> Texture: ...
