"""The commands, run as a user runs them."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from PIL import Image

FX = str(Path(sys.executable).with_name("fx"))
GOOD_PLUGIN = Path(__file__).parents[1] / "docs" / "examples" / "my_kernel.py"
WRONG_PLUGIN = Path(__file__).parent / "data" / "wrong_kernel.py"


@pytest.fixture
def run(tmp_path):
    def run(words, *more, **variables):
        command, env = [FX, *words.split(), *more], os.environ | variables
        return subprocess.run(
            command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=120
        )

    return run


def test_list(run):
    listed = run("list --plugin", WRONG_PLUGIN).stdout
    for text in "fountain", "cython-multilevel", "numba-fixed", "my-wrong", "[bold]right":
        assert text in listed


def test_list_on_a_narrow_ascii_terminal_with_a_loud_plugin(run, tmp_path):
    loud = "import fx\nfx.register('loud', '\\x1b[2J\\xe9')(type('K', (fx.ParticleKernel,), {}))"
    (tmp_path / "loud.py").write_text(loud)
    listed = run("list", FX_PLUGINS="loud.py", COLUMNS="32", PYTHONIOENCODING="ascii").stdout
    assert re.search(r"\nloud\n  \\x1b\[2J\\xe9 *\n", listed)
    assert "\ncython-fixed-interp\n" in listed
    assert max(map(len, listed.splitlines())) <= 32


def test_race_saves_what_report_reads(run, tmp_path):
    raced = run(
        "race --impl cython-fixed-[is]* --impl my-* --size 64X40 --json r.json --plugin",
        GOOD_PLUGIN,
    )
    assert (raced.returncode, raced.stderr) == (0, "")
    assert re.search(r"my-window +[\d.]+ [µm]s", raced.stdout)
    saved = json.loads((tmp_path / "r.json").read_text())
    timed = [entry for entry in saved["measurements"] if entry["metric"] == "frame"]
    assert (saved["format"], saved["version"], len(timed)) == ("fx-race", 1, 3)
    assert all(0 < entry["q1"] <= entry["value"] <= entry["q3"] for entry in timed)
    assert run("report r.json --output out/r.html").returncode == 0
    assert "my-window" in (tmp_path / "out" / "r.html").read_text()


def test_a_wrong_kernel_is_told_its_pixel_and_is_not_ranked(run):
    raced = run("race blobs --impl my-wrong --impl cython-fixed --plugin", WRONG_PLUGIN)
    assert raced.returncode == 1
    assert re.search(
        r"FAILED my-wrong: first wrong pixel at x=3, y=2: expected \d+, got 200", raced.stdout
    )
    assert raced.stdout.count("my-wrong") == 1


@pytest.mark.parametrize(
    ("words", "message"),
    [("--json k.py", "will not overwrite k.py"), ("--json r.json", "r.json is left as it was")],
)
def test_a_race_replaces_neither_its_plugin_nor_results_with_none(run, tmp_path, words, message):
    for name in "k.py", "r.json":
        (tmp_path / name).write_bytes(WRONG_PLUGIN.read_bytes())
    failed = run(f"race blobs --impl my-wrong --plugin k.py {words}")
    assert (failed.returncode, message in failed.stderr) == (1, True)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [WRONG_PLUGIN.read_bytes()] * 2


@pytest.mark.skipif(os.name != "posix", reason="needs /dev/stdout")
def test_auto_cold_and_json_down_a_pipe(run):
    raced = run("race blobs --impl auto --cold --json /dev/stdout", PYTHONIOENCODING="ascii")
    metrics = [entry["metric"] for entry in json.loads(raced.stdout)["measurements"]]
    assert metrics == ["frame", "error", "bytes", "frame_peak", "setup_peak", "game", "cold"]
    assert re.search(r"auto +[\d.]+ [um]s +[\d.]+ [um]s .*auto chose cython-", raced.stderr, re.S)


@pytest.mark.skipif(os.name != "posix", reason="needs a pipe that can break")
def test_a_closed_pipe_loses_no_results(tmp_path):
    words = [FX, "race", "blobs", "--impl", "cython-fixed", "--json", "r.json"]
    with subprocess.Popen(words, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert json.loads((tmp_path / "r.json").read_text())["measurements"]


def test_a_compilers_error_is_shown_as_it_is(run, tmp_path):
    (tmp_path / "mine.pyx").write_text("cdef int count = 1\ncdef flaot level\n")
    failed = run("race --plugin mine.pyx", XDG_CACHE_HOME=str(tmp_path))
    assert failed.returncode == 1
    first, *code, last = failed.stderr.splitlines()
    assert first.endswith("mine.pyx did not compile:")
    assert "cdef flaot level" in code
    assert "mine.pyx:2:5: 'flaot'" in last


def test_hopeless_is_not_estimated(run):
    raced = run("race rain --count 20000 --impl python-float-* --impl cython-fixed-static")
    assert "n/a, too slow here unless named: python-float-static" in raced.stdout


def test_view_saves_pictures(run, tmp_path):
    assert (
        run("view --impl numpy-fixed --frames 7 --screenshot s.png --record r.gif").returncode == 0
    )
    with Image.open(tmp_path / "s.png") as still, Image.open(tmp_path / "r.gif") as film:
        assert (film.n_frames, film.size) == (3, still.size)
        assert len(still.getcolors(1 << 20)) > 100


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("race snow", "fountain"),
        ("race --size 800", "WIDTHxHEIGHT"),
        ("race --size 9000x1", "size must be from 1 to 8,192"),
        ("race blobs --count 70000 --impl cython-fixed", "count must be"),
        ("race --count -1", "--count"),
        ("race blobs --impl fortran", "choose from python-loops"),
        ("race --plugin missing.py", "missing.py"),
        ("race --json /dev/null/r.json", "/dev/null"),
        ("view", "--screenshot"),
        ("view --frames 1 --impl python-*  --impl cython-fixed", "the most is 6"),
        ("view rain --frames 1 --impl cython-direct", "choose from python-float-static"),
        ("report", "make bench"),
        ("dance", "dance"),
    ],
)
def test_errors_take_one_line(run, words, message):
    failed = run(words)
    assert failed.returncode != 0
    assert re.fullmatch(rf"fx: .*{re.escape(message)}.*\n", failed.stderr)


@pytest.mark.parametrize(
    "words",
    [
        "race blobs --size 1920x1080 --impl python-direct --json kept",
        "view --size 1920x1080 --impl python-direct --record kept",
    ],
)
def test_ctrl_c_leaves_the_old_file(words, tmp_path):
    (tmp_path / "kept").write_text("old")
    with subprocess.Popen(
        [FX, *words.split()],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and len(list(tmp_path.iterdir())) == 1:
            time.sleep(0.05)
        time.sleep(0.3)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60)[1].strip() == "fx: interrupted"
    assert process.returncode == 130
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_the_races_about_surfaces(run):
    raced = run("race pixels")
    assert re.search(r"\nset_at +[\d.]+ [nµ]s", raced.stdout)
    assert re.search(r"clear +draw +blit +move\n320x200( +[\d.]+ [nµm]s){4}", raced.stdout)


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["list"], 0, "leaving out numba, which cannot be imported"),
        (["race", "blobs", "--size=8x8", "--impl=*-fixed"], 0, "leaving out numba"),
        (["race", "blobs", "--impl=numba-fixed"], 1, "numba cannot be imported"),
    ],
)
def test_a_peer_that_cannot_be_imported_stops_only_those_who_name_it(
    tmp_path, words, status, message
):
    (tmp_path / "numba.py").write_text("raise ImportError('needs an\\nolder NumPy')")
    done = subprocess.run(
        [sys.executable, "-c", "from fx.cli import main; main()", *words],
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
        check=False,
    )
    (line,) = done.stderr.splitlines()
    assert done.returncode == status
    assert message in line and line.endswith("needs an older NumPy")
