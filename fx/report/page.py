"""Put the sections into one page. A section with nothing to show is left out."""

import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup, escape
from plotly.offline import get_plotlyjs

from fx.measure.standings import Standings
from fx.measure.statistics import TIE
from fx.measure.workloads import enter_peers
from fx.report import (
    answers,
    blocks,
    closeups,
    ladders,
    listings,
    machines,
    notices,
    pictures,
    rankings,
    scaling,
    subjects,
)
from fx.report.glossary import Glossary
from fx.report.history import History, newest
from fx.report.load import Found
from fx.report.timeline import Timeline
from fx.scenery import SCENES

#: The title of each that follows the answers and the ladders, by its anchor and template.
SECTIONS = {
    "winners": "The winners",
    "capacity": "At 60 frames a second",
    "interpolation": "What interpolation costs",
    "explosion": "A whole explosion",
    "pixel": "Putting a pixel",
    "entrants": "Every entrant",
    "workloads": "Across workloads",
    "targets": "Other costs in a game",
    "history": "History",
    "machines": "Two machines",
    "compare": "Did an edit help?",
    "method": "How this was measured",
}
MODULES = answers, closeups, ladders, listings, machines, notices, pictures, rankings, scaling


@dataclass(frozen=True)
class Section:
    anchor: str
    title: str
    body: Markup


@dataclass(frozen=True)
class Machine:
    standings: Standings
    history: History


def render(found: Found) -> str:
    if any(not runs[-1].entrants for runs in found.machines.values()):
        enter_peers()  # Results with no records of their own are described by today's.
    everyone = {
        label: Machine(Standings(newest(runs)), History(runs))
        for label, runs in found.machines.items()
    }
    shared = {"everyone": everyone, "found": found, "sources": listings.Listings()}
    pages = {label: list(_sections(label, everyone[label], shared)) for label in everyone}
    pages = pages or {"": list(_section("compare", SECTIONS["compare"], shared))}
    charted = any('class="chart"' in part.body for page in pages.values() for part in page)
    plotly = Markup(get_plotlyjs() if charted else "")
    return _environment().get_template("page.html.jinja").render(shared, pages=pages, plotly=plotly)


def _sections(label: str, machine: Machine, shared: dict[str, Any]) -> Iterator[Section]:
    timed = subjects.subjects(machine.standings)
    context = shared | {
        "label": label,
        "standings": machine.standings,
        "history": machine.history,
        "timeline": Timeline(machine.history, machine.standings),
        "subjects": timed,
        "glossary": Glossary(),
    }
    yield from _section("answers", "The answers", context)
    for subject in timed:
        title = f"{subject.name.capitalize()}, rung by rung"
        yield from _section(subject.anchor(), title, context | {"subject": subject}, "ladders")
    for anchor, title in SECTIONS.items():
        yield from _section(anchor, title, context)


def _section(anchor: str, title: str, context: dict[str, Any], name: str = "") -> Iterator[Section]:
    body = _environment().get_template(f"{name or anchor}.html.jinja").render(context)
    if body.strip():
        yield Section(anchor, title, Markup(body))


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("fx.report", "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {module.__name__.rpartition(".")[2]: module for module in MODULES}
    environment.globals |= {"scenes": SCENES, "same_within": TIE}
    environment.filters |= {
        "asdict": asdict,
        "commands": _commands,
        "listed": blocks.listed,
        "scene_of": subjects.scene_of,
        "sentence": blocks.sentence,
    }
    return environment


def _commands(text: str) -> Markup:
    """Messages shared with the terminal put commands in backticks."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))
