from fx.particles.kernels.words import WordKernel, Words
from fx.particles.physics import Forces

class Classic(WordKernel):
    rung: str
    def tick(self, forces: Forces) -> int: ...
    def plot(self, pixels: Words, colors: Words, left: int, top: int) -> None: ...
