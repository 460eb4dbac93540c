from typing import Self, final

from fx.blobs.charges import Charges
from fx.machine import Team
from fx.target import Canvas

@final
class Multilevel:
    def __new__(cls, charges: Charges, team: Team) -> Self: ...
    @property
    def nbytes(self) -> int: ...
    def draw(self, canvas: Canvas) -> None: ...
