from collections.abc import Callable
from typing import Any, final

from numpy.typing import NDArray

from fx.particles.pool import COLUMNS as COLUMNS
from fx.particles.pool import Pool
from fx.particles.record import ParticleImplementation

def make_pool(record: ParticleImplementation, code: str, capacity: int) -> Pool: ...

class ConvertedPool(Pool): ...

@final
class SlotPool(ConvertedPool):
    def __init__(
        self, code: str, dynamic: bool, capacity: int, interleaved: bool, ring: bool
    ) -> None: ...
    @property
    def nbytes(self) -> int: ...
    @property
    def structs(self) -> NDArray[Any]: ...
    @property
    def oldest(self) -> int: ...

@final
class ObjectPool(ConvertedPool):
    def __init__(
        self, code: str, dynamic: bool, capacity: int, make: Callable[..., Any]
    ) -> None: ...
    @property
    def objects(self) -> list[Any]: ...
