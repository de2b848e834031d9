"""The report: one HTML page that needs no other file and no network."""

import base64
from collections import Counter
from pathlib import Path
from typing import Any

import jinja2
import yaml

from isnn.report.results import Bundle
from isnn.report.tables import all_tables, machine_name, method_label
from isnn.storage import write_text


def write_page(bundle: Bundle, figure: Path, output: Path) -> None:
    records = [record for records in bundle["jobs"].values() for record in records]
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("page.html.j2").render(
        bundle=bundle,
        tables=all_tables(bundle),
        kinds={dataset["kind"] for dataset in bundle["datasets"].values()},
        statuses=Counter(record["status"] for record in records),
        figure=base64.b64encode(figure.read_bytes()).decode(),
        provenance=_provenance([record["provenance"] for record in records if "provenance" in record]),
        errors=sorted({record["error"] for record in records if record.get("error")}),
        config=yaml.safe_dump(bundle["config"], sort_keys=False, allow_unicode=True, default_flow_style=None),
        method_label=lambda name: method_label(bundle, name),
    )
    write_text(output, page)


def _provenance(origins: list[dict[str, Any]]) -> dict[str, list[str]]:
    def versions(origin: dict[str, Any]) -> str:
        return ", ".join(f"{name} {version}" for name, version in origin["versions"].items() if version)

    return {
        "Commit": sorted({origin["commit"] or "none: not run from a git checkout" for origin in origins}),
        "Versions": sorted(set(map(versions, origins))),
        "Hardware": sorted(set(map(machine_name, origins))),
    }
