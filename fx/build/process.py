"""Run a build in a process of its own, and keep what it prints in case it fails."""

import re
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path


class BuildError(ValueError):
    """Its lines are the compiler's own, and are shown as they are."""


def run_python(arguments: Iterable[str | Path], folder: Path, failure: str) -> None:
    done = subprocess.run(
        [sys.executable, *arguments],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        check=False,
    )
    if done.returncode:
        # After the compiler's report come the build tools' own woes, which say nothing of the code.
        report = re.split(r"Traceback \(most recent call|error: [Cc]ommand ", done.stdout)[0]
        useful = report if "error" in report.lower() else done.stdout
        raise BuildError(f"{failure}:\n{useful.strip()}")


def sources_of(source: Path, include_path: Iterable[Path]) -> set[Path]:
    """A .pyx, and all the Cython that it cimports or includes."""
    from Cython.Build.Dependencies import DependencyTree
    from Cython.Compiler.Main import CompilationOptions, Context

    options = CompilationOptions(include_path=list(map(str, include_path)), language_level=3)
    tree = DependencyTree(Context.from_options(options), quiet=True)
    return {Path(path).resolve() for path in tree.all_dependencies(str(source))}
