"""In a checkout, keep the binaries as new as the Cython that they are made from."""

import sysconfig
from collections.abc import Callable
from pathlib import Path

from fx.build.process import run_python, sources_of

ROOT = Path(__file__).parents[2]


def rebuild(root: Path = ROOT, announce: Callable[[Path], None] = lambda source: None) -> bool:
    """Build what is stale, and say whether a binary changed. Raises `BuildError`."""
    sources = stale(root)
    if not sources:
        return False
    announce(sources[0].relative_to(root))
    before = [_built(source) for source in sources]
    command = ["setup.py", "--quiet", "build_ext", "--inplace"]
    run_python(command, root, f"could not rebuild the Cython in {root}")
    return before != [_built(source) for source in sources]


def stale(root: Path = ROOT) -> list[Path]:
    """Each .pyx whose binary is older than something that it is made from."""
    package = root / "fx"
    if not (root / "setup.py").exists():
        return []
    shared = [path for suffix in ("pxd", "pxi") for path in package.rglob(f"*.{suffix}")]
    newest_shared = max(map(_changed, shared), default=0)
    found = []
    for source in sorted(package.rglob("*.pyx")):
        built = _built(source)
        # Following cimports needs Cython, which is slow to import.
        parts = sources_of(source, [root]) if built < newest_shared else {source.resolve()}
        if any(_changed(part) > built for part in parts if part.is_relative_to(package.resolve())):
            found.append(source)
    return found


def _built(source: Path) -> float:
    binary = source.with_suffix(sysconfig.get_config_var("EXT_SUFFIX"))
    return _changed(binary) if binary.exists() else 0


def _changed(path: Path) -> float:
    return path.stat().st_mtime
