from typing import Self, final

from fx.blobs.charges import Charges

@final
class Radii:
    def __new__(cls, charges: Charges, grids: int) -> Self: ...
    @property
    def nbytes(self) -> int: ...
