"""How time grows with the work, and how much work fits in a frame."""

from collections.abc import Sequence

from fx.measure.standings import Standings, effect_of
from fx.measure.workloads import FLOOR, Workload
from fx.registry import KINDS
from fx.report.blocks import Axis, Cell, Chart, Dot, Row, Table, capitalized, line
from fx.report.subjects import Subject, backend_order, backend_title, featured, parsed, subject_of

TIME_PER_FRAME = Axis("time per frame", wide=True, unit="s")
SIXTY_FPS = Dot(0, 1 / 60, text="60 frames a second")


def capacities(standings: Standings) -> dict[str, Table]:
    """For each scene, the most that any implementation of each backend holds."""
    tables = {}
    for case, entries in standings.tables.get("capacity", {}).items():
        counts = {impl: entry.value for impl, entry in entries.items() if entry.value is not None}
        best: dict[str, str] = {}
        for impl in sorted(counts, key=counts.__getitem__, reverse=True):
            best.setdefault(standings.record(case, impl).backend, impl)
        if not best:
            continue
        rows, most = [], max(counts.values()) or 1
        for backend in sorted(best, key=backend_order):
            count = counts[impl := best[backend]]
            at_limit = count >= KINDS[effect_of(case)].most
            rough = count if at_limit else float(f"{count:.3g}")
            text = f"{rough:,.0f}" if count else "none"
            figure = Cell(text, "the most that fx takes" * at_limit, bar=count / most)
            note = f"{impl}: {standings.record(case, impl).algorithm}"
            rows.append(Row([Cell(backend_title(backend), note), figure]))
        tables[capitalized(case)] = Table(("Backend", subject_of(case).unit.capitalize()), rows)
    return tables


def curves(standings: Standings, subject: Subject) -> dict[str, Chart]:
    """A chart for each family of workloads that differ in pixels or in count."""
    scenes: dict[str, list[Workload]] = {}
    for load in filter(None, map(parsed, subject.workloads)):
        scenes.setdefault(load.scene + " 32-bit" * load.wide, []).append(load)
    families: dict[tuple[str, str], dict[int, str]] = {}
    for scene, loads in scenes.items():
        grows = (
            len({load.count for load in loads}) == len(loads) and len({x.size for x in loads}) > 1
        )
        for load in loads:
            size = "on growing frames" if grows else "{}x{}".format(*load.size)
            families.setdefault((f"{scene} n={load.count}", "pixels"), {})[load.pixels] = load.name
            families.setdefault((f"{scene} {size}", subject.unit), {})[load.count] = load.name
    return {
        f"{title}, by {unit}": _chart(standings, sorted(members.items()), unit)
        for (title, unit), members in families.items()
        if len(members) > 1
    }


def _chart(standings: Standings, members: Sequence[tuple[int, str]], unit: str) -> Chart:
    dots: dict[str, list[Dot]] = {}
    for x, workload in members:
        for impl, timing in standings.timings(workload).items():
            if impl != FLOOR:
                dots.setdefault(impl, []).append(Dot(x, timing.median, workload, str(timing)))
    first, last = members[0][1], members[-1][1]
    shown = featured(standings, first) + featured(standings, last)
    lines = [line(standings, first, impl, dots[impl], impl in shown) for impl in dots]
    ticks = [Dot(x, text=f"{x:,}") for x, _ in members]
    return Chart(Axis(unit, wide=True, ticks=ticks), TIME_PER_FRAME, lines, rules=[SIXTY_FPS])
