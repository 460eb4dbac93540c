"""Runs the stage on a thread of its own, so that a slow pane cannot freeze the window."""

import threading
from concurrent.futures import Future
from queue import SimpleQueue

from fx.viewer.pane import Snapshot
from fx.viewer.stage import Cast, Cue, Stage


class Worker:
    """A daemon, unlike an executor's threads, which Python would wait for on leaving."""

    def __init__(self, cast: Cast) -> None:
        self.cast = cast
        self._jobs: SimpleQueue[tuple[Cue, Future[list[Snapshot]]] | None] = SimpleQueue()
        self._abandoned = threading.Event()
        threading.Thread(target=self._work, daemon=True).start()

    def submit(self, cue: Cue) -> Future[list[Snapshot]]:
        result: Future[list[Snapshot]] = Future()
        self._jobs.put((cue, result))
        return result

    def abandon(self) -> None:
        self._abandoned.set()
        self._jobs.put(None)

    def _work(self) -> None:
        stage = None
        for cue, result in iter(self._jobs.get, None):
            try:
                stage = stage or Stage(self.cast)
                result.set_result(stage.play(cue, self._abandoned.is_set))
            except Exception as error:
                result.set_exception(error)
