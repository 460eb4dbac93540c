"""Plotly figures, as the plain data that the page hands to it."""

import colorsys
import math
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from html import escape as escape_html
from typing import Any

from fx import units
from fx.race.standings import Standings, Timing, effect_of
from fx.race.workloads import FLOOR, Workload
from fx.report import findings

Figure = dict[str, Any]

HUES = {"python": 0.06, "numpy": 0.37, "cython": 0.59, "numba": 0.84}
#: What each word of a name adds to its backend's hue and lightness.
SHADES = {
    "direct": (-0.06, -0.08),
    "table": (0.04, 0.04),
    "mirrored": (-0.035, 0.1),
    "multilevel": (0.12, -0.04),
    "interp": (0, 0.22),
    "float": (-0.06, 0),
    "static": (0, 0.2),
}
DECADES = [1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1, 10, 100]
DECADE_NAMES = [
    "0.1 µs",
    "1 µs",
    "10 µs",
    "100 µs",
    "1 ms",
    "10 ms",
    "100 ms",
    "1 s",
    "10 s",
    "100 s",
]
TIME_AXIS = {"type": "log", "tickvals": DECADES, "ticktext": DECADE_NAMES}
TIME_PER_FRAME = TIME_AXIS | {"title": {"text": "time per frame"}}


def color(impl: str) -> str:
    """From the name alone, so that it is the same in every chart and every report."""
    backend, *words = impl.split("-")
    if impl == FLOOR:
        return "#8c8c8c"
    hue, lightness = HUES.get(backend, zlib.crc32(impl.encode()) % 360 / 360), 0.42
    for word in words:
        turn, lighten = SHADES.get(word, (0, 0))
        hue, lightness = hue + turn, lightness + lighten
    channels = colorsys.hls_to_rgb(hue % 1, min(lightness, 0.8), 0.7)
    return "#" + bytes(int(channel * 255) for channel in channels).hex()


def escape(text: str) -> str:
    """Plotly reads tags in any text, and %{...} in some."""
    return escape_html(text, quote=False).replace("%{", "% {")


def _figure(traces: Iterable[Figure], height: int = 440, **layout: Any) -> Figure:
    for axis in "xaxis", "yaxis":
        layout[axis] = {"automargin": True, "gridcolor": "#e6e8ec"} | layout.get(axis, {})
    margin = {"t": 16, "b": 40, "l": 50, "r": 16}
    font = {"family": "system-ui, sans-serif", "size": 13}
    return {
        "data": list(traces),
        "layout": {"height": height, "margin": margin, "font": font} | layout,
    }


def _whiskers(timings: Sequence[Timing]) -> Figure:
    return {
        "array": [timing.q3 - timing.median for timing in timings],
        "arrayminus": [timing.median - timing.q1 for timing in timings],
        "thickness": 1,
        "width": 3,
    }


def _series(impl: str, x: Sequence[Any], timings: Sequence[Timing], **more: Any) -> Figure:
    return {
        "name": escape(impl),
        "mode": "lines+markers",
        "x": x,
        "y": [timing.median for timing in timings],
        "error_y": _whiskers(timings) | {"color": color(impl)},
        "line": {"color": color(impl), "dash": "dot" if impl.endswith("-interp") else "solid"},
        "hovertext": [f"{escape(impl)}: {timing} ({timing.quartiles})" for timing in timings],
        "hoverinfo": "text",
    } | more


def ranking(standings: Standings, workload: str) -> Figure:
    timings = list(standings.timings(workload).values())
    exact = [standings.is_exact(workload, timing.impl) for timing in timings]
    names = [escape(timing.impl) for timing in timings]
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": names,
        "x": [timing.median for timing in timings],
        "error_x": _whiskers(timings),
        "marker": {
            "color": [color(timing.impl) for timing in timings],
            "pattern": {"shape": ["" if is_exact else "/" for is_exact in exact]},
        },
        "hovertext": [f"{timing} ({timing.quartiles})" for timing in timings],
        "hoverinfo": "text",
    }
    labels = {
        "mode": "text",
        "y": names,
        "x": [timing.q3 for timing in timings],
        "text": [f"  {timing}" for timing in timings],
        "textposition": "middle right",
        "hoverinfo": "skip",
    }
    reach = [math.log10(timings[0].median / 2), math.log10(timings[-1].median * 4)]
    return _figure(
        [bars, labels],
        90 + 23 * len(timings),
        showlegend=False,
        xaxis=TIME_PER_FRAME | {"range": reach},
        yaxis={"autorange": "reversed", "type": "category", "showgrid": False},
    )


def heat_maps(standings: Standings, effect: str) -> dict[str, Figure]:
    """By baseline, starting with the slowest of those that ran on the most workloads."""
    columns = {workload: standings.timings(workload) for workload in standings.workloads(effect)}
    impls = list(dict.fromkeys(impl for column in columns.values() for impl in reversed(column)))
    baselines = sorted(impls, key=lambda impl: -sum(impl in column for column in columns.values()))
    maps = {}
    for baseline in baselines:
        cells = [
            [_speed_up(column.get(impl), column.get(baseline)) for column in columns.values()]
            for impl in impls
        ]
        tiles = {
            "type": "heatmap",
            "x": [escape(workload).replace(" ", "<br>") for workload in columns],
            "y": [escape(impl) for impl in impls],
            "z": [[shade for shade, _ in row] for row in cells],
            "text": [[text for _, text in row] for row in cells],
            "texttemplate": "%{text}",
            "hoverinfo": "skip",
            "colorscale": [[0, "#d6604d"], [0.5, "#f7f7f7"], [1, "#4393c3"]],
            "zmin": -2,
            "zmax": 2,
            "showscale": False,
            "xgap": 2,
            "ygap": 2,
        }
        plain = {"showgrid": False, "type": "category"}
        maps[baseline] = _figure(
            [tiles], 110 + 23 * len(impls), xaxis=plain | {"side": "top"}, yaxis=plain
        )
    return maps


