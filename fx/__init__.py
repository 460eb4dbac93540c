"""Blobs and particle systems in Python, numpy and Cython, behind one interface."""

from fx.blobs.field import Blobs
from fx.blobs.kernel import BlobKernel
from fx.core.effect import Effect
from fx.core.implementation import Implementation
from fx.goo.field import Goo
from fx.goo.kernel import GooKernel
from fx.particles.areas import Disc, Line, Points, Rectangle, Ring
from fx.particles.emitter import Emitter
from fx.particles.forces import Field, Turbulence
from fx.particles.kernels.numpy_kernel import ParticleKernel
from fx.particles.looks.look import Look
from fx.particles.system import Particles
from fx.particles.tiles import Tiles
from fx.registry import implementations, register
from fx.scenery import create, scenes

__all__ = [
    "BlobKernel",
    "Blobs",
    "Disc",
    "Effect",
    "Emitter",
    "Field",
    "Goo",
    "GooKernel",
    "Implementation",
    "Line",
    "Look",
    "ParticleKernel",
    "Particles",
    "Points",
    "Rectangle",
    "Ring",
    "Tiles",
    "Turbulence",
    "create",
    "implementations",
    "register",
    "scenes",
]
