from typing import Self, final

from fx.blobs.kernels.multilevel.workspace import Workspace
from fx.core.canvas import Canvas

@final
class Cells:
    def __new__(cls, workspace: Workspace) -> Self: ...
    @property
    def nbytes(self) -> int: ...
    def draw(self, canvas: Canvas, threads: int) -> None: ...

@final
class Band:
    def __new__(cls, workspace: Workspace, thread: int) -> Self: ...
    @property
    def nbytes(self) -> int: ...
