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
FIRST_RUNS = "02c6fb32", "153e28cc", "f415077b", "b5a0439a", "51b472aa"
HOSTILE = "</script><img src=x onerror=alert(1)><b>%{y}\"'&lt;#&a=b"

GO = """(hash) => {
    history.pushState(null, "", hash);
    dispatchEvent(new PopStateEvent("popstate"));
}"""
#: Every piece of text that is shown, with how and where it is drawn.
TEXTS = """() => {
    const backdrop = (e) => {
        const color = getComputedStyle(e).backgroundColor;
        return color.startsWith("rgb(") ? color : backdrop(e.parentElement);
    };
    return [...document.querySelectorAll("body *")]
        .filter((e) => e.checkVisibility() && !e.closest("select, #js-plotly-tester"))
        .filter((e) => [...e.childNodes].some((n) => n.nodeType === 3 && n.data.trim()))
        .map((e) => {
            const style = getComputedStyle(e), box = e.getBoundingClientRect();
            const frame = (e.closest(".plot") ?? document.body).getBoundingClientRect();
            const scrolls = e.closest(".code, .scroll");
            return {
                text: e.textContent.slice(0, 40),
                size: parseFloat(style.fontSize),
                ink: e instanceof SVGElement ? style.fill : style.color,
                paper: backdrop(e),
                cut: !scrolls && (box.left < frame.left - 1 || box.right > frame.right + 1),
            };
        });
}"""
#: The labels that a chart asks for, and that Plotly leaves out or hides.
DROPPED = """(plots) => plots.flatMap((plot) => {
    const drawn = [...plot.querySelectorAll("text")]
        .filter((e) => e.checkVisibility({ opacityProperty: true }))
        .map((e) => e.textContent);
    const { xaxis, annotations = [] } = plot.layout;
    const wanted = [...xaxis.ticktext, ...annotations.map((each) => each.text)];
    return wanted.filter((text) => !drawn.includes(text));
})"""
#: The steps whose words run into the next step.
OVERLAPPING = (
    "steps => steps.filter((e) => e.scrollHeight > e.clientHeight + 1).map((e) => e.title)"
)
SCREENS = "document.documentElement.scrollHeight / innerHeight"


def luminance(color):
    channels = [int(part) / 255 for part in re.findall(r"\d+", color)[:3]]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def contrast(*colors):
    """As WCAG defines it."""
    dark, light = sorted(map(luminance, colors))
    return (light + 0.05) / (dark + 0.05)


def views(tab):
    return tab.locator("nav a").evaluate_all("all => all.map((a) => '#' + a.dataset.value)")


def open_from_contents(tab, title):
    if tab.get_by_role("button", name="Contents").is_visible():
        tab.get_by_role("button", name="Contents").click()
    tab.locator("nav").get_by_role("link", name=title).click()
    expect(tab.locator("h1")).to_have_text(title)


def stored(*patterns):
    found = load.load([path for pattern in patterns for path in STORED.glob(f"*/{pattern}*.json")])
    assert found.problems == []
    return found


@pytest.fixture(scope="module")
def release_page(tmp_path_factory):
    """The results that the release 9c6f2c7 came with."""
    path = tmp_path_factory.mktemp("report") / "release.html"
    path.write_text(page.render(stored(*FIRST_RUNS, "ac623cfe", "46d3f4bf")), "utf-8")
    return path


def test_it_opens_with_pictures_and_a_staircase_whose_steps_lead_to_their_code(visit):
    tab = visit()
    expect(tab.locator(".effects .picture")).to_have_count(2)
    for shown in *tab.locator(".effects .picture").all(), *tab.locator(".step").all()[:4]:
        expect(shown).to_be_in_viewport(ratio=1)
    expect(tab.locator(".step").last).to_have_text(re.compile(r"The floor.*4\.00 µs", re.S))
    expect(tab.locator("#failures")).to_contain_text("my-wrong failed")
    tab.get_by_role("link", name="What cython-table changes").click()
    expect(tab.locator(".line.added")).to_have_text("levels[:] = 'cython-table'")
    expect(tab.locator(".line.removed")).to_have_text("levels[:] = 'cython-direct'")
    expect(tab.locator(".findings .vectorised").first).to_contain_text("Vectorised")
    expect(tab.get_by_role("row", name=CROWD)).to_contain_text("4.00x faster")
    expect(tab.get_by_role("row", name="cython-table")).to_contain_text(
        re.compile("240.*480.*960", re.S)
    )


