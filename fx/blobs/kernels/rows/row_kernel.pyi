from typing_extensions import disjoint_base

from fx.blobs.charges import Charges
from fx.core.canvas import Canvas
from fx.core.threads import ThreadLimit

@disjoint_base
class RowKernel:
    def __init__(self, charges: Charges, thread_limit: ThreadLimit, stride: int = 1) -> None: ...
    @property
    def nbytes(self) -> int: ...
    def draw(self, canvas: Canvas) -> None: ...
