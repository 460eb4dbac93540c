"""The page in a real browser."""

import re
from itertools import chain
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings, strategies
from msgspec.structs import replace
from playwright.sync_api import expect

from fx.measure.results import Commit, Measurement
from fx.measure.runner import Race
from fx.measure.sources import digest
from fx.measure.workloads import Workload
from fx.report import load, page
from fx.report.load import Found

STORED = Path(__file__).parents[2] / "reports" / "results"
RACE_VERSION_1 = Path(__file__).parents[1] / "data" / "race_version_1.json"
CLASSIC, CROWD = "blobs 320x200 n=6", "blobs 320x200 n=64"
HOSTILE = "</script><img src=x onerror=alert(1)><b>%{y}\"'&lt;#&a=b"
PHONE = {"viewport": {"width": 390, "height": 800}, "is_mobile": True, "has_touch": True}

OPEN_ALL = """async () => {
    document.querySelectorAll("details").forEach((box) => (box.open = true));
    await new Promise((done) => setTimeout(done));
}"""
#: Every piece of text that is shown, with how and where it is drawn.
TEXTS = """() => {
    const backdrop = (e) => {
        const color = getComputedStyle(e).backgroundColor;
        return color.startsWith("rgba") ? backdrop(e.parentElement) : color;
    };
    return [...document.querySelectorAll("body *")]
        .filter((e) => e.checkVisibility() && !e.closest("select, #js-plotly-tester"))
        .filter((e) => [...e.childNodes].some((n) => n.nodeType === 3 && n.data.trim()))
        .map((e) => {
            const style = getComputedStyle(e), box = e.getBoundingClientRect();
            const frame = (e.closest(".plot") ?? document.body).getBoundingClientRect();
            const scrolls = e.closest(".code, .map, .values");
            return {
                text: e.textContent.slice(0, 40),
                size: parseFloat(style.fontSize),
                ink: e instanceof SVGElement ? style.fill : style.color,
                paper: backdrop(e),
                cut: !scrolls && (box.left < frame.left - 1 || box.right > frame.right + 1),
            };
        });
}"""


def luminance(color):
    channels = [int(part) / 255 for part in re.findall(r"\d+", color)[:3]]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def contrast(*colors):
    """As WCAG defines it."""
    dark, light = sorted(map(luminance, colors))
    return (light + 0.05) / (dark + 0.05)


def values(menus):
    return menus.evaluate_all("menus => menus.map((menu) => menu.value)")


def test_a_copied_address_brings_back_the_place_and_the_choices(browse, full_page):
    tab = browse(full_page)
    tab.locator("#entrants").get_by_label("Workload for blobs").select_option(CROWD)
    tab.locator("#entrants").get_by_label("Show all").check()
    tab.locator("#history").get_by_label("cython-table").uncheck()
    assert values(tab.get_by_label("Workload for blobs")) == [CROWD] * 3
    copy = browse(full_page, "#" + tab.url.partition("#")[2])
    assert values(copy.get_by_label("Workload for blobs")) == [CROWD] * 3
    expect(copy.locator("#history-chart")).to_be_in_viewport()
    expect(copy.locator("#entrants").get_by_label("Show all")).to_be_checked()
    expect(copy.locator("#history").get_by_label("cython-table")).not_to_be_checked()
    menus = copy.locator(".menu").evaluate_all(
        "menus => menus.map((menu) => [menu.firstChild.textContent, menu.control.name])"
    )
    assert len(dict(menus)) == len({name for _, name in menus})


