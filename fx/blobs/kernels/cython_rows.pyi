from typing import final

from typing_extensions import disjoint_base

from fx.blobs.charges import Charges
from fx.core.canvas import Canvas
from fx.core.team import Team

@disjoint_base
class Direct:
    def __init__(self, charges: Charges, team: Team, stride: int = 1) -> None: ...
    @property
    def nbytes(self) -> int: ...
    def draw(self, canvas: Canvas) -> None: ...

@final
class Table(Direct): ...

@disjoint_base
class Runs(Direct): ...

@final
class Mirrored(Runs): ...

@final
class Fixed(Runs): ...
