"""The implementations in this folder."""

from fx.particles.record import ParticleImplementation

RECORDS: list[ParticleImplementation] = []
