"""Put the views into one page. A view with nothing to show is left out."""

import re
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup, escape
from plotly.offline import get_plotlyjs

from fx import units
from fx.core.cpu import build_info
from fx.measure import statistics
from fx.measure.standings import Standings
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
from fx.report.history import History, newest, working
from fx.report.load import Found
from fx.report.timeline import Timeline
from fx.scenery import SCENES

#: Under each heading of the contents, the views' titles by the names of their templates.
CONTENTS = {
    "": {"overview": "Overview", "answers": "The answers", "winners": "The winners"},
    "Rung by rung": {},  # A view for each subject.
    "In detail": {
        "entrants": "Every entrant",
        "memory": "Memory",
        "workloads": "Across workloads",
        "scaling": "As the work grows",
        "capacity": "At 60 frames a second",
        "interpolation": "What interpolation costs",
        "explosion": "A whole explosion",
        "pixel": "Putting a pixel",
        "targets": "Costs in a game",
    },
    "Changes": {"history": "History", "machines": "Two machines", "compare": "Did an edit help?"},
    "About": {"method": "How this was measured"},
}
#: The modules that templates call, and the functions that they use as filters.
MODULES = answers, closeups, ladders, listings, machines, notices, pictures, rankings, scaling
FILTERS: list[Callable[..., Any]] = [
    *(asdict, blocks.capitalized, units.counted, blocks.listed, blocks.sentence, blocks.slug),
    *(subjects.backend_title, subjects.in_words, subjects.scene_of),
]


@dataclass(frozen=True)
class View:
    name: str
    title: str
    body: Markup
    #: Its heading in the contents. A rung's view has none, and is listed as its `subject`.
    group: str | None = None
    subject: str = ""


@dataclass(frozen=True)
class Machine:
    standings: Standings
    history: History


def render(found: Found) -> str:
    if any(not runs[-1].entrants for runs in found.machines.values()):
        enter_peers()  # Results with no records of their own are described by today's.
    everyone = {
        label: Machine(Standings(newest(working(runs))), History(runs))
        for label, runs in found.machines.items()
    }
    shared = {"everyone": everyone, "found": found}
    shared |= {"files": blocks.Numbering(), "shown": blocks.Numbering()}
    pages = {label: _views(label, everyone[label], shared) for label in everyone}
    pages = pages or {"": _view("compare", CONTENTS["Changes"]["compare"], "", shared)}
    views = {label: {view.name: view for view in page} for label, page in pages.items()}
    charted = any('class="plot"' in view.body for each in views.values() for view in each.values())
    plotly = Markup(get_plotlyjs() if charted else "")
    return _environment().get_template("page.html.jinja").render(shared, pages=views, plotly=plotly)


def _views(label: str, machine: Machine, shared: dict[str, Any]) -> Iterator[View]:
    standings = machine.standings
    timed = subjects.subjects(standings)
    context = shared | {
        "label": label,
        "standings": standings,
        "history": machine.history,
        "timeline": Timeline(machine.history, standings),
        "subjects": timed,
        "verdicts": list(answers.answers(standings, timed)),
    }
    for group, titles in CONTENTS.items():
        for name, title in titles.items():
            yield from _view(name, title, group, context)
        for subject in timed if not titles else []:
            homes = ladders.homes(standings, subject)
            about = context | {"subject": subject, "homes": homes}
            yield from _view(subject.name, subject.name.capitalize(), group, about, "ladder")
            for impl in homes:
                body = _render("rung", about | {"impl": impl})
                yield View(subject.view(impl), impl, body, subject=subject.name)


def _view(
    name: str, title: str, group: str, context: dict[str, Any], template: str = ""
) -> Iterator[View]:
    if body := _render(template or name, context):
        yield View(name, title, body, group)


def _render(template: str, context: dict[str, Any]) -> Markup:
    return Markup(_environment().get_template(f"{template}.html.jinja").render(context).strip())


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
    environment.globals |= {"link": blocks.link, "ratio": blocks.ratio, "statistics": statistics}
    environment.globals |= {"scenes": SCENES, "compiler": build_info()["compiler"]}
    environment.filters |= {function.__name__: function for function in FILTERS}
    environment.filters |= {"commands": _commands, "percent": "{:.1%}".format}
    return environment


def _commands(text: str) -> Markup:
    """Messages shared with the terminal put commands in backticks."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))
