"""Ready-made effects that animate themselves."""

from typing import Any

from fx.core import arguments
from fx.registry import KINDS
from fx.scenery import blobs, goo, particles, sprites
from fx.scenery.scene import CLASSIC_SIZE

SCENES = blobs.SCENES | particles.SCENES | sprites.SCENES | goo.SCENES


def scenes() -> list[str]:
    """The names that `create` takes."""
    return list(SCENES)


def create(
    scene: str,
    impl: str = "auto",
    size: arguments.Pair | None = None,
    count: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    **options: Any,
) -> Any:
    """Make a scene's effect. Further `options`, such as `palette`, go to the effect's class."""
    chosen = SCENES[arguments.choice("scene", scene, SCENES)]
    size = CLASSIC_SIZE if size is None else arguments.size(size)
    most = KINDS[chosen.effect].most
    count = chosen.count if count is None else arguments.whole("count", count, 0, most)
    seed = arguments.whole("seed", seed, 0)
    return chosen.build(size, count, seed, impl=impl, threads=threads, **options)
