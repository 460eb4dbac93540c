"""Ready-made effects that animate themselves."""

from typing import Any

from fx.core import arguments
from fx.registry import KINDS
from fx.scenery import blobs, goo, particles, sprites
from fx.scenery.scene import CLASSIC_SIZE

SCENES = blobs.SCENES | particles.SCENES | sprites.SCENES | goo.SCENES


def scenes() -> list[str]:
    """List the names that `create` takes.

    Examples
    --------
    >>> "fountain" in scenes()
    True
    """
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
    """Make a ready-made effect, which animates itself as you call `step`.

    Parameters
    ----------
    scene : str
        One of `scenes()`.
    impl : str
        "auto" for the fastest, or a name from `implementations`.
    size : (int, int), optional
        Width and height in pixels. The default is 320x200.
    count : int, optional
        How many charges, particles or drops. Each scene has its own default.
    seed : int
        The same seed gives the same frames.
    threads : int, optional
        The most threads to use. By default they are used only where they surely pay.
    **options
        Passed to the effect's class, such as `palette`.

    Returns
    -------
    Blobs, Particles or Goo

    Examples
    --------
    >>> blobs = create("blobs", size=(640, 400), count=8, palette="fire")
    >>> blobs.step(1 / 60)
    >>> blobs.size, len(blobs)
    ((640, 400), 8)
    """
    chosen = SCENES[arguments.choice("scene", scene, SCENES)]
    size = CLASSIC_SIZE if size is None else arguments.size(size)
    most = KINDS[chosen.effect].most
    count = chosen.count if count is None else arguments.whole("count", count, 0, most)
    seed = arguments.whole("seed", seed, 0)
    return chosen.build(size, count, seed, impl=impl, threads=threads, **options)
