"""No command replaces an input, or anything at all when it fails."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from fx.files import replacing

posix = pytest.mark.skipif(os.name != "posix", reason="needs modes, links and /dev")


def write(path, inputs=()):
    with replacing(path, inputs) as file:
        file.write(b"new")


@pytest.fixture
def old(tmp_path):
    (tmp_path / "old.json").write_text("old")
    return tmp_path / "old.json"


def test_a_failure_leaves_everything_as_it_was(old):
    with pytest.raises(KeyError), replacing(old) as file:
        file.write(b"new")
        raise KeyError
    assert [path.read_text() for path in old.parent.iterdir()] == ["old"]


@posix
def test_the_mode_and_a_link_are_kept(old):
    old.chmod(0o600)
    (link := old.with_name("link")).symlink_to(old)
    write(link)
    assert (old.read_text(), old.stat().st_mode & 0o777, link.is_symlink()) == ("new", 0o600, True)


@posix
@pytest.mark.parametrize("way", ["itself", "symlink_to", "hardlink_to", "folder"])
def test_an_input_is_not_replaced(old, way):
    path = old
    if way.endswith("_to"):
        getattr(path := old.with_name("link"), way)(old)
    with pytest.raises(ValueError, match="will not overwrite"):
        write(path, [old.parent if way == "folder" else old])
    assert old.read_text() == "old"


def test_a_page_may_be_kept_among_the_results(old):
    for _ in range(2):
        write(old.with_name("index.html"), [old.parent])
    assert old.with_name("index.html").read_text() == "new"


@posix
@pytest.mark.parametrize(("mode", "expected"), [("a", "oldnew!"), ("w", "new!")])
def test_a_redirected_stream_is_added_to(old, mode, expected):
    program = (
        "import pathlib, fx.files\n"
        "with fx.files.replacing(pathlib.Path('/dev/stdout')) as file: file.write(b'new')\n"
        "print(end='!')"
    )
    with old.open(mode) as log:
        subprocess.run([sys.executable, "-c", program], stdout=log, check=True)
    assert old.read_text() == expected


@posix
def test_any_descriptor_is_added_to(old):
    with old.open("a") as log:
        write(Path("/dev/fd", str(log.fileno())))
    assert old.read_text() == "oldnew"