def test_links_lead_to_their_evidence_and_back(browse, full_page):
    tab = browse(full_page)
    sections = tab.locator("section").evaluate_all("all => all.map((each) => '#' + each.id)")
    assert tab.locator("nav a").evaluate_all("all => all.map((a) => a.hash)") == sections
    lost = """all => all.map((a) => decodeURIComponent(a.hash.slice(1).split("&")[0]))
        .filter((id) => !document.getElementById(id))"""
    assert tab.locator("a").evaluate_all(lost) == []
    tab.locator("#answer-algorithm").get_by_role("link", name="40.0x faster").click()
    rung = tab.locator("#blobs-cython-multilevel")
    expect(rung).to_be_in_viewport()
    expect(rung.locator(".ratio").first).to_have_text("40.0x faster")
    expect(rung.locator(".line.added")).to_have_text("levels[:] = 'cython-multilevel'")
    expect(rung.locator(".line.removed")).to_have_text("levels[:] = 'cython-direct'")
    expect(rung.locator(".code .k").last).to_have_text("def")
    expect(rung.locator(".badge")).to_have_count(0)
    tab.go_back()
    expect(tab.get_by_label("Workload for blobs").first).to_have_value(CLASSIC)
    tab.get_by_label("Results from").select_option("clang box")
    expect(tab.locator("#blobs .headline")).to_contain_text("cython-fixed, which takes 125 µs")
    tab.goto(full_page.as_uri() + "#blobs-cython-direct-interp&blobs=gone&machine=%")
    expect(tab.locator("#blobs-cython-direct-interp .code").first).to_be_in_viewport()


def test_on_a_phone_nothing_is_tiny_or_cut_and_a_swipe_scrolls(browse, full_page):
    tab = browse(full_page, **PHONE)
    tab.evaluate(OPEN_ALL)
    assert tab.evaluate("document.documentElement.scrollWidth") == 390
    assert [each for each in tab.evaluate(TEXTS) if each["size"] < 11.5 or each["cut"]] == []
    widths = tab.locator(".nsewdrag").evaluate_all("all => all.map((e) => e.getBBox().width)")
    assert len(widths) == 4 and min(widths) > 240
    plot = tab.locator("#workloads .plot")
    plot.scroll_into_view_if_needed()
    state = "plot => [scrollY, plot.layout.xaxis.range, plot.layout.yaxis.range]"
    box, (top, *ranges) = plot.bounding_box(), plot.evaluate(state)
    touch = tab.context.new_cdp_session(tab)
    for kind, rise in ("Start", 0), ("Move", 40), ("Move", 80), ("Move", 120), ("End", None):
        points = [] if rise is None else [{"x": 220, "y": box["y"] + 220 - rise}]
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    tab.wait_for_function(f"scrollY > {top + 50}", timeout=5000)
    assert plot.evaluate(state)[1:] == ranges


def test_light_and_dark_are_both_legible(browse, full_page):
    tab = browse(full_page)
    tab.evaluate(OPEN_ALL)
    for scheme, is_dark in ("light", False), ("dark", True):
        tab.emulate_media(color_scheme=scheme)
        ink = tab.evaluate("getComputedStyle(document.body).color")
        expect(tab.locator(".xtick text").last).to_have_css("fill", ink)
        texts = tab.evaluate(TEXTS)
        assert {luminance(each["paper"]) < 0.1 for each in texts} == {is_dark}
        assert [each for each in texts if contrast(each["ink"], each["paper"]) < 4.5] == []


def test_legends_values_and_rungs_work_by_keyboard(browse, full_page):
    tab = browse(full_page, "#workloads")
    chart = tab.locator("#workloads .chart")
    lines = chart.locator(".scatterlayer .trace")
    expect(lines).to_have_count(5)

    def tab_to(text):
        for _ in range(20):
            tab.keyboard.press("Tab")
            if text in tab.evaluate(
                "(document.activeElement.labels?.[0] ?? document.activeElement).innerText"
            ):
                return
        pytest.fail(f"Tab does not reach {text}")

    tab_to("numba-fixed" + "\n" + "plain")
    tab.keyboard.press("Space")
    expect(lines).to_have_count(4)
    tab_to("The values, as a table")
    tab.keyboard.press("Enter")
    expect(chart.get_by_role("row", name=CROWD)).to_contain_text("500 µs")
    tab.goto(full_page.as_uri() + "#particles")
    expect(tab.locator("#particles")).to_be_focused()
    tab_to("What cython-fixed-static changes")
    tab.keyboard.press("Enter")
    expect(tab.locator("#particles-cython-fixed-static .line.added")).to_be_visible()


