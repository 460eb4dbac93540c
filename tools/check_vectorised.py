"""Fail unless GCC vectorises every loop marked `# vectorised`, on both Arm and x86-64.

For `make vectorised`, after a build. It compiles that build's C again for the other kind of CPU.
"""

import platform
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from Cython.Build.Dependencies import DistutilsInfo

from fx.build import extensions, outline, remarks
from fx.build.findings import Finding, findings_in
from fx.core.cpu import build_info

MARKER = "# vectorised"
ROOT = Path(__file__).parents[1].resolve()
COMPILERS = {"aarch64": "aarch64-linux-gnu-gcc", "x86_64": "x86_64-linux-gnu-gcc"}

type Place = tuple[Path, int]


def marked_loops() -> set[Place]:
    files = [path for suffix in ("pyx", "pxd", "pxi") for path in ROOT.glob(f"fx/**/*.{suffix}")]
    statements = [statement for path in files for statement in outline.read(path)]
    return {(each.path, each.lines.start) for each in statements if each.comment.startswith(MARKER)}


def as_built(source: Path, twin: bool = False) -> list[Finding]:
    name = source.stem + extensions.AVX2_SUFFIX * twin + sysconfig.get_config_var("EXT_SUFFIX")
    return findings_in(remarks.load(source.with_name(name)), source)


def compiled_for(cpu: str, source: Path) -> list[Finding]:
    twin = cpu == "x86_64" and extensions.has_twin(source.relative_to(ROOT))
    usual_build = not any(word in " ".join(build_info().values()) for word in ("lang", "PLAIN_C"))
    if cpu == platform.machine() and usual_build:
        return as_built(source, twin)
    c_file = extensions.GENERATED / source.relative_to(ROOT).with_suffix(".c")
    headers = [sysconfig.get_path("include"), np.get_include(), next(ROOT.glob("build/temp.*"))]
    flags = [
        *extensions.GNU_FLAGS,
        *extensions.AVX2_FLAGS * twin,
        *DistutilsInfo(source.read_text("utf-8")).values.get("extra_compile_args", []),
        *remarks.GCC_FLAGS,
        *(f"-I{folder}" for folder in headers),
    ]
    with tempfile.TemporaryDirectory() as folder:
        command = [COMPILERS[cpu], "-fPIC", "-fopenmp", "-DNDEBUG", *flags, "-c", c_file]
        done = subprocess.run(
            [*command, "-o", Path(folder, "module.o")], cwd=ROOT, capture_output=True, text=True
        )
    if done.returncode:
        sys.exit(f"{source.name} does not compile for {cpu}:\n{done.stderr}")
    return findings_in(remarks.gather(ROOT / c_file, done.stderr), source)


def faults(marked: set[Place], findings: list[Finding]) -> list[tuple[Place, str]]:
    found = [each for each in findings if (each.path, each.line) in marked]
    missed = {(f.path, f.line): f.text for f in found if f.kind == "not vectorised"}
    absent = marked - {(f.path, f.line) for f in found if f.kind == "vectorised"}
    gone = "no vector loop is left of it: it is unused, unrolled, or not innermost"
    return sorted((dict.fromkeys(absent, gone) | missed).items())


def main(words: list[str]) -> None:
    """Check the files whose paths hold one of these words, or else all."""
    if missing := [name for name in COMPILERS.values() if not shutil.which(name)]:
        sys.exit(f"{missing[0]} is not on PATH: see docs/building.md")
    marked = {at for at in marked_loops() if any(word in str(at[0]) for word in words or [""])}
    # The largest first, so that no core is left compiling one alone at the end.
    sources = sorted(ROOT.glob("fx/**/*.pyx"), key=lambda path: -path.stat().st_size)
    users = [each for each in sources if marked & {(f.path, f.line) for f in as_built(each)}]
    twins = [each for each in users if extensions.has_twin(each.relative_to(ROOT))]
    in_twins = {(f.path, f.line) for each in twins for f in as_built(each)}
    failures = []
    for cpu in COMPILERS:
        with ThreadPoolExecutor(extensions.JOBS) as pool:
            modules = pool.map(compiled_for, [cpu] * len(users), users)
        # Without AVX2, x86-64 cannot floor or widen a vector, so a kernel's loop counts only there.
        findings = [
            each
            for source, module in zip(users, modules, strict=True)
            for each in module
            if cpu != "x86_64" or source in twins or (each.path, each.line) not in in_twins
        ]
        for (path, line), text in faults(marked, findings):
            failures.append(f"{path.relative_to(ROOT)}:{line}  on {cpu}, {text}")
    if failures or not marked:
        sys.exit("\n".join(failures) or f"no loop is marked `{MARKER}`")
    print(f"All {len(marked)} marked loops are vectorised on {' and '.join(COMPILERS)}.")


if __name__ == "__main__":
    main(sys.argv[1:])
