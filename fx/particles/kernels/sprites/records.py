"""The sprite painters, and the rungs that race them."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from fx.core.cpu import load_kernels
from fx.particles.kernels.sprites.ladder.rung1_python import PythonSprites
from fx.particles.kernels.sprites.ladder.rung2_numpy import NumpySprites
from fx.particles.kernels.sprites.reference import ReferenceSprites
from fx.particles.looks.painter import PainterFactory
from fx.particles.record import ParticleImplementation

HERE = Path(__file__).parent
_compiled, _bands, _tuned = (
    load_kernels(f"{__package__}.{name}")
    for name in ("ladder.rung3_compiled", "ladder.rung4_bands", "tuned")
)

#: What each backend draws its looks with.
PAINTERS: dict[str, PainterFactory] = {
    "python": PythonSprites,
    "numpy": NumpySprites,
    "cython": _tuned.TunedSprites,
    "reference": ReferenceSprites,
}
#: A rung moves its particles as this does, so that a backend's rungs differ only in drawing.
MOVERS = {
    "python": "python-float-dynamic",
    "numpy": "numpy-float-dynamic",
    "cython": "cython-fixed-dynamic",
}
IN_ORDER, IN_BANDS = "sprites in order", "sprites in bands"


def records(catalog: Mapping[str, ParticleImplementation]) -> list[ParticleImplementation]:
    def rung(backend: str, name: str, source: str, **facts: Any) -> ParticleImplementation:
        usual: dict[str, Any] = {
            "needs": frozenset({"looks"}),
            "source": HERE / source,
            "idea": None,
            "chooses": (),
        }
        return replace(catalog[MOVERS[backend]], name=name, **usual | facts)

    return [
        rung(
            "python",
            "python-sprites",
            "ladder/rung1_python.py",
            painter=PythonSprites,
            summary="sprites, a row of bytes at a time",
            algorithm=IN_ORDER,
            parent=None,
            change=None,
        ),
        rung(
            "numpy",
            "numpy-sprites",
            "ladder/rung2_numpy.py",
            painter=NumpySprites,
            summary="sprites, a slice each",
            algorithm=IN_ORDER,
            parent="python-sprites",
            change="Blend each sprite with a few calls to numpy.",
        ),
        rung(
            "cython",
            "cython-sprites",
            "ladder/rung3_compiled.pyx",
            painter=_compiled.CompiledSprites,
            summary="sprites, a row of bytes at a time",
            algorithm=IN_ORDER,
            parent="python-sprites",
            change="Compile it.",
            idea="compiling",
        ),
        rung(
            "cython",
            "cython-sprites-bands",
            "ladder/rung4_bands.pyx",
            painter=_bands.BandedSprites,
            summary="sprites, sorted into bands of rows",
            algorithm=IN_BANDS,
            parent="cython-sprites",
            change="Finish one band of the picture at a time, so that it stays in the cache.",
        ),
        rung(
            "cython",
            "cython-sprites-runs",
            "runs.pxd",
            painter=partial(_tuned.TunedSprites, folded=False, prefetching=False),
            summary="sprites in bands, as runs of one length",
            algorithm=IN_BANDS,
            parent="cython-sprites-bands",
            change="Move to the tuned painter, which cuts frames into runs of one length.",
        ),
        rung(
            "cython",
            "cython-sprites-folded",
            "runs.pxd",
            painter=partial(_tuned.TunedSprites, folded=True, prefetching=False),
            summary="runs, with the colour folded into the rounding",
            algorithm=IN_BANDS,
            parent="cython-sprites-runs",
            change="Add the colour to the rounding constant when baking, not for every pixel.",
        ),
        rung(
            "cython",
            "cython-sprites-prefetch",
            "fetching.pxd",
            painter=partial(_tuned.TunedSprites, folded=True, prefetching=True),
            summary="folded runs, fetching ahead: the painter of auto",
            algorithm=IN_BANDS,
            parent="cython-sprites-folded",
            change="Ask for pixels before they are needed: those of the next sprite and band.",
        ),
    ]
