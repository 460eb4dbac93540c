"""One process of a run: it measures many cases, and tells asv_plugin.py of each as it goes."""

import json
import sys
from pathlib import Path
from time import perf_counter

import numpy as np
from asv_runner._aux import set_cpu_affinity_from_params
from msgspec import to_builtins

from fx.core.cpu import build_info
from fx.measure import failures, fingerprint

from . import plan

#: glibc asks the system afresh for each large array, until it has seen one as large freed.
WARM_HEAP_BYTES = 30 << 20


def main(request_file):
    request = json.loads(Path(request_file).read_text("utf-8"))

    def tell(event, value):
        print(f"\n{request['mark']}{json.dumps([event, value])}", flush=True)

    set_cpu_affinity_from_params(request)
    np.empty(WARM_HEAP_BYTES, np.uint8)  # Or numpy's times would depend on what ran before.
    wanted = set(map(tuple, request["cells"]))
    chosen = [(job, [c.key for c in job.cells if c.key in wanted]) for job in plan.jobs()]
    is_complete = all(len(keys) == len(job.cells) for job, keys in chosen)
    chosen = [(job, keys) for job, keys in chosen if keys]
    about = fingerprint.describe(job.entrant for job, _ in chosen if job.entrant)
    tell("about", to_builtins(about) | {"machine": build_info(), "complete": is_complete})
    tell("planned", [key for _, keys in chosen for key in keys])
    for job, keys in chosen:
        tell("began", keys)
        start = perf_counter()
        try:
            values = {cell.key: value for cell, value in job.run(request["judged"]).items()}
            tell("found", [[values[key] for key in keys], perf_counter() - start])
        except failures.ANY as error:
            tell("failed", failures.explain(error))
    tell("ended", [plan.WAITING.elapsed, plan.WAITING.computed])


if __name__ == "__main__":
    main(sys.argv[1])
