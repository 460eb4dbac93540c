"""One side of a comparison: a script that answers JSON requests, a line each.

Both sides run this same file, each with its own fx, so it keeps to what every version has. Its
arguments are the module search path.
"""

import gc
import importlib
import json
import os
import random
import sys
from time import perf_counter, process_time
from typing import Any


class Stopwatch:
    elapsed = computed = 0.0

    def start(self) -> None:
        importlib.import_module("fx")

    def open(
        self, scene: dict[str, Any], lead_in: float, blank: tuple[str, int], peer: bool
    ) -> int:
        """Start a scene, and return its version."""
        import numpy as np

        import fx

        if peer:
            importlib.import_module("fx.measure.peers")
        # A heap full of random holes, or one side could have the luckier addresses every time.
        self.padding = [bytearray(int(2 ** random.uniform(4, 17))) for _ in range(300)][::2]
        self.effect = fx.create(**scene, threads=1)
        self.frame = np.full(scene["size"][::-1], blank[1], blank[0])
        for _ in range(round(lead_in * 60)):
            self.effect.step(1 / 60)
        self.effect.draw(self.frame)
        scenes = getattr(sys.modules[fx.create.__module__], "SCENES", {})
        return getattr(scenes.get(scene["scene"]), "version", 1)

    def time(self, frames: int) -> float:
        """Seconds per frame."""
        step, draw, frame = self.effect.step, self.effect.draw, self.frame
        if frames > 1:
            draw(frame)  # The other side has had the cache since.
        gc.disable()
        pauses, start, cpu = _pauses(), perf_counter(), process_time()
        for _ in range(frames):
            step(1 / 60)
            draw(frame)
        cpu, seconds = process_time() - cpu, perf_counter() - start
        gc.enable()
        self.elapsed, self.computed = self.elapsed + seconds, self.computed + cpu
        # The CPU's clock leaves out other programs' turns, but would also hide a wait of our own.
        return (cpu if pauses is not None and pauses == _pauses() else seconds) / frames

    def totals(self) -> tuple[float, float]:
        """The seconds timed so far, and how many of them were spent on a CPU."""
        return self.elapsed, self.computed


def _pauses() -> int | None:
    """How often this process has given up the CPU by itself. Windows does not say."""
    if sys.platform == "win32":
        return None
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw


def serve() -> None:
    sys.path[:] = sys.argv[1:]
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # Whatever a kernel prints is no answer.
    stopwatch = Stopwatch()
    for line in sys.stdin:
        method, arguments = json.loads(line)
        try:
            answer = {"value": getattr(stopwatch, method)(**arguments)}
        except Exception as error:
            answer = {"error": f"{type(error).__name__}: {error}"}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    serve()
