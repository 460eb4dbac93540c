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

HERE, FOLDER = Path(__file__).parent, "fx/particles/kernels/sprites"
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
#: Of the tuned painter. `auto` has them all on but the last.
SWITCHES = ("folded", "prefetch", "compact", "unsplit", "late-tint", "sampled")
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

    switches_on: dict[str, set[str]] = {"bands": set()}

    def tuned(name: str, parent: str, source: str, **facts: Any) -> ParticleImplementation:
        """The tuned painter with the switch of this name on, and those of its ancestors."""
        on = switches_on[name] = {name, *switches_on[parent]}
        switches = {switch.replace("-", "_"): switch in on for switch in SWITCHES}
        return rung(
            "cython",
            f"cython-sprites-{name}",
            source,
            painter=partial(_tuned.TunedSprites, **switches),
            algorithm=IN_BANDS,
            parent=f"cython-sprites-{parent}",
            **facts,
        )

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
        tuned(
            "runs",
            "bands",
            "runs.pxd",
            summary="sprites in bands, as runs of one length",
            change="Cut each frame into runs of one length, in the tuned painter.",
            chooses=("blend_runs", "blend_form"),
        ),
        tuned(
            "folded",
            "runs",
            "runs.pxd",
            summary="runs, with the colour folded into the rounding",
            change="Fold the colour into the rounding constant, once for each frame.",
            chooses=("blend_bytes",),
        ),
        tuned(
            "prefetch",
            "folded",
            "fetching.pxd",
            summary="folded runs, fetching ahead",
            change="Ask for pixels before they are needed, for the next sprite and the next band.",
            chooses=(f"{FOLDER}/runs.pxd:blend_runs", "fetch_share", "fetch_head"),
        ),
        tuned(
            "compact",
            "prefetch",
            "runs.pxd",
            summary="folded runs, or only colours if a look has many frames",
            change="Store only colours for a look of many frames, in a third of the bytes.",
            chooses=("blend_colors", f"{FOLDER}/caching.pxd:form_for"),
        ),
        tuned(
            "unsplit",
            "compact",
            "sorting.pxd",
            summary="added sprites, each drawn whole with its first band",
            change="Draw added sprites whole, since light adds up the same in any order.",
            chooses=("list_batch", "end_unsplit"),
            needs=frozenset({"looks", "add"}),
        ),
        tuned(
            "late-tint",
            "compact",
            "caching.pxd",
            summary="frames that leave the tint until they are blended",
            change="Tint while blending, so that one frame serves for every age.",
            chooses=("form_for", f"{FOLDER}/runs.pxd:blend_colors"),
            needs=frozenset({"looks", "varied"}),
        ),
        tuned(
            "sampled",
            "late-tint",
            "caching.pxd",
            summary="no frames: every sprite sampled from its image",
            change="Sample each sprite straight from its image, and keep no frames.",
            chooses=("new_frame", "blend_sampled"),
            needs=frozenset({"looks", "varied"}),
        ),
    ]
