"""The effects as the page groups them, and the entrants that it shows first."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from fx import units
from fx.measure.standings import Standings, effect_of
from fx.measure.workloads import AUTO, FLOOR, PEERS, QUICK, SUITE, Workload
from fx.registry import KINDS
from fx.report.blocks import Cell, link
from fx.scenery import SCENES

#: Scenes that use one of these features are a subject of their own, apart from their effect.
SUBJECT_OF_FEATURE = {"looks": "sprites"}
#: In the order in which they are shown.
BACKENDS = {
    "python": "pure Python",
    "numpy": "numpy",
    "cython": "Cython",
    "numba": "Numba",
    "pygame": "pygame",
    "plugin": "your own code",
}


@dataclass(frozen=True)
class Subject:
    """An effect, or a part of one that has its own ladder, as sprites do."""

    name: str
    #: What a workload's n counts, in the plural.
    unit: str
    #: The one with the longest ladder comes first.
    workloads: list[str] = field(default_factory=list, compare=False)

    def view(self, impl: str) -> str:
        return f"{self.name}-{impl}"

    def link(self, view: str, workload: str) -> str:
        return link(view, {"effect": self.name, self.name: workload})


def subject_of(workload: str) -> Subject:
    scene, effect = SCENES.get(scene_of(workload)), effect_of(workload)
    for feature, name in SUBJECT_OF_FEATURE.items():
        if scene and feature in scene.features:
            return Subject(name, name)
    return Subject(effect, KINDS[effect].unit)


def subjects(standings: Standings) -> list[Subject]:
    """The subjects that were timed, in the order of the scenes."""
    found = {subject: subject for subject in map(subject_of, [*SCENES, *standings.workloads()])}
    usual = [workload.name for workload in [*QUICK, *SUITE]]
    for workload in dict.fromkeys([*usual, *standings.workloads()]):
        if standings.timings(workload).keys() - {FLOOR}:
            found[subject_of(workload)].workloads.append(workload)
    timed = [subject for subject in found.values() if subject.workloads]
    for subject in timed:
        home = max(subject.workloads, key=partial(_fullness, standings))
        subject.workloads.sort(key=lambda workload: workload != home)
    return timed


def _fullness(standings: Standings, workload: str) -> tuple[bool, int]:
    """A subject opens on its longest ladder, of those that start from pure Python if any do."""
    rungs = standings.ladder(workload)
    has_python = any(rung.record.backend == "python" for rung in rungs)
    return has_python, max((rung.depth for rung in rungs), default=0)


def scene_of(workload: str) -> str:
    return workload.partition(" ")[0]


def parsed(workload: str) -> Workload | None:
    """None for a scene that this version does not have."""
    with suppress(ValueError):
        return Workload.parse(workload)
    return None


def in_words(workload: str) -> str:
    """Such as "6 charges at 320x200"."""
    if not (load := parsed(workload)):
        return workload
    things = units.counted(load.count, subject_of(workload).unit.removesuffix("s"))
    return f"{things} at {load.size[0]}x{load.size[1]}" + ", in 32-bit colour" * load.wide


def backend_title(backend: str) -> str:
    return BACKENDS.get(backend, backend)


def backend_order(backend: str) -> int:
    return [*BACKENDS, backend].index(backend)


def named(standings: Standings, workload: str, impl: str) -> Cell:
    """An entrant's name, which links to its own view."""
    if impl == FLOOR:
        return Cell("the floor")
    href = "" if impl == AUTO else link(subject_of(workload).view(impl))
    return Cell(impl, "not exact" * (not standings.is_exact(workload, impl)), href=href)


def leaders(standings: Standings, workload: str) -> dict[str, str]:
    """Each backend's fastest exact implementation, the fastest first."""
    best: dict[str, str] = {}
    for timing in standings.podium(workload):
        best.setdefault(standings.record(workload, timing.impl).backend, timing.impl)
    return best


def best_peer(standings: Standings, workload: str, metric: str) -> str:
    names = [timing.impl for timing in standings.podium(workload, metric)]
    return next((name for name in names if standings.record(workload, name).backend in PEERS), "")


def best_of_ours(standings: Standings, workload: str, metric: str) -> str:
    """The fastest exact implementation that is not a peer, or `auto` if only that was timed."""
    names = [timing.impl for timing in standings.podium(workload, metric)]
    ours = [name for name in names if standings.record(workload, name).backend not in PEERS]
    return ours[0] if ours else AUTO * (AUTO in standings.timings(workload, metric))


def featured(standings: Standings, workload: str) -> list[str]:
    """Each backend's leader, and all the reader's own kernels, the fastest first."""
    best = leaders(standings, workload).values()
    return [
        impl
        for impl in standings.timings(workload)
        if impl in best or standings.record(workload, impl).backend == "plugin"
    ]


def describe_error(workload: str, error: float | None) -> str:
    return "" if error is None else KINDS[effect_of(workload)].describe_error(error)
