"""Who is measured on which workload, so that a run takes minutes and no rung goes without a ratio.

Every implementation meets its parent on its home: the first workload that both can run. Compiled
ones, which are cheap to time, also run wherever they are not hopeless. Of the others, only the best
of each ladder runs away from home.
"""

from functools import cache

from fx.measure.workloads import AUTO, FLOOR, PEERS, QUICK, SUITE, Workload
from fx.scenery import SCENES

INTERPRETED = ("python", "numpy")
#: Here the short rungs would take a minute in all, to repeat what a smaller workload shows.
WITHOUT_SHORT_RUNGS = {
    "blobs 3840x2160 n=6",
    "blobs 1920x1080 n=64",
    "blobs 1920x1080 n=6 32-bit",
    "fountain 1920x1080 n=1000000",
}


@cache
def workloads() -> list[Workload]:
    """The scenes' own, and any more that an implementation needs for a home."""
    return list(dict.fromkeys([*SUITE, *homes().values()]))


@cache
def homes() -> dict[tuple[str, str], Workload]:
    """By effect and implementation."""
    found = {}
    for load in [*QUICK, *SUITE, *map(Workload.of, SCENES)]:
        for record in _records(load):
            if record.parent is None or _can_run(load, record.parent):
                found.setdefault((load.effect, record.name), load)
    return found


def warm(load: Workload) -> list[str]:
    chosen = set(_at_home(load))
    if load in SUITE:
        chosen |= set(_compiled(load))
        chosen |= set(_best(load))
    return [name for name in load.kind.catalog if name in chosen] + _references(load)


def cold(load: Workload) -> list[str]:
    """Whole ladders where they start, and elsewhere the race for first place."""
    if load in homes().values():
        return warm(load)
    # Beyond what numpy can draw, a peer's frame is too long for a cold start to show in it.
    is_short = load.kind.work(load.pixels, load.count) <= load.kind.hopeless_beyond["numpy"]
    return [*(_peers(load) if is_short else []), AUTO] if load in SUITE else []


def in_a_game(load: Workload) -> list[str]:
    """`auto` and the peers. A Surface is always 32-bit, so a wide workload would be a repeat."""
    return [*_peers(load), AUTO] if load in SUITE and not load.wide else []


def threaded(load: Workload) -> list[str]:
    # Older commits' records lack this field.
    rungs = [record.name for record in _records(load) if vars(record).get("threaded")]
    is_large = load in SUITE and load.size[1] >= 720
    return [name for name in warm(load) if name in rungs] + [AUTO] * is_large


def setting_up(load: Workload) -> list[str]:
    return [name for name in warm(load) if name != FLOOR] if load == _first(load.effect) else []


def in_phases(load: Workload) -> list[str]:
    is_first = load == _first(load.effect) and not load.kind.overwrites
    return [name for name in load.kind.showcase if _can_run(load, name)] if is_first else []


def through_an_explosion(load: Workload) -> list[str]:
    return [record.name for record in _records(load)]


def peaks() -> list[Workload]:
    """The workloads on which a whole process's memory is measured."""
    return list(dict.fromkeys(_first(load.effect) for load in SUITE))


def _first(effect: str) -> Workload:
    return next(load for load in [*QUICK, *SUITE] if load.effect == effect)


def _records(load: Workload) -> list:
    catalog = load.kind.catalog
    return [catalog[n] for n in load.entrants() if n in catalog and not load.is_hopeless(n)]


def _can_run(load: Workload, name: str) -> bool:
    record = load.kind.catalog[name]
    return SCENES[load.scene].features <= record.features and not load.is_hopeless(name)


def _at_home(load: Workload) -> list[str]:
    records = [load.kind.catalog[name] for (_, name), home in homes().items() if home == load]
    return [name for record in records for name in (record.name, record.parent) if name]


def _compiled(load: Workload) -> list[str]:
    records = [record for record in _records(load) if record.backend not in INTERPRETED]
    if load.name in WITHOUT_SHORT_RUNGS:
        records = [record for record in records if record.source.parent.name != "ladder"]
    return [record.name for record in records]


def _peers(load: Workload) -> list[str]:
    return [record.name for record in _records(load) if record.backend in PEERS]


def _best(load: Workload) -> list[str]:
    """The exact numpy implementations that none of the others here improves on."""
    records = [record for record in _records(load) if record.backend == "numpy" and record.exact]
    parents = {record.parent for record in records}
    return [record.name for record in records if record.name not in parents]


def _references(load: Workload) -> list[str]:
    return [AUTO, *(name for name in load.entrants() if name == FLOOR)]
