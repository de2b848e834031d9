"""What each command takes. A class's docstring is its command's help, and each field is an argument or an option."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

Column = Annotated[
    list[str] | None,
    Option(
        help="Say which column holds what, as in label=topic. The roles of the graph's columns are source, target and "
        "weight. Those of the subgraphs' are subgraph (its name), node (one member a row), nodes (all members in one "
        "cell), label, split, fold, group and time. There are also feature and ignore. NAME may be the column's "
        "number, from 1, or none, and may follow a file's name, as in label=labels.csv:2. Repeat it for more columns.",
        metavar="ROLE=NAME",
    ),
]
Formats = Annotated[
    list[str] | None,
    Option(
        help="Say how to read a file that could be read in two ways, with a word such as sif or gmt. "
        "If a file needs one, the error message names it.",
        metavar="WORD",
    ),
]
Missing = Annotated[
    list[str] | None,
    Option(
        help="A further word that stands for a missing value, such as -999. NA, null, dashes and the like are known "
        "already. Repeat it for more words.",
        metavar="WORD",
    ),
]
Where = Annotated[
    list[str] | None,
    Option(
        help="Keep only the rows that meet a condition, such as 'score>=700', in each table that has that column. The "
        "signs are =, !=, >, >=, < and <=. For the cells of a matrix, use the column name value.",
        metavar="COLUMN=VALUE",
    ),
]
Repeats = Annotated[
    str | None,
    Option(
        help="What to do with an edge that is listed several times: count it once, add up its weights, or take the "
        "largest. By default the method auto sees how often it occurs, and other methods count it once.",
        metavar="once|sum|max",
    ),
]
Metric = Annotated[
    str | None,
    Option(
        help="The score that is reported, and by which the model is chosen: micro_f1, macro_f1, auroc or "
        "average_precision. By default it is micro_f1, which is the accuracy if each subgraph has one label. If a "
        "class is rare, it is average_precision.",
        metavar="NAME",
    ),
]
Epochs = Annotated[
    int, Option(help="The most epochs to train a network for. An epoch is one pass over the data.", metavar="N")
]
Device = Annotated[
    str,
    Option(help="Where to train a network: cpu, cuda, cuda:N, or auto for a GPU if there is one.", metavar="NAME"),
]


@dataclass(kw_only=True)
class ReadsData:
    """Where a dataset is, and how to read it. `ReadOptions` takes these options by their names."""

    data_dir: Annotated[
        Path | None,
        Argument(
            help="A folder with a graph and its subgraphs, such as edges.csv and subgraphs.csv. It is not needed if "
            "--edges and --subgraphs name the files.",
            metavar="[DATA_DIR]",
        ),
    ] = None
    edges: Annotated[
        str | None, Option(help="The file of the graph, such as a table with a row for each edge.", metavar="FILE")
    ] = None
    subgraphs: Annotated[
        list[str] | None,
        Option(
            help="A file that gives the subgraphs' members or labels. Repeat it for several files, which are joined on "
            "the subgraphs' names.",
            metavar="FILE",
        ),
    ] = None
    features: Annotated[
        str | None,
        Option(help="A file with a row of numbers for each node. With none, the folder's is ignored.", metavar="FILE"),
    ] = None
    column: Column = None
    format: Formats = None
    missing: Missing = None
    where: Where = None
    unknown_nodes: Annotated[
        str,
        Option(
            help="What to do with a member that is not in the graph: stop with an error, drop it from its subgraph, or "
            "isolate it, which adds it to the graph with no edge.",
            metavar="error|drop|isolate",
        ),
    ] = "error"
    directed: Annotated[
        bool | None,
        Option(
            "--directed/--undirected",
            help="Whether the edges have a direction. By default they have one if the file says so, as the header "
            "sender,receiver does, or if it lists some edges both ways and others one way.",
        ),
    ] = None
    repeats: Repeats = None


@dataclass(kw_only=True)
class ReadsLabelledData(ReadsData):
    covariates: Annotated[
        str | None,
        Option(
            help="Further columns of the subgraphs' table to predict from, such as age,sex. Only the method auto can "
            "use them.",
            metavar="NAME,NAME",
        ),
    ] = None
    groups: Annotated[
        str | None,
        Option(
            help="Which subgraphs stay together, so that a model is not tested on what it has seen. Those that share "
            "many members do, and so do those with the same value in this column, which by default is the one called "
            "group. With overlap, no column counts. With none, subgraphs are held out at random.",
            metavar="COLUMN|overlap|none",
        ),
    ] = None


@dataclass(kw_only=True)
class Inspect(ReadsLabelledData):
    """Check your files, and show how they were understood.

    It trains nothing and writes nothing, so run it first. The other commands take the same options for reading files.

    Example: isnn inspect my_data
    """

    as_json: Annotated[bool, Option("--json", help="Print the same as JSON, for a program.")] = False


@dataclass(kw_only=True)
class Fit(ReadsLabelledData):
    """Train one method on one split of your data.

    It prints the score on the held-out subgraphs, and writes a folder with the predictions and with the model, which
    `isnn predict` takes.

    Example: isnn fit my_data --method isnn --set gamma=0.001 --out run
    """

    context: Context
    out: Annotated[
        Path,
        Option(help="The folder to write. If the command is stopped, give it again to resume.", metavar="RUN_DIR"),
    ]
    method: Annotated[str, Option(help="One of the methods below, or the Python file of your own.", metavar="NAME")] = (
        "auto"
    )
    metric: Metric = None
    seed: Annotated[
        int, Option(help="The seed of the random numbers in training. It does not change the split.", metavar="N")
    ] = 0
    epochs: Epochs = 1500
    threads: Annotated[
        int | None,
        Option(help="How many CPU threads to use. By default a larger graph gets more, up to 8.", metavar="N"),
    ] = None
    device: Device = "auto"
    settings: Annotated[
        list[str] | None,
        Option(
            "--set",
            help="Change a parameter of the method. `isnn methods NAME` lists them. Repeat it for more.",
            metavar="KEY=VALUE",
        ),
    ] = None
    checkpoint_seconds: Annotated[
        float, Option(help="How often training saves its state, to resume from.", min=0, metavar="SECONDS")
    ] = 10.0


@dataclass(kw_only=True)
class Evaluate(ReadsLabelledData):
    """Find out how well your labels can be predicted.

    It splits the labelled subgraphs into folds, and tests each method on each fold after training it on the others. It
    writes a report, report.html, and the best method's model, which `isnn predict` takes.

    Example: isnn evaluate my_data --out result
    """

    context: Context
    out: Annotated[
        Path, Option(help="The folder to write. If the command is stopped, give it again to resume.", metavar="DIR")
    ]
    methods: Annotated[
        str,
        Option(
            help="The methods to compare: those below, or Python files of your own. The baseline majority is always "
            "added.",
            metavar="NAME,NAME",
        ),
    ] = "auto,membership"
    folds: Annotated[
        int | None,
        Option(help="The number of folds. By default there are 10, or those of a column called fold.", metavar="N"),
    ] = None
    metric: Metric = None
    seed: Annotated[
        int, Option(help="The seed of the random numbers, both for the folds and in training.", metavar="N")
    ] = 0
    epochs: Epochs = 1500
    jobs: Annotated[
        int | None,
        Option(help="How many models to train at once. By default one for each core, if memory allows.", metavar="N"),
    ] = None
    device: Device = "cpu"
    settings: Annotated[
        list[str] | None,
        Option(
            "--set",
            help="Change a parameter of each method that has it, as in --set without=isnn_plus. `isnn methods NAME` "
            "lists them. Repeat it for more.",
            metavar="KEY=VALUE",
        ),
    ] = None


@dataclass(kw_only=True)
class Predict:
    """Classify new subgraphs with a trained model.

    They may be subgraphs of the graph that the model was trained on or, with --edges, of a later version of it.

    Example: isnn predict result/model new.csv --out classes.csv
    """

    run_dir: Annotated[
        Path,
        Argument(
            help="The model: the folder that `isnn fit` wrote, or the folder model in that of `isnn evaluate`.",
            metavar="RUN_DIR",
        ),
    ]
    subgraphs_file: Annotated[
        Path,
        Argument(
            help="The subgraphs to classify. Any labels are ignored. A file with one node a line is one subgraph.",
            metavar="SUBGRAPHS_FILE",
        ),
    ]
    out: Annotated[
        Path, Option(help="The CSV file to write, with each subgraph's class and probabilities.", metavar="FILE")
    ]
    embeddings: Annotated[
        Path | None, Option(help="Also write the vector that the model makes of each subgraph, as CSV.", metavar="FILE")
    ] = None
    evidence: Annotated[
        Path | None,
        Option(help="Also write the training subgraphs that are most like each new one, as CSV.", metavar="FILE"),
    ] = None
    neighbours: Annotated[
        int, Option(help="How many such training subgraphs to give for each new one.", min=1, metavar="N")
    ] = 3
    explain: Annotated[
        Path | None,
        Option(help="Also write how much each member adds to its subgraph's prediction, as CSV.", metavar="FILE"),
    ] = None
    report: Annotated[
        Path | None,
        Option(help="Also write an HTML page, with a table and a picture of each subgraph.", metavar="FILE"),
    ] = None
    method_file: Annotated[
        Path | None,
        Option(help="If the model is of a method of your own, name that method's Python file.", metavar="FILE"),
    ] = None
    edges: Annotated[
        str | None,
        Option(
            help="A later version of the graph, in which the new subgraphs lie. The file must have its old edges too. "
            "Only a model of the method auto can take one.",
            metavar="FILE",
        ),
    ] = None
    features: Annotated[
        str | None,
        Option(
            help="The node features of that later graph. With none, each new node gets the mean of its neighbours'.",
            metavar="FILE",
        ),
    ] = None
    repeats: Repeats = None
    column: Column = None
    format: Formats = None
    missing: Missing = None
    where: Where = None
    unknown_nodes: Annotated[
        str,
        Option(
            help="What to do with a member that is not in the graph: stop with an error, or drop it from its subgraph.",
            metavar="error|drop",
        ),
    ] = "error"


@dataclass(kw_only=True)
class Embed(ReadsData):
    """Describe each subgraph by a vector, without any labels.

    Subgraphs that are alike get similar vectors, which you can cluster or plot.

    Example: isnn embed my_data --out vectors.csv
    """

    out: Annotated[Path, Option(help="The CSV file to write, with a row for each subgraph.", metavar="FILE")]
    parts: Annotated[
        str | None,
        Option(
            help="What the vector describes: members (which nodes it has), place (where it lies in the graph), "
            "features (those of its members), shape (its own edges) and border (its edges to the rest). By default it "
            "describes all of these.",
            metavar="NAME,NAME",
        ),
    ] = None


@dataclass(kw_only=True)
class Methods:
    """List the methods, or one method's parameters.

    Example: isnn methods glass
    """

    name: Annotated[
        str | None,
        Argument(help="A method's name or Python file. Without it, all methods are listed.", metavar="[NAME]"),
    ] = None


@dataclass(kw_only=True)
class Example:
    """Write a small made-up dataset to try the other commands on.

    Example: isnn example my_data
    """

    folder: Annotated[Path, Argument(help="The folder to write.", metavar="DIR")]
    payments: Annotated[
        bool,
        Option(
            "--payments",
            help="Write payments between bank accounts, in place of gene sets. That example has directed and repeated "
            "edges, covariates, and a later version of its graph.",
        ),
    ] = False


@dataclass(kw_only=True)
class Doctor:
    """Check that this machine can run the workflow.

    It looks at the software, the GPUs, SLURM, the memory, the disk and the data, and says how to mend each problem.

    Example: isnn doctor --config preset=demo
    """

    settings: Annotated[
        list[str] | None,
        Argument(help="After --config, the keys that you will give to the workflow.", metavar="KEY=VALUE"),
    ] = None
    config: Annotated[bool, Option("--config", hidden=True)] = False
    configfile: Annotated[
        list[Path] | None, Option(help="A config file that you will give to the workflow.", metavar="FILE")
    ] = None
    downloads: Annotated[
        bool, Option("--downloads", help="Also check that the servers answer for the data that is still to download.")
    ] = False
