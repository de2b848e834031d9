"""The report's page, which needs no other file and no network, and the page of the runs behind its scores."""

import base64
import io
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

import jinja2
import yaml
from markupsafe import Markup
from PIL import Image

from isnn.io.files import write_text
from isnn.io.migrations import UNKNOWN_VERSION
from isnn.paper.appendix import FIGURES
from isnn.paper.claims import Claim
from isnn.paper.experiment import ADVICE, QUESTIONS, Experiment
from isnn.paper.prose import FILTERS
from isnn.paper.studies import Studies
from isnn.paper.study import Study, machine_of
from isnn.paper.verdict_tables import WHOSE, claims_of
from isnn.render.chart import Chart, Panels
from isnn.render.pages import page_environment
from isnn.render.table import Table
from isnn.runs.record import AbsentRun, Record
from isnn.stats.verdicts import Verdict
from isnn.study.methods import values_text


def write_pages(
    studies: Studies,
    experiments: Sequence[Experiment],
    tables: Mapping[str, Table],
    figures: Mapping[str, Chart],
    folder: Path,
) -> None:
    """Each study's config goes beside them: the main one's as config.yaml, and any other under its archive's name."""
    configs = {"config" if study is studies.main else study.source.archive: study for study in studies.all}
    for name, study in configs.items():
        text = yaml.safe_dump(study.config.protocol(), sort_keys=False, allow_unicode=True, default_flow_style=None)
        write_text(folder / f"{name}.yaml", text)

    claims = claims_of(experiments)
    environment = _environment(studies, experiments, tables, figures, folder)

    def filled_in(template: str, experiment: Experiment) -> Markup:
        return Markup(environment.from_string(template).render(experiment=experiment, study=experiment.study))

    placed = [experiment for experiment in experiments if experiment.is_on_page]
    runs = (run for study in studies.all for own in study.source.runs.values() for run in own)
    page = environment.get_template("report.html.j2").render(
        study=studies.main,
        experiments=experiments,
        placed=placed,
        sections=sorted({experiment.section for experiment in placed if experiment.section}),
        questions=QUESTIONS if environment.globals["is_about_paper"] else [ADVICE],
        tallies=_tallies(claims),
        filled_in=filled_in,
        absent=[run for run in runs if isinstance(run, AbsentRun)],
        appendix_figures=FIGURES,
        provenances={name: (study.source.archive, _provenance(study)) for name, study in configs.items()},
    )
    write_text(folder / "report.html", page)

    families = [family for claim in claims for family in claim.families]
    families += [family for one in placed for family in [*one.families, *one.added_families]]
    pairs = {pair.anchor: pair for one in families for pair in one.rows}
    settings: dict[str, dict[str, Any]] = {}
    for name, study in configs.items():
        for setting in _settings(study, f"reports/{folder.name}/{name}.yaml"):
            settings.setdefault(setting["cell"].anchor, setting)
    shown = [table for table in tables.values() if f'id="{table.name}-rows"' in page]
    values = {"settings": settings.values(), "pairs": pairs.values(), "shown_in": _tables_by_anchor(shown)}
    write_text(folder / "runs.html", environment.get_template("runs.html.j2").render(values))


def _environment(
    studies: Studies,
    experiments: Sequence[Experiment],
    tables: Mapping[str, Table],
    figures: Mapping[str, Chart],
    folder: Path,
) -> jinja2.Environment:
    """Return one with all that the experiments' own templates may name."""
    environment = page_environment(Path(__file__).with_name("templates"))
    environment.filters.update(FILTERS, values=values_text, machine=machine_of)
    drawn = [chart for chart in figures.values() if isinstance(chart, Panels) and chart.csv_rows]
    environment.globals.update(
        tables=tables,
        figures=figures,
        pictures={chart.name: list(_pictures(chart, folder)) for chart in drawn},
        claims=claims_of(experiments),
        headings=WHOSE,
        kinds={dataset.kind for dataset in studies.main.plan.main_datasets.values()},
        is_about_paper=any(experiment.is_about_paper for experiment in experiments),
    )
    parts: Any = environment.get_template("parts.html.j2").module
    environment.globals.update(show=parts.show, figure=parts.figure, back=parts.back)
    claims: Any = environment.get_template("claims.html.j2").module
    environment.globals.update(verdicts=claims.verdicts, rebuilt_evidence=claims.rebuilt_evidence)
    return environment


