"""Hold an implementation to the drills for the features that it declares."""

from functools import cache

from fx.core.implementation import Implementation
from fx.core.judge import Drill, Frame, Judge, Shot, Wrong
from fx.race import failures
from fx.race.workloads import AUTO
from fx.registry import KINDS


def run(effect: str, impl: str) -> None:
    """Raise `Wrong` at the first drill that it fails. "auto" and the floor have none."""
    record = KINDS[effect].catalog.get(impl)
    if record is not None and (problem := _problem(effect, record)):
        raise Wrong(problem)


@cache
def _problem(effect: str, record: Implementation) -> str | None:
    drills = list(enumerate(KINDS[effect].battery))
    # Those that need least come first, so that a feature is blamed only for its own faults.
    for number, drill in sorted(drills, key=lambda each: len(set(each[1].features))):
        if record.features.issuperset(drill.features):
            judges = _judges(effect, number)
            try:
                _take(drill, record, judges)
            except failures.ANY as error:
                lacks = " with ".join(drill.features)
                return f"lacks {lacks}: " * bool(lacks) + (
                    f"{failures.explain(error)}, when tested on {drill.name}"
                )
    return None


def _take(drill: Drill, record: Implementation, judges: list[Judge]) -> None:
    for judge, shot in zip(judges, drill.play(record.name), strict=True):
        if problem := judge.judge(record, shot.effect, _draw(shot)).problem:
            raise Wrong(problem)


@cache
def _judges(effect: str, number: int) -> list[Judge]:
    kind, judges = KINDS[effect], []
    drill, names = kind.battery[number], kind.judge.companions(kind.catalog.values())
    for shots in zip(*map(drill.play, names or [AUTO]), strict=True):
        seen = {name: (shot.effect, _draw(shot)) for name, shot in zip(names, shots, strict=False)}
        judges.append(kind.judge(shots[0].effect, seen))
        judges[-1].backdrop = shots[0].frame
    return judges


def _draw(shot: Shot) -> Frame:
    frame = shot.frame.copy()
    shot.effect.draw(frame, **({"offset": shot.offset} if shot.offset else {}))
    return frame
