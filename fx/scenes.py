"""Ready-made effects that animate themselves."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from fx import checks
from fx.blobs.field import DEFAULT_STRENGTH, Blobs
from fx.particles.emitter import Line, Rectangle
from fx.particles.system import Particles

CLASSIC_SIZE = (320, 200)

#: Per charge and axis, the multiples of cos a, sin a, cos 2a and sin 2a in its offset.
CLASSIC_ORBITS = [
    [(60, -30, 0, 0), (0, 60, 30, 0)],
    [(30, 0, 0, 60), (60, 30, 0, 0)],
    [(45, 45, 0, 0), (0, -45, 45, 0)],
    [(75, 0, 0, 15), (15, 0, 0, 75)],
    [(35, 10, 0, 0), (0, -35, 10, 0)],
    [(40, 0, 0, 30), (40, 10, 0, 0)],
]
CHARGE_COLORS = [
    (255, 40, 20),
    (30, 255, 60),
    (40, 80, 255),
    (255, 200, 0),
    (0, 210, 255),
    (255, 0, 200),
]


class OrbitingBlobs(Blobs):
    """`orbits[i]` holds charge i's multiples of cos a, sin a, cos 2a, sin 2a and 1, per axis."""

    def __init__(
        self, size: tuple[int, int], count: int, seed: int, truecolor: bool = False, **options: Any
    ) -> None:
        classic, extra = len(CLASSIC_ORBITS), max(count - len(CLASSIC_ORBITS), 0)
        random = np.random.default_rng(seed)
        centres = random.uniform((4, 4), np.subtract(CLASSIC_SIZE, 4), (extra, 2))
        room = np.minimum(np.minimum(centres, CLASSIC_SIZE - centres) - 1, 60)
        swings = random.uniform(-1, 1, (extra, 2, 4))
        swings *= (room / np.abs(swings).sum(axis=2))[..., None]
        middle = np.broadcast_to(np.divide(CLASSIC_SIZE, 2), (classic, 2))
        orbits = np.concatenate([np.dstack([CLASSIC_ORBITS, middle]), np.dstack([swings, centres])])
        scale = np.divide(size, CLASSIC_SIZE)
        self.orbits = orbits[:count] * scale[:, None]
        self._angle = 0.0
        # Potential falls with distance and adds over charges: this keeps the picture's brightness.
        strength = DEFAULT_STRENGTH * scale.mean() * classic / max(count, classic)
        options.setdefault("strengths", strength)
        if truecolor:
            options.setdefault("colors", np.resize(CHARGE_COLORS, (count, 3)))
        super().__init__(size, np.zeros((count, 2)), **options)
        self.step(0)

    @property
    def nbytes(self) -> int:
        return super().nbytes + int(self.orbits.nbytes)

    def step(self, dt: float = 1 / 60) -> None:
        """Move the charges along their orbits."""
        dt = checks.number("dt", dt, 0)
        with self._lock:
            self._angle = a = (self._angle + 3 * (dt % math.tau)) % math.tau
            waves = np.array((math.cos(a), math.sin(a), math.cos(2 * a), math.sin(2 * a), 1.0))
            np.dot(self.orbits.reshape(-1, 5), waves, out=self._positions.ravel())

    def move(self, charge: int, position: checks.Pair) -> None:
        """Shift a charge's whole orbit, so that it is at `position` now."""
        position = checks.pair("position", position)
        self.orbits[charge, :, -1] += position - self._positions[charge]
        self._positions[charge] = position


@dataclass(frozen=True)
class Stage:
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


def _explosion(stage: Stage, slowest: float = 0) -> Particles:
    particles = stage.particles(gravity=210)
    speed, area = stage.speed(slowest, 240), Rectangle(*stage.at(1, 1))
    particles.emit(stage.count, stage.at(160, 100), speed, life=EXPLOSION_LIFE, area=area)
    return particles


