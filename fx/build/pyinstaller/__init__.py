"""PyInstaller finds this through an entry point, so a game that uses fx freezes with no options."""

import re
import sys
from importlib.machinery import all_suffixes
from pathlib import Path

PACKAGE = Path(__file__).parents[2]
_IMPORT = re.compile(r"^\s*(?:from ([\w.]+) import\b|import ([\w.]+))", re.MULTILINE)


def hook_folders() -> list[str]:
    return [str(Path(__file__).parent)]


def library_modules() -> list[str]:
    """Every module that a game could need. Call this in a process that has imported only fx.

    PyInstaller cannot see what a binary imports, nor which kernels are loaded by name. So this
    takes the whole of each package that `import fx` loads, and reads the imports of its Cython.
    """
    loaded = {name.split(".")[1] for name in sys.modules if name.startswith("fx.")} - {"build"}
    modules = set()
    for path in (path for part in loaded for path in (PACKAGE / part).rglob("*.*")):
        name, _, suffix = path.name.partition(".")
        if f".{suffix}" in all_suffixes() and name != "__init__":
            modules.add(".".join(path.with_name(name).relative_to(PACKAGE.parent).parts))
        elif suffix in ("pyx", "pxd", "pxi"):
            modules.update(map("".join, _IMPORT.findall(path.read_text("utf-8"))))
    # `cython` is only for the compiler to read.
    return sorted(name for name in modules if name.partition(".")[0] != "cython")
