"""asv's front end to fx.measure."""

import runpy
import sys
from pathlib import Path

# asv imports this package with some commit's fx, which is to be measured by this checkout's code.
_worker = runpy.run_path(str(Path(__file__).parents[1] / "fx" / "measure" / "worker.py"))
sys.meta_path.insert(0, _worker["Overlay"]({}))
