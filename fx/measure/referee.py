"""What a script's frames should be, worked out once for all its entrants."""

import math
from collections.abc import Iterator
from time import perf_counter

from fx.core.effect import Effect
from fx.core.judge import Frame, Judge, Wrong
from fx.measure.script import Screen, Script
from fx.measure.workloads import AUTO, Workload

#: Beyond this count, only the companions that no judge can do without are run.
THOROUGH_UP_TO = 200_000
#: How many consecutive frames are judged, where there is time.
CONSECUTIVE = 30


class Referee:
    """`patience` is the seconds that it spends on the consecutive frames, beyond the first."""

    def __init__(
        self,
        workload: Workload,
        metric: str = "frame",
        lead_in: float | None = None,
        patience: float = 0.04,
    ) -> None:
        self.script, self._patience = Script(workload, metric, lead_in), patience
        kind = workload.kind
        thorough = workload.count <= THOROUGH_UP_TO
        self._companions = kind.judge.companions(kind.catalog.values() if thorough else [])
        self._judges: dict[int, Judge] = {}
        self._opening: list[Judge] = []
        self._models: list[Effect] = []
        self._played = 0

    def judge(self, played: int, effect: Effect, frame: Frame) -> float:
        """The error of a frame drawn after `played` steps, on a blank or over all of the last one.

        Raises `Wrong`.
        """
        if played not in self._judges:
            self._judges[played] = self._expect(played, self.script.blank())
        return self._verdict(self._judges[played], played, effect, frame)

    def judge_opening(self, effect: Effect, screen: Screen) -> int:
        """Play and judge the first frames as timed ones are drawn, each over the one before.

        Returns how many that was. Raises `Wrong`.
        """
        self._opening = self._opening or list(self._expect_opening())
        deadline = perf_counter() + self._patience
        screen.clear()
        for played, judge in enumerate(self._opening, 1):
            if judge.backdrop is not None:
                screen.show(judge.backdrop)  # Its own last frame, less any allowed errors.
            effect.step(*self.script.steps(played - 1, played))
            effect.draw(screen.target)
            self._verdict(judge, played, effect, screen.picture())
            if perf_counter() > deadline:
                break
        return played

    def forget(self) -> None:
        """Let go of the frames that every entrant has passed."""
        self._judges, self._opening = {}, []

    def _verdict(self, judge: Judge, played: int, effect: Effect, frame: Frame) -> float:
        verdict = judge.judge(self.script.workload.kind.catalog[effect.impl], effect, frame)
        if verdict.problem:
            raise Wrong(f"{verdict.problem}, on frame {played}")
        return verdict.error

    def _expect_opening(self) -> Iterator[Judge]:
        self._reach(0)
        picture, deadline = self.script.blank(), math.inf
        for played in range(1, CONSECUTIVE + 1):
            if not self.script.overwrites:
                self._models[0].draw(picture := picture.copy())
            judge = self._expect(played, picture)
            judge.backdrop = None if self.script.overwrites else picture
            yield judge
            deadline = min(deadline, perf_counter() + 4 * self._patience)
            if perf_counter() > deadline or self.script.workload.count > THOROUGH_UP_TO:
                return

    def _expect(self, played: int, backdrop: Frame) -> Judge:
        self._reach(played)
        companions = {}
        for name, model in zip(self._companions, self._models, strict=False):
            companions[name] = model, backdrop.copy()
            model.draw(companions[name][1])
        return self.script.workload.kind.judge(self._models[0], companions)

    def _reach(self, played: int) -> None:
        if not self._models or played < self._played:
            self._models = [self.script.start(name) for name in self._companions or [AUTO]]
            self._played = 0
        for model in self._models:
            for dt in self.script.steps(self._played, played):
                model.step(dt)
        self._played = played
