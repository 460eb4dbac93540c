"""Made-up results whose right answers are known, and one browser for every test."""

import shutil
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect, sync_playwright

from fx.measure.results import Case, Commit, Comparison, Entrant, Measurement, Run
from fx.measure.sources import digest
from fx.measure.standings import Standings
from fx.report import page
from fx.report.load import Found

CLASSIC, CROWD, COLOURED = "blobs 320x200 n=6", "blobs 320x200 n=64", "blobs-truecolor 320x200 n=6"
FOUNTAIN = "fountain 320x200 n=10000"
MACHINE = {"machine": "box", "cpu": "Abacus", "ram": "25282600960", "compiler": "gcc 12"}
GRIDS, ONE_PASS = {"algorithm": "grids"}, {"algorithm": "one pass"}

#: By name: the parent, the idea, microseconds on CLASSIC and on CROWD, and any other facts.
BLOBS = {
    "python-direct": (None, None, 40_000, None, {}),
    "python-table": ("python-direct", "table", 10_000, None, {}),
    "python-fixed": ("python-table", "fixed point", 12_000, None, {}),
    "cython-direct": ("python-direct", "compiling", 400, 4000, {}),
    "cython-direct-interp": ("cython-direct", "interpolation", 125, 1250, {"exact": False}),
    "cython-table": ("cython-direct", "table", 200, 1000, {}),
    "cython-fixed": ("cython-table", "fixed point", 100, 500, {}),
    "cython-fixed-interp": ("cython-fixed", "interpolation", 50, 250, {"exact": False}),
    "cython-multilevel": ("cython-direct", "algorithm", 800, 100, GRIDS),
    "numba-fixed": ("cython-fixed", None, 300, 1500, {}),
    "mine": ("cython-table", None, 150, 750, {"backend": "plugin", "plugin": True}),
}
POOL = "def grow(pool):\n    pass\n\n\ndef fit(pool):\n    if pool.dynamic:\n        shrink()\n"


def switch(numbers, pool, **facts):
    """One of several settings of the same kernel."""
    switches = {"code": repr(numbers), "pool": repr(pool)}
    return ONE_PASS | {"kernel": "Tuned", "source": "tuned.pyx", "switches": switches} | facts


PARTICLES = {
    "cython-classic": (None, None, 90, None, {}),
    "cython-fixed-static": ("cython-classic", None, 20, None, switch("i", "static")),
    "cython-fixed-dynamic": (
        *("cython-fixed-static", "dynamic pool", 20.2, None),
        switch("i", "dynamic", chooses=("fx/pool.pyx:fit",)),
    ),
    # It tests fixed point backwards, and so has no idea of its own.
    "cython-float-static": ("cython-fixed-static", None, 25, None, switch("f", "static")),
    "numpy-float-static": (None, None, 200, None, switch("f", "static", kernel="Arrays")),
    "numpy-fixed-static": (
        *("numpy-float-static", "fixed point", 200, None),
        switch("i", "static", kernel="Arrays"),
    ),
    "numba-float-dynamic": ("cython-fixed-dynamic", None, 40, None, {}),
}
DEVICES = {
    "desktop": {"viewport": {"width": 1280, "height": 800}},
    "phone": {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True},
}


def timing(metric, workload, impl, microseconds):
    seconds = microseconds / 1e6
    spread = {"q1": 0.99 * seconds, "q3": 1.01 * seconds, "samples": [seconds] * 3}
    return Measurement(metric=metric, workload=workload, impl=impl, value=seconds, **spread)


def amount(metric, workload, impl, value):
    return Measurement(metric=metric, workload=workload, impl=impl, value=value)


def made_up_run(day=1, without=(), slower=None, **fields):
    """Cold frames take 100 microseconds more. `slower` multiplies times."""
    run = Run(date=datetime(2030, 1, day, tzinfo=UTC), machine=MACHINE, measurements=[])
    run.sources["fx/pool.pyx"] = POOL
    for effect, rows, workloads in (
        ("blobs", BLOBS, (CLASSIC, CROWD)),
        ("particles", PARTICLES, (FOUNTAIN, None)),
    ):
        for name, (parent, idea, *times, facts) in rows.items():
            if name in without:
                continue
            factor = (slower or {}).get(name, 1)
            facts = {"backend": name.partition("-")[0], "algorithm": "plain"} | facts
            facts = {"source": f"measured/{name}.py", "change": f"What {name} changes."} | facts
            text = f'def fill(levels):\n    """Draw."""\n    levels[:] = {name!r}\n'
            text = run.sources.setdefault(facts["source"], text)
            entrant = Entrant(name=name, parent=parent, idea=idea, digest=digest(text), **facts)
            run.entrants.setdefault(effect, {})[name] = entrant
            for workload, time in zip(workloads, times, strict=True):
                if time:
                    run.measurements += [
                        timing("frame", workload, name, time * factor),
                        timing("cold", workload, name, time * factor + 100),
                        amount("error", workload, name, 1 if entrant.exact else 12),
                        amount("bytes", workload, name, 240_000),
                        amount("frame_peak", workload, name, 480_000),
                        amount("setup_peak", workload, name, 960_000),
                    ]
    run.measurements += [
        timing("frame", CLASSIC, "floor", 4),
        timing("game", CLASSIC, "cython-fixed", 140),
        timing("game", CLASSIC, "numba-fixed", 350),
        timing("target", "1,000 drops", "auto", 3),
        timing("target", "1,000 drops, mixed radii", "auto", 6),
        timing("frame", COLOURED, "cython-fixed-interp", 150),
        amount("error", COLOURED, "cython-fixed-interp", 57),
        amount("capacity", "blobs 1280x720", "python-fixed", 0),
        amount("capacity", "blobs 1280x720", "cython-fixed", 200),
        amount("capacity", "blobs 1280x720", "cython-multilevel", 5000),
        amount("pool", "drained", "cython-fixed-static", 240_000),
        amount("pool", "drained", "cython-fixed-dynamic", 3000),
        timing("pixel", "32-bit", "set_at", 0.1),
        timing("pixel", "32-bit", "typed store", 0.002),
        timing("classic", "800x600 clear", "cython-classic", 75),
        timing("classic", "800x600 move", "cython-classic", 25),
    ]
    for second, alive in enumerate([1, 0.8, 0.1, 0]):
        for name, (_, idea, time, *_) in PARTICLES.items():
            share = 1 if name == "cython-classic" else alive
            run.measurements += [
                timing("lifetime", f"{second}.0", name, 1 + time * share),
                amount("explosion", f"{second}.0", name, 3000 + 237_000 * (alive if idea else 1)),
            ]
    return replace(run, **fields)


