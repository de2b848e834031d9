"""The committed records, the report that they make, and that report in a browser."""

import re
import shutil

import pytest
from helpers import ROOT, read_csv
from playwright.sync_api import sync_playwright
from workflow_helpers import snakemake

from isnn.report.outputs import FIGURE_NAMES, TABLE_NAMES

COMMITTED = ROOT / "reports/reference"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    directory = tmp_path_factory.mktemp("reference")
    snakemake(directory, {"seeds": 2, "method_settings": {"isnn": {"params": {"lr": 1}}}}, "reference")
    assert [path.name for path in (directory / "results").iterdir()] == ["logs"]
    return directory / "reports/reference"


def test_the_committed_report_is_what_the_records_give_whatever_the_config(folder):
    for name in TABLE_NAMES:
        assert (folder / f"tables/{name}.tex").read_text() == (COMMITTED / f"tables/{name}.tex").read_text()
    made, committed = (re.sub(r'base64,[^"]*', "", (one / "report.html").read_text()) for one in (folder, COMMITTED))
    assert made == committed


def test_a_latex_caption_leaves_its_number_to_latex(folder):
    assert r"\caption{Micro-F1 (the paper's Table 2). " in (folder / "tables/table2.tex").read_text()


def test_the_records_are_whole_and_small_and_fill_no_other_datasets_cells(folder):
    runs = read_csv(folder / "tables/runs.csv")
    assert {(run["dataset"], run["status"]) for run in runs} == {("ppi_bp", "ok")}
    assert all(re.fullmatch("[0-9a-f]{40}", run["commit"]) for run in runs)
    for name in ("table2", "table3", "rivals", "cv"):
        assert {row["n"] for row in read_csv(folder / f"tables/{name}.csv") if row["dataset"] == "ppi_bp"} == {"10"}
    assert sum(path.stat().st_size for path in (ROOT / "records/reference_run").iterdir()) < 5e6


@pytest.mark.parametrize("document", ["README.md", "docs/findings.md", "docs/beyond.md"])
def test_every_score_that_the_docs_quote_is_in_the_report(folder, document):
    report = re.sub(r'base64,[^"]*', "", (folder / "report.html").read_text())
    # What follows this heading was measured outside the reference run.
    text = (ROOT / document).read_text().split("## How it was developed")[0]
    scores = set(re.findall(r"\b0\.\d{3}\b", text))
    assert scores and not [score for score in scores if score not in report]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
@pytest.mark.parametrize(("width", "media"), [(1366, "screen"), (375, "screen"), (700, "print")])
def test_in_a_browser_it_has_no_error_asks_for_nothing_and_fits(folder, width, media):
    address, errors, requests = (folder / "report.html").as_uri(), [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.emulate_media(media=media)
        page.goto(address)
        assert (errors, requests) == ([], [address])
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate("[...document.images].filter(image => image.naturalWidth).length") == len(FIGURE_NAMES)
        assert page.locator(".verdict").count() == 6
        browser.close()
