from typing import Any

from fx.particles.looks.texture import Texture

def timeline_of(textures: tuple[Texture, ...], **settings: Any) -> object: ...