def edit(run, name, text=None, **facts):
    """Change the record of one of the blobs, and perhaps its source."""
    entrant = run.entrants["blobs"][name]
    if text is not None:
        run.sources[facts.get("source", entrant.source)], facts["digest"] = text, digest(text)
    run.entrants["blobs"][name] = replace(entrant, **facts)


def made_up_results():
    """Two machines, and on the first a gain, a loss, a new leader, a gap and a failure."""
    gap = [Commit(hash=letter * 40, subject=f"Unmeasured {letter}") for letter in "de"]
    before = {"without": ["cython-multilevel"]}
    runs = [
        made_up_run(1, commit="a" * 40, slower={"cython-fixed": 2}, **before),
        made_up_run(2, commit="b" * 40, slower={"cython-table": 0.8}, subject="Tune", **before),
        made_up_run(3, commit="c" * 40, skipped=gap),
    ]
    failure = Measurement(metric="frame", workload=CROWD, impl="my-wrong", failure="9 levels off")
    runs[-1].measurements.append(failure)
    clang = MACHINE | {"compiler": "clang 14"}
    other = made_up_run(commit="c" * 40, machine=clang, slower={"cython-fixed": 1.25})
    figures = {"before": 1e-4, "after": 1.1e-4, "ratio": 1.1, "low": 1.08, "high": 1.12, "pairs": 9}
    comparison = Comparison(
        date=runs[0].date,
        machine=MACHINE,
        base=gap[0],
        head=gap[1],
        dirty=True,
        confidence=0.95,
        cases=[
            Case(workload=CLASSIC, impl="cython-fixed", verdict="slower", **figures),
            Case(workload=CLASSIC, impl="mine", note="new since then"),
        ],
    )
    return Found({"gcc box": runs, "clang box": [other]}, [comparison])


@pytest.fixture(scope="session")
def made_up():
    return SimpleNamespace(run=made_up_run, results=made_up_results, timing=timing, edit=edit)


@pytest.fixture
def standings():
    return Standings(made_up_run())


@pytest.fixture(scope="session")
def texts():
    """A table's cells, as a reader sees them."""
    return lambda table: [[row.cells[place].text for place in table.columns] for row in table.rows]


@pytest.fixture(scope="session")
def full_page(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "full.html"
    path.write_text(page.render(made_up_results()), "utf-8")
    return path


@pytest.fixture(scope="module")
def browser():
    chromium = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
    if chromium is None:
        pytest.skip("needs chromium on PATH")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture(params=DEVICES)
def visit(request, browse, full_page):
    """Opens a place in the made-up results, once on a desktop and once on a phone."""
    return lambda place="#overview", source=full_page: browse(source, place, request.param)


@pytest.fixture(scope="module")
def tabs(browser):
    """One offline tab for each device, and a list of their errors, dialogs and requests."""
    tabs, trouble = {}, []
    for name, device in DEVICES.items():
        tab = tabs[name] = browser.new_context(offline=True, **device).new_page()
        for event in "pageerror", "dialog":
            tab.on(event, lambda what: trouble.append(what))
        tab.on("console", lambda line: line.type == "error" and trouble.append(line.text))
        tab.on("request", lambda sent: sent.is_navigation_request() or trouble.append(sent.url))
    return tabs, trouble


@pytest.fixture
def browse(tabs, tmp_path):
    """Opens results or a page. A page that is open already is kept, since Plotly starts slowly."""
    tabs, trouble = tabs
    trouble.clear()

    def browse(source, place="#overview", device="desktop"):
        if isinstance(source, Found):
            html, source = page.render(source), tmp_path / "report.html"
            source.write_text(html, "utf-8")
        tabs[device].goto(source.as_uri() + place)
        return tabs[device]

    yield browse
    assert trouble == []
