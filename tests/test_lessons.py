"""The code that docs/lessons.md quotes is the code of the rungs."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs" / "lessons.md").read_text("utf-8")
SECTIONS = {
    title.lower(): text for title, text in re.findall(r"^## (\w+):(.*?)(?=^## )", PAGE, re.M | re.S)
}


def rung_files(effect):
    return sorted((ROOT / "fx" / effect / "kernels" / "ladder").glob("rung*.py*"))


@pytest.mark.parametrize("effect", ["blobs", "particles"])
def test_every_quoted_line_is_in_a_rung(effect):
    code = "\n".join(path.read_text("utf-8") for path in rung_files(effect))
    blocks = re.findall(r"```(?:diff|python)\n(.*?)```", SECTIONS[effect], re.S)
    quoted = [line.lstrip("+- ") for block in blocks for line in block.splitlines()]
    assert quoted and set(quoted) <= {line.strip() for line in code.splitlines()}


@pytest.mark.parametrize("effect", ["blobs", "particles"])
def test_the_table_gives_each_rung_its_file(effect):
    rows = re.findall(r"^\| (\d+) \| `(.*?)`", SECTIONS[effect], re.M)
    assert rows
    for number, name in rows:
        assert f'rung = "{name}"' in rung_files(effect)[int(number) - 1].read_text("utf-8")
