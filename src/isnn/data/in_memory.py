"""Makes a dataset from Python objects."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from isnn.data.assemble import assemble
from isnn.data.dataset import Dataset
from isnn.data.folds import BY_OVERLAP, NO_GROUPS
from isnn.data.graph_objects import as_array, graph_and_features, node_features
from isnn.data.matching import is_missing, one_each
from isnn.data.subgraph_objects import Subgraphs, add_columns, categorical_columns, named_subgraphs
from isnn.errors import InputError
from isnn.readers.cells import parse_split
from isnn.readers.contents import Contents, checked_contents
from isnn.readers.covariates import read_covariates
from isnn.readers.labels import is_multi_hot
from isnn.readers.members import Subgraph
from isnn.readers.options import ReadOptions, Repeats, UnknownNodes
from isnn.readers.text import some


def make_dataset(
    graph: Any,
    subgraphs: Subgraphs,
    labels: Iterable[Any],
    *,
    splits: Iterable[str | None] | None = None,
    groups: Any = None,
    times: Any = None,
    features: Any = None,
    unknown_nodes: UnknownNodes = "error",
    directed: bool | None = None,
    repeats: Repeats | None = None,
    covariates: Any = None,
    missing: str | Sequence[str] = (),
) -> Dataset:
    """Make a dataset from Python objects. Ids and classes become text.

    Args:
        graph: A networkx graph, a torch-geometric `Data` or a square SciPy matrix.
        subgraphs: Collections of nodes, or a mapping or a pandas Series from names to them. Or a DataFrame, with those
            in the column `nodes` and with covariates.
        labels: For each subgraph a class, a collection of classes, or `None` if it has no label. It may also be a
            table of 0 and 1 with a column for each class. If the subgraphs have names, a mapping or a pandas object
            is matched with them by name.
        splits: `train`, `val` or `test` for each subgraph, matched like `labels`. By default they are drawn.
        groups: A group for each subgraph, matched like `labels`, whose subgraphs are held out together. Those that
            share many members stay together in any case, and `"overlap"` asks for only that. With `"none"`, subgraphs
            are held out at random.
        times: A date or a number for each subgraph, matched like `labels`. The latest subgraphs are then the test rows.
        features: A row of numbers for each node, in the graph's order. A DataFrame is matched by its index. By default
            they are the `x` of a `Data`.
        unknown_nodes: Whether a member that the graph lacks is an `"error"`, is left out (`"drop"`), or becomes
            a node with no edge (`"isolate"`).
        directed: Whether the edges have a direction. By default the object says so: a DiGraph has one, and so has a
            matrix that is neither symmetric nor triangular.
        repeats: Whether parallel edges count `"once"`, or have the `"sum"` or the `"max"` of their weights. By default
            `auto` sees how often an edge occurs, and for other methods it counts once.
        covariates: Numbers or categories for each subgraph, which the method `auto` also sees. They are a DataFrame or
            a mapping from names to columns, matched like `labels`, or the names of columns of `subgraphs`.
        missing: Further values that stand for a gap among the covariates, or for no label, such as `-999`.

    Returns:
        The dataset.

    Raises:
        InputError: The arguments are wrong, or do not fit each other.

    Example:
        >>> import networkx as nx
        >>> import isnn
        >>> subgraphs = {"a": [0, 1], "b": [2, 3], "c": [6, 7], "d": [8, 9], "new": [4, 5]}
        >>> labels = {"a": "left", "b": "left", "c": "right", "d": "right", "new": None}
        >>> isnn.make_dataset(nx.path_graph(10), subgraphs, labels)
        <Dataset: 10 nodes, 5 subgraphs, binary>
    """
    items, named = named_subgraphs(subgraphs)
    for item, names in zip(items, _label_sets(labels, items, named), strict=True):
        item.labels = names
    if splits is not None:
        for item, split in zip(items, one_each(splits, items, named, "splits"), strict=True):
            item.split = parse_split("" if is_missing(split) else str(split), item.where)
    if times is not None:
        for item, time in zip(items, one_each(times, items, named, "times"), strict=True):
            item.times = {} if is_missing(time) else {str(time): item.where}
    if groups is not None and not isinstance(groups, str):
        groups = one_each(groups, items, named, "groups")
    table = subgraphs
    if covariates is not None and not _are_names(covariates):
        table = covariates
        covariates = add_columns(items, named, table)
    rules = {"unknown_nodes": unknown_nodes, "directed": directed, "repeats": repeats, "covariates": covariates}
    options = ReadOptions.parse(rules | {"missing": missing}, "Options")
    added = options.missing_values
    for item in items:
        item.labels = {label for label in item.labels if not added.is_added(label)}
    return assembled(graph, items, groups, features, options, categorical_columns(table), holds_out=True)


def assembled(
    graph: Any,
    subgraphs: list[Subgraph],
    groups: Any,
    features: Any,
    options: ReadOptions,
    categorical: Collection[str],
    holds_out: bool,
) -> Dataset:
    """The graph may also be another dataset, of which only the graph and the node features count."""
    if isinstance(groups, str) and groups not in (BY_OVERLAP, NO_GROUPS):
        raise InputError(f"groups is a group for each subgraph, {BY_OVERLAP!r} or {NO_GROUPS!r}, not {groups!r}.")
    if groups is not None and not isinstance(groups, str):
        for subgraph, number in zip(subgraphs, pd.factorize(pd.Series(list(groups)))[0], strict=True):
            subgraph.group = None if number < 0 else str(number)
        groups = None
    if subgraphs and subgraphs[0].other_columns and not options.covariates:
        raise InputError(
            f"The table of subgraphs also has the columns {some(subgraphs[0].other_columns)}. Name those that are "
            "covariates, as in covariates=['age'], or give only the column of members."
        )
    contents = contents_of(graph, subgraphs, features, options)
    if options.covariates:
        covariates = read_covariates(contents.subgraphs, options, contents.source, categorical)
        contents = replace(contents, covariates=covariates)
    return assemble(contents, groups, holds_out=holds_out)


def contents_of(
    graph: Any, subgraphs: list[Subgraph], features: Any, options: ReadOptions, needs_labels: bool = True
) -> Contents:
    """Check the graph, the subgraphs and any node features against each other."""
    read, own_features = graph_and_features(graph, options)
    contents = checked_contents(read, subgraphs, "The list of subgraphs", options.unknown_nodes, None, needs_labels)
    features = own_features if features is None else features
    if features is None:
        return contents
    return replace(contents, features=node_features(features, contents.graph.node_ids))


def label_values(label: Any) -> list[Any]:
    label = label.tolist() if hasattr(label, "tolist") else label
    values = label if isinstance(label, list | tuple | set | frozenset) else [label]
    return [value.item() if isinstance(value, np.generic) else value for value in values if not is_missing(value)]


def _are_names(covariates: Any) -> bool:
    is_list = isinstance(covariates, list | tuple)
    return isinstance(covariates, str) or (is_list and all(isinstance(name, str) for name in covariates))


def _label_sets(labels: Any, subgraphs: list[Subgraph], named: bool) -> list[set[str]]:
    classes = None
    is_table = getattr(labels, "ndim", 1) == 2 and labels.shape[1] > 1
    if isinstance(labels, pd.DataFrame):
        classes = [str(name) for name in labels.columns]
        labels = pd.Series(labels.to_numpy(object).tolist(), index=labels.index)
    elif getattr(labels, "ndim", 1) == 2:
        labels = as_array(labels).tolist()
    rows = [label_values(label) for label in one_each(labels, subgraphs, named, "labels")]
    flags = [[str(int(value) if isinstance(value, bool) else value) for value in row] for row in rows]
    if is_multi_hot([row for row in flags if row]):
        return [{classes[at] if classes else str(at) for at, flag in enumerate(row) if flag[0] == "1"} for row in flags]
    if is_table:
        raise InputError("`labels` has 2 axes, so it must be multi-hot: a column for each class, holding only 0 and 1.")
    return [set(map(str, row)) for row in rows]
