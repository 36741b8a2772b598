"""Make docs/images/report.png from an invented harvest: python -m scripts.make_report_image"""

import tempfile
from pathlib import Path

from benchmarks.invented_harvest import invent
from ibex.stats import write_html
from tests.stats.browser import chromium

TARGET = Path(__file__).parents[1] / "docs/images/report.png"

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        harvest, page = Path(folder, "invented-crawl"), Path(folder, "report.html")
        invent(harvest, 24_380, pages=61_204)
        write_html(harvest, page)
        chromium(page, "--hide-scrollbars", "--window-size=1280,1720", f"--screenshot={TARGET}")
