"""The checkout, and builds of its other commits."""

import os
import shutil
import sys
import zipfile
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from fx.build.process import run_python
from fx.measure import git, sources
from fx.measure.results import Commit

#: What a build is made from, and the settings that change it.
BUILT_FROM = ("fx", "setup.py")
SETTINGS = ("CC", "CFLAGS", "LDFLAGS", "FX_OPENMP", "FX_PLAIN_C", "FX_SANITIZE")
KEPT_BUILDS = 8


def commit(checkout: Path, revision: str) -> Commit:
    with suppress(git.NoRepository):
        if git.ask(checkout, "ls-files", "setup.py"):
            return git.commit(checkout, revision)
    raise ValueError(f"fx compare needs git and a checkout of fx, and {checkout} is not one")


def changed_files(checkout: Path, since: Commit) -> set[Path]:
    edited = git.ask(
        checkout, "diff", "--name-only", "--relative", "-z", since.hash, "--", *BUILT_FROM
    )
    new = git.ask(checkout, "ls-files", "--others", "--exclude-standard", "-z", "--", *BUILT_FROM)
    return {checkout / name for name in (edited + new).split("\0") if name}


def place_of(checkout: Path, wanted: Commit) -> Path:
    """Commits that differ only in their docs or tests share a build."""
    files = git.ask(checkout, "ls-tree", wanted.hash, "--", *BUILT_FROM)
    tools = [sys.version, version("Cython"), version("numpy"), *map(os.environ.get, SETTINGS)]
    return checkout / "build" / "compare" / sources.digest(repr([files, tools]))


def built(checkout: Path, wanted: Commit) -> Path:
    """A folder from which that commit's fx can be imported."""
    tree = place_of(checkout, wanted)
    tree.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(tree.parent / "lock"):
        if not tree.exists():
            draft = tree.with_name("draft")
            shutil.rmtree(draft, ignore_errors=True)
            _build(checkout, wanted, draft)
            draft.rename(tree)
        tree.touch()
        builds = sorted(filter(Path.is_dir, tree.parent.iterdir()), key=os.path.getmtime)
        for old in builds[:-KEPT_BUILDS]:
            shutil.rmtree(old, ignore_errors=True)
    return tree


def _build(checkout: Path, wanted: Commit, tree: Path) -> None:
    archive = tree.with_suffix(".zip")
    git.ask(checkout, "archive", "-0", f"--output={archive}", wanted.hash)
    with zipfile.ZipFile(archive) as files:
        files.extractall(tree)
    archive.unlink()
    command = ["setup.py", "--quiet", "build_ext", "--inplace"]
    run_python(command, tree, f"{wanted.hash[:8]} does not build")
    shutil.rmtree(tree / "build", ignore_errors=True)
