"""A plugin can raise anything, at any point. That fails its row, and the race goes on."""

import traceback
from pathlib import Path

import fx
from fx.core.judge import Wrong

#: All but Ctrl-C.
ANY = (Exception, SystemExit, GeneratorExit)

_NOT_THE_USERS = (Path(fx.__file__).parent, Path(traceback.__file__).parent)


def explain(error: BaseException) -> str:
    """One line, which names the last place in the user's own code that was reached."""
    if isinstance(error, Wrong):
        return str(error)
    what = "".join(traceback.format_exception_only(error))
    places = [
        f" ({Path(place.filename).name}, line {place.lineno})"
        for place in traceback.extract_tb(error.__traceback__)
        if _is_users(Path(place.filename))
    ]
    line = " ".join(what.split()) + "".join(places[-1:])
    return line.encode(errors="backslashreplace").decode()  # JSON cannot hold a lone surrogate.


def _is_users(file: Path) -> bool:
    if file.name.startswith("<") or "site-packages" in file.parts:
        return False
    # Compiled modules name their files relative to where they were built.
    return file.parts[0] != "fx" and not any(map(file.is_relative_to, _NOT_THE_USERS))
