"""Runs inside asv before any command: names the machine, and lists what the suite is to race."""

import json
import os
import subprocess
from pathlib import Path

from asv.commands.compare import Compare
from asv.console import log
from asv.machine import Machine, MachineCollection
from asv.util import UserError

from fx import registry
from fx.race import memory, workloads
from fx.race.results import describe_machine

ROOT = Path(__file__).parent


def setup() -> None:
    name_machine()
    list_cases()
    status = ["git", "status", "--porcelain", "--", "fx", "setup.py"]
    if subprocess.run(status, cwd=ROOT, capture_output=True, check=False).stdout:
        log.warning("asv measures commits, not your uncommitted edits: `fx race` times those.")


def name_machine() -> None:
    """Spare a first run asv's questions, and leave other projects' machine file alone."""
    path = ROOT / ".asv" / "machine.json"
    path.parent.mkdir(exist_ok=True)
    MachineCollection.get_machine_file_path = staticmethod(lambda: str(path))
    machine = Machine.get_defaults() | describe_machine()
    machine["machine"] = os.environ.get("FX_MACHINE", machine["machine"])
    Machine.hardcoded_machine_name = machine["machine"]
    MachineCollection.save(machine["machine"], machine)
    if (ROOT / "reports" / "results" / machine["machine"]).is_dir():
        compare_on(machine["machine"])


def compare_on(name: str) -> None:
    """The stored results are another machine's, and `asv compare` would ask which is meant."""
    run = Compare.run
    Compare.run = lambda *args, machine=None, **rest: run(*args, machine=machine or name, **rest)


def list_cases() -> None:
    """asv picks parameters by position, so every commit must be offered the same lists."""
    listed = os.environ.get("FX_PLUGINS", "").split(os.pathsep)
    plugins = [Path(path).resolve() for path in listed if path]
    workloads.enter_peers()
    for plugin in plugins:
        try:
            registry.load_plugin(plugin)
        except ValueError as error:
            raise UserError(str(error)) from error
    cases = {
        effect: {
            "workloads": [load.name for load in workloads.SUITE if load.effect == effect],
            "impls": workloads.entrants(effect),
        }
        for effect in registry.CATALOGS
    }
    os.environ["FX_CASES"] = json.dumps(
        cases
        | {"moments": memory.MOMENTS, "stages": memory.STAGES, "plugins": list(map(str, plugins))}
    )
