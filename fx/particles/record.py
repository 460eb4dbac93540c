"""The record of a particle implementation, which also says how its particles are stored."""

from dataclasses import dataclass

from fx.core.implementation import Implementation


@dataclass(frozen=True, kw_only=True)
class ParticleImplementation(Implementation):
    code: str = "f"
    dynamic: bool = True
