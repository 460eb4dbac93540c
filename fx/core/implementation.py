"""The record that describes an implementation of an effect."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

#: The classic optimisations, each of which the report answers "does it pay?" about.
Idea = Literal["table", "fixed point", "interpolation", "dynamic pool", "compiling", "algorithm"]


@dataclass(frozen=True, kw_only=True)
class Implementation:
    """One technique on one backend."""

    name: str
    summary: str
    kernel: Callable[..., Any] = field(repr=False)
    #: "python", "numpy" or "cython" for ours, "numba" or "pygame" for a peer, or "plugin".
    backend: str
    #: In a few words. Between records that differ here, a ratio is not the backend's doing.
    algorithm: str
    #: The installed file that holds its loop.
    source: Path
    #: False for those that interpolate.
    exact: bool = True
    #: The implementation that this one changes, and that one change in a sentence.
    parent: str | None = None
    change: str | None = None
    #: The classic optimisation that this change tries, if it is one.
    idea: Idea | None = None
    #: For a rung that is a switch, the functions that hold the lines which the switch chooses.
    #: Each is "name" or "Class.name" in `source`, or elsewhere "fx/folder/file.pyx:name".
    chooses: tuple[str, ...] = ()
    #: Whether threads are its point, so that it is timed on one core and on all.
    threaded: bool = False
    #: What it can do. It refuses anything more.
    features: frozenset[str] = frozenset()
    #: The features without which it runs as its parent does, and so is not worth racing.
    needs: frozenset[str] = frozenset()

    def require(self, features: Iterable[str], catalog: Mapping[str, Implementation]) -> None:
        """Refuse by name the first of `features` that this lacks, and say who has it."""
        for feature in features:
            if feature not in self.features:
                able = [name for name, other in catalog.items() if feature in other.features]
                choices = ", ".join(["auto", *able])
                raise ValueError(f"{self.name} cannot do {feature}; choose from {choices}")
