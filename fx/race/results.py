"""Measurements from one machine at one time, and the file that `fx race --json` keeps them in."""

import hashlib
import os
import platform
import re
from datetime import datetime
from typing import Annotated, Literal

import cpuinfo
from pydantic import BaseModel, Field

from fx.core.cpu import build_info

Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Measurement(BaseModel, frozen=True):
    """`value` is a median where there are quartiles. With no value and no failure, it is n/a."""

    metric: str
    workload: str
    impl: str
    value: Amount | None = None
    q1: Amount | None = None
    q3: Amount | None = None
    failure: str | None = None


class Run(BaseModel):
    format: Literal["fx-race"] = "fx-race"
    version: Literal[1] = 1
    date: datetime
    machine: dict[str, str]
    commit: str | None = None
    subject: str | None = None
    threads: int = 1
    measurements: list[Measurement]


def describe_machine() -> dict[str, str]:
    """Under the keys that asv uses. The name is the CPU's, with a tag for this host."""
    cpu = cpuinfo.get_cpu_info().get("brand_raw") or platform.machine()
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
