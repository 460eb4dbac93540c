from typing import Self, final

from fx.core.palette import ARGB as ARGB
from fx.core.palette import Palette, Shifts

@final
class Canvas:
    def __new__(
        cls,
        target: object,
        size: tuple[int, int],
        palette: Palette,
        planes: int = 0,
        blended: bool = False,
    ) -> Self: ...
    @property
    def shifts(self) -> Shifts | None: ...
    @property
    def indexed(self) -> bool: ...
    @property
    def colors(self) -> bytes: ...
    @property
    def rect(self) -> tuple[int, int, int, int]: ...
    @property
    def is_large_and_transposed(self) -> bool: ...
    def close(self) -> None: ...
    def __buffer__(self, flags: int, /) -> memoryview: ...
