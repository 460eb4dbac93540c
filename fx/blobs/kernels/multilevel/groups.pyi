from typing import Self, final

from fx.blobs.charges import Charges

@final
class Groups:
    def __new__(cls, charges: Charges) -> Self: ...
    @property
    def nbytes(self) -> int: ...
