"""Measurements from one machine at one time, and the file that `fx race --json` keeps them in."""

import hashlib
import os
import platform
import re
import sys
from collections.abc import Callable
from datetime import datetime
from typing import Annotated, Literal

import cpuinfo
from msgspec import Meta, Struct, json

from fx.core.cpu import build_info

Amount = Annotated[float, Meta(ge=0, le=sys.float_info.max)]

#: Told what is starting now, and how many steps are done of how many.
type Progress = Callable[[str, int, int], None]

#: A machine was busy if timed code spent more than this share of its time waiting for a CPU.
BUSY_BEYOND = 0.05


class Measurement(Struct, frozen=True, omit_defaults=True):
    """`value` is a median where there are quartiles. With no value and no failure, it is n/a."""

    metric: str
    workload: str
    impl: str
    value: Amount | None = None
    q1: Amount | None = None
    q3: Amount | None = None
    failure: str | None = None
    #: Each process's own median, where several took part.
    samples: tuple[Amount, ...] | None = None
    #: The version of the asv benchmark that took it.
    method: str | None = None
    #: Where runs have been merged, the label of the older run that it came from.
    origin: str | None = None

    @property
    def case(self) -> tuple[str, str, str]:
        return self.metric, self.workload, self.impl


class Entrant(Struct, frozen=True, kw_only=True):
    """An implementation's record, as it was when it was measured."""

    name: str
    backend: str
    algorithm: str
    summary: str = ""
    parent: str | None = None
    change: str | None = None
    idea: str | None = None
    chooses: tuple[str, ...] = ()
    exact: bool = True
    needs: frozenset[str] = frozenset()
    #: The kernel's class or function, and the keywords that it is given.
    kernel: str = ""
    switches: dict[str, str] = {}
    #: The file that holds its loop, from "fx/" on unless it is a plugin, and a hash of its text.
    source: str
    digest: str
    plugin: bool = False


class Commit(Struct, frozen=True):
    hash: str
    subject: str = ""


class Session(Struct, kw_only=True):
    """When and where something was timed."""

    date: datetime
    machine: dict[str, str]
    #: The share of the timed stretches that was spent waiting for a CPU.
    waiting: Amount | None = None

    @property
    def busy(self) -> bool:
        return (self.waiting or 0) > BUSY_BEYOND

    def to_json(self, indent: int = 1) -> bytes:
        return json.format(json.encode(self, enc_hook=float), indent=indent)  # numpy's numbers


class Run(Session, kw_only=True):
    format: Literal["fx-race"] = "fx-race"
    version: Literal[1] = 1
    commit: str | None = None
    subject: str | None = None
    #: The commits between the run before and this one, oldest first.
    skipped: list[Commit] = []
    threads: int = 1
    #: Whether it is the whole asv suite, so that what it lacks is no longer raced.
    complete: bool = False
    measurements: list[Measurement]
    #: By scene. One that is missing is at version 1.
    versions: dict[str, int] = {}
    #: By effect, then by name.
    entrants: dict[str, dict[str, Entrant]] = {}
    #: The entrants' source files, by path.
    sources: dict[str, str] = {}

    @property
    def label(self) -> str:
        return self.commit[:8] if self.commit else f"{self.date:%Y-%m-%d %H:%M:%S}"

    def version_of(self, workload: str) -> int:
        return self.versions.get(workload.partition(" ")[0], 1)


Verdict = Literal["faster", "slower", "no change", "failed"]


class Case(Struct, frozen=True, omit_defaults=True):
    """With no verdict it was not compared, and `note` says why."""

    workload: str
    impl: str
    verdict: Verdict | None = None
    note: str | None = None
    #: Seconds per frame at the commit, and in the working tree.
    before: Amount | None = None
    after: Amount | None = None
    #: After over before, and its confidence interval.
    ratio: Amount | None = None
    low: Amount | None = None
    high: Amount | None = None
    #: How many pairs of processes were timed.
    pairs: int = 0


class Comparison(Session, kw_only=True):
    format: Literal["fx-compare"] = "fx-compare"
    version: Literal[1] = 1
    base: Commit
    #: The commit that the working tree is on, and whether fx has been edited since.
    head: Commit
    dirty: bool
    #: The chance that all the intervals hold at once.
    confidence: Amount
    cases: list[Case]


def _cpu_name() -> str:
    if sys.platform == "win32":  # There py-cpuinfo runs several programs, and can hang.
        import winreg

        place = r"HARDWARE\DESCRIPTION\System\CentralProcessor\0"
        with winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, place) as key:
            return str(winreg.QueryValueEx(key, "ProcessorNameString")[0]).strip()
    return str(cpuinfo.get_cpu_info().get("brand_raw", ""))


def describe_machine() -> dict[str, str]:
    """Under the keys that asv uses. The name is the CPU's, with a tag for this host."""
    cpu = _cpu_name() or platform.machine()
    words = re.findall(r"[a-z0-9]+", re.sub(r"\(\w+\)|@.*", "", cpu.lower()))
    host = hashlib.sha256(platform.node().encode()).hexdigest()[:4]
    return {
        "machine": "-".join([*words, host]),
        "cpu": cpu,
        "num_cpu": str(os.cpu_count()),
        "arch": platform.machine(),
        "os": platform.system(),
        **build_info(),
    }
