"""The things that the page has a ladder for, and who is shown first among their entrants."""

from contextlib import suppress
from dataclasses import dataclass, field

from fx.measure.standings import PEERS, Standings, effect_of
from fx.measure.workloads import AUTO, FLOOR, QUICK, SUITE, Workload
from fx.registry import KINDS
from fx.report.blocks import link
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
    name: str
    #: What n counts, in the plural.
    unit: str
    #: The classic one first.
    workloads: list[str] = field(default_factory=list, compare=False)

    def link(self, workload: str, impl: str = "") -> str:
        """To its ladders on a workload, or to one rung."""
        return link(self.anchor(impl), {self.name: workload})

    def anchor(self, impl: str = "") -> str:
        return f"{self.name}-{impl}" if impl else self.name


def subject_of(workload: str) -> Subject:
    scene, effect = SCENES.get(scene_of(workload)), effect_of(workload)
    for feature, name in SUBJECT_OF_FEATURE.items():
        if scene and feature in scene.features:
            return Subject(name, name)
    return Subject(effect, KINDS[effect].unit)


def subjects(standings: Standings) -> list[Subject]:
    """Those that were timed, in the order of the scenes."""
    found = {subject: subject for subject in map(subject_of, [*SCENES, *standings.workloads()])}
    usual = [workload.name for workload in [*QUICK, *SUITE]]
    for workload in dict.fromkeys([*usual, *standings.workloads()]):
        if standings.timings(workload).keys() - {FLOOR}:
            found[subject_of(workload)].workloads.append(workload)
    return [subject for subject in found.values() if subject.workloads]


def scene_of(workload: str) -> str:
    return workload.partition(" ")[0]


def parsed(workload: str) -> Workload | None:
    """Results may name a scene that this version does not have."""
    with suppress(ValueError):
        return Workload.parse(workload)
    return None


def backend_title(backend: str) -> str:
    return BACKENDS.get(backend, backend)


def backend_order(backend: str) -> int:
    return [*BACKENDS, backend].index(backend)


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
    """The fastest exact one that is no peer. `auto` stands in where none was timed."""
    names = [timing.impl for timing in standings.podium(workload, metric)]
    ours = [name for name in names if standings.record(workload, name).backend not in PEERS]
    return ours[0] if ours else AUTO * (AUTO in standings.timings(workload, metric))


def featured(standings: Standings, workload: str) -> set[str]:
    """The few that a reader sees first: each backend's leader, and the reader's own."""
    plugins = [
        impl
        for impl in standings.timings(workload)
        if standings.record(workload, impl).backend == "plugin"
    ]
    return {*leaders(standings, workload).values(), *plugins}


def describe_error(workload: str, error: float) -> str:
    return KINDS[effect_of(workload)].describe_error(error)
