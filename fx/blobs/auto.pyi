from typing import Self, final

from fx.blobs.charges import Charges
from fx.core.canvas import Canvas
from fx.core.threads import ThreadLimit

@final
class Auto:
    def __new__(cls, charges: Charges, thread_limit: ThreadLimit) -> Self: ...
    @property
    def name(self) -> str: ...
    @property
    def nbytes(self) -> int: ...
    def draw(self, canvas: Canvas) -> None: ...
