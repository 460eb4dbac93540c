"""PyInstaller does not follow an editable install, such as the one that `make build` makes."""

from pathlib import Path
from typing import Any


def pre_find_module_path(api: Any) -> None:
    api.search_dirs = [str(Path(__file__).parents[4])]
