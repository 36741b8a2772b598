"""Make docs/images/report.png from an invented harvest: python -m scripts.maintenance.make_report_image"""

import json
import tempfile
from pathlib import Path

from ibex.stats import write_html
from scripts.maintenance.invented_harvest import invent
from tests.stats.browser import chromium

TARGET = Path(__file__).parents[2] / "docs/images/report.png"

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        harvest, report = Path(folder, "invented-crawl"), Path(folder, "report.html")
        invent(harvest, 24_380, pages=61_204)
        # The picture shows no temporary folder, as the input or in a command.
        record = json.loads((harvest / "run.json").read_text())
        record["shards"][0]["uri"] = "/data/invented.warc.gz"
        (harvest / "run.json").write_text(json.dumps(record))
        write_html(harvest, report)
        with chromium() as browser:
            page = browser.new_page(viewport={"width": 1280, "height": 1130})
            page.set_content(report.read_text().replace(folder, "/data"))
            page.get_by_role("button", name="Germany").click()
            page.screenshot(path=TARGET)
