"""Fail if an import or a cimport points up the layers, or across between effects or front ends."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "fx"
EFFECTS = {path.parents[1].name for path in PACKAGE.glob("*/suite/catalog.py")}
FRONT_ENDS = {"race", "compare", "explain", "report", "viewer"}
#: From the bottom up. Whatever is not named here, such as cli.py, stands on top.
LAYERS = [
    {"core"},
    {"build", "files", "units", *EFFECTS},
    {"registry"},
    {"scenery", ""},  # The empty name is the package itself, with its public names.
    {"measure", "plugins"},
    {"columns", "options", "terminal"},
    FRONT_ENDS,
]
IMPORT = re.compile(r"^\s*(?:from (\S+) c?import (\([^)]*\)|.*)|c?import (\S+))", re.MULTILINE)


def imported(text: str) -> Iterator[str]:
    for origin, names, module in IMPORT.findall(text):
        if module:
            yield module
        for name in re.findall(r"(?<!as )\b(?!as\b)\w+", names.partition("#")[0]):
            yield f"{origin}.{name}"


def layer(part: str) -> int:
    return next((n for n, parts in enumerate(LAYERS) if part in parts), len(LAYERS))


def fault(path: Path, name: str) -> str | None:
    own = path.relative_to(PACKAGE).with_suffix("").parts[0]
    package, _, rest = name.partition(".")
    other = rest.partition(".")[0]
    if not package:
        return "imports are absolute"
    if package != "fx":
        return None
    if layer(other) > layer(own):
        return "imports point down"
    if other != own and {own, other} <= EFFECTS:
        return "effects do not import each other"
    if other != own and {own, other} <= FRONT_ENDS:
        return "front ends do not import each other"
    if "kernels" in path.parts and defines_effect(name):
        return "kernels do not import their public class"
    return None


def defines_effect(name: str) -> bool:
    parts = name.split(".")[1:]
    modules = (PACKAGE.joinpath(*each).with_suffix(".py") for each in (parts, parts[:-1]))
    texts = (path.read_text("utf-8") for path in modules if path.is_file())
    return any(re.search(r"\((Effect|Metaballs)\):", text) for text in texts)


faults = [
    f"{path.relative_to(PACKAGE.parent)} imports {name}, but {rule}"
    for path in sorted(PACKAGE.rglob("*.p[yx]*"))
    if path.suffix in (".py", ".pyi", ".pyx", ".pxd")
    for name in imported(path.read_text("utf-8"))
    if (rule := fault(path, name))
]
sys.exit("\n".join(faults) or None)
