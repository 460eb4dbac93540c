"""Which cases a comparison times, and whether the working tree draws them right."""

from collections.abc import Sequence
from pathlib import Path

from fx import registry
from fx.core import arguments
from fx.measure import battery, failures, fingerprint
from fx.measure.pairs import Match
from fx.measure.referee import Referee
from fx.measure.standings import PEERS
from fx.measure.timing import Trial
from fx.measure.workloads import AUTO, FLOOR, QUICK, Workload
from fx.scenery import SCENES
from fx.terminal import Progress


def choose(
    scene: str | None,
    size: tuple[int, int] | None,
    count: int | None,
    patterns: Sequence[str],
    changed: set[Path],
) -> list[Match]:
    """Those that match, or else `auto` and every implementation whose files have `changed`.

    `auto` is timed on every scene, and any other on the first that it can run.
    """
    scenes = [scene] if scene else dict.fromkeys([*(load.scene for load in QUICK), *SCENES])
    loads = [Workload.of(name, size, count) for name in scenes]
    homes: dict[tuple[str, str], Workload] = {}
    for load in loads:
        arguments.whole(f"count, for {load.scene},", load.count, 0, load.kind.most)
        for name in load.entrants():
            if name not in (FLOOR, AUTO) and (name in patterns or not load.is_hopeless(name)):
                homes.setdefault((load.effect, name), load)
    named = registry.select(patterns, [AUTO, *dict.fromkeys(name for _, name in homes)])
    matches = [Match(load, AUTO) for load in loads if AUTO in named or not patterns]
    for (_, name), load in homes.items():
        record = load.kind.catalog[name]
        is_ours = record.backend not in PEERS
        if name in named or (
            not patterns and is_ours and changed & fingerprint.kernel_files(record)
        ):
            matches.append(Match(load, name, optional=not patterns, peer=not is_ours))
    return matches


def verify(matches: Sequence[Match], progress: Progress) -> None:
    """An edit that breaks the picture must not pass for a gain."""
    loads = dict.fromkeys(match.workload for match in matches if not match.dropped)
    for done, load in enumerate(loads):
        progress(f"verifying {load.name}", done, len(loads))
        referee = Referee(load)
        for match in matches:
            if match.workload == load and not match.dropped:
                try:
                    battery.run(load.effect, match.impl)
                    Trial(load, match.impl, referee=referee).sample()
                except failures.ANY as error:
                    match.drop(failures.explain(error), failed=True)
