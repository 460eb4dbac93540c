"""Scenes of plain particles."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from fx.particles.emitter import Line, Rectangle
from fx.particles.system import Particles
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

    def particles(self, gravity: float, floor: float = 180, **rules: Any) -> Particles:
        rules |= {
            "gravity": (0, gravity * self.scale),
            "floor": floor * self.scale,
            "rest_speed": 15 * self.scale,
            "capacity": self.count,
            "seed": self.seed,
        }
        return Particles(self.size, **rules | self.options)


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


def _blood(restitution: float, life: float, setting: Setting) -> Particles:
    blood = [(70, 0, 0), (190, 0, 0), (255, 20, 20)]
    particles = setting.particles(gravity=210, restitution=restitution, palette=blood)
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


_burst = partial(particle_scene, lead_in=0.3, steady=False)

SCENES = {
    "explosion": _burst("a burst that falls, bounces and fades", _explosion),
    "ring": _burst("a burst at one speed", partial(_explosion, slowest=240)),
    "explosion-xy": _burst("a burst from whole random vx and vy", _explosion_xy),
    "blood": particle_scene("a cascade that bounces and settles", partial(_blood, 0.35, 2.5), 3),
    "blood-fall": particle_scene("a cascade that ends at the floor", partial(_blood, 0, 1.35), 2),
    "rain": particle_scene("steady rain over the whole width", _rain, 2),
    "fountain": particle_scene(
        "steady births, bounces and deaths",
        _fountain,
        3.5,
        suite=(
            *(Case(CLASSIC_SIZE, 1_000), Case(CLASSIC_SIZE, 10_000)),
            *(Case(SVGA, 100_000), Case(FULL_HD, 1_000_000)),
        ),
    ),
}
