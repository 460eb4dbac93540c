from typing import Self, final

from fx.blobs.kernels.multilevel.plan import Plan

@final
class Workspace:
    def __new__(cls, plan: Plan, threads: int) -> Self: ...
    @property
    def nbytes(self) -> int: ...