def test_an_answer_agrees_with_its_pairs_and_its_ends_lead_to_their_cases(visit):
    tab = visit()
    tab.locator(".verdicts li", has_text="fixed point").get_by_text("1.20x slower").click()
    expect(tab.locator("tr.target")).to_be_in_viewport()
    expect(tab.locator("tr.target")).to_have_text(re.compile(r"10.0 ms\s*12.0 ms\s*1.20x slower"))
    expect(tab.locator(".answer")).to_contain_text("ties in the rest: particles in Cython")
    tuned = tab.locator(".pairing", has_text="against cython-float-static")
    expect(tuned.locator("summary")).to_contain_text("2 cases: 1 faster, 1 tied")


def test_a_switch_shows_the_lines_that_it_chooses(visit):
    tab = visit("#particles-cython-fixed-dynamic")
    expect(tab.locator(".code").first).to_have_text("def fit(pool): if pool.dynamic: shrink()")
    assert not re.search("not set|'static'", tab.locator("section").inner_text())


def test_a_chart_has_its_own_link_and_back_returns_to_the_place(visit):
    tab = visit("#history")
    tab.get_by_label("Workload").select_option(CROWD)
    tab.get_by_label("cython-table").first.uncheck()
    copied = tab.locator(".chart .permalink").get_attribute("href")
    tab.goto("about:blank")
    visit(copied)
    expect(tab.locator(".chart h2")).to_contain_text(CROWD)
    expect(tab.locator(".chart h2")).to_be_in_viewport()
    expect(tab.get_by_label("cython-table").first).not_to_be_checked()

    link = tab.locator("td a", has_text=CLASSIC).locator("visible=true").last
    link.scroll_into_view_if_needed()
    scrolled = tab.evaluate("scrollY")
    link.click()
    expect(tab.locator(".chart h2")).to_contain_text(CLASSIC)
    open_from_contents(tab, "Memory")
    tab.go_back()
    tab.go_back()
    expect(tab.locator(".chart h2")).to_contain_text(CROWD)
    assert tab.evaluate("scrollY") == scrolled > 100


def test_a_checkbox_changes_only_its_own_chart(visit):
    tab = visit("#explosion")
    first, second = tab.locator(".chart").all()
    first.get_by_label("cython-classic").uncheck()
    expect(first.locator(".js-line")).to_have_count(2)
    expect(second.locator(".js-line")).to_have_count(3)
    tab.evaluate(GO, "#history")
    tab.get_by_label("cython-table").first.uncheck()
    tab.get_by_label("Workload").select_option(CROWD)
    expect(tab.get_by_label("cython-table").first).to_be_checked()


def test_history_has_a_band_for_noise(visit):
    tab = visit("#history")
    bands = tab.locator(".plot").evaluate("plot => plot.data.filter((t) => t.fill).map((t) => t.y)")
    assert len(bands) == tab.locator(".js-fill").count() == 2
    assert min(bands[0]) < 100e-6 < 200e-6 < max(bands[0]) < 210e-6


def test_the_caption_and_the_picture_follow_the_workload(visit):
    tab = visit("#blobs")
    picture = "e => getComputedStyle(e).backgroundImage"
    first = tab.locator(".scene .picture").evaluate(picture)
    tab.get_by_label("Workload").select_option(CROWD)
    expect(tab.locator(".caption")).to_have_text("64 charges at 320x200 Orbiting charges.")
    assert tab.locator(".scene .picture").evaluate(picture) not in (first, "none")
    expect(tab.locator(".warning")).to_contain_text("my-wrong failed")


def test_every_view_is_legible_in_light_and_dark(visit):
    tab = visit()
    addresses = [*views(tab), "#blobs-cython-fixed", "#particles-cython-fixed-dynamic"]
    assert len(addresses) == 20
    for address in addresses:
        tab.evaluate(GO, address)
        tab.evaluate("document.querySelectorAll('details').forEach((box) => (box.open = true))")
        for scheme in "dark", "light":
            tab.emulate_media(color_scheme=scheme)
            soft = tab.locator(".run").evaluate("e => getComputedStyle(e).color")
            for label in tab.locator(".xtick:first-child text").all():
                expect(label).to_have_css("fill", soft)
            texts = tab.evaluate(TEXTS)
            assert {luminance(each["paper"]) < 0.1 for each in texts} == {scheme == "dark"}
            faint = [each for each in texts if contrast(each["ink"], each["paper"]) < 4.5]
            assert (address, faint) == (address, [])
        assert [each for each in texts if each["size"] < 11.5 or each["cut"]] == []
        assert not re.search(r"\b0\.\d+x|\b1/\d|\d{9}|`", tab.locator("section").inner_text())
    tab.goto("about:blank")  # Or later tests would find everything unfolded.


