"""Scenes of particles with looks."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fx.core import arguments
from fx.particles.areas import Disc, Line
from fx.particles.looks.look import Look
from fx.particles.system import Particles
from fx.scenery.pictures import autumn, campsite, skyline
from fx.scenery.scene import CLASSIC_SIZE, FULL_HD, HD, Case, Scene, Size

Color = tuple[float, float, float, float]

#: The most that a sprite is enlarged from its size in the classic frame.
MOST_ZOOM = 6
CAMPFIRE_COUNT, FIREWORKS_COUNT, LEAVES_COUNT = 500, 1_200, 250


class Proportions:
    """Scales a scene from the classic frame. More particles are drawn smaller and fainter."""

    def __init__(self, size: Size, count: int, usual_count: int) -> None:
        crowding = max(count / usual_count, 1)
        self.scale = size[1] / CLASSIC_SIZE[1]
        self._zoom = min(self.scale / crowding**0.4, MOST_ZOOM)
        self._opacity = 1 / crowding**0.2

    def lengths(self, *lengths: float) -> tuple[float, ...]:
        return tuple(length * self.scale for length in lengths)

    def look(self, colors: Sequence[Color], size: Sequence[float], **others: Any) -> Look:
        return Look(
            colors=[(*rgb, alpha * self._opacity) for *rgb, alpha in colors],
            size=[max(stop * self._zoom, 2) for stop in size],
            **others,
        )


def _white(alpha: NDArray[np.float64]) -> NDArray[np.uint8]:
    image = np.full((*alpha.shape, 4), 255, np.uint8)
    image[..., 3] = np.rint(255 * alpha.clip(0, 1))
    return image


def _puff() -> NDArray[np.uint8]:
    """A cloud of a few lumps, so that its turning shows."""
    y, x = np.ogrid[-1:1:64j, -1:1:64j]
    lumps = [(-0.3, -0.2, 0.6), (0.35, -0.25, 0.5), (0.1, 0.35, 0.6), (-0.45, 0.3, 0.4)]
    cover = [np.maximum(1 - ((x - a) ** 2 + (y - b) ** 2) / r**2, 0) ** 2 for a, b, r in lumps]
    return _white(0.8 * np.sum(cover, axis=0))


def _streak() -> NDArray[np.uint8]:
    """A bright head on the right, and a tail that thins out."""
    y, x = np.ogrid[-1:1:12j, 0:1:64j]
    along = np.minimum(x / 0.85, np.sqrt((1 - x) / 0.15))
    return _white(1.6 * along**2 * np.maximum(1 - (y / (0.3 + 0.7 * along)) ** 2, 0))


FLAME = [
    (255, 150, 50, 0),
    (255, 160, 50, 80),
    (255, 95, 15, 70),
    (220, 50, 5, 50),
    (140, 20, 0, 0),
]
#: Added light is white over a bright picture, so some of the fire is paint.
BODY = [(220, 60, 0, 0), (235, 85, 5, 130), (215, 55, 5, 110), (120, 25, 10, 0)]
SMOKE = [(40, 30, 28, 0), (75, 66, 64, 42), (105, 103, 108, 26), (125, 127, 135, 0)]
EMBERS = [(200, 30, 0, 0), (255, 110, 10, 255), (255, 220, 120, 255)]


def _campfire(size: Size, count: int, seed: int, **options: Any) -> Particles:
    sized = Proportions(size, count, CAMPFIRE_COUNT)
    rules: dict[str, Any] = {
        "gravity": sized.lengths(7, -42),
        "drag": 0.9,
        "palette": EMBERS,
        "particle_size": min(max(round(sized.scale / 2), 1), MOST_ZOOM),
        "capacity": count,
    }
    fire = Particles(size, seed=seed, **rules | options)

    def stream(
        share: float, radius: float, y: float, life: tuple[float, float], **how: Any
    ) -> None:
        radius, y = sized.lengths(radius, y)
        fire.emitter(share * count / life[1], (size[0] / 2, y), life=life, area=Disc(radius), **how)

    smoke = sized.look(SMOKE, (14, 36, 58), image=_puff(), spin=100)
    body = sized.look(BODY, (18, 22, 13, 4), image="glow")
    flame = sized.look(FLAME, (16, 20, 12, 3), image="glow", blend="add")
    stream(0.34, 8, 146, (2.6, 3.8), speed=sized.lengths(8, 45), angle=(205, 335), look=smoke)
    stream(0.20, 15, 166, (0.5, 1.3), speed=sized.lengths(15, 55), angle=(258, 278), look=body)
    stream(0.36, 12, 168, (0.4, 1.3), speed=sized.lengths(12, 62), angle=(256, 280), look=flame)
    stream(0.10, 10, 156, (0.8, 2.4), speed=sized.lengths(40, 110), angle=(230, 305))
    return fire


class Fireworks(Particles):
    """A shell bursts four times a second, each in the next of six colours."""

    INTERVAL = 0.25
    LIFE = (1.3, 1.9)
    HUES = (
        *((255, 50, 60), (40, 190, 255), (255, 175, 20)),
        *((190, 80, 255), (50, 230, 90), (255, 70, 190)),
    )

    def __init__(self, size: Size, count: int, seed: int, **options: Any) -> None:
        sized = Proportions(size, count, FIREWORKS_COUNT)
        rules: dict[str, Any] = {"gravity": sized.lengths(0, 26), "drag": 1.7, "capacity": count}
        super().__init__(size, seed=seed, **rules | options)
        self._shells = [
            sized.look(
                [(255, 240, 200, 255), (*hue, 255), (*hue, 255), (*hue, 190), (*hue, 0)],
                (10, 14, 9, 4),
                image=_streak(),
                align=True,
            )
            for hue in self.HUES
        ]
        self._stars = count / math.ceil(self.LIFE[1] / self.INTERVAL)
        self._speeds = sized.lengths(80, 135)
        self._random = np.random.default_rng(seed)
        self._bursts, self._until_burst = 0, 0.0

    def step(self, dt: float = 1 / 60) -> None:
        """Move the stars, stopping at each moment when a shell bursts."""
        dt = min(arguments.number("dt", dt, 0), 1)
        with self._lock:
            while dt > self._until_burst:
                super().step(self._until_burst)
                dt -= self._until_burst
                self._burst()
            super().step(dt)
            self._until_burst -= dt

    def _burst(self) -> None:
        random, number = self._random, self._bursts
        stars = int((number + 1) * self._stars) - int(number * self._stars)
        # Steps of the golden ratio keep each shell clear of the last few.
        across = 0.14 + 0.72 * ((0.5 + 0.618 * number) % 1)
        centre = across * self.size[0], random.uniform(0.15, 0.55) * self.size[1]
        # Points on a sphere, which from the side crowd toward its rim.
        directions = random.normal(size=(stars, 3))
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        slowest, fastest = self._speeds
        speeds = random.uniform(slowest, fastest) * random.normal(1, 0.08, (stars, 1))
        self.add(
            np.broadcast_to(centre, (stars, 2)),
            directions[:, :2] * speeds,
            random.uniform(*self.LIFE, stars),
            look=self._shells[number % len(self._shells)],
        )
        self._bursts, self._until_burst = number + 1, self.INTERVAL


def _leaf(width: float) -> NDArray[np.uint8]:
    """A pointed leaf with its stalk on the left. `width` is as a share of its length."""
    y, x = np.ogrid[-1 : 1 : round(48 * width) * 1j, 0:1:48j]
    blade = np.sin(np.pi * np.clip((x - 0.15) / 0.85, 0, 1) ** 0.8) - np.abs(y)
    image = _white(np.maximum(8 * blade, (np.abs(y) < 0.1) * (x < 0.5)))
    veins = (np.abs(y) < 0.1) | ((x - np.abs(y) / 4) % 0.16 < 0.03)
    image[..., :3] = np.where(veins, 150, np.where(y < 0, 255, 215))[..., None]
    return image


def _leaves(size: Size, count: int, seed: int, **options: Any) -> Particles:
    sized, life = Proportions(size, count, LEAVES_COUNT), (3.5, 5)
    rules: dict[str, Any] = {"gravity": sized.lengths(4, 24), "drag": 0.5, "capacity": count}
    leaves = Particles(size, seed=seed, **rules | options)
    looks = [
        sized.look(
            [(*color, 255)] * 3 + [(*color, 0)],
            (14,),
            image=_leaf(width),
            scale=(0.5, 1.5),
            spin=(-540, 540),
            pivot=(0.4, 0.5),
        )
        for color, width in [((235, 170, 30), 0.4), ((220, 95, 20), 0.55), ((170, 40, 25), 0.7)]
    ]
    leaves.emitter(
        count / life[1],
        sized.lengths(-30, -10),
        speed=sized.lengths(20, 70),
        angle=(60, 120),
        life=life,
        area=Line(size[0] + sized.scale * 30, 0),
        look=looks,
    )
    return leaves


def _scattered(sprite_blend: str, size: Size, count: int, seed: int, **options: Any) -> Particles:
    """The same work per sprite at any size and count, and for an hour."""
    rules: dict[str, Any] = {"walls": True, "restitution": 1, "rest_speed": 0, "capacity": count}
    particles = Particles(size, seed=seed, **rules | options)
    random, hues = np.random.default_rng(seed), Fireworks.HUES
    for number, hue in enumerate(hues):
        shape = (count + number) // len(hues), 2
        particles.add(
            random.uniform(0, size, shape),
            random.uniform(-120, 120, shape),
            life=3600,
            look=Look("glow", hue, 16, sprite_blend),
        )
    return particles


SCENES = {
    "sprites": Scene(
        "particles",
        "glows of 16 px, bouncing all over the frame",
        partial(_scattered, "alpha"),
        700,
        lead_in=0.1,
        features=frozenset({"looks", "walls"}),
        suite=(Case(HD, 10_000),),
    ),
    "lights": Scene(
        "particles",
        "the same glows, added as light",
        partial(_scattered, "add"),
        700,
        lead_in=0.1,
        features=frozenset({"looks", "walls", "add"}),
    ),
    "campfire": Scene(
        "particles",
        "added flames, growing smoke and plain embers, in one system",
        _campfire,
        CAMPFIRE_COUNT,
        lead_in=4,
        features=frozenset({"looks", "deep", "gravity", "drag", "size", "alpha"}),
        background=campsite,
        version=2,
        suite=(Case(CLASSIC_SIZE, CAMPFIRE_COUNT), Case(HD, 10_000)),
    ),
    "fireworks": Scene(
        "particles",
        "a colour per burst, and streaks that point along their paths",
        Fireworks,
        FIREWORKS_COUNT,
        lead_in=2.1,
        features=frozenset({"looks", "deep", "gravity", "drag"}),
        background=skyline,
        version=2,
        suite=(Case(CLASSIC_SIZE, FIREWORKS_COUNT), Case(FULL_HD, 50_000)),
    ),
    "leaves": Scene(
        "particles",
        "falling leaves, each with its own look, size and spin",
        _leaves,
        LEAVES_COUNT,
        lead_in=5,
        features=frozenset({"looks", "varied", "gravity", "drag"}),
        background=autumn,
        suite=(Case(HD, 5_000),),
    ),
}