def test_a_plain_race_shows_only_what_it_has(browse):
    loads = [Workload.of("blobs"), Workload.of("fountain", count=500)]
    names = ["cython-classic-*", "cython-fixed-static", "cython-fixed-dynamic"]
    run = replace(Race(loads, names).run(), waiting=None)
    tab = browse(Found({"box": [run]}))
    tab.evaluate(OPEN_ALL)
    sections = tab.locator("section").evaluate_all("all => all.map((each) => each.id)")
    assert sections == ["answers", "blobs", "particles", "winners", "entrants", "method"]
    assert tab.locator("select").evaluate_all("all => all.map((menu) => menu.length)") == [2]
    assert tab.locator(".warning, h4:has(code) .badge").count() == 0
    assert "Cold" not in tab.locator("th").all_inner_texts()
    tab.locator(".code").evaluate_all("all => all.forEach((code) => code.remove())")
    text = tab.locator("body").inner_text()
    assert "`" not in text and "not measured" not in text
    assert text.count("fx race --suite") == text.count("fx race --cold") == 1


def test_no_figure_misleads(browse, full_page):
    tab = browse(full_page)
    scene = tab.locator("#blobs .scene").inner_text()
    assert "pure Python, python-table: 100x faster" in scene and "python-fixed" not in scene
    expect(tab.locator("#winners td").nth(3)).to_have_text("25.0x slower")
    assert (
        "From cython-direct (400 µs) to" in tab.locator("#ladder-blobs-cython-direct").inner_text()
    )
    expect(tab.locator("#entrants tbody:visible").first).to_contain_text("a plain fill")
    assert tab.locator("#entrants tbody.minor:visible").count() == 0
    for chart in tab.locator(".chart").all():
        strokes = chart.locator(".js-line").evaluate_all("all => all.map((e) => e.style.stroke)")
        assert len(set(strokes)) == chart.locator("input:checked").count() <= 7
    tab.get_by_label("Baseline for blobs").select_option("cython-fixed")
    tab.locator("#workloads").get_by_label("Show all").check()
    rows = tab.locator(".map tbody")
    assert "400x slower" in rows.filter(has_text="python-direct").inner_text()
    assert rows.filter(has_text="not exact").count() == rows.filter(has_text="-interp").count() == 2
    tab.evaluate(OPEN_ALL)
    text = tab.locator("body").inner_text()
    assert not re.search(r"\b0\.\d+x|\b1/\d|\d{8}\b", text)
    assert "25.3 GB" in text
    assert re.findall(r"(\d+) levels? off", text) == ["57", "57"]
    for term in "level", "exact", "n":
        first = re.search(rf"\b{term}s?\b(.)", text, re.IGNORECASE)
        assert first[1] == ":", f"{term} is used before it is defined"


def test_two_machines_and_a_comparison(browse, full_page):
    tab = browse(full_page, "#both-machines")
    expect(tab.locator("#machines tbody").first).to_contain_text("1.25x slower")
    expect(tab.locator("#both-machines").get_by_role("row", name="Compiler")).to_have_text(
        re.compile(r"gcc 12\s*clang 14")
    )
    compared = tab.locator("#compare").inner_text()
    assert "Of 2 cases: 1 slower and 1 not compared" in compared
    assert "between 1.08x slower and 1.12x slower" in compared


