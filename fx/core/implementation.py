"""The record that describes an implementation of an effect."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

#: The classic optimisations, each of which the report answers "does it pay?" about.
Idea = Literal["table", "fixed point", "interpolation", "dynamic pool", "compiling", "algorithm"]


@dataclass(frozen=True, kw_only=True)
class Implementation:
    """One technique on one backend, as `fx.implementations` lists it.

    Parameters
    ----------
    name, summary : str
        What `impl=` calls it, and a line about it.
    kernel : callable
        Makes the object that does the work.
    backend : str
        "python", "numpy" or "cython" for fx's own, "numba" or "pygame" for a peer, or "plugin".
    algorithm : str
        In a few words. Between records that differ here, a ratio is not the backend's doing.
    source : Path
        The installed file that holds its loop.
    exact : bool
        False if it interpolates.
    parent, change : str, optional
        The implementation that this one changes, and that one change in a sentence.
    idea : str, optional
        The classic optimisation that this change tries, if it is one.
    chooses : tuple of str
        For a rung that is a switch, the functions that hold the lines which the switch chooses.
        Each is "name" or "Class.name" in `source`, or elsewhere "fx/folder/file.pyx:name".
    threaded : bool
        Whether threads are its point, so that it is timed on one core and on all.
    features : frozenset of str
        What it can do. It refuses anything more.
    needs : frozenset of str
        The features without which it runs as its parent does, and so is not worth racing.

    Examples
    --------
    >>> import fx
    >>> record = next(each for each in fx.implementations("goo") if each.name == "cython-table")
    >>> record.parent, "subpixel" in record.features
    ('cython-direct', False)
    """

    name: str
    summary: str
    kernel: Callable[..., Any] = field(repr=False)
    backend: str
    algorithm: str
    source: Path
    exact: bool = True
    parent: str | None = None
    change: str | None = None
    idea: Idea | None = None
    chooses: tuple[str, ...] = ()
    threaded: bool = False
    features: frozenset[str] = frozenset()
    needs: frozenset[str] = frozenset()

    def require(self, features: Iterable[str], catalog: Mapping[str, Implementation]) -> None:
        """Refuse by name the first of `features` that this lacks, and say who has it.

        Parameters
        ----------
        features : iterable of str
            What the caller needs.
        catalog : mapping
            The implementations to suggest in its place, by name.
        """
        for feature in features:
            if feature not in self.features:
                able = [name for name, other in catalog.items() if feature in other.features]
                choices = ", ".join(["auto", *able])
                raise ValueError(f"{self.name} cannot do {feature}; choose from {choices}")
