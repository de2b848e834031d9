"""What each command takes. A class's docstring is its command's help, and each field is an argument or an option."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

Column = Annotated[
    list[str] | None,
    Option(
        help="Give a column a role: source, target, weight, subgraph, node, nodes, label, split, fold, group, time, "
        "feature or ignore. NAME may also be the column's place, from 1, or none, and may follow a file's name, as in "
        "label=labels.csv:2.",
        metavar="ROLE=NAME",
    ),
]
Formats = Annotated[
    list[str] | None,
    Option(
        help="Settle what a file's ending and header leave open, such as sif, gmt or na-text. "
        "A file that needs a word is refused with it.",
        metavar="WORD",
    ),
]
Missing = Annotated[
    list[str] | None,
    Option(
        help="A word for a missing value, beside NA, null, dashes and the like. Repeat it for more.", metavar="WORD"
    ),
]
Where = Annotated[
    list[str] | None,
    Option(
        help="Keep only these rows, in each table that has the column. The sign may also be !=, >, >=, < or <=. "
        "A matrix's cells are called value.",
        metavar="COLUMN=VALUE",
    ),
]
Repeats = Annotated[
    str | None,
    Option(
        help="Count a repeated edge once, sum its weights or take the largest. "
        "By default auto sees how often an edge occurs, and for other methods it counts once.",
        metavar="once|sum|max",
    ),
]
Metric = Annotated[
    str | None,
    Option(
        help="The score to choose by and to report: micro_f1, macro_f1, auroc or average_precision. "
        "By default micro_f1, or average_precision if a class is rare, or is the smaller of two with under a third of "
        "the rows."
    ),
]


@dataclass(kw_only=True)
class ReadsData:
    """Where a dataset is, and how to read it. `ReadOptions` takes these options by their names."""

    data_dir: Annotated[
        Path | None,
        Argument(help="A folder with a graph and subgraphs. Not needed if the files are named.", metavar="[DATA_DIR]"),
    ] = None
    edges: Annotated[str | None, Option(help="The graph's file.", metavar="FILE")] = None
    subgraphs: Annotated[
        list[str] | None, Option(help="Subgraphs, labels or splits. Repeat it to join files by name.", metavar="FILE")
    ] = None
    features: Annotated[str | None, Option(help="Node features, or none.", metavar="FILE")] = None
    column: Column = None
    format: Formats = None
    missing: Missing = None
    where: Where = None
    unknown_nodes: Annotated[
        str, Option(help="What to do with members that the graph lacks.", metavar="error|drop|isolate")
    ] = "error"
    directed: Annotated[
        bool | None,
        Option(
            "--directed/--undirected",
            help="Whether the edges have a direction. By default they have if the format or the header says so, "
            "or if a table lists some of them both ways.",
        ),
    ] = None
    repeats: Repeats = None


@dataclass(kw_only=True)
class ReadsLabelledData(ReadsData):
    covariates: Annotated[
        str | None,
        Option(
            help="Columns of the subgraphs' table, of numbers or categories, that the method auto also sees.",
            metavar="NAME,NAME",
        ),
    ] = None
    groups: Annotated[
        str | None,
        Option(
            help="What is held out together, beside subgraphs that share many members. By default the column `group`. "
            "With none, splits are random.",
            metavar="COLUMN|overlap|none",
        ),
    ] = None


@dataclass(kw_only=True)
class Inspect(ReadsLabelledData):
    """Check a dataset, say how each of its files was read, and describe it."""

    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False


@dataclass(kw_only=True)
class Fit(ReadsLabelledData):
    """Train one method, and write its predictions, its record and its model."""

    context: Context
    out: Annotated[Path, Option(help="The run's folder. The same command resumes it.", metavar="RUN_DIR")]
    method: Annotated[str, Option(help="A method's name, or its Python file.")] = "auto"
    metric: Metric = None
    seed: int = 0
    epochs: Annotated[int, Option(help="At most this many. Earlier stages shrink to fit.")] = 1500
    threads: Annotated[int | None, Option(help="CPU threads. By default up to 8, by the graph's size.")] = None
    device: Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")] = "auto"
    settings: Annotated[
        list[str] | None, Option("--set", help="Set a parameter of the method.", metavar="KEY=VALUE")
    ] = None
    checkpoint_seconds: Annotated[float, Option(help="Time between checkpoints.", min=0)] = 10.0


@dataclass(kw_only=True)
class Evaluate(ReadsLabelledData):
    """Cross-validate methods on your data, and write a report and the best one's model."""

    context: Context
    out: Annotated[Path, Option(help="The folder to write. The same command resumes it.", metavar="DIR")]
    methods: Annotated[
        str, Option(help="Names or Python files, joined by commas. The majority class is always added.")
    ] = "auto,membership"
    folds: Annotated[int | None, Option(help="How many. By default 10, or those of a column `fold`.")] = None
    metric: Metric = None
    seed: Annotated[int, Option(help="Of the folds and of training.")] = 0
    epochs: Annotated[int, Option(help="At most this many for each run.")] = 1500
    jobs: Annotated[int | None, Option(help="How many runs at once. By default one a core, as memory allows.")] = None
    device: Annotated[str, Option(help="cpu, auto, cuda or cuda:N.")] = "cpu"