def test_the_releases_results_open_whole_in_short_views_with_every_label(visit, release_page):
    tab = visit("#winners", release_page)
    expect(tab.locator("tbody tr:visible")).to_have_count(29)
    expect(tab.get_by_role("row", name="blobs 1920x1080 n=64")).to_contain_text("584 µs")
    for address in *views(tab), "#blobs-cython-multilevel":
        tab.evaluate(GO, address)
        assert tab.evaluate(SCREENS) < 5.5, address
        assert tab.evaluate("document.documentElement.scrollWidth") == tab.viewport_size["width"]
        assert tab.locator(".plot").evaluate_all(DROPPED) == []
        assert tab.locator(".step").evaluate_all(OVERLAPPING) == []
    tab.evaluate(GO, "#history")
    expect(tab.locator(".xtick")).to_have_count(7)


def test_the_first_results_and_the_first_race_file_open_whole(browse):
    found = stored(*FIRST_RUNS)
    found.machines |= load.load([RACE_VERSION_1]).machines
    tab = browse(found, "#blobs-cython-fixed")
    for label, runs in found.machines.items():
        tab.get_by_label("Results from").select_option(label)
        expect(tab.locator(".facts")).to_contain_text(re.compile(r"22\.\d µs"))
        expect(tab.locator(".place").last).to_contain_text("today's code")
        timed = {found.workload for found in runs[-1].measurements if found.metric == "frame"}
        tab.locator("nav").get_by_text("The winners").click()
        expect(tab.locator("tbody tr")).to_have_count(len(timed))
        tab.go_back()
    open_from_contents(tab, "How this was measured")
    tab.locator(".brand").click()
    expect(tab.locator("#failures")).to_contain_text("my-wrong failed")


@pytest.fixture(scope="module")
def own_race():
    loads = [Workload.of("blobs"), Workload.of("fountain", count=500)]
    names = ["cython-classic-*", "cython-fixed-static", "cython-fixed-dynamic"]
    return replace(Race(loads, names).run(), waiting=None)


def test_ones_own_race_has_its_date_its_machine_and_the_drained_pool(visit, own_race):
    tab = visit("#answers&idea=dynamic+pool", Found({"box": [own_race]}))
    expect(tab.locator(".run")).to_contain_text(f"{own_race.date.day} {own_race.date:%B %Y}")
    expect(tab.locator(".run")).to_contain_text(own_race.machine["cpu"])
    expect(tab.locator(".verdict")).to_contain_text("For memory, yes.")
    expect(tab.locator(".answer")).to_contain_text("Once an explosion has died out")
    assert not {"#history", "#machines", "#scaling", "#capacity"} & {*views(tab)}
    open_from_contents(tab, "How this was measured")
    expect(tab.locator("section")).to_contain_text("For cold frames: fx race --cold")


def test_two_machines_and_a_comparison(visit):
    tab = visit("#machines")
    expect(tab.locator("tbody tr").first).to_contain_text("1.25x slower")
    expect(tab.get_by_role("row", name="Compiler")).to_have_text(re.compile(r"gcc 12\s*clang 14"))
    tab.get_by_label("Results from").select_option("clang box")
    expect(tab.locator("tbody tr").first).to_contain_text("1.25x faster")
    open_from_contents(tab, "Did an edit help?")
    expect(tab.locator("section")).to_contain_text("Of 2 cases: 1 slower and 1 not compared")
    expect(tab.locator("section")).to_contain_text("between 1.08x slower and 1.12x slower")


def test_every_link_leads_to_a_view_and_a_stale_address_does_no_harm(browse, full_page):
    html = full_page.read_text("utf-8").partition('<script id="plotly"')[0]
    named = set(re.findall(r'href="#([^&"]+)', html))
    assert len(named) > 20 and named <= set(re.findall(r'data-option="([^"]+)', html))
    assert set(re.findall(r';at=([^&"]+)', html)) <= set(re.findall(r' id="([^"]+)', html))
    tab = browse(full_page, "#gone&effect=gone&machine=%&at=gone")
    expect(tab.locator(".card h2")).to_contain_text("Blobs: from 40.0 ms")


