"""Runs the panes on a thread of its own, so that a slow pane cannot freeze the window."""

import threading
from concurrent.futures import Future
from queue import SimpleQueue

from fx.viewer.pane import Snapshot
from fx.viewer.runner import FrameInput, Runner, Setup


class Worker:
    """A daemon, unlike an executor's threads, which Python would wait for on leaving."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self._jobs: SimpleQueue[tuple[FrameInput, Future[list[Snapshot]]] | None] = SimpleQueue()
        self._abandoned = threading.Event()
        threading.Thread(target=self._work, daemon=True).start()

    def submit(self, frame_input: FrameInput) -> Future[list[Snapshot]]:
        result: Future[list[Snapshot]] = Future()
        self._jobs.put((frame_input, result))
        return result

    def abandon(self) -> None:
        self._abandoned.set()
        self._jobs.put(None)

    def _work(self) -> None:
        runner = None
        for frame_input, result in iter(self._jobs.get, None):
            try:
                runner = runner or Runner(self.setup)
                result.set_result(runner.run_frame(frame_input, self._abandoned.is_set))
            except Exception as error:
                result.set_exception(error)
