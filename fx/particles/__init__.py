"""Particle systems: explosions, blood, rain and fountains."""
