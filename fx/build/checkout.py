"""In a checkout, keep the binaries as new as the Cython that they are made from."""

import sys
import sysconfig
from pathlib import Path

from fx.build.process import run_python, sources_of

ROOT = Path(__file__).parents[2]


def rebuild(root: Path = ROOT) -> None:
    """Build what is stale, and say so on stderr. Raises `BuildError`."""
    if sources := stale(root):
        others = f" and {len(sources) - 1} more" * (len(sources) > 1)
        print(f"fx: rebuilding {sources[0].relative_to(root)}{others}", file=sys.stderr)
        command = ["setup.py", "--quiet", "build_ext", "--inplace"]
        run_python(command, root, f"could not rebuild the Cython in {root}")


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
