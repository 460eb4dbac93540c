"""A fresh process that times one tree's code."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

WORKER = Path(__file__).with_name("worker.py")
#: Idle BLAS threads spin, on the CPU that both sides share.
ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "PYGAME_HIDE_SUPPORT_PROMPT": "1"}


class SideError(Exception):
    """The code in `tree` raised, or crashed."""

    def __init__(self, tree: Path, reason: str) -> None:
        super().__init__(reason)
        self.tree = tree


class Side:
    def __init__(self, tree: Path, cpu: int | None) -> None:
        self.tree = tree
        # With -S no .pth file runs, so an editable install cannot lend a tree the other's modules.
        command = [sys.executable, "-S", "-P", str(WORKER), str(tree), *filter(None, sys.path)]
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | ENVIRONMENT,
        )
        if sys.platform == "linux" and cpu is not None:
            os.sched_setaffinity(self._process.pid, {cpu})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        with suppress(OSError):
            self._process.communicate()

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def start(self) -> None:
        """Wait until it has imported fx."""
        try:
            self.ask("start")
        except SideError as error:
            raise ValueError(f"cannot import fx from {self.tree}: {error}") from error

    def ask(self, method: str, **arguments: Any) -> Any:
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        with suppress(OSError):
            requests.write(json.dumps([method, arguments]).encode() + b"\n")
            requests.flush()
        line = answers.readline()
        if not line:
            raise SideError(self.tree, f"its process ended with status {self._process.wait()}")
        answer = json.loads(line)
        if "error" in answer:
            raise SideError(self.tree, answer["error"])
        return answer["value"]


def shared_cpu(turn: int) -> int | None:
    """Two sides on one CPU meet the same neighbours and the same clock speed."""
    if sys.platform != "linux":
        return None
    allowed = sorted(os.sched_getaffinity(0))
    return allowed[turn % len(allowed)]
