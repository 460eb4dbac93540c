"""Ask git, for the history and for `fx compare`."""

import subprocess
from pathlib import Path

from fx.measure.results import Commit


def ask(folder: Path, *arguments: str) -> str:
    """What git prints. Empty if it fails, as outside a repository, or if there is no git."""
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=True)
    except OSError, ValueError, subprocess.CalledProcessError:
        return ""
    return done.stdout.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def commits(folder: Path, *selection: str) -> list[Commit]:
    """Those that `git rev-list` selects, oldest first."""
    listing = ["rev-list", "--reverse", "--date-order", "--format=oneline"]
    lines = filter(None, ask(folder, *listing, *selection, "--").split("\n"))
    parts = [line.partition(" ") for line in lines]
    return [Commit(hash=name, subject=subject) for name, _, subject in parts]
