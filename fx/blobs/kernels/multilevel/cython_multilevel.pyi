from typing import Self, final

from fx.blobs.charges import Charges
from fx.blobs.kernels.multilevel.plan import Plan
from fx.core.canvas import Canvas
from fx.core.team import Team

@final
class Multilevel:
    def __new__(cls, charges: Charges, team: Team) -> Self: ...
    @property
    def nbytes(self) -> int: ...
    @property
    def plan(self) -> Plan: ...
    def draw(self, canvas: Canvas) -> None: ...
