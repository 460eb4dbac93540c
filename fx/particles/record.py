"""The record of a particle implementation, which also says how its particles are stored."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from fx.core.implementation import Implementation

PoolKind = Literal["static", "dynamic", "ring"]
Layout = Literal["rows", "arrays", "structs", "objects"]


@dataclass(frozen=True, kw_only=True)
class ParticleImplementation(Implementation):
    #: The number format, by numpy's type code: "d", "f", or "i" for 16.16 fixed point.
    code: str = "f"
    #: When memory is taken and slots are reused, and how they lie in it. See make_pool.
    pool: PoolKind = "dynamic"
    layout: Layout = "rows"
    #: Whether its kernel takes the finer numbers that keep a high tick rate accurate.
    refines: bool = False
    #: Makes what draws its looks, from a ThreadLimit.
    painter: Callable[..., Any] | None = field(default=None, repr=False)

    @property
    def dynamic(self) -> bool:
        return self.pool == "dynamic"
