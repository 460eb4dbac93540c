"""What `fx compare` found, and the file that `--json` keeps it in."""

from typing import Literal

from msgspec import Struct

from fx.race.results import Amount, Commit, Session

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
