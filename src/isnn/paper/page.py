"""The report's page, which needs no other file and no network, and the page of the runs behind its scores."""

import base64
import io
import shlex
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import yaml
from PIL import Image

from isnn.io.files import write_text
from isnn.paper import pbgd, reach
from isnn.paper.checks import check_families
from isnn.paper.claims import TIME_FACTOR, Claim, findings_of
from isnn.paper.comparisons import Comparison, Family
from isnn.paper.designs import CHECKS
from isnn.paper.graph_controls import CONTROL_MARGIN
from isnn.paper.hardware import machine_of
from isnn.paper.leaderboard import Leaderboard
from isnn.paper.outputs import FIELD, LEADERBOARD, is_leaderboard_alone
from isnn.paper.score_tables import LAYOUTS
from isnn.paper.scores import METRICS, Result, Scores, anchor_of
from isnn.paper.summary import Summary
from isnn.render.chart import Chart, Panels
from isnn.render.pages import page_environment
from isnn.render.table import Table
from isnn.render.text import listed, signed
from isnn.runs.record import AbsentRun, Record
from isnn.stats.verdicts import MARGIN
from isnn.study.job import Job
from isnn.study.methods import values_text
from isnn.study.plan import Cell

PAPER_URL = "https://openreview.net/pdf?id=QhCb3FAQi2"
# The templates have a place for each of these. Any other experiment goes into a section for them all.
_PLACED_EXPERIMENTS = {*LAYOUTS, "floor", LEADERBOARD, FIELD, *(check.experiment for check in CHECKS.values())}


class Setting(NamedTuple):
    """The runs behind one or more cells, as runs.html lists them."""

    anchor: str
    title: str
    job: Job
    runs: Sequence[Record | AbsentRun]
    results: Mapping[str, Result]
    """These have the means that the report shows, by their metrics."""
    command: str


def write_pages(
    summary: Summary,
    families: Mapping[str, Sequence[Family]],
    claims: Sequence[Claim],
    boards: tuple[Leaderboard, Leaderboard],
    tables: Mapping[str, Table],
    figures: Mapping[str, Chart],
    folder: Path,
) -> None:
    """`boards` are the benchmark and the field's table. One that was not run has no results."""
    scores = summary.scores
    benchmark, field = boards
    apart = [board for board in boards if board.scores is not scores]
    environment = page_environment(Path(__file__).with_name("templates"))
    environment.filters.update(
        listed=lambda names: listed(list(names)),
        values=values_text,
        machine=machine_of,
        findings=findings_of,
        signed=signed,
    )
    table8, table9 = (scores.plan.only([name]).scored_jobs.keys() for name in ("table8", "table9"))
    configs = {scores: "config.yaml"} | {board.scores: f"{board.name}.yaml" for board in apart}
    environment.globals.update(
        summary=summary,
        scores=scores,
        families=families,
        claims=claims,
        benchmark=benchmark,
        field=field,
        tables=tables,
        figures=figures,
        paper_url=PAPER_URL,
        margin=MARGIN,
        time_factor=TIME_FACTOR,
        kinds={dataset.kind for dataset in scores.plan.main_datasets.values()},
        control_margin=CONTROL_MARGIN,
        reach=reach,
        least_saving=pbgd.LEAST_SAVING,
        comparisons=_comparisons(scores, families, boards),
        table9_repeats_table8=bool(table9) and table9 == table8,
        pictures={
            name: list(_pictures(one, folder))
            for name, one in figures.items()
            if isinstance(one, Panels) and one.csv_rows
        },
        other_experiments=[name for name in scores.plan.cells if name not in _PLACED_EXPERIMENTS],
        settings=list(_settings(configs, folder)),
        other_summaries={board.name: Summary(board.scores, families) for board in apart},
    )
    for own, name in configs.items():
        config = yaml.safe_dump(own.config.protocol(), sort_keys=False, allow_unicode=True, default_flow_style=None)
        write_text(folder / name, config)
    alone = is_leaderboard_alone(scores.plan)
    for name, template in {"runs": "runs", "report": "benchmark_alone" if alone else "report"}.items():
        write_text(folder / f"{name}.html", environment.get_template(f"{template}.html.j2").render())


def _pictures(chart: Panels, folder: Path) -> Iterator[str]:
    """Cut a figure into its panels, each as a small PNG in base64."""
    with Image.open(folder / "figures" / f"{chart.name}.png") as image:
        rows, columns = chart.grid
        width, height = image.width // columns, image.height // rows
        for place in range(len(chart.panels)):
            top, left, content = place // columns * height, place % columns * width, io.BytesIO()
            image.crop((left, top, left + width, top + height)).quantize(128).save(content, "png")
            yield base64.b64encode(content.getvalue()).decode()


def _settings(configs: Mapping[Scores, str], folder: Path) -> Iterator[Setting]:
    """A setting that several tables share is listed once, with the command of the first."""
    seen = set()
    for scores, config_file in configs.items():
        for experiment, cells in scores.plan.cells.items():
            for cell in cells:
                if cell.jobs and anchor_of(cell) not in seen:
                    seen.add(anchor_of(cell))
                    yield _setting(scores, experiment, cell, f"reports/{folder.name}/{config_file}")


def _setting(scores: Scores, experiment: str, cell: Cell, config_file: str) -> Setting:
    job = scores.plan.scored_jobs[cell.jobs[0]]
    kinds = {"cross-validated": job.shares_folds, "held-out labels shuffled": job.shuffled, "timed": job.timed}
    name = f"{scores.method_label(cell.method)} on {scores.dataset_label(cell.dataset)}"
    title = ", ".join(filter(None, [name, values_text(cell.swept), *(kind for kind in kinds if kinds[kind])]))
    command = ["snakemake", experiment, "--cores", "all", "--configfile", config_file]
    command += ["--config", f"methods={cell.method}"]
    if job.dataset.source_name in scores.config.datasets:
        command.append(f"datasets={job.dataset.source_name}")
    place = scores.plan.cells[experiment].index(cell)
    results = {metric: scores.of(experiment, metric)[place] for metric in METRICS}
    runs = scores.source.runs_of(cell)
    return Setting(anchor_of(cell), f"{title} ({experiment})", job, runs, results, shlex.join(command))


def _comparisons(
    scores: Scores, families: Mapping[str, Sequence[Family]], boards: Sequence[Leaderboard]
) -> list[Comparison]:
    """Return each difference that the report shows, once."""
    of_claims = chain(*families.values(), *check_families(scores).values())
    of_boards = (family for board in boards for family in board.families.values())
    found = (comparison for family in chain(of_claims, of_boards) for comparison in family.comparisons)
    return list({comparison.anchor: comparison for comparison in found}.values())
