"""The report: its sums on made-up results, and the page in a real browser."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from fx.race.standings import Standings
from fx.report import findings, load, page

STORED = Path(__file__).parents[2] / "reports" / "results"
RACE_VERSION_1 = Path(__file__).parents[1] / "data" / "race_version_1.json"
CLASSIC = "blobs 320x200 n=6"
HOSTILE = "</script><img src=x onerror=alert(1)><b>%{y}"
NAN = float("nan")


def write_asv(folder, commit, day, seconds, machine="box"):
    """Results in asv's format, with quartiles 2% either side."""
    values = list(seconds.values())
    quartiles = [[value and value * scale for value in values] for scale in (0.98, 1.02)]
    results = {
        "version": 2,
        "commit_hash": commit,
        "date": day * 86_400_000,
        "python": "3.11",
        "params": {"machine": machine, "cpu": HOSTILE},
        "result_columns": ["result", "params", "stats_q_25", "stats_q_75"],
        "results": {
            "effects.BlobFrames.time_frame": [
                values,
                [[repr(CLASSIC)], list(map(repr, seconds))],
                *quartiles,
            ]
        },
    }
    (folder / f"{machine}-{day}.json").write_text(json.dumps(results))


def history(folder):
    return [Standings(run) for run in next(iter(load.load([folder]).machines.values()))]


def texts(table):
    return [[cell.text for cell in row] for row in table.rows]


def test_the_ladder_and_the_winner(tmp_path):
    seconds = {
        "python-direct": 0.04,
        "python-table": NAN,
        "numpy-direct": 0.001,
        "numpy-table": None,
        "cython-direct": 0.002,
        "cython-fixed": 0.0001,
        "cython-fixed-interp": 0.00005,
        "cython-multilevel": 0.000103,
        "floor": 0.00001,
    }
    write_asv(tmp_path, "a" * 40, 1, seconds)
    (latest,) = history(tmp_path)
    assert texts(findings.ladder(latest, CLASSIC)) == [
        ["python-direct", "40.0 ms", "", "1.00x"],
        ["numpy-direct", "1.00 ms", "40.0x faster", "40.0x"],
        ["numpy-table", "failed", "", ""],
        ["cython-direct", "2.00 ms", "2.00x slower", "20.0x"],
        ["cython-fixed", "100 µs", "20.0x faster", "400x"],
        ["cython-fixed-interp", "50.0 µs", "2.00x faster", "800x"],
        ["cython-multilevel", "103 µs", "no clear difference", "388x"],
    ]
    assert texts(findings.winners(latest)) == [
        [CLASSIC, "cython-fixed", "100 µs", "no clear difference", "", "10.0x"]
    ]
    failed, partial = findings.warnings([latest])
    assert failed.startswith("numpy-table failed")
    assert "partial" in partial


def test_regressions_never_mix_machines(tmp_path):
    write_asv(tmp_path, "f" * 40, 2, {"cython-fixed": 0.0001}, machine="faster")
    for day, seconds in (1, 0.01), (3, 0.0107), (4, 0.02), (5, 0.005):
        write_asv(tmp_path, str(day) * 40, day, {"cython-fixed": seconds})
    assert texts(findings.regressions(history(tmp_path))) == [
        ["44444444", CLASSIC, "cython-fixed", "10.7 ms", "20.0 ms", "1.87x slower"]
    ]


@pytest.mark.parametrize(
    "damage",
    [
        "",
        "{",
        "[]",
        "3",
        "null",
        '{"commit_hash": 1}',
        '{"version": 9, "commit_hash": "a"}',
        "\xff",
    ],
)
def test_a_damaged_file_is_named_and_the_rest_shown(tmp_path, damage):
    write_asv(tmp_path, "a" * 40, 1, {"cython-fixed": 0.001})
    (tmp_path / "bad.json").write_text(damage, "latin-1")
    html = page.render(load.load([tmp_path]))
    assert "bad.json, which is damaged" in html
    assert "cython-fixed takes 1.00 ms" in html


def test_no_results_and_a_failed_build(tmp_path):
    assert "make bench" in page.render(load.load([tmp_path]))
    write_asv(tmp_path, "a" * 40, 1, {"cython-fixed": None})
    assert "timed no frames" in page.render(load.load([tmp_path]))


def test_stored_results_open_whole():
    found = load.load([STORED, RACE_VERSION_1])
    assert found.problems == []
    assert max(map(len, found.machines.values())) >= 4
    (race,) = next(runs for label, runs in found.machines.items() if "fx race" in label)
    saved = json.loads(RACE_VERSION_1.read_text())["measurements"]
    assert [entry.model_dump(exclude_none=True) for entry in race.measurements] == saved


@pytest.fixture
def browse(tmp_path):
    chromium = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
    if chromium is None:
        pytest.skip("needs chromium on PATH")
    path, trouble = tmp_path / "report.html", []
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        tab = playwright.chromium.launch(executable_path=chromium, args=flags).new_page()
        for event in "pageerror", "dialog":
            tab.on(event, lambda what: trouble.append(what))
        tab.on("console", lambda line: line.type == "error" and trouble.append(line.text))
        tab.on("request", lambda sent: sent.url != path.as_uri() and trouble.append(sent.url))

        def browse(*sources):
            path.write_text(page.render(load.load(sources)))
            tab.goto(path.as_uri())
            return tab

        yield browse
    assert trouble == []


def test_picking_a_baseline_in_a_browser(browse):
    tab = browse(STORED)
    choice = tab.locator(
        ".choice:visible", has=tab.locator(":scope > label", has_text="Baseline for blobs")
    )
    before = choice.locator(".heatmap-label:visible").all_text_contents()
    choice.locator("select").select_option("cython-fixed")
    after = choice.locator(".heatmap-label:visible").all_text_contents()
    assert before.index("baseline") != after.index("baseline")
    assert re.search(r"takes [\d.]+ µs a frame", tab.locator(".headline").first.inner_text())


def test_names_and_subjects_stay_text(browse, tmp_path):
    git = ["git", "-C", tmp_path, "-c", "user.name=fx", "-c", "user.email=fx@example.com"]
    subprocess.run([*git, "init", "-q"], check=True)
    subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", f"subject {HOSTILE}"], check=True)
    commit = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    for day, name in enumerate([HOSTILE, commit]):
        write_asv(tmp_path, name, day, {HOSTILE: 0.001, "cython-fixed": 0.002})
    tab = browse(tmp_path)
    assert f"subject {HOSTILE}" in tab.locator("ol").inner_text()
    assert "</script><img src=x" in "".join(tab.locator(".ytick").all_text_contents())
    assert tab.locator("img[src=x], b").count() == 0