def test_old_results_read_well(browse):
    found = load.load([STORED, RACE_VERSION_1])
    # However many runs are stored later, these are the first release's.
    old = {
        label: [run for run in runs if not run.entrants] for label, runs in found.machines.items()
    }
    found.machines = {label: runs for label, runs in old.items() if runs}
    tab = browse(found, "#blobs-cython-fixed")
    for label, runs in found.machines.items():
        tab.get_by_label("Results from").select_option(label)
        tab.evaluate(OPEN_ALL)
        expect(tab.locator("#blobs .headline")).to_contain_text("cython-fixed, which takes 22.")
        expect(tab.locator("#blobs-cython-fixed h4").last).to_contain_text("newer")
        if len(runs) > 1:
            expect(tab.locator("#interpolation strong")).to_have_text("57 levels")
            expect(tab.locator("#history tbody").first).to_contain_text("cython-multilevel")
            expect(tab.locator("#particles .scene")).to_contain_text("different algorithms")
        else:
            expect(tab.locator("#failures")).to_contain_text("my-wrong failed")


def test_names_subjects_and_sources_stay_text(browse, made_up):
    found = made_up.results()
    runs = found.machines[HOSTILE] = found.machines.pop("gcc box")
    found.machines = dict(reversed(found.machines.items()))
    for run in runs:
        facts = dict.fromkeys(["name", "change", "summary", "algorithm", "source"], HOSTILE)
        facts |= {"digest": digest(HOSTILE), "switches": {HOSTILE: HOSTILE}}
        run.entrants["blobs"][HOSTILE] = replace(run.entrants["blobs"]["mine"], **facts)
        run.sources[HOSTILE], run.machine, run.subject = HOSTILE, {HOSTILE: HOSTILE}, HOSTILE
        run.commit, run.skipped = "<b>" + run.commit, [Commit(hash=HOSTILE, subject=HOSTILE)]
        run.measurements += [
            made_up.timing("frame", w, HOSTILE, 9) for w in (CLASSIC, CROWD, HOSTILE)
        ]
        run.measurements += [Measurement(metric="frame", workload=CROWD, impl="x", failure=HOSTILE)]
    tab = browse(found)
    tab.locator("#winners").get_by_role("link", name=HOSTILE).first.click()
    expect(tab.locator(".rung[open] .code").last).to_have_text(HOSTILE)
    tab.evaluate(OPEN_ALL)
    tab.locator("#history .plot").evaluate(
        "e => Plotly.Fx.hover(e, [{curveNumber: 1, pointNumber: 0}])"
    )
    expect(tab.locator(".hovertext")).to_contain_text("</script><img src=x")
    assert "<b>aaaaa" in tab.locator("#history .xtick").all_text_contents()
    assert tab.locator("img[src=x], b:not(.what b)").count() == 0


def test_a_comparison_alone_a_damaged_file_and_a_failed_build(made_up):
    alone = page.render(Found({}, made_up.results().comparisons, ["left out bad.json"]))
    assert "1.10x slower" in alone and "left out bad.json" in alone and "Plotly v" not in alone
    failed = Measurement(metric="frame", workload=CLASSIC, impl="cython-fixed", failure="no build")
    assert "timed no frames" in page.render(Found({"box": [made_up.run(measurements=[failed])]}))


@settings(max_examples=12)
@given(seed=strategies.integers(0), kept=strategies.sampled_from([0.03, 0.3, 0.9]))
def test_any_part_of_any_results_makes_a_page(made_up, seed, kept):
    found, random = made_up.results(), Random(seed)
    odd = [{"value": value} for value in (None, 0, 1e-30, 1e30)] + [{"value": None, "failure": "x"}]
    for run in chain(*found.machines.values()):
        run.entrants = random.choice([run.entrants, {}])
        run.measurements = [
            replace(each, **random.choice(odd + [{}] * 10))
            for each in run.measurements
            if random.random() < kept
        ]
    body = page.render(found).partition("<body>")[2].partition('<template id="')[0]
    assert 'id="method"' in body
    assert not re.search(
        r"\b(nan|inf|None)\b|<tbody>\s*<tr>\s*</tr>", body.partition("<script>")[0]
    )
