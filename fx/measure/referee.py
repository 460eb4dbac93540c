"""What a script's frames should be, worked out once for all its entrants."""

from fx.core.effect import Effect
from fx.core.judge import Frame, Judge, Wrong
from fx.measure.script import Script
from fx.measure.workloads import Workload

#: Beyond this count, only the companions that no judge can do without are run.
THOROUGH_UP_TO = 200_000


class Referee:
    def __init__(
        self, workload: Workload, cold: bool = False, lead_in: float | None = None
    ) -> None:
        self.script = Script(workload, cold, lead_in)
        kind = workload.kind
        thorough = workload.count <= THOROUGH_UP_TO
        self._companions = kind.judge.companions(kind.catalog.values() if thorough else [])
        self._judges: dict[int, Judge] = {}
        self._models: list[Effect] = []
        self._played = 0

    def judge(self, played: int, effect: Effect, frame: Frame) -> float:
        """The error of a frame drawn after `played` of the script's steps. Raises `Wrong`."""
        record = self.script.workload.kind.catalog[effect.impl]
        verdict = self.expect(played).judge(record, effect, frame)
        if verdict.problem:
            raise Wrong(f"{verdict.problem}, on frame {played}")
        return verdict.error

    def expect(self, played: int) -> Judge:
        if played not in self._judges:
            self._reach(played)
            companions = {}
            for name, model in zip(self._companions, self._models, strict=False):
                companions[name] = model, self.script.blank()
                model.draw(companions[name][1])
            self._judges[played] = self.script.workload.kind.judge(self._models[0], companions)
        return self._judges[played]

    def forget(self, before: float = float("inf")) -> None:
        """Let go of the frames that every entrant has passed."""
        self._judges = {n: judge for n, judge in self._judges.items() if n >= before}

    def _reach(self, played: int) -> None:
        if not self._models or played < self._played:
            self._models = [self.script.start(name) for name in self._companions or ["auto"]]
            self._played = 0
        for model in self._models:
            for dt in self.script.steps(self._played, played):
                model.step(dt)
        self._played = played
