"""Write a file whole or not at all, and never over what the command reads."""

import io
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

STDOUT, STDERR = 1, 2


@contextmanager
def replacing(path: Path, inputs: Iterable[Path] = ()) -> Iterator[BinaryIO]:
    """Yield a file that takes `path`'s place, and its mode, if the block ends without an error.

    Enter it before the work, so that a path that cannot be written fails at once. `inputs` are
    the files and folders that the command reads. A stream, such as /dev/stdout, is added to.
    """
    _spare(path, inputs)
    with _adding_to(path) if _is_stream(path) else _drafting(path.resolve()) as file:
        yield file


def is_open_as(path: Path, descriptor: int) -> bool:
    with suppress(OSError):
        return os.path.samestat(path.stat(), os.fstat(descriptor))
    return False


def _spare(path: Path, inputs: Iterable[Path]) -> None:
    for source in inputs:
        if source.is_dir():
            # A page is never read, and may be kept beside the results that it shows.
            inside = path.resolve().is_relative_to(source.resolve())
            clash = inside and path.is_file() and path.suffix.lower() != ".html"
        elif source.exists() and path.exists():
            clash = source.samefile(path)
        else:
            clash = source.resolve() == path.resolve()
        if clash:
            raise ValueError(f"will not overwrite {path}, which this command also uses")


def _is_stream(path: Path) -> bool:
    """A redirected stream leads to a plain file, so it is known by its name or its descriptor."""
    if not path.exists():
        return False
    if path.parent.resolve() == Path("/dev/fd").resolve():
        return True
    return not path.is_file() or is_open_as(path, STDOUT) or is_open_as(path, STDERR)


@contextmanager
def _adding_to(path: Path) -> Iterator[BinaryIO]:
    # Through our own descriptor, or what is printed next could land on the same bytes.
    own = [descriptor for descriptor in (STDOUT, STDERR) if is_open_as(path, descriptor)]
    with os.fdopen(os.dup(own[0]), "wb") if own else path.open("ab") as stream:
        yield (draft := io.BytesIO())
        stream.write(draft.getvalue())


@contextmanager
def _drafting(path: Path) -> Iterator[BinaryIO]:
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(f"will not overwrite {path}, which is read-only")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name[:100]}.{os.getpid()}")
    try:
        with draft.open("wb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
