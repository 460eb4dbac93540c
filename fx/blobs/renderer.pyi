from typing import Any, Self, final

from fx.blobs.charges import Charges
from fx.core import arguments
from fx.core.effect import Target
from fx.core.implementation import Implementation
from fx.core.palette import Palette
from fx.core.threads import ThreadLimit

@final
class Renderer:
    kernel: Any
    def __new__(
        cls, charges: Charges, thread_limit: ThreadLimit, record: Implementation | None
    ) -> Self: ...
    @property
    def name(self) -> str: ...
    @property
    def nbytes(self) -> int: ...
    def draw(
        self, target: Target, palette: Palette, offset: arguments.Pair, zoom: float
    ) -> None: ...
