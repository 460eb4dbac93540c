"""Scenes of plain particles."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fx.particles.areas import Disc, Line, Rectangle
from fx.particles.system import Particles
from fx.particles.tiles import Tiles
from fx.scenery.scene import CLASSIC_SIZE, FULL_HD, SVGA, Case, Scene, Size


@dataclass(frozen=True)
class Setting:
    """A particle scene's arguments, and the scale from the classic frame to this one."""

    size: tuple[int, int]
    count: int
    seed: int
    options: dict[str, Any]

    @property
    def scale(self) -> float:
        return self.size[1] / CLASSIC_SIZE[1]

    def at(self, x: float, y: float) -> tuple[float, float]:
        return x * self.size[0] / CLASSIC_SIZE[0], y * self.scale

    def speed(self, low: float, high: float) -> tuple[float, float]:
        return low * self.scale, high * self.scale

    def particles(self, gravity: float, floor: float | None = 180, **rules: Any) -> Particles:
        usual: dict[str, Any] = {
            "gravity": (0, gravity * self.scale),
            "floor": None if floor is None else floor * self.scale,
            "rest_speed": 15 * self.scale,
            "capacity": self.count,
            "seed": self.seed,
        }
        return Particles(self.size, **usual | rules | self.options)


EXPLOSION_LIFE = (3.0, 4.8)


def _explosion(setting: Setting, slowest: float = 0) -> Particles:
    particles = setting.particles(gravity=210)
    speed, area = setting.speed(slowest, 240), Rectangle(*setting.at(1, 1))
    particles.emit(setting.count, setting.at(160, 100), speed, life=EXPLOSION_LIFE, area=area)
    return particles


def _explosion_xy(setting: Setting) -> Particles:
    particles = setting.particles(gravity=210)
    random, shape = np.random.default_rng(setting.seed), (setting.count, 2)
    # Whole multiples of a fifth of a pixel per tick, so that the gap at zero is wide enough to see.
    steps = random.integers(1, 21, shape) * random.choice((-1, 1), shape)
    positions = random.uniform(setting.at(160, 100), setting.at(161, 101), shape)
    particles.add(
        positions, steps * 12 * setting.scale, random.uniform(*EXPLOSION_LIFE, setting.count)
    )
    return particles


# A steady scene launches `count` particles per longest life, so its pool can never overflow.


def _blood(restitution: float, life: float, setting: Setting, **rules: Any) -> Particles:
    blood = [(70, 0, 0), (190, 0, 0), (255, 20, 20)]
    particles = setting.particles(gravity=210, restitution=restitution, palette=blood, **rules)
    ledge = Rectangle(*setting.at(6, 3))
    particles.emitter(
        setting.count / life, setting.at(50, 40), setting.speed(25, 85), (-20, 15), life, ledge
    )
    return particles


def _rain(setting: Setting) -> Particles:
    rain = [(20, 40, 110), (170, 205, 255)]
    particles = setting.particles(gravity=60, floor=200, restitution=0, palette=rain)
    sky = Line(setting.size[0], 0)
    particles.emitter(setting.count / 1.3, (0, 0), setting.speed(120, 150), 90, 1.3, sky)
    return particles


def _fountain(setting: Setting) -> Particles:
    particles = setting.particles(gravity=320, walls=True, restitution=0.45, palette="fire")
    nozzle = Line(*setting.at(6, 0))
    particles.emitter(
        setting.count / 3,
        setting.at(157, 178),
        setting.speed(200, 325),
        (257, 283),
        (2.6, 3),
        nozzle,
    )
    return particles


def _scatter(setting: Setting) -> Particles:
    particles = setting.particles(
        gravity=10, floor=None, walls=True, restitution=1, rest_speed=0, palette="fire"
    )
    everywhere, hours = Rectangle(*setting.size), (3_600, 7_200)
    particles.emit(setting.count, (0, 0), setting.speed(0, 60), life=hours, area=everywhere)
    return particles


def _vortex(setting: Setting) -> Particles:
    dust = [(40, 10, 90), (200, 60, 200), (90, 200, 255), (255, 255, 255)]
    particles = setting.particles(gravity=0, floor=None, drag=1.2, palette=dust)
    pull, swirl = setting.speed(330, 110)
    particles.field(setting.at(160, 100), pull, swirl, radius=260 * setting.scale)
    for x, angle in (70, 270), (250, 90):
        spray = setting.speed(90, 130), (angle - 10, angle + 10), (3.5, 4), Disc(5 * setting.scale)
        particles.emitter(setting.count / 8, setting.at(x, 100), *spray)
    return particles