def _speed_up(timing: Timing | None, baseline: Timing | None) -> tuple[float | None, str]:
    if timing is None or baseline is None:
        return None, ""
    if not timing.differs_from(baseline):
        return 0, "baseline" if timing is baseline else "≈"
    ratio = baseline.median / timing.median
    return round(math.log10(ratio), 2), units.times(ratio)


def scaling(standings: Standings) -> Iterator[tuple[str, Figure]]:
    """A chart for each family of workloads that differ in pixels or in count."""
    families: dict[tuple[str, str], dict[int, str]] = {}
    for name in standings.workloads():
        with suppress(ValueError):
            load = Workload.parse(name)
            scene, _, _, *depth = name.split()
            if load.effect == "blobs":
                title = " ".join([scene, *depth])
                families.setdefault((f"{title} n={load.count}", "pixels"), {})[load.pixels] = name
                size = "x".join(map(str, load.size))
                families.setdefault((f"{title} {size}", "charges"), {})[load.count] = name
            else:
                families.setdefault((f"{scene}, frame growing too", "particles"), {})[
                    load.count
                ] = name
    for (title, unit), members in families.items():
        if len(members) > 1:
            yield f"{title}: by {unit}", _curves(standings, dict(sorted(members.items())), unit)


def _curves(standings: Standings, workloads: dict[int, str], unit: str) -> Figure:
    curves: dict[str, dict[int, Timing]] = {}
    for x, workload in workloads.items():
        for impl, timing in reversed(standings.timings(workload).items()):
            curves.setdefault(impl, {})[x] = timing
    traces = [
        _series(impl, list(points), list(points.values()), visible=_at_first(impl))
        for impl, points in curves.items()
    ]
    line = {"color": "#c00", "dash": "dash", "width": 1}
    label = {"mode": "lines+text", "text": ["", "60 fps"], "textposition": "top right"}
    ends = [min(workloads), max(workloads)]
    traces.append({"x": ends, "y": [1 / 60] * 2, "line": line, "showlegend": False} | label)
    ticks = {"tickvals": list(workloads), "ticktext": [f"{x:,}" for x in workloads]}
    xaxis = ticks | {"type": "log", "title": {"text": unit}}
    return _figure(traces, 580, xaxis=xaxis, yaxis=TIME_PER_FRAME)


def _at_first(impl: str) -> bool | str:
    return "legendonly" if impl.endswith(("-interp", "-static")) else True


def speed_against_error(standings: Standings, workload: str) -> Figure:
    traces = [
        _series(impl, [error], [timing], mode="markers", marker={"size": 11, "color": color(impl)})
        for impl, timing in reversed(standings.timings(workload).items())
        if (error := standings.value("error", workload, impl)) is not None
    ]
    blobs = effect_of(workload) == "blobs"
    title = "largest error, in levels" if blobs else "lit pixels that differ from float64, in %"
    xaxis = {"title": {"text": title}, "zeroline": False}
    return _figure(traces, 580, xaxis=xaxis, yaxis=TIME_PER_FRAME, showlegend=True)


def explosion(standings: Standings) -> Figure:
    pools: dict[str, dict[str, float]] = {}
    for moment, entries in standings.tables.get("explosion", {}).items():
        for impl, entry in entries.items():
            if entry.value is not None:
                pools.setdefault(impl, {})[moment] = entry.value / 1e3
    traces = [
        {
            "name": escape(impl),
            "x": list(held),
            "y": list(held.values()),
            "line": {"color": color(impl), "width": 3},
        }
        for impl, held in pools.items()
    ]
    xaxis = {"type": "linear", "title": {"text": "seconds into the explosion"}}
    return _figure(traces, 320, xaxis=xaxis, yaxis={"title": {"text": "KB held"}})


def history(runs: Sequence[Standings], workload: str) -> Figure:
    traces, marked = [], []
    for impl in reversed(runs[-1].timings(workload)):
        points = findings.course(runs, workload, impl)
        places = [escape(findings.label(run)) for run, _ in points]
        worse = [(run, after) for run, _, after in findings.setbacks(points) if impl != FLOOR]
        shown = bool(worse) or _at_first(impl)
        traces.append(_series(impl, places, [timing for _, timing in points], visible=shown))
        marked += worse
    crosses = {
        "name": "regression",
        "mode": "markers",
        "x": [escape(findings.label(run)) for run, _ in marked],
        "y": [timing.median for _, timing in marked],
        "marker": {"symbol": "x", "size": 13, "color": "#c00"},
        "hoverinfo": "skip",
    }
    order = [escape(findings.label(each.run)) for each in runs]
    xaxis = {"type": "category", "categoryarray": order}
    return _figure([*traces, crosses], 580, xaxis=xaxis, yaxis=TIME_PER_FRAME)
