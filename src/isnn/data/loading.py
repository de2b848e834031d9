"""The public way to a dataset, from a user's files or by a known name."""

import os
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

from isnn.data.catalogue import KNOWN_NAMES
from isnn.data.dataset import Dataset
from isnn.data.folder import DatasetReader
from isnn.data.known import load_known
from isnn.errors import InputError
from isnn.readers.options import Format, ReadOptions, Repeats, UnknownNodes

StrPath = str | PathLike[str]


def load_dataset(
    folder: StrPath | None = None,
    *,
    edges: StrPath | None = None,
    subgraphs: StrPath | Sequence[StrPath] | None = None,
    features: StrPath | None = None,
    column: Mapping[str, str | int | Sequence[str] | None] | Sequence[str] | None = None,
    format: Format | Sequence[Format] = (),
    missing: str | Sequence[str] = (),
    where: Mapping[str, object] | str | Sequence[str] = (),
    unknown_nodes: UnknownNodes = "error",
    groups: str | None = None,
    directed: bool | None = None,
    repeats: Repeats | None = None,
    covariates: str | Sequence[str] = (),
    data_mirror: StrPath | None = None,
) -> Dataset:
    r"""Read a graph, its subgraphs and any node features from files. docs/formats.md describes the formats.

    The arguments are the options of the command `isnn inspect`, which shows how files are understood.

    Args:
        folder: A folder in which the files have their usual names. It is not needed if the files are named.
            If there is no such folder, it may be the name of a known dataset, such as `"ppi_bp"`, which is downloaded.
        edges: The graph's file. A relative path may start from `folder` or from the current folder.
        subgraphs: One or more files of subgraphs, labels and splits, which are joined on the subgraphs' names.
        features: The file of node features, or `"none"` to ignore the folder's.
        column: Which column holds what, where the names do not say, as in `{"label": "topic"}` or `["label=topic"]`.
        format: How to read a file that could be read in two ways, such as `"sif"`. The error names the word to give.
        missing: Words that stand for a missing value, beside the usual ones such as `NA` and `[Not Available]`.
        where: The rows to keep, in each table that has the column: conditions such as `"qualifier!=NOT"` and
            `"score>=700"`, or the values to keep in each column, such as `{"SAMPLE_TYPE": "Primary"}`.
        unknown_nodes: Whether a member that the graph lacks is an `"error"`, is left out (`"drop"`), or becomes
            a node with no edge (`"isolate"`).
        groups: The column whose subgraphs of one value stay together when some are held out for testing. By default
            it is the column `group`, or else `fold`. Subgraphs that share many members stay together too. With
            `"overlap"` no column counts, and with `"none"` subgraphs are held out at random.
        directed: Whether the edges have a direction. By default the format or the header says so, or a table that
            lists some of its edges both ways.
        repeats: Whether an edge that is listed several times counts `"once"`, or has the `"sum"` or the `"max"` of its
            weights. By default `auto` sees how often an edge occurs, and for other methods it counts once.
        covariates: Columns of the subgraphs' files, of numbers or categories, that the method `auto` also sees.
        data_mirror: A folder or an address that has a known dataset's files as `<mirror>/<name>/<file>`.

    Returns:
        The dataset. Doubts about the files are logged as warnings.

    Raises:
        InputError: A file or an option is wrong, or a file can be read in two ways.
        RunError: A known dataset could not be downloaded.

    Example:
        >>> from pathlib import Path
        >>> import isnn
        >>> _ = Path("network.csv").write_text("source,target\nTP53,MDM2\nTP53,ATM\nB2M,TAP1\n")
        >>> _ = Path("pathways.csv").write_text(
        ...     "name,genes,topic\np1,TP53 MDM2,repair\np2,TP53 ATM,repair\np3,B2M TAP1,immune\np4,B2M,immune\n"
        ... )
        >>> dataset = isnn.load_dataset(edges="network.csv", subgraphs="pathways.csv", column={"label": "topic"})
        >>> dataset.classes
        ('immune', 'repair')
    """
    files = {"edges": edges, "subgraphs": subgraphs, "features": features}
    rules = {"column": column, "format": format, "missing": missing, "where": where, "unknown_nodes": unknown_nodes}
    meanings = {"directed": directed, "repeats": repeats, "covariates": covariates}
    options = ReadOptions.parse(files | rules | meanings, "Options")
    if isinstance(folder, str) and folder in KNOWN_NAMES and not Path(folder).is_dir():
        if given := options.model_dump(exclude_defaults=True):
            raise InputError(f"The known dataset {folder} is read as it was published, so it takes no `{min(given)}`.")
        return load_known(folder, None if data_mirror is None else os.fspath(data_mirror), groups)
    if data_mirror is not None:
        raise InputError(
            f"`data_mirror` is only for a dataset that is downloaded by its name: {', '.join(KNOWN_NAMES)}. "
            "If there is a folder of that name, the folder is read instead."
        )
    return DatasetReader(None if folder is None else Path(folder), options, groups).read()
