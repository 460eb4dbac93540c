"""The Particles effect."""

import weakref
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, Self, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fx.core import arguments
from fx.core.effect import Effect, Target
from fx.core.palette import Palette, PaletteLike
from fx.particles.areas import Area
from fx.particles.emitter import Emitter, Launcher
from fx.particles.engine import arrays
from fx.particles.engine.simulation import Simulation
from fx.particles.engine.state import State
from fx.particles.forces import Field, Turbulence
from fx.particles.looks.look import Looks, checked_looks
from fx.particles.record import ParticleImplementation
from fx.particles.settings import Settings
from fx.particles.style import Style
from fx.particles.suite.catalog import CATALOG, FASTEST, FASTEST_WIDE, REFERENCE
from fx.particles.tiles import Tiles

STATIC_CAPACITY = 10_000
DEFAULT_SPEED = (0.0, 240.0)
DEFAULT_ANGLE = (0.0, 360.0)
DEFAULT_LIFE = 5.0
MAX_WARM_UP = 3_600

type Pairs = ArrayLike | Iterable[arguments.Pair]


class _Setting[Value]:
    """An attribute of `Particles` that is the field of its `Settings` with the same name."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name
        self.__doc__ = "A setting, which can be changed at any time."

    @overload
    def __get__(self, particles: None, owner: type) -> Self: ...
    @overload
    def __get__(self, particles: Particles, owner: type) -> Value: ...
    def __get__(self, particles: Particles | None, owner: type) -> Any:
        return self if particles is None else getattr(particles._state.settings, self.name)

    def __set__(self, particles: Particles, value: Any) -> None:
        particles._configure(**{self.name: value})


class Particles(Effect):
    """A particle system that advances in fixed ticks. Units are pixels, seconds and degrees.

    All but `capacity`, `tick_rate`, `seed`, `impl` and `threads` can be set later as attributes,
    and so can `tiles`.

    Parameters
    ----------
    size : (int, int)
        The width and height of the target, and of the box that `walls` closes.
    gravity : (float, float)
        In px/s², with y downward.
    drag : float
        Velocity decays as exp(-drag * seconds).
    floor : float, optional
        The y at which particles bounce.
    walls : bool
        Whether they bounce at the frame's four edges.
    restitution : float
        The share of its speed into a surface that a particle keeps, from 0 to 1.
    rest_speed : float
        A particle comes to rest if it leaves a surface slower than this, and gravity presses it
        into that surface. With 0, none does.
    palette : str or sequence of colours
        Particles without a look run from its last colour at birth to its first at death.
    blend : {"alpha", "add", "replace"}
        How they are mixed with what is there.
    particle_size : int
        The side of their squares, up to 64.
    capacity : int, optional
        The most that can be alive. Launches beyond it are not accepted.
    tick_rate : float
        Ticks per second. Frames between ticks are smooth all the same.
    seed : int, optional
        Makes a run repeatable.
    impl : str
        One of `fx.implementations("particles")`. "auto" is the fastest.
    threads : int, optional
        The most to use. By default, more than one is used only where it surely pays.
    at_rest : {"die", "stick"}
        What a particle does when it comes to rest.
    at_hit : {"bounce", "die", "stick"}
        What it does when it meets a tile, the floor or a wall.

    Examples
    --------
    >>> sparks = Particles((320, 200), gravity=(0, 210), floor=180)
    >>> sparks.emit(500, position=(160, 100), life=0.5)
    500
    >>> sparks.step(0.5)
    >>> len(sparks)
    0
    """

    # The simulation alone holds the size and the palette, so that each changes in one move.
    _REBUILT = ("_require", "_state", "_simulation")

    gravity = _Setting[tuple[float, float]]()
    drag = _Setting[float]()
    floor = _Setting[float | None]()
    walls = _Setting[bool]()
    restitution = _Setting[float]()
    rest_speed = _Setting[float]()
    at_rest = _Setting[str]()
    at_hit = _Setting[str]()
    tiles = _Setting[Tiles | None]()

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
        at_hit: str = "bounce",
    ) -> None:
        super().__init__(size, palette, threads)
        record, self._impl = _record(impl), impl
        motion: Any = gravity, drag, floor, walls, restitution, rest_speed, at_rest, at_hit
        settings = Settings(self._size, tick_rate, *motion)
        style = Style(self._palette, blend, particle_size)
        record.require([*settings.features(), *style.features()], CATALOG)
        if capacity is None:
            capacity = arguments.MAX_PARTICLES if record.dynamic else STATIC_CAPACITY
        capacity = arguments.whole("capacity", capacity, 0, arguments.MAX_PARTICLES)
        entropy = np.random.SeedSequence(None if seed is None else arguments.whole("seed", seed, 0))
        self._assemble(settings, style, capacity, int(entropy.generate_state(1, np.uint64)[0]))

    def _assemble(self, settings: Settings, style: Style, capacity: int, key: int) -> None:
        record, threads = _record(self._impl), self._thread_limit
        self._require = partial(record.require, catalog=CATALOG)
        self._state = State(record, settings, style, threads, capacity, self._impl == "auto")
        self._simulation = Simulation(self._state, style, threads, self._require, key)

    # Settings

    @property
    def impl(self) -> str:
        """The name of the implementation that runs, never "auto"."""
        if self._impl == "auto" and self._state.widened:
            return FASTEST_WIDE
        return self._state.record.name

    @property
    def size(self) -> tuple[int, int]:
        """Width and height in pixels: of the target, and of the box that `walls` closes."""
        return self._state.settings.size

    @size.setter
    def size(self, size: arguments.Pair) -> None:
        self._configure(size=arguments.size(size))

    @property
    def palette(self) -> NDArray[np.uint8]:
        """A read-only (256, 4) RGBA array. Assign any palette to change it."""
        return self._simulation.style.palette.rgba

    @palette.setter
    def palette(self, palette: PaletteLike) -> None:
        self._restyle(palette=Palette(palette))

    @property
    def blend(self) -> str:
        """How particles without a look are mixed with what is there."""
        return self._simulation.style.blend

    @blend.setter
    def blend(self, blend: str) -> None:
        self._restyle(blend=blend)

    @property
    def particle_size(self) -> int:
        """The side of the square of a particle without a look."""
        return self._simulation.style.size

    @particle_size.setter
    def particle_size(self, particle_size: int) -> None:
        self._restyle(size=particle_size)

    def _configure(self, **changes: Any) -> None:
        with self._lock:
            settings = replace(self._state.settings, **changes)
            self._require(settings.features())
            self._simulation.configure(settings)

    def _restyle(self, **changes: Any) -> None:
        with self._lock:
            old = self._simulation.style
            kept: dict[str, Any] = {"palette": old.palette, "blend": old.blend, "size": old.size}
            style = Style(**kept | changes)
            self._require(style.features())
            self._simulation.style = style

    # State

    def __len__(self) -> int:
        with self._lock:
            return len(self._state)

    @property
    def nbytes(self) -> int:
        """Memory held now: pools, looks and scratch."""
        with self._lock:
            return self._simulation.nbytes

    @property
    def done(self) -> bool:
        """Whether no particle is alive, and no emitter as it is set will give one."""
        with self._lock:
            emitters = self._simulation.emitters
            return not len(self) and all(e.done or 0 in (e.rate, e.duration) for e in emitters)

    @property
    def positions(self) -> NDArray[np.float64]:
        """An (n, 2) copy of the live particles' x and y, in order of emission. Assignable."""
        with self._lock:
            return self._state.positions()

    @positions.setter
    def positions(self, positions: Pairs) -> None:
        with self._lock:
            self._state.set_positions(positions)

    @property
    def velocities(self) -> NDArray[np.float64]:
        """An (n, 2) copy, in pixels per second. Assignable."""
        with self._lock:
            return self._state.velocities()

    @velocities.setter
    def velocities(self, velocities: Pairs) -> None:
        with self._lock:
            self._state.set_velocities(velocities)

    @property
    def ages(self) -> NDArray[np.float64]:
        """The share of its life that each has spent, from 0 to 1."""
        with self._lock:
            return self._state.ages()

    @property
    def hits(self) -> NDArray[np.float64]:
        """The (k, 2) points where particles met a tile, the floor or a wall in the last step."""
        self._require(["hits"])
        with self._lock:
            return self._state.step_events().hits()

    @property
    def hit_normals(self) -> NDArray[np.float64]:
        """For each of `hits`, the unit vector out of the surface."""
        self._require(["hits"])
        with self._lock:
            return self._state.step_events().hit_normals()

    @property
    def deaths(self) -> NDArray[np.float64]:
        """The (k, 2) points where particles ended in the last step. `kill` and `clear` add none."""
        self._require(["deaths"])
        with self._lock:
            return self._state.step_events().deaths()

    def kill(self, mask: ArrayLike) -> None:
        """End some of the particles.

        Parameters
        ----------
        mask : (n,) array_like of bool
            True for each one to end, in the order of `positions`.

        Examples
        --------
        >>> dots = Particles((320, 200))
        >>> dots.add([(10, 0), (310, 0)], (0, 0))
        2
        >>> dots.kill(dots.positions[:, 0] > 300)
        >>> len(dots)
        1
        """
        with self._lock:
            count = len(self._state)
            doomed = arguments.numeric("mask", mask, "b" if count else "bf")
            if doomed.shape != (count,):
                raise ValueError(f"mask must have shape {(count,)}, not {doomed.shape}")
            self._state.kill(doomed.astype(bool, copy=False))

    def clear(self) -> None:
        """End every particle. Emitters and fields go on.

        Examples
        --------
        >>> dots = Particles((320, 200))
        >>> dots.emit(9)
        9
        >>> dots.clear()
        >>> dots.done
        True
        """
        with self._lock:
            self._state.clear()

    # Launches and forces

    def emit(
        self,
        n: int,
        position: Pairs | None = None,
        speed: arguments.Range = DEFAULT_SPEED,
        angle: arguments.Range = DEFAULT_ANGLE,
        life: arguments.Range = DEFAULT_LIFE,
        area: Area = None,
        look: Looks = None,
        *,
        velocity: arguments.Pair = (0, 0),
        radial: bool = False,
        rotation: arguments.Range | None = None,
    ) -> int:
        """Launch a burst, and return how many particles were accepted.

        Parameters
        ----------
        n : int
            How many to launch from each position.
        position : (float, float) or (k, 2) array_like, optional
            By default, the frame's centre.
        speed, angle, life : float or (float, float)
            A value, or a range to draw from evenly. Angle 0 is +x and 90 is +y. A life may be
            `math.inf`.
        area : Line, Rectangle, Disc, Ring, Points or pygame.Rect, optional
            The shape at the position that they start in.
        look : Look or list of Look, optional
            Draws them as sprites. From a list, each gets one at random.
        velocity : (float, float)
            It is added to every launch.
        radial : bool
            Measure `angle` from the direction out of the position, so that 0 flies outward.
        rotation : float or (float, float), optional
            The sprites' starting angle, in degrees clockwise. With `align` it is added to the
            heading. By default it is 0, or random for a look that spins and does not align.

        Examples
        --------
        >>> sparks = Particles((320, 200))
        >>> sparks.emit(50, [(80, 100), (240, 100)], speed=(20, 90), life=(0.5, 1))
        100
        """
        count, places = arguments.whole("n", n, 0, arguments.MAX_PARTICLES), None
        if isinstance(position, Iterator):
            position = list(position)
        if arrays.is_many(position):
            places, position = np.ascontiguousarray(arrays.places("position", position)), (0, 0)
        launcher = Launcher(
            self.size, position, speed, angle, life, area, velocity, radial, look, rotation
        )
        self._require_looks(look)
        with self._lock:
            return self._simulation.emit(count, launcher, places)

    def emitter(
        self,
        rate: float,
        position: arguments.Pair | None = None,
        speed: arguments.Range = DEFAULT_SPEED,
        angle: arguments.Range = DEFAULT_ANGLE,
        life: arguments.Range = DEFAULT_LIFE,
        area: Area = None,
        look: Looks = None,
        duration: float | None = None,
        *,
        velocity: arguments.Pair = (0, 0),
        radial: bool = False,
        rotation: arguments.Range | None = None,
        inherit: float = 0,
        delay: float = 0,
    ) -> Emitter:
        """Start a stream of particles, and return the emitter that steers it.

        Parameters
        ----------
        rate : float
            Particles per second.
        position : (float, float), optional
            By default, the frame's centre.
        speed, angle, life, area, look, velocity, radial, rotation
            As for `emit`.
        duration : float, optional
            Seconds that the stream lasts. By default, until `stop`.
        inherit : float
            The share of the emitter's own velocity that is added to every launch.
        delay : float
            Seconds before the stream starts. `duration` counts from then.

        Examples
        --------
        >>> smoke = Particles((320, 200))
        >>> chimney = smoke.emitter(100, (160, 180), speed=30, angle=270, delay=0.5)
        >>> smoke.step(1)
        >>> len(smoke)
        50
        """
        if arrays.is_many(position):
            raise ValueError("position must be one point; for several, pass area=fx.Points(xy)")
        emitter = Emitter(
            self.size, position, speed, angle, life, area, velocity, radial, look, rotation
        )
        emitter.rate, emitter.duration = rate, duration
        emitter.inherit, emitter.delay, emitter._owner = inherit, delay, weakref.ref(self)
        self._require_looks(look)
        self._start(emitter)
        return emitter

    def add(
        self,
        positions: Pairs,
        velocities: Pairs,
        life: ArrayLike = DEFAULT_LIFE,
        look: Looks = None,
        *,
        rotation: arguments.Range | None = None,
    ) -> int:
        """Add particles from arrays, and return how many were accepted.

        Parameters
        ----------
        positions : (n, 2) array_like
        velocities : (n, 2) array_like, or one pair for all
        life : (n,) array_like, or one number for all
        look, rotation
            As for `emit`.

        Examples
        --------
        >>> Particles((320, 200)).add([(10, 10), (20, 10)], (0, 60), life=[1, 2])
        2
        """
        places = arrays.places("positions", positions)
        speeds = arrays.pairs("velocities", velocities, len(places))
        lives = arrays.lives("life", life, len(places))
        look, angles = (
            checked_looks(look),
            None if rotation is None else arguments.span("rotation", rotation),
        )
        self._require_looks(look)
        with self._lock:
            return self._simulation.add(places, speeds, lives, look, angles)

    def field(
        self,
        position: arguments.Pair,
        pull: float = 0,
        swirl: float = 0,
        radius: float | None = None,
    ) -> Field:
        """Accelerate particles toward a point and around it, until the field's `stop`.

        Parameters
        ----------
        position : (float, float)
        pull : float
            Toward the position, in px/s². A negative one pushes away.
        swirl : float
            Clockwise on screen, in px/s².
        radius : float, optional
            Both fall evenly to 0 at this distance.

        Examples
        --------
        >>> drain = Particles((320, 200)).field((160, 100), pull=300, swirl=100, radius=150)
        """
        self._require(["fields"])
        with self._lock:
            field = Field(position, pull, swirl, radius, self._state.settings.max_acceleration)
            self._simulation.forces.append(field)
        return field

    def turbulence(self, strength: float, scale: float = 64) -> Turbulence:
        """Stir particles with eddies that drift with time, until the turbulence's `stop`.

        Parameters
        ----------
        strength : float
            The typical acceleration, in px/s².
        scale : float
            About how wide an eddy is, in pixels.

        Examples
        --------
        >>> wind = Particles((320, 200), drag=2).turbulence(300, scale=80)
        """
        self._require(["fields"])
        with self._lock:
            strongest = self._state.settings.max_acceleration
            turbulence = Turbulence(strength, scale, strongest)
            turbulence._key = self._simulation.next_key()
            self._simulation.forces.append(turbulence)
        return turbulence

    def _start(self, emitter: Emitter) -> None:
        with self._lock:
            self._simulation.start(emitter)

    def _require_looks(self, look: Looks) -> None:
        if look is not None:
            self._require(["looks"])

    # Frames

    def step(self, dt: float = 1 / 60) -> None:
        """Advance time. Step before emitting, so that the briefest particle is drawn once.

        Parameters
        ----------
        dt : float
            In seconds. More than one second counts as one.

        Examples
        --------
        >>> Particles((320, 200)).step(0.017)
        """
        with self._lock:
            self._simulation.step(dt)

    def warm_up(self, seconds: float) -> None:
        """Advance time, so that streams start as if they had been running.

        Parameters
        ----------
        seconds : float
            Up to an hour.

        Examples
        --------
        >>> rain = Particles((320, 200))
        >>> _ = rain.emitter(100, life=2)
        >>> rain.warm_up(1.5)
        >>> len(rain)
        150
        """
        whole_seconds, rest = divmod(arguments.number("seconds", seconds, 0, MAX_WARM_UP), 1)
        with self._lock:
            # A step of no time puts emitters where they are without a trail, and forgets the hits.
            for dt in (0.0, *[1.0] * int(whole_seconds), rest, 0.0):
                self.step(dt)

    def draw(self, target: Target, offset: arguments.Pair = (0, 0), zoom: float = 1) -> None:
        """Draw over what is there.

        Parameters
        ----------
        target : pygame.Surface or numpy.ndarray
            Of the system's `size`.
        offset : (float, float)
            The point that appears at the top left corner.
        zoom : float
            The point q is drawn at (q - offset) * zoom, and squares and sprites scale with it.

        Examples
        --------
        >>> dots, frame = Particles((4, 1)), np.zeros((1, 4), np.uint8)
        >>> dots.add([(12, 0)], (0, 0))
        1
        >>> dots.draw(frame, offset=(10, 0))
        >>> frame.tolist()
        [[0, 0, 255, 0]]
        """
        with self._lock:
            self._simulation.draw(target, offset, zoom)

    # Copies

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            setup = self._state.settings, self.blend, self.particle_size, self._state.capacity
            saved = {"_saved": (setup, self._simulation.save()), "_palette": self.palette}
            return super().__getstate__() | saved

    def _rebuild(self) -> None:
        (settings, blend, size, capacity), saved = vars(self).pop("_saved")
        self._assemble(settings, Style(self._palette, blend, size), capacity, 0)
        self._simulation.load(*saved)
        for emitter in self._simulation.emitters:
            emitter._owner = weakref.ref(self)


def _record(impl: str) -> ParticleImplementation:
    if impl == REFERENCE.name:
        return REFERENCE
    arguments.choice("impl", impl, ["auto", *CATALOG])
    return CATALOG[FASTEST if impl == "auto" else impl]