LEVEL = """
    ................................
    ................................
    ................................
    ................................
    ................................
    ................................
    ....................######......
    ...#####........................
    ................................
    ................................
    ............######..............
    ................................
    ...........................###..
    .####...........................
    ...................##...........
    ...................##...........
    ........###........##...........
    ........###........####.........
    #############....###############
    #############....###############
"""


def _level(size: Size) -> Tiles:
    """As high as the frame, and repeated if it is not as wide."""
    solid = np.array([[tile == "#" for tile in row] for row in LEVEL.split()])
    side = -(-size[1] // len(solid))
    return Tiles(solid[:, np.arange(-(-size[0] // side)) % solid.shape[1]], side)


def _paint_level(size: Size) -> NDArray[np.uint8]:
    level = _level(size)
    rows, columns = (np.arange(length) // level.tile_size for length in size[::-1])
    night_and_stone = np.array([(8, 10, 22), (70, 66, 78)], np.uint8)
    return np.asarray(night_and_stone[level.solid[rows][:, columns].astype(np.intp)])


def _platforms(setting: Setting) -> Particles:
    rain = [(50, 80, 160), (190, 220, 255)]
    particles = setting.particles(gravity=240, floor=None, restitution=0.3, palette=rain)
    particles.tiles = _level(setting.size)
    sky = Line(*setting.at(350, 0))
    particles.emitter(
        setting.count / 1.4, setting.at(-30, 0), setting.speed(90, 130), (72, 88), (1.2, 1.4), sky
    )
    return particles


def particle_scene(
    summary: str,
    script: Callable[[Setting], Particles],
    lead_in: float,
    count: int = 10_000,
    **facts: Any,
) -> Scene:
    def build(size: Size, count: int, seed: int, **options: Any) -> Particles:
        return script(Setting(size, count, seed, options))

    return Scene("particles", summary, build, count, lead_in, **facts)


def _uses(*features: str) -> frozenset[str]:
    return frozenset({"gravity", *features})


_burst = partial(particle_scene, lead_in=0.3, steady=False, features=_uses("floor"))
# Version 2: a stream's births are spread through each tick.
_stream = partial(particle_scene, features=_uses("floor"), version=2)
_HUNDRED_THOUSAND = (Case(SVGA, 100_000),)

SCENES = {
    "explosion": _burst(
        "a burst that falls, bounces and fades", _explosion, suite=(Case(CLASSIC_SIZE, 10_000),)
    ),
    "ring": _burst("a burst at one speed", partial(_explosion, slowest=240)),
    "explosion-xy": _burst("a burst from whole random vx and vy", _explosion_xy),
    "blood": _stream(
        "a cascade that bounces and settles",
        partial(_blood, 0.35, 2.5),
        3,
        suite=(Case(CLASSIC_SIZE, 10_000),),
    ),
    "blood-fall": _stream("a cascade that ends at the floor", partial(_blood, 0, 1.35), 2),
    "blood-stains": particle_scene(
        "a cascade that stays where it comes to rest",
        partial(_blood, 0.35, 5, at_rest="stick"),
        5.5,
        features=_uses("floor", "stick"),
    ),
    "rain": _stream("steady rain over the whole width", _rain, 2),
    "fountain": _stream(
        "steady births, bounces and deaths",
        _fountain,
        3.5,
        features=_uses("floor", "walls"),
        suite=(
            *(Case(CLASSIC_SIZE, 1_000), Case(CLASSIC_SIZE, 10_000)),
            *(Case(SVGA, 100_000), Case(FULL_HD, 1_000_000)),
        ),
    ),
    "scatter": particle_scene(
        "particles all over the frame, which bounce for an hour",
        _scatter,
        0.1,
        features=_uses("walls"),
        suite=(Case(FULL_HD, 1_000_000),),
    ),
    "vortex": particle_scene(
        "two streams drawn into a whirl",
        _vortex,
        4.2,
        features=frozenset({"drag", "fields"}),
        version=2,  # The pull fades at its centre.
        suite=_HUNDRED_THOUSAND,
    ),
    "platforms": particle_scene(
        "rain that splashes on a level of tiles",
        _platforms,
        1.6,
        features=_uses("tiles"),
        background=_paint_level,
        suite=_HUNDRED_THOUSAND,
    ),
}
