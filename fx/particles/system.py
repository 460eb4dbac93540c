"""The Particles effect."""

import weakref
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Self, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fx.core import arguments
from fx.core.effect import Effect, Target
from fx.core.palette import Palette, PaletteLike
from fx.particles import given, present
from fx.particles.areas import Area
from fx.particles.display import Display
from fx.particles.emitter import Emitter, Launcher
from fx.particles.fields import Field
from fx.particles.looks.look import Look
from fx.particles.looks.wardrobe import Wardrobe
from fx.particles.record import ParticleImplementation
from fx.particles.rules import Rules
from fx.particles.simulation import Simulation
from fx.particles.style import Style
from fx.particles.suite.catalog import CATALOG, FASTEST, REFERENCE
from fx.particles.tiles import Tiles

STATIC_CAPACITY = 10_000
DEFAULT_SPEED = (0.0, 240.0)
DEFAULT_ANGLE = (0.0, 360.0)
DEFAULT_LIFE = 5.0
MAX_WARM_UP = 3_600
NO_OFFSET = (0, 0)

Pairs = ArrayLike | Iterable[arguments.Pair]


class _Rule[Value]:
    """An attribute of `Particles` that is the field of its `Rules` with the same name."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, particles: None, owner: type) -> Self: ...
    @overload
    def __get__(self, particles: Particles, owner: type) -> Value: ...
    def __get__(self, particles: Particles | None, owner: type) -> Any:
        return self if particles is None else getattr(particles._simulation.rules, self.name)

    def __set__(self, particles: Particles, value: Any) -> None:
        particles._change_rules(**{self.name: value})


class Particles(Effect):
    """A particle system that advances in fixed ticks. Units are pixels, seconds and degrees.

    >>> sparks = Particles((320, 200), gravity=(0, 210), floor=180)
    >>> sparks.emit(500, position=(160, 100), life=0.5)
    500
    >>> sparks.step(0.5)
    >>> len(sparks)
    0
    """

    _REBUILT = ("_record", "_style", "_simulation", "_display")

    gravity = _Rule[tuple[float, float]]()
    drag = _Rule[float]()
    floor = _Rule[float | None]()
    walls = _Rule[bool]()
    restitution = _Rule[float]()
    rest_speed = _Rule[float]()
    at_rest = _Rule[str]()
    tiles = _Rule[Tiles | None]()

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
        blend: str = "alpha",
        particle_size: int = 1,
        capacity: int | None = None,
        tick_rate: float = 60,
        seed: int | None = None,
        impl: str = "auto",
        threads: int | None = None,
        at_rest: str = "die",
    ) -> None:
        super().__init__(size, palette, threads)
        record = _record(impl)
        pull: Any = gravity
        rules = Rules(
            self._size, tick_rate, pull, drag, floor, walls, restitution, rest_speed, at_rest
        )
        style = Style(self._palette, blend, particle_size)
        record.require([*rules.features(), *style.features()], CATALOG)
        if capacity is None:
            capacity = arguments.MAX_PARTICLES if record.dynamic else STATIC_CAPACITY
        capacity = arguments.whole("capacity", capacity, 0, arguments.MAX_PARTICLES)
        entropy = np.random.SeedSequence(None if seed is None else arguments.whole("seed", seed, 0))
        self._assemble(record, rules, style, capacity, int(entropy.generate_state(1, np.uint64)[0]))

    def _assemble(
        self,
        record: ParticleImplementation,
        rules: Rules,
        style: Style,
        capacity: int,
        key: int,
        looks: dict[int, Look] | None = None,
    ) -> None:
        self._record, self._impl, self._style = record, record.name, style
        wardrobe = Wardrobe(record.painter, self._thread_limit, looks)
        self._simulation = Simulation(
            record, rules, style, self._thread_limit, wardrobe, capacity, key
        )
        self._display = Display(self._simulation, style)

    # Settings

    @property
    def size(self) -> tuple[int, int]:
        """Width and height in pixels: of the target, and of the box that `walls` closes."""
        return self._size

    @size.setter
    def size(self, size: arguments.Pair) -> None:
        self._change_rules(size=arguments.size(size))

    @property
    def palette(self) -> NDArray[np.uint8]:
        """A read-only (256, 4) RGBA array. Assign any palette to change it."""
        return self._palette.rgba

    @palette.setter
    def palette(self, palette: PaletteLike) -> None:
        self._restyle(Style(Palette(palette), self.blend, self.particle_size))

    @property
    def blend(self) -> str:
        return self._style.blend

    @blend.setter
    def blend(self, blend: str) -> None:
        self._restyle(Style(self._palette, blend, self.particle_size))

    @property
    def particle_size(self) -> int:
        return self._style.size

    @particle_size.setter
    def particle_size(self, particle_size: int) -> None:
        self._restyle(Style(self._palette, self.blend, particle_size))

    def _change_rules(self, **changes: Any) -> None:
        with self._lock:
            rules = replace(self._simulation.rules, **changes)
            self._record.require(rules.features(), CATALOG)
            self._simulation.set_rules(rules)
            self._size = rules.size

    def _restyle(self, style: Style) -> None:
        self._record.require(style.features(), CATALOG)
        with self._lock:
            self._style, self._palette = style, style.palette
            self._display.set_style(style)

    # State

    def __len__(self) -> int:
        with self._lock:
            return len(self._simulation)

    @property
    def nbytes(self) -> int:
        with self._lock:
            parts = self._simulation, self._display, self._style, self._palette
            return sum(part.nbytes for part in parts)

    @property
    def positions(self) -> NDArray[np.float64]:
        """An (n, 2) copy of the live particles' x and y, in order of emission. Assignable."""
        with self._lock:
            return present.positions(self._simulation)

    @positions.setter
    def positions(self, positions: Pairs) -> None:
        with self._lock:
            places = given.places("positions", self._for_each("positions", positions))
            present.set_positions(self._simulation, places)

    @property
    def velocities(self) -> NDArray[np.float64]:
        """An (n, 2) copy, in pixels per second. Assignable."""
        with self._lock:
            return present.velocities(self._simulation)

    @velocities.setter
    def velocities(self, velocities: Pairs) -> None:
        with self._lock:
            present.set_velocities(self._simulation, self._for_each("velocities", velocities))

    def _for_each(self, name: str, pairs: Pairs) -> NDArray[np.float64]:
        count = len(self._simulation)
        return np.broadcast_to(given.pairs(name, pairs, count), (count, 2))

    @property
    def ages(self) -> NDArray[np.float64]:
        """The share of its life that each has spent, from 0 to 1."""
        with self._lock:
            return present.ages(self._simulation)

    @property
    def hits(self) -> NDArray[np.float64]:
        """The (k, 2) points where particles met a tile, the floor or a wall in the last step."""
        self._record.require(["hits"], CATALOG)
        with self._lock:
            self._simulation.settle()
            return self._simulation.hits.points()

    def kill(self, mask: ArrayLike) -> None:
        """End the particles for which `mask`, in the order of `positions`, is true."""
        with self._lock:
            count = len(self._simulation)
            doomed = arguments.numeric("mask", mask, "b" if count else "bf")
            if doomed.shape != (count,):
                raise ValueError(f"mask must have shape {(count,)}, not {doomed.shape}")
            present.kill(self._simulation, doomed.astype(bool, copy=False))

    def clear(self) -> None:
        """End every particle. Emitters and fields go on."""
        with self._lock:
            present.clear(self._simulation)

    # Launches and fields

    def emit(
        self,
        n: int,
        position: arguments.Pair | None = None,
        speed: arguments.Range = DEFAULT_SPEED,
        angle: arguments.Range = DEFAULT_ANGLE,
        life: arguments.Range = DEFAULT_LIFE,
        area: Area = None,
        look: Look | None = None,
    ) -> int:
        """Launch a burst, by default from the frame's centre. Return how many were accepted."""
        count = arguments.whole("n", n, 0, arguments.MAX_PARTICLES)
        launcher = Launcher(self._size, position, speed, angle, life, area)
        if look is not None:
            self._admit(look)
        with self._lock:
            return self._simulation.emit(count, launcher, look)

    def emitter(
        self,
        rate: float,
        position: arguments.Pair | None = None,
        speed: arguments.Range = DEFAULT_SPEED,
        angle: arguments.Range = DEFAULT_ANGLE,
        life: arguments.Range = DEFAULT_LIFE,
        area: Area = None,
        look: Look | None = None,
        duration: float | None = None,
    ) -> Emitter:
        """Start a stream of `rate` particles a second, for `duration` seconds or until `stop`."""
        emitter = Emitter(self._size, position, speed, angle, life, area)
        emitter.rate, emitter.duration, emitter._owner = rate, duration, weakref.ref(self)
        with self._lock:
            emitter.look = look
            self._simulation.start(emitter)
        return emitter

    def add(
        self,
        positions: Pairs,
        velocities: Pairs,
        life: ArrayLike = DEFAULT_LIFE,
        look: Look | None = None,
    ) -> int:
        """Add particles from (n, 2) arrays. Return how many were accepted."""
        places = given.places("positions", positions)
        speeds = given.pairs("velocities", velocities, len(places))
        lives = given.lives("life", life, len(places))
        if look is not None:
            self._admit(look)
        with self._lock:
            return self._simulation.add(places, speeds, lives, look)

    def field(
        self,
        position: arguments.Pair,
        pull: float = 0,
        swirl: float = 0,
        radius: float | None = None,
    ) -> Field:
        """Accelerate particles toward `position` and clockwise around it, until `stop`."""
        self._record.require(["fields"], CATALOG)
        with self._lock:
            field = Field(position, pull, swirl, radius, self._simulation.rules.max_acceleration)
            self._simulation.fields.append(field)
        return field

    def _admit(self, look: Look | None) -> int:
        """Check and bake a look, and return its number."""
        if look is None:
            return 0
        if not isinstance(look, Look):
            raise TypeError(f"look must be an fx.Look or None, not {type(look).__name__}")
        self._record.require(["looks"], CATALOG)
        with self._lock:
            return self._simulation.index_of(look)

    # Frames

    def step(self, dt: float = 1 / 60) -> None:
        """Advance by `dt` seconds, or by one second if it is more."""
        with self._lock:
            self._simulation.step(dt)

    def warm_up(self, seconds: float) -> None:
        """Advance by up to an hour, so that streams start as if they had been running."""
        whole_seconds, rest = divmod(arguments.number("seconds", seconds, 0, MAX_WARM_UP), 1)
        with self._lock:
            # A step of no time puts emitters where they are without a trail, and forgets the hits.
            for dt in (0.0, *[1.0] * int(whole_seconds), rest, 0.0):
                self._simulation.step(dt)

    def draw(self, target: Target, offset: arguments.Pair = NO_OFFSET) -> None:
        """Draw over what is there. `offset` is the point that appears at the top left corner."""
        x, y = offset if offset is NO_OFFSET else arguments.pair("offset", offset)
        with self._lock:
            self._display.draw(target, self._size, x, y)

    # Copies

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            simulation = self._simulation
            settings = simulation.rules, self.blend, self.particle_size, simulation.pool.capacity
            saved = settings, simulation.wardrobe.looks, simulation.save()
            return super().__getstate__() | {"_saved": saved}

    def _rebuild(self) -> None:
        (rules, blend, size, capacity), looks, state = vars(self).pop("_saved")
        style = Style(self._palette, blend, size)
        self._assemble(_record(self._impl), rules, style, capacity, 0, looks)
        self._simulation.load(*state)
        for emitter in self._simulation.emitters:
            emitter._owner = weakref.ref(self)


def _record(impl: str) -> ParticleImplementation:
    if impl == REFERENCE.name:
        return REFERENCE
    arguments.choice("impl", impl, ["auto", *CATALOG])
    return CATALOG[FASTEST if impl == "auto" else impl]
