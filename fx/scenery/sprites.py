"""Scenes of particles with looks."""

from fx.scenery.scene import Scene

SCENES: dict[str, Scene] = {}
