"""The Particles effect."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fx.core import arguments
from fx.core.effect import Effect, Target
from fx.core.palette import PaletteLike
from fx.particles.catalog import CATALOG, FASTEST, REFERENCE
from fx.particles.clock import Clock
from fx.particles.emitter import DEFAULT_ANGLE, DEFAULT_LIFE, DEFAULT_SPEED, Area, Emitter, extent
from fx.particles.kernel import Kernel, Style
from fx.particles.launch import launch
from fx.particles.physics import define_physics
from fx.particles.pool import Pool

STATIC_CAPACITY = 10_000
MAX_SIZE = 64
MAX_TICK_RATE = 10_000
NO_OFFSET = (0, 0)


class Particles(Effect):
    """A particle system that advances in fixed ticks. Units are pixels, seconds and degrees.

    >>> sparks = Particles((320, 200), gravity=(0, 210), floor=180)
    >>> sparks.emit(500, position=(160, 100), life=0.5)
    500
    >>> sparks.step(0.5)
    >>> len(sparks)
    0
    """

    def __init__(
        self,
        size: arguments.Pair,
        gravity: arguments.Pair = (0, 0),
        drag: float = 0,
        floor: float | None = None,
        walls: bool = False,
        restitution: float = 0.4,
        rest_speed: float = 15,
        palette: PaletteLike = "red",
        blend: str = "replace",
        particle_size: int = 1,
        capacity: int | None = None,
        tick_rate: float = 60,
        seed: int = 0,
        impl: str = "auto",
        threads: int | None = None,
    ) -> None:
        super().__init__(size, palette, threads)
        if impl == REFERENCE.name:
            record = REFERENCE
        else:
            arguments.choice("impl", impl, ["auto", *CATALOG])
            record = CATALOG[FASTEST if impl == "auto" else impl]
        self._impl = record.name
        tick_rate = arguments.number("tick_rate", tick_rate, 1, MAX_TICK_RATE)
        fixed = record.code == "i"
        physics = define_physics(
            self.size, gravity, drag, floor, walls, restitution, rest_speed, tick_rate, fixed
        )
        style = Style(
            additive=arguments.choice("blend", blend, ("replace", "add")) == "add",
            size=arguments.whole("particle_size", particle_size, 1, MAX_SIZE),
        )
        self._random = np.random.default_rng(arguments.whole("seed", seed, 0))
        if capacity is None:
            capacity = arguments.MAX_PARTICLES if record.dynamic else STATIC_CAPACITY
        capacity = arguments.whole("capacity", capacity, 0, arguments.MAX_PARTICLES)
        pool = Pool(record.code, record.dynamic, capacity, tick_rate)
        self._kernel: Kernel = record.kernel(pool, physics, style, self._team)
        self._clock = Clock(pool, self._kernel, physics, self._random)

    def __len__(self) -> int:
        with self._lock:
            return self._clock.settled().live

    @property
    def positions(self) -> NDArray[np.float64]:
        """An (n, 2) copy of the live particles' x and y, in order of emission."""
        with self._lock:
            return self._clock.settled().positions()

    @property
    def nbytes(self) -> int:
        with self._lock:
            return self._clock.settled().nbytes + self._kernel.nbytes + self._palette.nbytes

    def emit(
        self,
        n: int,
        position: arguments.Pair | None = None,
        speed: arguments.Range = DEFAULT_SPEED,
        angle: arguments.Range = DEFAULT_ANGLE,
        life: arguments.Range = DEFAULT_LIFE,
        area: Area = None,
    ) -> int:
        """Launch a burst, by default from the frame's centre. Return how many were accepted."""
        burst = (
            arguments.whole("n", n, 0, arguments.MAX_PARTICLES),
            arguments.pair("position", self._or_centre(position)),
            extent(area),
            arguments.span("speed", speed, 0),
            arguments.span("angle", angle),
            arguments.span("life", life, 0),
        )
        with self._lock:
            return launch(self._clock.settled(), self._kernel, self._random, *burst)

    def emitter(
        self,
        rate: float,
        position: arguments.Pair | None = None,
        speed: arguments.Range = DEFAULT_SPEED,
        angle: arguments.Range = DEFAULT_ANGLE,
        life: arguments.Range = DEFAULT_LIFE,
        area: Area = None,
    ) -> Emitter:
        """Start a stream of `rate` particles a second, which runs until its `stop` is called."""
        emitter = Emitter(rate, self._or_centre(position), speed, angle, life, area)
        with self._lock:
            self._clock.emitters.append(emitter)
        return emitter

    def add(
        self,
        positions: ArrayLike | Iterable[arguments.Pair],
        velocities: ArrayLike | Iterable[arguments.Pair],
        life: ArrayLike = DEFAULT_LIFE,
    ) -> int:
        """Add particles from (n, 2) arrays. Return how many were accepted."""
        places = arguments.points("positions", positions, arguments.MAX_PARTICLES)
        speeds = arguments.each("velocities", velocities, places.shape)
        lives = arguments.each("life", life, places.shape[:1])
        arguments.number("life", lives.min(initial=0), 0)
        with self._lock:
            return self._clock.settled().add(places, speeds, lives, self._kernel)

    def step(self, dt: float = 1 / 60) -> None:
        """Run the ticks that are due, at most a second's worth, and carry the rest of `dt`."""
        with self._lock:
            self._clock.step(dt)

    def draw(self, target: Target, offset: arguments.Pair = NO_OFFSET) -> None:
        """Draw over what is there. `offset` is the point that appears at the top left corner."""
        x, y = offset if offset is NO_OFFSET else arguments.pair("offset", offset)
        with self._lock:
            self._clock.draw(target, self._size, self._palette, x, y)

    def _or_centre(self, position: arguments.Pair | None) -> arguments.Pair:
        return (self._size[0] / 2, self._size[1] / 2) if position is None else position