def _tallies(claims: Sequence[Claim]) -> dict[str, dict[str, int]]:
    """Count the verdicts on the paper's claims for each dataset, but for the rebuilt ones."""
    judgements = [one for claim in claims for one in claim.judgements if one.whose == "paper"]
    counts = Counter((one.dataset_label, one.verdict) for one in judgements if not one.on_rebuilt_graph)
    return {
        dataset: {verdict: counts[dataset, verdict] for verdict in get_args(Verdict) if counts[dataset, verdict]}
        for dataset, _ in counts
    }


def _tables_by_anchor(tables: Sequence[Table]) -> dict[str, list[Table]]:
    """Return the tables that link to each place of runs.html, so that a reader can go back to the right one."""
    found = defaultdict(list)
    for table in tables:
        for link in {entry.link for _, entries in table.rows for entry in entries if entry.link}:
            found[link.removeprefix("runs.html#")].append(table)
    return found


def _pictures(chart: Panels, folder: Path) -> Iterator[str]:
    """Cut a figure into its panels, each as a small PNG in base64."""
    with Image.open(folder / "figures" / f"{chart.name}.png") as image:
        rows, columns = chart.grid
        width, height = image.width // columns, image.height // rows
        for place in range(len(chart.panels)):
            top, left, content = place // columns * height, place % columns * width, io.BytesIO()
            image.crop((left, top, left + width, top + height)).quantize(128).save(content, "png")
            yield base64.b64encode(content.getvalue()).decode()


def _settings(study: Study, config_file: str) -> Iterator[dict[str, Any]]:
    """Yield what runs.html says of each cell that is run."""
    means = study.scores.pivot(index="cell", columns="metric", values="mean")
    runs = study.runs.groupby("cell")["record"].agg(list)
    epoch_seconds = study.runs.groupby("cell")["seconds_per_epoch"].median().fillna(0)
    for cell in study.cells.query("is_run").itertuples():
        job = study.plan.scored_jobs[cell.jobs[0]]
        command = ["snakemake", cell.experiment, "--cores", "all", "--configfile", config_file]
        command += ["--config", f"methods={cell.method}"]
        if job.dataset.source_name in study.config.datasets:
            command.append(f"datasets={job.dataset.source_name}")
        own_means = means.loc[cell.cell].dropna().to_dict()
        shown = {"runs": runs[cell.cell], "means": own_means, "median_epoch": epoch_seconds[cell.cell]}
        yield {"cell": cell, "job": job, "command": shlex.join(command), **shown}


def _provenance(study: Study) -> dict[str, list[str]]:
    # Two jobs can share a run, as when a sweep passes through the tuned value.
    records = {run.key: run for run in study.runs["record"] if isinstance(run, Record)}.values()
    origins = [record.provenance for record in records]
    days = sorted(origin.finished[:10] for origin in origins)
    machines = Counter(("Timed runs" if record.timed else "Other runs", machine_of(record)) for record in records)
    versions = {", ".join(f"{name} {one}" for name, one in origin.versions.items() if one) for origin in origins}
    unhashed = {record.method for record in records if record.method_version == UNKNOWN_VERSION}
    outdated = {one.method for one in records if one.method_version != study.plan.methods[one.method].version}
    found = {
        "Experiments": [", ".join(study.plan.cells)],
        "Hardware": [f"{kind} ({count:,}): {machine}" for (kind, machine), count in sorted(machines.items())],
        "Commits": sorted({origin.commit or "none: not run from a git checkout" for origin in origins}),
        "Versions": sorted(versions),
        "Runs finished (UTC)": [" to ".join(dict.fromkeys(days[:1] + days[-1:]))],
        "Methods whose runs have no hash of their file, which may have changed since": sorted(unhashed),
        "Methods whose runs are of an earlier version": sorted(outdated - unhashed),
    }
    for name, summary in study.source.summaries.items():
        dataset = study.plan.datasets[name]
        own = [origin for origin in origins if origin.dataset_sha256 == summary.sha256]
        lines = [f"SHA-256 of the prepared dataset: {summary.sha256}"]
        lines += sorted(
            {f"SHA-256 of its {one.features['source']} features: {one.features_sha256}" for one in own if one.features}
        )
        lines += sorted({f"SHA-256 of its folds: {one.folds_sha256}" for one in own if one.folds_sha256})
        if dataset.entry.swap_val_test:
            lines.append("Its validation and test splits are swapped, as the published loaders swap them.")
        found[f"{dataset.label}, without its graph" if dataset.origin == "no_graph" else dataset.label] = lines
    return {name: lines for name, lines in found.items() if any(lines)}
