"""Hold an implementation to the checks for the features that it declares."""

import math
from functools import cache
from typing import TYPE_CHECKING

from fx.core.implementation import Implementation
from fx.core.judge import Frame, Judge, Shot, Wrong
from fx.measure import failures
from fx.measure.referee import Referee
from fx.measure.script import Screen
from fx.measure.workloads import AUTO, Workload
from fx.registry import KINDS
from fx.scenery import SCENES

if TYPE_CHECKING:  # Release 0.2, which this also runs on, has another name for it.
    from fx.core.judge import Check

#: A size and a count at which even pure Python has time for a whole run of consecutive frames.
SMALL_SIZE, SMALL_COUNT = (40, 25), 60


def run(effect: str, impl: str) -> None:
    """Raise `Wrong` at the first check that it fails. "auto" and the floor have none."""
    record = KINDS[effect].catalog.get(impl)
    if record is not None and (problem := _problem(effect, record)):
        raise Wrong(problem)


@cache
def _problem(effect: str, record: Implementation) -> str | None:
    checks = list(enumerate(KINDS[effect].battery))
    # The checks that need least come first, so that a feature is blamed only for its own faults.
    for number, check in sorted(checks, key=lambda each: len(set(each[1].features))):
        if record.features.issuperset(check.features):
            judges = _judges(effect, number)
            try:
                _take(check, record, judges)
            except failures.ANY as error:
                lacks = " with ".join(check.features)
                return f"lacks {lacks}: " * bool(lacks) + (
                    f"{failures.explain(error)}, when tested on {check.name}"
                )
    return _problem_in_a_run(effect, record)


def _problem_in_a_run(effect: str, record: Implementation) -> str | None:
    """On the first scene that it can run, and a steady one if there is any."""
    scenes = [
        name
        for name, scene in sorted(SCENES.items(), key=lambda each: not each[1].steady)
        if scene.effect == effect and record.needs <= scene.features <= record.features
    ]
    for referee in map(_referee, scenes[:1]):
        try:
            referee.judge_opening(referee.script.start(record.name), Screen(referee.script))
        except failures.ANY as error:
            return f"{failures.explain(error)} of {referee.script.workload.name}"
    return None


@cache
def _referee(scene: str) -> Referee:
    workload = Workload(scene, SMALL_SIZE, min(SCENES[scene].count, SMALL_COUNT))
    return Referee(workload, patience=math.inf)


def _take(check: Check, record: Implementation, judges: list[Judge]) -> None:
    for judge, shot in zip(judges, check.play(record.name), strict=True):
        if problem := judge.judge(record, shot.effect, _draw(shot)).problem:
            raise Wrong(problem)


@cache
def _judges(effect: str, number: int) -> list[Judge]:
    kind, judges = KINDS[effect], []
    check, names = kind.battery[number], kind.judge.companions(kind.catalog.values())
    for shots in zip(*map(check.play, names or [AUTO]), strict=True):
        seen = {name: (shot.effect, _draw(shot)) for name, shot in zip(names, shots, strict=False)}
        judges.append(kind.judge(shots[0].effect, seen))
        judges[-1].backdrop = shots[0].frame
    return judges


def _draw(shot: Shot) -> Frame:
    frame = shot.frame.copy()
    camera = {name: value for name in ("offset", "zoom") if (value := getattr(shot, name, None))}
    shot.effect.draw(frame, **camera)
    return frame
