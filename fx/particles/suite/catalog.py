"""Every implementation of particles, by name."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from fx.core.cpu import load_kernels
from fx.particles.features import ALL_FEATURES
from fx.particles.kernels.ladder import records as ladder
from fx.particles.kernels.numpy_kernel import ParticleKernel
from fx.particles.kernels.python_kernel import PythonKernel
from fx.particles.kernels.sprites import records as sprites
from fx.particles.record import ParticleImplementation, PoolKind

KERNELS = Path(__file__).parents[1] / "kernels"
ENGINE, TUNED = "fx/particles/engine", "fx/particles/kernels/tuned"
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
#: What "auto" runs while a level is too wide for fixed point.
FASTEST_WIDE = "cython-float-dynamic"

TunedKernel = load_kernels("fx.particles.kernels.tuned.cython_kernel").CythonKernel
BACKENDS: dict[str, dict[str, Any]] = {
    "python": {"kernel": PythonKernel, "source": KERNELS / "python_kernel.py"},
    "numpy": {"kernel": ParticleKernel, "source": KERNELS / "numpy_kernel.py"},
    "cython": {
        "kernel": TunedKernel,
        "source": KERNELS / "tuned/cython_kernel.pyx",
        "algorithm": IN_BANDS,
        "layout": "arrays",
    },
}
#: The functions in which each backend's number formats differ.
BY_FORMAT = {
    "python": ("PythonKernel.tick",),
    "numpy": ("ParticleKernel.tick", "ParticleKernel.whole"),
    "cython": (f"{ENGINE}/motion.pxd:accelerated", f"{ENGINE}/broad_phase.pxd:whole_pixel"),
}
#: Each backend's four records hang from one, which has this parent and this change.
ROOTS = {
    "python-float-static": (
        "python-inline",
        "Keep each field in a typed array, instead of an object for each particle.",
        (),
    ),
    "numpy-float-static": (
        "python-float-static",
        "Work on whole arrays with numpy, in float32, instead of a particle at a time.",
        (),
    ),
    "cython-fixed-static": (
        "cython-prefetch",
        "Sort scattered particles into bands, each a part of the picture that fits in the cache.",
        ("CythonKernel.sweep_in_bands", f"{TUNED}/bands.pxd:append"),
    ),
}


class Switch(NamedTuple):
    """A switch of the tuned kernel, and the last rung that has it off."""

    argument: str
    name: str
    summary: str
    change: str
    chooses: tuple[str, ...]


#: In the order that the ladder turns them on.
SWITCHES = [
    Switch(
        "vector_draw",
        "cython-vector-move",
        "plain drawing, after a branch-free vector move",
        "Move several particles at once, with no branch, and go back for the few that met a wall.",
        (f"{ENGINE}/motion.pxd:move_columns", f"{ENGINE}/motion.pxd:tick_block"),
    ),
    Switch(
        "no_copy",
        "cython-vector-draw",
        "vector loops to move, then to draw",
        "Find several particles' pixels at once, and store the unseen aside instead of testing.",
        (f"{TUNED}/points.pxd:locate", f"{TUNED}/points.pxd:store_points"),
    ),
    Switch(
        "fused",
        "cython-no-copy",
        "drawn between ticks straight from the pool",
        "Extrapolate each particle as it is drawn, instead of copying the pool between ticks.",
        (f"{TUNED}/one_pass.pxd:mark_columns", f"{ENGINE}/motion.pxd:moved_so_far"),
    ),
    Switch(
        "prefetch",
        "cython-one-pass",
        "moving and drawing in one pass",
        "Draw each particle just after moving it, so that arithmetic fills the waits for memory.",
        (f"{TUNED}/one_pass.pxd:mark_columns", f"{TUNED}/one_pass.pxd:run_groups"),
    ),
    Switch(
        "bands",
        "cython-prefetch",
        "one pass, fetching pixels ahead",
        "Ask for each pixel's memory ahead of time, in a picture too large for the cache.",
        (f"{TUNED}/one_pass.pxd:draw_next", f"{TUNED}/one_pass.pxd:fetch_columns"),
    ),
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
        chooses = tuple(
            f"fx/particles/pool.pyx:Pool.{name}" for name in ("reserve", "count_deaths")
        )
        parent = f"{backend}-{numbers}-static"
        return {"parent": parent, "change": change, "idea": "dynamic pool", "chooses": chooses}
    if (name := f"{backend}-{numbers}-{pool}") in ROOTS:
        return dict(zip(("parent", "change", "chooses"), ROOTS[name], strict=True))
    switch: dict[str, Any] = {"chooses": BY_FORMAT[backend]}
    if numbers == "fixed":
        change = "Compute in 16.16 fixed point instead of floating point."
        return switch | {
            "parent": f"{backend}-float-static",
            "change": change,
            "idea": "fixed point",
        }
    change = "Go back from fixed point to float32, and so do without the integer bounce."
    return switch | {"parent": f"{backend}-fixed-static", "change": change}


def _named_by_format_and_pool() -> Iterator[ParticleImplementation]:
    for backend, numbers, pool in product(BACKENDS, ("float", "fixed"), POOLS):
        code = "i" if numbers == "fixed" else "d" if backend == "python" else "f"
        descent = _descent(backend, numbers, pool)
        yield _whole(backend, code, pool, name=f"{backend}-{numbers}-{pool}", **descent)


def _switch_rungs() -> Iterator[ParticleImplementation]:
    """Each has its switch off, and all the later ones."""
    parent = "cython-plain-fixed"
    for rung, switch in enumerate(SWITCHES):
        off = {later.argument: False for later in SWITCHES[rung:]}
        yield _whole(
            "cython",
            "i",
            "static",
            name=switch.name,
            summary=switch.summary,
            kernel=partial(TunedKernel, **off),
            algorithm=TWO_PASSES if "fused" in off else ONE_PASS,
            parent=parent,
            change=switch.change,
            chooses=switch.chooses,
        )
        parent = switch.name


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
