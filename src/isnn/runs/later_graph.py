"""Puts a saved model on a later graph, which may have new nodes and other edges."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from isnn.errors import InputError
from isnn.graph.growth import placed_by_neighbours
from isnn.graph.matrices import padded_matrix, pattern
from isnn.io.console import counted
from isnn.readers import limits
from isnn.readers.dataset_files import read_features
from isnn.readers.graph import Graph
from isnn.readers.graph_files import read_graph
from isnn.readers.ids import KnownIds
from isnn.readers.input_file import InputFile
from isnn.readers.options import NONE, ReadOptions, Repeats
from isnn.readers.text import shown, some
from isnn.runs.later_edges import check_edges
from isnn.runs.saved_model import SavedModel

log = logging.getLogger(__name__)


def later_options(model: SavedModel, given: ReadOptions) -> ReadOptions:
    """Return the options that read a later graph as the model's own was read, but for what the user gives anew."""
    if model.predictor.on_graph is None:
        raise InputError(
            f"The method {model.run.identity.method} can classify only subgraphs of the graph that it was trained on. "
            "The method auto can use a later graph: train with --method auto, or evaluate with --methods auto."
        )
    reading = model.dataset.edge_reading
    if given.repeats:
        _check_rule_for_repeats(model, given.repeats, given)
    return given.model_copy(
        update={
            # A header that stated the direction has to state it again.
            "directed": None if reading.is_directed_by_header else model.dataset.arrows is not None,
            "repeats": given.repeats or reading.repeats,
            "column": reading.column | given.column,
            "where": (*reading.where, *given.where),
            "missing": (*reading.missing, *given.missing),
        }
    )


def _check_rule_for_repeats(model: SavedModel, rule: Repeats | None, options: ReadOptions) -> None:
    """Any rule may merge the repeats of a later graph if the model's own had neither repeats nor a rule."""
    trained = model.dataset.graph
    if trained.reading.repeats and rule != trained.reading.repeats:
        spelled = options.spell(repeats=trained.reading.repeats)
        raise InputError(f"The model was trained with {spelled}, and a later graph must be read so too.")
    if trained.edge_repeats is not None and rule:
        raise InputError(f"The model sees how often each edge occurs, so leave out {options.spell(repeats=rule)}.")


def on_graph_of_files(model: SavedModel, given: ReadOptions) -> SavedModel:
    """Return the model for the graph and the features whose files the options name."""
    options = later_options(model, given)
    graph = read_graph(_input_file(str(options.edges), "edges", options), model.node_numbers.keys)
    if options.features in (None, NONE):
        return on_later_graph(model, graph, options.features, options)
    features = read_features(_input_file(str(options.features), "features", options), graph.node_ids)
    return on_later_graph(model, graph, features, options)


def _input_file(path: str, part: str, options: ReadOptions) -> InputFile:
    return InputFile(Path(path).expanduser(), part, options)


def on_later_graph(
    model: SavedModel, graph: Graph, features: np.ndarray | str | None, options: ReadOptions
) -> SavedModel:
    """Return the model for a graph. `features` has a row for each of its nodes, or is "none" or not given."""
    dataset = model.dataset
    trained = dataset.graph
    # A graph that comes as a Dataset has been read already.
    if graph.reading.repeats or graph.edge_repeats is not None:
        _check_rule_for_repeats(model, graph.reading.repeats, options)
    known = KnownIds({node: number for number, node in enumerate(dataset.node_ids)})
    spelled = [known.find(node) or node for node in graph.node_ids]
    new_ids = [node for node in spelled if node not in known.ids]
    node_ids = (*dataset.node_ids, *new_ids)
    limits.check("nodes", len(node_ids), "The later graph, with the model's,")
    number_of = {node: number for number, node in enumerate(node_ids)}
    numbers = np.array([number_of[node] for node in spelled], np.int32)

    later = _renumbered(graph, numbers, node_ids)
    check_edges(trained, later, options)
    if trained.edge_repeats is None and later.edge_repeats is not None:
        log.warning(
            "The model was trained on a graph with no repeated edge, so each edge of the later graph counts once."
        )
        later = replace(later, edge_repeats=None)
    later_features = _later_features(dataset.features, features, numbers, later.adjacency, new_ids, options)
    _tell_of_changes(dataset.adjacency, later.adjacency)
    return model.on_graph(later, later_features, guessed_features=isinstance(features, str))


def _renumbered(graph: Graph, numbers: np.ndarray, node_ids: tuple[str, ...]) -> Graph:
    """Return the graph among more nodes, in which its own have those `numbers`."""

    def moved(matrix: csr_array) -> csr_array:
        entries = matrix.tocoo()
        return csr_array((entries.data, (numbers[entries.row], numbers[entries.col])), shape=(len(node_ids),) * 2)

    arrows = None if graph.arrows is None else moved(graph.arrows)
    edge_repeats = None if graph.edge_repeats is None else moved(graph.edge_repeats)
    return Graph(node_ids, moved(graph.adjacency), arrows, graph.reading, edge_repeats)


def _later_features(
    trained: np.ndarray | None,
    given: np.ndarray | str | None,
    numbers: np.ndarray,
    adjacency: csr_array,
    new_ids: list[str],
    options: ReadOptions,
) -> np.ndarray | None:
    """Return a row for each node of either graph. `numbers` are the places among those of the rows of `given`."""
    if isinstance(given, str) and given != NONE:
        raise InputError(f"The features are a table with a row for each node, or {NONE!r}, not {shown(given)}.")
    if trained is None:
        if isinstance(given, np.ndarray):
            raise InputError("This model was trained without node features, so it can take none.")
        return None
    if given is None and new_ids:
        raise InputError(
            f"This model was trained with node features, and has none for the new nodes {some(new_ids)}. Give those of "
            f"the later graph with {options.spell(features='FILE')}. To give each new node the mean of its "
            f"neighbours' features, give {options.spell(features=NONE)}."
        )
    features = placed_by_neighbours(trained, adjacency, trained.mean(axis=0))
    if isinstance(given, np.ndarray):
        if given.shape[1] != trained.shape[1]:
            raise InputError(f"The later graph has {given.shape[1]:,} features, and the model {trained.shape[1]:,}.")
        features = features.copy()
        features[numbers] = given
    return features


def _tell_of_changes(trained: csr_array, later: csr_array) -> None:
    new_nodes = later.shape[0] - trained.shape[0]
    kept = pattern(padded_matrix(trained, *later.shape)).multiply(pattern(later)).nnz / max(trained.nnz, 1)
    log.info(f"The later graph has {counted(new_nodes, 'new node')}, and {kept:.0%} of the model's edges.")
    if kept < 0.5:
        log.warning(
            "The later graph lacks most of the model's edges. "
            "A subgraph is described by the later edges alone, so if it holds only what was added, give the old edges "
            "with it."
        )
