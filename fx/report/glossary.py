"""The page's terms. Each is defined once, where a reader first needs it."""

TERMS = {
    "blobs": "glowing shapes that merge (metaballs). Each pixel adds up the pull of some moving "
    "points, called charges.",
    "particles": "dots that fly, fall, bounce and die.",
    "sprites": "particles drawn as small see-through pictures, such as flames and smoke.",
    "goo": "drops that run together like a liquid. Each reaches only the pixels near it.",
    "backend": "what the code is written in: pure Python, numpy, or Cython, which compiles to C.",
    "workload": "a scene, its size in pixels, and n: how many charges, particles or drops it has.",
    "warm": "frames timed back to back, so that the processor's caches hold what they need.",
    "cold": "frames timed as a game meets them: on a 32-bit Surface, with uneven time steps, and "
    "the caches emptied in between.",
    "fixed point": "whole numbers that stand for fractions, as cents stand for parts of a dollar.",
    "level": "a pixel's brightness before it is given a colour, from 0 to 255.",
    "exact": "the same picture as the formula gives, but for rounding: within 1 level, or for "
    "particles within a pixel.",
    "ladder": "a series of implementations, or rungs. Each makes one change to an earlier one, its "
    "parent, and is compared only with that.",
    "peer": "the same job done with another library: Numba, which compiles Python as it runs, or "
    "pygame itself.",
    "plain fill": "the time to set every pixel to one colour, which nothing that draws them all "
    "can beat.",
}


class Glossary:
    def __init__(self) -> None:
        self._unused = dict(TERMS)

    def define(self, *terms: str) -> dict[str, str]:
        """The meanings of those that have not been defined yet."""
        return {term: self._unused.pop(term) for term in terms if term in self._unused}
