"""Every implementation of particles, by name."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from fx.core.cpu import load_kernels
from fx.particles.features import ALL_FEATURES
from fx.particles.kernels.ladder import records as ladder
from fx.particles.kernels.numpy_kernel import ParticleKernel
from fx.particles.kernels.python_kernel import PythonKernel
from fx.particles.kernels.sprites import records as sprites
from fx.particles.record import ParticleImplementation, PoolKind

KERNELS = Path(__file__).parents[1] / "kernels"
TWO_PASSES = "move all, then draw all"
ONE_PASS = "move and draw in one pass"
IN_BANDS = "move and draw in one pass, sorted into bands"
#: Number formats, by the type code that the array module and numpy share.
FORMATS = {"d": "float64", "f": "float32", "i": "16.16 fixed point"}
POOLS: dict[PoolKind, str] = {
    "static": "a pool taken once",
    "dynamic": "a pool that follows the live count",
}
FASTEST = "cython-fixed-dynamic"

TunedKernel = load_kernels("fx.particles.kernels.tuned.cython_kernel").CythonKernel
BACKENDS: dict[str, dict[str, Any]] = {
    "python": {"kernel": PythonKernel, "source": KERNELS / "python_kernel.py"},
    "numpy": {"kernel": ParticleKernel, "source": KERNELS / "numpy_kernel.py"},
    "cython": {
        "kernel": TunedKernel,
        "source": KERNELS / "tuned/points.pxd",
        "algorithm": IN_BANDS,
        "layout": "arrays",
    },
}
#: Each backend's four records hang from one, which has this parent and this change.
ROOTS = {
    "python-float-static": (
        "python-inline",
        "Keep each field in a typed array, instead of an object for each particle.",
    ),
    "numpy-float-static": (
        "python-float-static",
        "Work on whole arrays with numpy, in float32, instead of a particle at a time.",
    ),
    "cython-fixed-static": (
        "cython-prefetch",
        "Sort scattered particles into bands of the picture that fit in the cache, and draw those.",
    ),
}
#: The tuned kernel's switches, in the order that the ladder turns them on.
SWITCHES = {
    "vector_draw": ("cython-vector-move", "plain drawing, after a branch-free vector move"),
    "one_pass": ("cython-vector-draw", "vector loops to move, then to draw"),
    "prefetch": ("cython-one-pass", "moving and drawing in one pass"),
    "bands": ("cython-prefetch", "one pass, fetching pixels ahead"),
}
SWITCH_CHANGES = [
    "Move several particles at once with no branch, and go back only for the few that met a wall.",
    "Find several particles' pixels at once, and store the unseen ones aside instead of testing.",
    "Draw each particle just after moving it, so that arithmetic fills the waits for memory.",
    "Ask for each pixel's memory a little before writing it, in a picture too large for the cache.",
]


def _whole(backend: str, code: str, pool: PoolKind, **facts: Any) -> ParticleImplementation:
    """A record of one of the three kernels that can do everything."""
    summary = f"{FORMATS[code]}, in {POOLS[pool]}"
    usual: dict[str, Any] = {"algorithm": TWO_PASSES, "summary": summary}
    return ParticleImplementation(
        **usual | BACKENDS[backend] | facts,
        backend=backend,
        code=code,
        pool=pool,
        features=ALL_FEATURES,
        refines=True,
        painter=sprites.PAINTERS[backend],
    )


def _descent(backend: str, numbers: str, pool: str) -> dict[str, Any]:
    """The parent, the change and the idea of a record named by these three."""
    if pool == "dynamic":
        change = "Let the pool grow and shrink with the number of live particles."
        return {"parent": f"{backend}-{numbers}-static", "change": change, "idea": "dynamic pool"}
    if (name := f"{backend}-{numbers}-{pool}") in ROOTS:
        return dict(zip(("parent", "change"), ROOTS[name], strict=True))
    if numbers == "fixed":
        change = "Compute in 16.16 fixed point instead of floating point."
        return {"parent": f"{backend}-float-static", "change": change, "idea": "fixed point"}
    change = "Go back from fixed point to float32."
    return {"parent": f"{backend}-fixed-static", "change": change}


def _named_by_format_and_pool() -> Iterator[ParticleImplementation]:
    for backend, numbers, pool in product(BACKENDS, ("float", "fixed"), POOLS):
        code = "i" if numbers == "fixed" else "d" if backend == "python" else "f"
        descent = _descent(backend, numbers, pool)
        yield _whole(backend, code, pool, name=f"{backend}-{numbers}-{pool}", **descent)


def _switch_rungs() -> Iterator[ParticleImplementation]:
    """Each has its switch off, and all the later ones."""
    parent, switches = "cython-plain-fixed", list(SWITCHES)
    for rung, ((name, summary), change) in enumerate(
        zip(SWITCHES.values(), SWITCH_CHANGES, strict=True)
    ):
        off = dict.fromkeys(switches[rung:], False)
        yield _whole(
            "cython",
            "i",
            "static",
            name=name,
            summary=summary,
            kernel=partial(TunedKernel, **off),
            source=KERNELS / "tuned" / ("points.pxd" if rung else "motion.pxd"),
            algorithm=TWO_PASSES if "one_pass" in off else ONE_PASS,
            parent=parent,
            change=change,
        )
        parent = name


CATALOG = {
    record.name: record
    for record in [*_named_by_format_and_pool(), *ladder.RECORDS, *_switch_rungs()]
}
CATALOG |= {record.name: record for record in sprites.records(CATALOG)}
#: The float64 result that implementations are held to. It is not in the race.
REFERENCE = replace(
    CATALOG["numpy-float-dynamic"],
    name="reference",
    code="d",
    painter=sprites.PAINTERS["reference"],
)
#: The one whose frames every other fixed-point implementation must match bit for bit.
FIXED_REFERENCE = "numpy-fixed-dynamic"
