"""All that the tools know of an effect, so that none of them asks which effect it has."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from fx.core.implementation import Implementation
from fx.core.judge import Judge


@dataclass(frozen=True, kw_only=True)
class Kind:
    name: str
    catalog: dict[str, Any]
    #: What `len` counts, in the plural, and the most that there can be.
    unit: str
    most: int
    #: Units of work in a frame, from its pixels and its count.
    work: Callable[[int, int], float]
    #: By backend, the most work that it is asked to do per frame.
    hopeless_beyond: Mapping[str, float]
    #: Whether `draw` writes every pixel, rather than drawing over what is there.
    overwrites: bool
    judge: type[Judge]
    #: A verdict's error, as people read it.
    describe_error: Callable[[float], str]
    #: What a plugin subclasses, and its record from what `register` is told.
    plugin_base: type
    plugin_record: Callable[..., Implementation]
    #: The implementations that the viewer opens with.
    showcase: tuple[str, ...]
