"""An evaluation from start to end: what `isnn evaluate` does."""

import shlex
from pathlib import Path

import numpy as np

from isnn.data.assemble import assemble
from isnn.data.folder import DatasetReader
from isnn.data.folds import make_folds
from isnn.errors import InputError, RunError
from isnn.evaluation import OWN_NAMES, tables
from isnn.evaluation.answers import answers, for_programs
from isnn.evaluation.caveats import Answer
from isnn.evaluation.cross_validation import CrossValidation
from isnn.evaluation.curves import write_curves
from isnn.evaluation.findings import Findings
from isnn.evaluation.folds import Folding
from isnn.evaluation.markers.network import write_network
from isnn.evaluation.methods_text import as_markdown, methods_text
from isnn.evaluation.options import EvaluationOptions
from isnn.evaluation.pages import template
from isnn.evaluation.scores import baseline_predictions
from isnn.io.console import counted
from isnn.io.files import write_csv, write_json, write_text
from isnn.readers.contents import Contents
from isnn.readers.layout import split_sheet
from isnn.render.drawing import write_figure
from isnn.render.text import listed
from isnn.runs.devices import usable_gpus
from isnn.runs.scoring import LABEL_SEPARATOR
from isnn.stats.metrics import METRIC_NAMES, Metric, default_metric


def evaluate(reader: DatasetReader, options: EvaluationOptions, folder: Path, command: list[str]) -> list[Answer]:
    """Start the evaluation or resume it, write its folder, and return its answers."""
    if options.device not in ("auto", "cpu"):
        usable_gpus(options.device)
    reader.refuse_as_output(folder, OWN_NAMES)
    contents = reader.read_contents()
    left_out = _left_out(contents)
    dataset = assemble(contents, reader.groups, holds_out=False)
    del contents
    folds = make_folds(dataset, dataset.rows("train"), options.folds, options.seed, reader.options.spell)
    folding = Folding(dataset, folds)
    metric = _metric(folding, options.metric)
    runs = CrossValidation(folding, options, metric, _metric(folding, None), folder)
    with runs.claimed():
        findings = Findings(folding, runs.outcomes(), metric)
        if not findings.contestants:
            raise RunError(
                "Training failed for every method, as its numbers grew without bound. Try others with --methods."
            )
        runs.save_model(findings.recommended)
        told = answers(findings, command) + left_out
        if lost := sorted({candidate.name for candidate in runs.candidates} - findings.methods.keys()):
            told.append(
                Answer(
                    "Some methods are left out,",
                    f"as their numbers grew without bound in training: {listed(lost)}.",
                    warns=True,
                )
            )
        _write_predictions(findings, folder / "predictions.csv")
        write_network(folder / "markers.graphml", findings.markers, dataset)
        methods = methods_text(findings, options.seed)
        write_text(folder / "methods.md", as_markdown(methods))
        _write_page(findings, folder, title=_title(reader), command=shlex.join(command), answers=told, methods=methods)
        write_json(folder / "answer.json", for_programs(findings, told))
    return told


def _metric(folding: Folding, asked: Metric | None) -> Metric:
    """Return the metric that was asked for, or else the one that suits the data. The scored rows must define it."""
    dataset = folding.dataset
    metric = asked or default_metric(dataset.known_labels)
    if baseline_predictions(dataset, folding.scored, folding.models, metric).score(metric) is not None:
        return metric
    if asked:
        raise InputError(
            f"The {METRIC_NAMES[asked]} is undefined, as the subgraphs that are tested together lack a class that it "
            "needs. Give another --metric."
        )
    return "micro_f1"


def _left_out(contents: Contents) -> list[Answer]:
    sentences = []
    if unlabelled := int((~contents.labels.any(axis=1)).sum()):
        sentences.append(
            f"Of {counted(len(contents.labels), 'subgraph')}, {unlabelled:,} had no label. "
            "Their predictions are in model/predictions.csv."
        )
    if contents.lacking:
        sentences.append(f"The graph lacks {counted(contents.lacking, 'node')} of the subgraphs, which were dropped.")
    if contents.emptied:
        sentences.append(f"That left out {counted(contents.emptied, 'subgraph')} with no member in the graph.")
    return [Answer("Not all of the data was scored.", " ".join(sentences), is_note=True)] if sentences else []


def _title(reader: DatasetReader) -> str:
    """A file with the usual name says nothing of the data, and its folder may."""
    paths = [split_sheet(file.path)[0] for file in reader.subgraphs]
    if paths[0].name.startswith("subgraphs."):
        return paths[0].resolve().parent.name
    return listed([path.name for path in paths])


def _write_predictions(findings: Findings, path: Path) -> None:
    folding = findings.folding
    own = findings.recommended.predictions
    classes = np.array(folding.dataset.classes, object)
    columns = [
        [folding.dataset.subgraph_ids[row] for row in folding.scored],
        [folding.model_names[model] for model in own.folds],
        [LABEL_SEPARATOR.join(classes[row]) for row in own.labels],
        [LABEL_SEPARATOR.join(classes[row]) for row in own.predicted],
        *own.probabilities.T,
    ]
    header = ["subgraph", "fold", "label", "predicted", *(f"p_{name}" for name in classes)]
    write_csv(path, header, zip(*columns, strict=True))


def _write_page(findings: Findings, folder: Path, **context: object) -> None:
    declared = tables.all_tables(findings)
    for table in declared.values():
        write_csv(folder / "tables" / f"{table.name}.csv", table.csv_header, table.csv_rows)
        latex = folder / "tables" / f"{table.name}.tex"
        # A table that the page does not show has no LaTeX.
        if table.rows:
            write_text(latex, table.latex())
        else:
            latex.unlink(missing_ok=True)
    for name in ("scores", "mislabelled", "markers"):
        write_csv(folder / f"{name}.csv", declared[name].csv_header, declared[name].csv_rows)
    headline = tables.headline(findings)
    write_figure(headline, folder / "figures")
    page = template("evaluation.html.j2").render(
        findings=findings,
        folding=findings.folding,
        summary=findings.summary,
        tables=declared,
        headline=headline,
        curves=write_curves(findings, folder / "figures"),
        **context,
    )
    write_text(folder / "report.html", page)
