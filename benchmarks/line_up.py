"""Who is measured on which workload, so that a run takes minutes and no rung goes without a ratio.

Every implementation meets its parent on its home: the first workload that both can run. Compiled
ones, which are cheap to time, also run wherever they are not hopeless. Of the others, only the best
of each ladder runs away from home.
"""

from fnmatch import fnmatch
from functools import cache

from fx.measure.workloads import AUTO, FLOOR, PEERS, QUICK, SUITE, Workload
from fx.scenery import SCENES

#: The scenes whose frames are also timed as a game has them, up to this many charges.
HEADLINE, MOST_CHARGES = ("blobs", "fountain", "sprites", "goo"), 64
#: A frame of these takes up to a second on a workload that is hopeless for numpy.
SLOWER = ("*-direct*", "*-table*", "*-mirrored", "*-no-numpy", "*-narrow-clamp")
#: Here the short rungs and numpy's runners-up would take minutes in all, to repeat what a smaller
#: workload shows.
ONLY_CONTENDERS = {
    "blobs 800x600 n=6",
    "blobs 3840x2160 n=6",
    "blobs 1920x1080 n=64",
    "blobs 1920x1080 n=6 32-bit",
    "fountain 800x600 n=100000",
    "fountain 1920x1080 n=1000000",
    "scatter 1920x1080 n=1000000",
    "vortex 800x600 n=100000",
    "platforms 800x600 n=100000",
}
RUNNERS_UP = {"numpy-fixed-dynamic", "numpy-fft"}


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
    """Whole ladders where they start, and elsewhere the race for first place.

    A frame of pure Python's, or a peer's on the heaviest workloads, is too long for cold to show.
    """
    if load in homes().values():
        return [name for name in warm(load) if not load.is_slow(name)]
    return [*([] if _is_heavy(load) else _best_peers(load)), AUTO] if load in SUITE else []


def in_a_game(load: Workload) -> list[str]:
    """A Surface is always 32-bit, so a wide workload would be a repeat."""
    is_usual = not load.wide and (load.effect != "blobs" or load.count <= MOST_CHARGES)
    is_chosen = load in SUITE and load.scene in HEADLINE and is_usual
    return [*_best_peers(load), AUTO] if is_chosen else []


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


def _is_heavy(load: Workload) -> bool:
    return load.kind.work(load.pixels, load.count) > load.kind.hopeless_beyond["numpy"]


def _compiled(load: Workload) -> list[str]:
    records = [record for record in _records(load) if record.backend not in ("python", "numpy")]
    if load.name in ONLY_CONTENDERS or load.scene == "blobs-crowd":
        records = [record for record in records if record.source.parent.name != "ladder"]
    names = [record.name for record in records if not load.is_slow(record.name)]
    left_out = SLOWER if _is_heavy(load) else ()
    return [name for name in names if not any(fnmatch(name, each) for each in left_out)]


def _best_peers(load: Workload) -> list[str]:
    """Each library enters its fastest kernel last."""
    return list({r.backend: r.name for r in _records(load) if r.backend in PEERS}.values())


def _best(load: Workload) -> list[str]:
    """The exact numpy implementations that none of the others here improves on."""
    records = [record for record in _records(load) if record.backend == "numpy" and record.exact]
    parents = {record.parent for record in records}
    left_out = parents | RUNNERS_UP if load.name in ONLY_CONTENDERS else parents
    return [record.name for record in records if record.name not in left_out]


def _references(load: Workload) -> list[str]:
    return [AUTO, *(name for name in load.entrants() if name == FLOOR)]
