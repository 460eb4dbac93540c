"""All that the tools know of an effect, so that none of them asks which effect it has."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from fx.core.judge import Check, Judge


class Sample(NamedTuple):
    """A sample times this many frames, or as many of them as fit in these seconds."""

    frames: int
    seconds: float


class PluginBase(NamedTuple):
    """A class that a plugin may subclass."""

    base: type
    #: The implementation whose facts such a plugin has, where it does not declare its own.
    like: str
    #: What it claims unless it says otherwise.
    features: frozenset[str]
    #: The field of the record that holds it.
    field: str = "kernel"
    #: The fields in which its record differs from that of `like`.
    facts: Mapping[str, Any] = {}


@dataclass(frozen=True, kw_only=True)
class Kind:
    name: str
    catalog: dict[str, Any]
    #: What `len` counts, in the plural, and the most that there can be.
    unit: str
    most: int
    #: Units of work in a frame, from its pixels and its count.
    work: Callable[[int, int], float]
    #: By feature, how many times the work it is to draw a scene that uses it.
    heavier: Mapping[str, float] = field(default_factory=dict)
    #: By implementation, or else by backend, the most work that it is asked to do per frame.
    hopeless_beyond: Mapping[str, float]
    #: Features whose scenes race only the rungs that need them, and plugins.
    own_ladders: frozenset[str] = frozenset()
    sample: Sample
    #: Whether `draw` writes every pixel, rather than drawing over what is there.
    overwrites: bool
    judge: type[Judge]
    #: What every implementation is held to before it is timed.
    battery: Sequence[Check]
    #: A verdict's error, as people read it.
    describe_error: Callable[[float], str]
    plugins: Sequence[PluginBase]
    #: Record fields, from `register`'s `fixed` and `pool`. None if there is no such choice.
    plugin_storage: Callable[[bool | None, str | None], dict[str, Any]] | None = None
    #: Called with each entrant of a race before its effect is made, so that they share no cache.
    keep_apart: Callable[[object], None] | None = None
    #: The implementations that the viewer opens with.
    showcase: tuple[str, ...]
