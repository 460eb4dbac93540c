"""Put findings, charts and pictures into the page."""

import base64
import io

import jinja2
from PIL import Image
from plotly.offline import get_plotlyjs

from fx.race.standings import SAME_WITHIN, Standings
from fx.report import charts, findings, pictures
from fx.report.load import NO_RESULTS, Found


def render(found: Found) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("fx.report", "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["data_uri"] = _data_uri
    return environment.get_template("page.html.jinja").render(
        machines={name: [Standings(run) for run in runs] for name, runs in found.machines.items()},
        problems=found.problems,
        no_results=NO_RESULTS,
        same_within=SAME_WITHIN,
        findings=findings,
        charts=charts,
        pictures=pictures,
        plotly=get_plotlyjs() if found.machines else "",
    )


def _data_uri(image: Image.Image) -> str:
    file = io.BytesIO()
    image.save(file, "PNG")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
