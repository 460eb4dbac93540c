"""Write reports/chart.png, the README's picture of the report's opening, from the stored results.

It needs Chromium on PATH, and looks best with the Inter font installed.
"""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

from fx.report import load, page

REPORTS = Path(__file__).parents[1] / "reports"
#: A picture has nothing to open.
STYLE = """
body { font-family: Inter, system-ui, sans-serif; }
.opening { padding: 12px; }
.hint, .permalink { display: none; }
figcaption a { color: inherit; }
"""

found = load.load([REPORTS / "results"])
newest = next(iter(found.machines))
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    tab = browser.new_page(viewport={"width": 1080, "height": 900}, device_scale_factor=2)
    tab.set_content(page.render(load.Found({newest: found.machines[newest][-1:]})))
    tab.locator(".opening").screenshot(path=REPORTS / "chart.png", style=STYLE)