def test_a_swipe_on_a_chart_scrolls_the_page(browse, full_page):
    tab = browse(full_page, "#history", "phone")
    plot = tab.locator(".plot")
    state = "plot => [scrollY, plot.layout.xaxis.range, plot.layout.yaxis.range]"
    box, (top, *ranges) = plot.bounding_box(), plot.evaluate(state)
    touch = tab.context.new_cdp_session(tab)
    for kind, rise in ("Start", 0), ("Move", 40), ("Move", 80), ("Move", 120), ("End", None):
        points = [] if rise is None else [{"x": 220, "y": box["y"] + 220 - rise}]
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    tab.wait_for_function(f"scrollY > {top + 50}", timeout=5000)
    assert plot.evaluate(state)[1:] == ranges


def test_steps_legends_and_values_work_by_keyboard(browse, full_page):
    def press(key, on):
        label = "(document.activeElement.labels?.[0] ?? document.activeElement).innerText"
        for _ in range(20):
            tab.keyboard.press("Tab")
            if on in tab.evaluate(label):
                return tab.keyboard.press(key)
        pytest.fail(f"Tab does not reach {on}")

    tab = browse(full_page, "#scaling")
    press("Space", on="numba-fixed")
    expect(tab.locator(".js-line")).to_have_count(4)
    press("Enter", on="The values, as a table")
    expect(tab.get_by_role("row", name=CROWD)).to_contain_text("500 µs")
    tab.evaluate(GO, "#overview")
    press("Enter", on="What cython-fixed changes")
    expect(tab.locator("h1")).to_have_text("cython-fixed")
    expect(tab.locator("h1")).to_be_focused()


def test_names_subjects_and_sources_stay_text(browse, made_up):
    found = made_up.results()
    runs = found.machines[HOSTILE] = found.machines.pop("gcc box")
    found.machines = dict(reversed(found.machines.items()))
    for run in runs:
        facts = dict.fromkeys(["name", "change", "summary", "algorithm", "source"], HOSTILE)
        facts |= {"digest": digest(HOSTILE), "switches": {HOSTILE: HOSTILE}}
        run.entrants["blobs"][HOSTILE] = replace(run.entrants["blobs"]["mine"], **facts)
        run.sources[HOSTILE], run.machine, run.subject = HOSTILE, {"cpu": HOSTILE}, HOSTILE
        run.commit, run.skipped = "<b>" + run.commit, [Commit(hash=HOSTILE, subject=HOSTILE)]
        run.measurements += [
            made_up.timing("frame", w, HOSTILE, 9) for w in (CLASSIC, CROWD, HOSTILE)
        ]
        run.measurements += [Measurement(metric="frame", workload=CROWD, impl="x", failure=HOSTILE)]
    tab = browse(found)
    tab.locator(".step", has_text=HOSTILE).click()
    expect(tab.locator(".code").last).to_have_text(HOSTILE)
    for address in *views(tab), "#history":
        tab.evaluate(GO, address)
        assert tab.locator("img[src=x]").count() == 0
    assert "<b>aaaaa" in tab.locator(".xtick").all_text_contents()
    tab.locator(".plot").evaluate(
        """(plot) => Plotly.Fx.hover(plot, [{
            curveNumber: plot.data.findIndex((t) => t.mode == "lines+markers"), pointNumber: 0
        }])"""
    )
    expect(tab.locator(".hovertext")).to_contain_text("</script><img src=x")


def test_a_comparison_alone_a_damaged_file_and_a_failed_build(made_up):
    alone = page.render(Found({}, made_up.results().comparisons, ["left out bad.json"]))
    assert "1.10x slower" in alone and "left out bad.json" in alone and 'id="plotly"' not in alone
    failed = Measurement(metric="frame", workload=CLASSIC, impl="cython-fixed", failure="no build")
    assert "timed no frames" in page.render(Found({"box": [made_up.run(measurements=[failed])]}))


def test_a_commit_that_does_not_build_hides_neither_the_figures_nor_the_history(made_up):
    runs = made_up.results().machines["gcc box"]
    failed = [replace(each, value=None, failure="no build") for each in runs[-1].measurements]
    html = page.render(
        Found({"box": [*runs, made_up.run(4, commit="f" * 40, measurements=failed)]})
    )
    assert "ffffffff, timed no frames" in html and "The figures are those of cccccccc" in html
    assert "Blobs: from 40.0 ms" in html and 'data-option="history"' in html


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
    body = page.render(found).partition("<body>")[2].partition("<noscript>")[0]
    assert 'data-option="method"' in body
    words = re.sub(r"<(pre|code)\b.*?</\1>", "", body, flags=re.S)
    assert not re.search(r"\b(nan|inf|None)\b|<tr>\s*</tr>", words)
