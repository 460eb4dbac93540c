"""The directives and flags that `fx explain` changes, one at a time."""

import re
from typing import NamedTuple


class Setting(NamedTuple):
    """One change to how a module is compiled."""

    name: str
    directive: str = ""
    value: bool = False
    flags: tuple[str, ...] = ()

    def applied_to(self, text: str) -> str:
        """What a file says of a directive overrides the build, so that is changed as well."""
        return _stated(self.directive).sub(rf"\g<1>{self.value}", text) if self.directive else text


#: In words, and whether it is on in fx's own builds.
DIRECTIVES = {
    "boundscheck": ("bounds checks", False),
    "wraparound": ("negative indices", False),
    "initializedcheck": ("checks for unset views", False),
    "cdivision": ("C division", True),
}
#: GCC and Clang both take these.
FLAGS = [
    Setting("vectoriser off", flags=("-fno-tree-vectorize", "-fno-tree-slp-vectorize")),
    Setting("-O2 instead of -O3", flags=("-O2",)),
]


def changes_to(text: str) -> list[Setting]:
    """For a file with this text, each directive the other way round, and then each flag."""
    changes = []
    for directive, (words, is_on) in DIRECTIVES.items():
        # The last, since a function's decorator overrides the file's first lines.
        for _, value in _stated(directive).findall(text):
            is_on = value == "True"
        changes.append(Setting(f"{words} {'off' if is_on else 'on'}", directive, not is_on))
    return changes + FLAGS


def _stated(directive: str) -> re.Pattern[str]:
    before = rf"^#\s*cython\s*:.*\b{directive}\s*=\s*|^\s*(?:@|with ).*\b{directive}\(\s*"
    return re.compile(rf"({before})(True|False)", re.MULTILINE)
