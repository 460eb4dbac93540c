"""Scenes of goo."""

from fx.scenery.scene import Scene

SCENES: dict[str, Scene] = {}