def _explosion_xy(stage: Stage) -> Particles:
    particles = stage.particles(gravity=210)
    random, shape = np.random.default_rng(stage.seed), (stage.count, 2)
    # Whole multiples of a fifth of a pixel per tick, so that the gap at zero is wide enough to see.
    steps = random.integers(1, 21, shape) * random.choice((-1, 1), shape)
    positions = random.uniform(stage.at(160, 100), stage.at(161, 101), shape)
    particles.add(positions, steps * 12 * stage.scale, random.uniform(*EXPLOSION_LIFE, stage.count))
    return particles


# A steady scene launches `count` particles per longest life, so its pool can never overflow.


def _blood(restitution: float, life: float, stage: Stage) -> Particles:
    blood = [(70, 0, 0), (190, 0, 0), (255, 20, 20)]
    particles = stage.particles(gravity=210, restitution=restitution, palette=blood)
    ledge = Rectangle(*stage.at(6, 3))
    particles.emitter(
        stage.count / life, stage.at(50, 40), stage.speed(25, 85), (-20, 15), life, ledge
    )
    return particles


def _rain(stage: Stage) -> Particles:
    rain = [(20, 40, 110), (170, 205, 255)]
    particles = stage.particles(gravity=60, floor=200, restitution=0, palette=rain)
    sky = Line(stage.size[0], 0)
    particles.emitter(stage.count / 1.3, (0, 0), stage.speed(120, 150), 90, 1.3, sky)
    return particles


def _fountain(stage: Stage) -> Particles:
    particles = stage.particles(gravity=320, walls=True, restitution=0.45, palette="fire")
    nozzle = Line(*stage.at(6, 0))
    particles.emitter(
        stage.count / 3, stage.at(157, 178), stage.speed(200, 325), (257, 283), (2.6, 3), nozzle
    )
    return particles


@dataclass(frozen=True)
class Scene:
    effect: str
    summary: str
    build: Callable[..., Blobs | Particles]
    #: Seconds from the start to a frame that is typical of the scene.
    lead_in: float = 0
    #: Whether it goes on like that for ever, rather than dying out.
    steady: bool = True

    @property
    def count(self) -> int:
        return len(CLASSIC_ORBITS) if self.effect == "blobs" else 10_000


_burst = partial(Scene, "particles", lead_in=0.3, steady=False)
_stream = partial(Scene, "particles")

SCENES = {
    "blobs": Scene("blobs", "six orbiting charges", OrbitingBlobs),
    "blobs-truecolor": Scene(
        "blobs", "a colour per charge", partial(OrbitingBlobs, truecolor=True)
    ),
    "explosion": _burst("a burst that falls, bounces and fades", _explosion),
    "ring": _burst("a burst at one speed", partial(_explosion, slowest=240)),
    "explosion-xy": _burst("a burst from whole random vx and vy", _explosion_xy),
    "blood": _stream("a cascade that bounces and settles", partial(_blood, 0.35, 2.5), 3),
    "blood-fall": _stream("a cascade that ends at the floor", partial(_blood, 0, 1.35), 2),
    "rain": _stream("steady rain over the whole width", _rain, 2),
    "fountain": _stream("steady births, bounces and deaths", _fountain, 3.5),
}


def scenes() -> list[str]:
    """The names that `create` takes."""
    return list(SCENES)


def create(
    scene: str,
    impl: str = "auto",
    size: checks.Pair | None = None,
    count: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    **options: Any,
) -> Blobs | Particles:
    """Make a scene. Further `options`, such as `palette`, go to `Blobs` or `Particles`."""
    chosen = SCENES[checks.choice("scene", scene, SCENES)]
    size = CLASSIC_SIZE if size is None else checks.size(size)
    most = checks.MAX_CHARGES if chosen.effect == "blobs" else checks.MAX_PARTICLES
    count = chosen.count if count is None else checks.whole("count", count, 0, most)
    seed = checks.whole("seed", seed, 0)
    options |= {"impl": impl, "threads": threads}
    if chosen.effect == "blobs":
        return chosen.build(size, count, seed, **options)
    return chosen.build(Stage(size, count, seed, options))
