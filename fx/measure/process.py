"""Start `worker.py` in a fresh process, and call functions in it."""

import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

WORKER = Path(__file__).with_name("worker.py")
#: Idle BLAS threads spin, and would take the CPU from what is timed.
QUIET = {"OPENBLAS_NUM_THREADS": "1", "PYGAME_HIDE_SUPPORT_PROMPT": "1"}


@dataclass(frozen=True, eq=False)
class Side:
    """The code that a worker runs. By default it is the fx that this Python has installed."""

    #: A folder that holds another fx, built.
    tree: Path | None = None
    plugins: Sequence[Path] = ()
    #: By module, a binary to load in its place.
    binaries: Mapping[str, Path] = field(default_factory=dict)
    python: str = sys.executable
    environment: Mapping[str, str] = field(default_factory=lambda: os.environ)


class WorkerError(Exception):
    """The code that a worker ran raised, crashed or hung."""

    def __init__(self, side: Side, reason: str) -> None:
        super().__init__(reason)
        self.side = side


class Worker:
    """A process that is limited to `cpus`, if any are given, and to `timeout` seconds a call."""

    def __init__(self, side: Side, cpus: Sequence[int] = (), timeout: float = 600) -> None:
        self.side, self._timeout = side, timeout
        self._printed = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115
        # With -S no .pth file runs, so an editable install cannot lend a tree its own modules.
        self._process = subprocess.Popen(
            [side.python, "-P", *["-S"] * bool(side.tree), WORKER],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._printed,
            env={**side.environment, **QUIET},
        )
        path = [side.tree, *filter(None, sys.path)] if side.tree else []
        self._setup: list[Any] = [path, cpus, side.binaries, side.plugins]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        with suppress(OSError):
            self._process.communicate()
        self._printed.close()

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def call(self, function: str, *arguments: Any) -> Any:
        """The value of "module:function". The first call also waits for fx to be imported."""
        if self._setup:
            self._ask("__main__:start", self._setup)
            self._setup = []
        return self._ask(function, arguments)

    def take_output(self) -> str:
        """What it has printed since the last call of this, tracebacks included."""
        self._printed.seek(0)
        text = self._printed.read().decode(errors="replace")
        self._printed.seek(0)
        self._printed.truncate()
        return text

    def _ask(self, function: str, arguments: Sequence[Any]) -> Any:
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        watchdog = threading.Timer(self._timeout, self._process.kill)
        watchdog.start()
        try:
            with suppress(OSError):
                requests.write(json.dumps([function, arguments], default=str).encode() + b"\n")
                requests.flush()
            line = answers.readline()
            if not line and watchdog.finished.wait(0.05):
                self._process.wait()
                raise WorkerError(self.side, f"it timed out after {self._timeout:g} s")
        finally:
            watchdog.cancel()
        if not line:
            raise WorkerError(self.side, f"its process crashed, with status {self._process.wait()}")
        answer = json.loads(line)
        if "error" in answer:
            raise WorkerError(self.side, answer["error"])
        return answer["value"]
