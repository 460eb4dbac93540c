"""Ask git, for the history and for `fx compare`."""

import os
import subprocess
from pathlib import Path

from fx.measure.results import Commit


class GitError(ValueError):
    """git failed. The message is its own."""


class NoRepository(GitError):
    """There is no git, or the folder is in no repository."""


def ask(folder: Path, *arguments: str) -> str:
    """What git prints."""
    english = os.environ | {"LC_ALL": "C"}
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, env=english, capture_output=True, check=False
        )
    except OSError as error:
        raise NoRepository(f"cannot run git in {folder}: {error}") from error
    if done.returncode:
        message = " ".join(done.stderr.decode(errors="replace").split())
        raise (NoRepository if "not a git repository" in message else GitError)(f"git: {message}")
    return done.stdout.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def is_shallow(folder: Path) -> bool:
    return ask(folder, "rev-parse", "--is-shallow-repository").strip() == "true"


def commits(folder: Path, *selection: str) -> list[Commit]:
    """The commits that `git rev-list` selects, oldest first."""
    listing = ["rev-list", "--reverse", "--date-order", "--format=oneline"]
    lines = filter(None, ask(folder, *listing, *selection, "--").split("\n"))
    parts = [line.partition(" ") for line in lines]
    return [Commit(hash=name, subject=subject) for name, _, subject in parts]


def commit(folder: Path, revision: str) -> Commit:
    """The one commit that `revision` names, in any of git's notations."""
    shallow = is_shallow(folder)
    try:
        # In two steps, since ":/text" would take a suffix for part of its text.
        name = ask(folder, "rev-parse", "--verify", "--end-of-options", revision).strip()
        (found,) = commits(folder, "--max-count=1", f"{name}^{{commit}}")
    except ValueError as error:
        reason = f" ({error})" * isinstance(error, GitError)
        advice = ". This clone is shallow: try `git fetch --unshallow`" * shallow
        raise GitError(f"{revision!r} is not a commit in {folder}{reason}{advice}") from error
    return found
