"""The command `isnn fit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from isnn.cli import data_options as data
from isnn.cli import results
from isnn.errors import InputError
from isnn.io.console import reporting

if TYPE_CHECKING:
    from isnn.evaluation.scores import ClassResult
    from isnn.runs.record import Record


def fit(
    context: typer.Context,
    data_dir: data.DataDir = None,
    *,
    out: Annotated[Path, typer.Option(help="The run's folder. The same command resumes it.", metavar="RUN_DIR")],
    method: Annotated[str, typer.Option(help="A method's name, or its Python file.")] = "auto",
    groups: results.Groups = None,
    metric: results.Metric = None,
    seed: int = 0,
    epochs: Annotated[int, typer.Option(help="At most this many. Earlier stages shrink to fit.")] = 1500,
    threads: Annotated[int | None, typer.Option(help="CPU threads. By default up to 8, by the graph's size.")] = None,
    device: Annotated[str, typer.Option(help="auto, cpu, cuda or cuda:N.")] = "auto",
    settings: Annotated[
        list[str] | None, typer.Option("--set", help="Set a parameter of the method.", metavar="KEY=VALUE")
    ] = None,
    edges: data.EdgesFile = None,
    subgraphs: data.SubgraphFiles = None,
    features: data.FeaturesFile = None,
    column: data.Column = None,
    format: data.Formats = None,
    unknown_nodes: data.UnknownNodes = "error",
    directed: data.Directed = None,
    repeats: data.Repeats = None,
    covariates: data.Covariates = None,
    checkpoint_seconds: Annotated[float, typer.Option(help="Time between checkpoints.", min=0)] = 10.0,
) -> None:
    """Train one method, and write its predictions, its record and its model."""
    with reporting():
        from isnn.data.folder import DatasetReader
        from isnn.evaluation.fit_summary import summarise_fit
        from isnn.methods.registry import resolve
        from isnn.runs import fitting
        from isnn.runs.fitting import FitOptions
        from isnn.runs.run import Resources

        options = FitOptions.parse({"seed": seed, "epochs": epochs, "threads": threads, "metric": metric}, "Options")
        resolved = resolve(method, _parse_settings(settings or []))
        reading = data.read_options(context)
        reader = DatasetReader(data_dir, reading, groups)
        reader.refuse_as_output(out)
        dataset = reader.read()
        resources = Resources(device, options.thread_count(len(dataset.node_ids)), checkpoint_seconds)
        record = fitting.fit(dataset, resolved, options, out, resources)
        fitting.refuse_if_diverged(record)
        answers, classes = summarise_fit(dataset, record, out, options.metric, results.command_words(context))
    mark = " (audit only: it uses held-out labels)" if record.uses_held_out_labels else ""
    print(f"{record.method}{mark}, epoch {record.selected_epoch} of {record.epochs_run}, in {out}\n")
    results.print_answers(answers)
    _print_classes(classes)
    _print_other_scores(record)


def _print_classes(classes: "list[ClassResult]") -> None:
    if classes:
        print(f"{'recall':>6}  {'found':>18}  class")
        for result in sorted(classes, key=lambda result: (result.recall is None, result.recall)):
            recall = "none" if result.recall is None else f"{result.recall:.3f}"
            found = f"{result.right:,} of {result.size:,}"
            print(f"{recall:>6}  {found:>18}  {result.name}")
        print()


def _print_other_scores(record: "Record") -> None:
    for split, scores in record.metrics.items():
        if scores["micro_f1"] is not None:
            auroc = "undefined" if scores["auroc"] is None else f"{scores['auroc']:.3f}"
            print(f"{split:5}micro-F1 {scores['micro_f1']:.3f}, AUROC {auroc}")
    if record.members:
        print("\nIts members, each scored alone and out of fold on the training rows:")
        print(f"{'member':22}{'weight':>6}{'micro-F1':>10}{'loss explained':>16}  what it sees of a subgraph")
        for member in sorted(record.members, key=lambda member: -member.weight):
            explained = max(member.loss_explained, 0)
            print(f"{member.name:22}{member.weight:6.0%}{member.micro_f1:10.3f}{explained:16.0%}  {member.sees}")


def _parse_settings(settings: list[str]) -> dict[str, Any]:
    for setting in settings:
        if "=" not in setting:
            raise InputError(f"--set takes KEY=VALUE, not {setting!r}.")
    return {key.strip(): value.strip() for key, _, value in (setting.partition("=") for setting in settings)}
