"""Refuses a later graph whose edges lack what the model was trained on: a direction, weights or repeats."""

import numpy as np
from scipy.sparse import csr_array

from isnn.errors import InputError
from isnn.graph.matrices import padded_matrix, pattern
from isnn.readers.graph import Graph
from isnn.readers.options import NONE, ReadOptions

# A list of undirected edges has about half of them the other way round, and one with its columns swapped has all.
_MOST_SHARE_TURNED = 0.25


def check_edges(trained: Graph, later: Graph, options: ReadOptions) -> None:
    """The later graph has the trained one's nodes first."""
    _check_direction(trained, later, options)
    _check_weights(trained, later, options)
    _check_repeats(trained, later, options)


def _check_direction(trained: Graph, later: Graph, options: ReadOptions) -> None:
    if trained.arrows is None:
        return
    if later.arrows is None or (later.reading.says_undirected and not trained.reading.says_undirected):
        raise InputError(
            "The model's graph is directed, and the later one is not. Give a directed graph, or a table whose header "
            "states the direction, as sender,receiver does."
        )
    if _is_symmetric(later.arrows) and not _is_symmetric(trained.arrows):
        raise InputError("The model's graph is directed, and the later one is not, as it has every edge both ways.")
    before = _one_way_only(padded_matrix(trained.arrows, *later.arrows.shape))
    turned = before.multiply(_one_way_only(later.arrows).T).nnz / max(trained.arrows.nnz, 1)
    if turned > _MOST_SHARE_TURNED:
        advice = options.spell(column={"source": "NAME", "target": "NAME"})
        raise InputError(
            f"In the later graph, {turned:.0%} of the model's edges point the other way, so their direction was lost "
            f"or swapped. In a file, name the ends by {advice}."
        )


def _is_symmetric(arrows: csr_array) -> bool:
    return not (arrows != arrows.T).nnz


def _one_way_only(arrows: csr_array) -> csr_array:
    return pattern(arrows) > pattern(arrows).T


def _check_weights(trained: Graph, later: Graph, options: ReadOptions) -> None:
    had_weights, has_weights = _has_weights(trained), _has_weights(later)
    if had_weights is None or has_weights is None or had_weights == has_weights:
        return
    if had_weights:
        advice = options.spell(column={"weight": "NAME"})
        raise InputError(
            f"The model's graph has weights, and the later one has none. In a file, name them by {advice}. "
            "In a networkx graph, the attribute is called weight."
        )
    advice = options.spell(column={"weight": NONE})
    raise InputError(f"The later graph has weights, and the model's has none. In a file, leave them out by {advice}.")


def _has_weights(graph: Graph) -> bool | None:
    """A sum of rows with no weights is a whole number. So may be one of weights, and then only the reader can tell."""
    values = graph.adjacency.data
    if graph.reading.repeats != "sum":
        return bool((values != 1).any())
    return bool((values != np.round(values)).any()) or graph.reading.has_weights


def _check_repeats(trained: Graph, later: Graph, options: ReadOptions) -> None:
    if trained.edge_repeats is not None:
        has_lost_them = later.edge_repeats is None
    else:
        has_lost_them = trained.reading.repeats == "sum" and _weighs_edges(trained) and not _weighs_edges(later)
    if has_lost_them:
        raise InputError(
            "The model was trained on how often each edge occurs, and in the later graph no edge repeats. Give each "
            "occurrence a row of its own, or a parallel edge. If repeats don't matter, train with "
            f"{options.spell(repeats='once')}."
        )


def _weighs_edges(graph: Graph) -> bool:
    edges = graph.adjacency if graph.arrows is None else graph.arrows
    return bool((edges.data != 1).any())