@dataclass(kw_only=True)
class Predict:
    """Classify new subgraphs of the same graph or of a later one, without retraining."""

    run_dir: Annotated[Path, Argument(help="The folder of a finished run.", metavar="RUN_DIR")]
    subgraphs_file: Annotated[
        Path, Argument(help="Subgraphs, whose labels are ignored, or a list of nodes.", metavar="SUBGRAPHS_FILE")
    ]
    out: Annotated[Path, Option(help="A CSV file of predictions.")]
    embeddings: Annotated[Path | None, Option(help="Also write a CSV file of embeddings.")] = None
    evidence: Annotated[Path | None, Option(help="Also write the nearest training subgraphs, as CSV.")] = None
    neighbours: Annotated[int, Option(help="How many of those for each subgraph.", min=1)] = 3
    explain: Annotated[Path | None, Option(help="Also write each member's part in the prediction, as CSV.")] = None
    report: Annotated[
        Path | None, Option(help="Also write an HTML page, with a table and a picture of each subgraph.")
    ] = None
    method_file: Annotated[Path | None, Option(help="The file of a method of your own.")] = None
    edges: Annotated[str | None, Option(help="A later graph, whole, whose subgraphs these are.", metavar="FILE")] = None
    features: Annotated[
        str | None, Option(help="Its node features. With none, a new node gets its neighbours' mean.", metavar="FILE")
    ] = None
    repeats: Repeats = None
    column: Column = None
    format: Formats = None
    missing: Missing = None
    where: Where = None
    unknown_nodes: Annotated[
        str, Option(help="What to do with members that the model's graph lacks.", metavar="error|drop")
    ] = "error"


@dataclass(kw_only=True)
class Embed(ReadsData):
    """Write a vector for each subgraph, to cluster or to compare them. It needs no labels, and reads none."""

    out: Annotated[Path, Option(help="A CSV file, with a row for each subgraph.", metavar="FILE")]
    parts: Annotated[
        str | None, Option(help="Any of members, place, features, shape and border, joined by commas. By default all.")
    ] = None


@dataclass(kw_only=True)
class Example:
    """Write a small generated dataset, to try the other commands on."""

    folder: Annotated[Path, Argument(help="The folder to write.", metavar="DIR")]
    payments: Annotated[
        bool, Option("--payments", help="Write directed and repeated payments, covariates and a later graph.")
    ] = False


@dataclass(kw_only=True)
class Doctor:
    """Check that the workflow will run here, and say how to mend what won't."""

    settings: Annotated[
        list[str] | None, Argument(help="After --config, as you will give them to Snakemake.", metavar="KEY=VALUE")
    ] = None
    config: Annotated[bool, Option("--config", hidden=True)] = False
    configfile: Annotated[list[Path] | None, Option(help="As you will give it to Snakemake.")] = None
    downloads: Annotated[bool, Option("--downloads", help="Also ask the servers of absent data.")] = False
