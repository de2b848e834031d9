"""The `isnn` command. Each subcommand imports what it needs, so that `--help` is quick."""

import json
import os
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from isnn.console import reporting
from isnn.errors import InputError, RunError
from isnn.workflow_files import WORKFLOW_ROOT

app = typer.Typer(
    help="Classify subgraphs with ISNN and its baselines, and reproduce the paper.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

DataDir = Annotated[Path, typer.Argument(help="A folder with an edge list and subgraphs.", metavar="DATA_DIR")]
AllowIsolated = Annotated[bool, typer.Option("--allow-isolated", help="Accept nodes that are in no edge.")]


@app.command()
def inspect(
    data_dir: DataDir,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    allow_isolated: AllowIsolated = False,
) -> None:
    """Check a dataset and describe it."""
    with reporting():
        from isnn.data.folder import load_dataset

        summary = load_dataset(data_dir, allow_isolated=allow_isolated).summary()
    if as_json:
        print(json.dumps(summary, indent=1))
        return
    summary["classes"] = dict(zip(summary["classes"], summary.pop("class_sizes"), strict=True))
    summary["features"] = summary["features"] or "none; they will be pretrained"
    for key, value in summary.items():
        text = ", ".join(f"{name} {count:g}" for name, count in value.items()) if isinstance(value, dict) else value
        print(f"{key.replace('_', ' '):14}{text}")


@app.command()
def fit(
    data_dir: DataDir,
    out: Annotated[Path, typer.Option(help="The run's folder. The same command resumes it.", metavar="RUN_DIR")],
    method: Annotated[str, typer.Option(help="A method's name, or its Python file.")] = "isnn",
    seed: int = 0,
    epochs: Annotated[int, typer.Option(help="At most this many. Earlier stages shrink to fit.")] = 1500,
    threads: Annotated[int | None, typer.Option(help="CPU threads. By default up to 8, by the graph's size.")] = None,
    device: Annotated[str, typer.Option(help="auto, cpu, cuda or cuda:N.")] = "auto",
    settings: Annotated[
        list[str] | None, typer.Option("--set", help="Set a parameter of the method.", metavar="KEY=VALUE")
    ] = None,
    allow_isolated: AllowIsolated = False,
    checkpoint_seconds: Annotated[float, typer.Option(help="Time between checkpoints.", min=0)] = 10.0,
) -> None:
    """Train one method, and write its predictions, its record and its model."""
    with reporting():
        from isnn import fitting
        from isnn.data.folder import load_dataset
        from isnn.methods.registry import resolve
        from isnn.settings import FitOptions
        from isnn.training.run import Resources, RunSpec

        options = FitOptions.parse({"seed": seed, "epochs": epochs, "threads": threads}, "Options")
        spec = RunSpec(*resolve(method, _parse_settings(settings or [])), options.seed, options.epochs)
        dataset = load_dataset(data_dir, allow_isolated=allow_isolated)
        record = fitting.fit(
            dataset, spec, out, Resources(device, options.thread_count(len(dataset.node_ids)), checkpoint_seconds)
        )
        if record["status"] != "ok":
            raise RunError(f"Training diverged at epoch {record['epochs_run']}. Try a lower lr or feature_scale.")
    mark = " (audit only: it uses held-out labels)" if record["uses_held_out_labels"] else ""
    print(f"{spec.method}{mark}, epoch {record['selected_epoch']} of {record['epochs_run']}, in {out}")
    for split, scores in record["metrics"].items():
        if scores["micro_f1"] is not None:
            auroc = "undefined" if scores["auroc"] is None else f"{scores['auroc']:.3f}"
            print(f"{split:5}micro-F1 {scores['micro_f1']:.3f}, AUROC {auroc}")


def _parse_settings(settings: list[str]) -> dict[str, Any]:
    for setting in settings:
        if "=" not in setting:
            raise InputError(f"--set takes KEY=VALUE, not {setting!r}.")
    return {key.strip(): value.strip() for key, _, value in (setting.partition("=") for setting in settings)}


@app.command()
def predict(
    run_dir: Annotated[Path, typer.Argument(help="The folder of a finished run.", metavar="RUN_DIR")],
    subgraphs_file: Annotated[Path, typer.Argument(help="Labels and splits are ignored.", metavar="SUBGRAPHS_FILE")],
    out: Annotated[Path, typer.Option(help="A CSV file of predictions.")],
    embeddings: Annotated[Path | None, typer.Option(help="Also write a CSV file of embeddings.")] = None,
    evidence: Annotated[Path | None, typer.Option(help="Also write the nearest training subgraphs, as CSV.")] = None,
    neighbours: Annotated[int, typer.Option(help="How many of those for each subgraph.", min=1)] = 3,
    method_file: Annotated[Path | None, typer.Option(help="The file of a method of your own.")] = None,
) -> None:
    """Classify new subgraphs of the same graph, without retraining."""
    with reporting():
        from isnn.prediction_files import predict_to_files

        predict_to_files(run_dir, subgraphs_file, out, embeddings, evidence, neighbours, method_file)


@app.command()
def benchmark(
    data_dir: Annotated[Path | None, typer.Argument(help="Without it, a random graph.", metavar="[DATA_DIR]")] = None,
    methods: Annotated[list[str] | None, typer.Option("--method", help="Time this method too.")] = None,
    inner_steps: Annotated[int, typer.Option(help="K.", min=1)] = 2,
    epochs: Annotated[int, typer.Option(help="How many to take the median of.", min=1, max=1000)] = 12,
    threads: Annotated[int, typer.Option(min=1, max=512)] = 1,
    device: str = "cpu",
    cuda_graph: Annotated[bool, typer.Option("--cuda-graph", help="Capture ISNN's epoch.")] = False,
    seeds_together: Annotated[int, typer.Option(help="Also time this many seeds side by side.", min=1)] = 1,
    nodes: Annotated[int, typer.Option(help="Of the random graph. The defaults are PPI-BP's.", min=2)] = 21_521,
    edges: Annotated[int, typer.Option(min=1)] = 342_316,
    subgraphs: Annotated[int, typer.Option(min=20)] = 1_591,
    subgraph_size: Annotated[int, typer.Option(min=1)] = 10,
) -> None:
    """Time an epoch of ISNN against the same epoch in plain autograd."""
    with reporting():
        from isnn.benchmark.measure import benchmark
        from isnn.benchmark.random_data import random_dataset
        from isnn.data.folder import load_dataset
        from isnn.training.run import Resources

        dataset = load_dataset(data_dir) if data_dir else random_dataset(nodes, edges, subgraphs, subgraph_size)
        resources = Resources(device, threads, cuda_graph=cuda_graph, seeds_together=seeds_together)
        print(*benchmark(dataset, methods or [], inner_steps, epochs, resources), sep="\n")


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True}, add_help_option=False)
def workflow(context: typer.Context) -> None:
    """Run the packaged workflow in the current folder. All arguments go to Snakemake."""
    root = WORKFLOW_ROOT
    arguments = [*context.args, "--snakefile", str(root / "workflow" / "Snakefile")]
    # A shipped profile can be named as it is in a checkout.
    for place, argument in enumerate(arguments):
        if argument.startswith("profiles/") and not Path(argument).exists() and (root / argument).is_dir():
            arguments[place] = str(root / argument)
    if not any(argument.startswith("--workflow-profile") for argument in arguments):
        arguments += ["--workflow-profile", str(root / "profiles" / "default")]
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *arguments])


def main() -> None:
    # A name that the terminal can't show must not end a command.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    app()
