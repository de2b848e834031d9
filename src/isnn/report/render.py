"""A whole report in one step."""

from pathlib import Path

from isnn.report.exports import write_tables
from isnn.report.figures import write_figures
from isnn.report.notebook import write_notebook
from isnn.report.page import write_page
from isnn.report.results import Bundle


def render(bundle: Bundle, folder: Path) -> Path:
    """Return the page's path."""
    write_tables(bundle, folder / "tables")
    write_figures(bundle, folder / "figures")
    write_page(bundle, folder / "figures", folder / "report.html")
    write_notebook(folder / "records.ipynb")
    return folder / "report.html"
