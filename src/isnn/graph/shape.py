"""Numbers that describe a subgraph's own shape. They cover the usual families, and none is made for one dataset."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from isnn.graph.matrices import entries_of_rows, entry_rows, neighbour_counts, row_counts, without_self_loops
from isnn.graph.pairs import row_blocks

# Motifs, distances and spectra need a dense matrix. A larger subgraph gives them for its best connected members.
MOST_DENSE_NODES = 200

Columns = dict[str, np.ndarray]
"""Each descriptor has a value for each subgraph, under the name that users see."""


def summaries(
    name: str, values: np.ndarray, owners: np.ndarray, count: int, stands_for: np.ndarray | None = None
) -> Columns:
    """Return the mean, spread and range of each subgraph's values, or 0 where it has none. `owners` is sorted.

    Where the values are a sample, `stands_for` says how many each counts as.
    """
    values = values.astype(np.float64)
    sizes = np.bincount(owners, minlength=count)
    totals = sizes if stands_for is None else np.bincount(owners, stands_for, count)

    def mean_of(each: np.ndarray) -> np.ndarray:
        return ratio(np.bincount(owners, each if stands_for is None else each * stands_for, count), totals)

    mean = mean_of(values)
    spread = np.sqrt(mean_of((values - mean[owners]) ** 2))
    least = np.zeros(count)
    most = np.zeros(count)
    starts = (np.cumsum(sizes) - sizes)[sizes > 0]
    if len(values):
        least[sizes > 0] = np.minimum.reduceat(values, starts)
        most[sizes > 0] = np.maximum.reduceat(values, starts)
    return {f"mean {name}": mean, f"spread of {name}": spread, f"smallest {name}": least, f"largest {name}": most}


def ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return np.divide(above, below, out=np.zeros(np.shape(above)), where=below > 0)


def lead(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return a number from −1, where only the second is above 0, to 1, where only the first is."""
    return ratio(first - second, first + second)


def count_components(graph: csr_array, owners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each component's subgraph, in order, and how many of the first `len(owners)` nodes it has."""
    component = connected_components(graph, directed=False)[1][: len(owners)]
    _, first, sizes = np.unique(component, return_index=True, return_counts=True)
    order = np.argsort(first)
    return owners[first[order]], sizes[order]


def core_numbers(graph: csr_array) -> np.ndarray:
    """Return the largest k for which each node is in the k-core. Self-loops don't count."""
    degree = neighbour_counts(graph).astype(np.int64)
    alive = np.ones(graph.shape[0], bool)
    cores = np.zeros(graph.shape[0], np.int32)
    left = np.arange(graph.shape[0])
    while len(left):
        level = degree[left].min()
        peeled = left[degree[left] == level]
        while len(peeled):
            cores[peeled] = level
            alive[peeled] = False
            touched, lost = np.unique(graph.indices[entries_of_rows(graph, peeled)], return_counts=True)
            degree[touched] -= lost
            peeled = touched[alive[touched] & (degree[touched] <= level)]
        left = left[alive[left]]
    return cores


def shape_columns(induced: csr_array, members: csr_array) -> Columns:
    """Describe each subgraph, given the `induced_graphs` of its members. Its `quick_shape_columns` come first."""
    graph = without_self_loops(induced)
    dense = dense_columns(
        graph, row_counts(graph), members, lambda links: _motifs(links) | _distances(links) | _spectra(links)
    )
    return quick_shape_columns(induced, members) | dense


def quick_shape_columns(induced: csr_array, members: csr_array) -> Columns:
    """Return the columns whose cost follows a subgraph's edges."""
    graph = without_self_loops(induced)
    owners = entry_rows(members)
    sizes = row_counts(members).astype(np.float64)
    count = len(sizes)
    degree = row_counts(graph)
    sources = entry_rows(graph)
    edges = np.bincount(owners, degree) / 2
    pieces_of, piece_sizes = count_components(graph, owners)
    pieces = np.bincount(pieces_of)
    columns = {
        "number of members": sizes,
        "number of edges": edges,
        "density": ratio(2 * edges, sizes * (sizes - 1)),
        "share of members with a self-loop": np.bincount(owners, row_counts(induced) - degree) / sizes,
        "number of components": pieces,
        "components for each member": pieces / sizes,
        "number of components with an edge": np.bincount(pieces_of, piece_sizes > 1),
        "number of independent cycles": edges - sizes + pieces,
        **{f"share of members with an inner degree of {k}": np.bincount(owners, degree == k) / sizes for k in range(3)},
        **summaries("inner degree", degree, owners, count),
        **summaries("inner core number", core_numbers(graph), owners, count),
        **summaries("component size", piece_sizes, pieces_of, count),
        **summaries("weight of an inner edge", graph.data, owners[sources], count),
    }
    columns["share of members in the largest component"] = columns["largest component size"] / sizes
    columns["share of members next to the best connected one"] = ratio(columns["largest inner degree"], sizes - 1)
    # Each edge is stored from both ends, so both ends have the same mean and variance.
    mean_end = ratio(np.bincount(owners[sources], degree[sources], count), 2 * edges)
    first, second = (degree[end] - mean_end[owners[sources]] for end in (sources, graph.indices))
    together, alone = (np.bincount(owners[sources], first * other, count) for other in (second, first))
    columns["degree assortativity"] = ratio(together, np.where(alone > 1e-9, alone, 0))
    return columns


def dense_columns(
    graph: csr_array, degrees: np.ndarray, members: csr_array, describe: Callable[[np.ndarray], Columns]
) -> Columns:
    """Describe the subgraphs by their dense matrices of 0 and 1, given their induced graphs side by side.

    Subgraphs of one size are stacked, so that the work is done by NumPy and not by a loop over them.
    """
    by_degree = np.lexsort((-degrees, entry_rows(members)))
    sizes = np.minimum(row_counts(members), MOST_DENSE_NODES)
    columns: Columns = {}
    for size in np.unique(sizes).tolist():
        same_size = np.flatnonzero(sizes == size)
        for block in row_blocks(len(same_size), 4 * size**2):
            rows = same_size[block]
            kept = by_degree[members.indptr[rows, None] + np.arange(size)].ravel()
            first, second = graph[kept][:, kept].tocoo().coords
            links = np.zeros((len(rows), size, size))
            links[first // size, first % size, second % size] = 1
            for name, values in describe(links).items():
                columns.setdefault(name, np.zeros(len(sizes)))[rows] = values
    return columns


def _motifs(links: np.ndarray) -> Columns:
    degree = links.sum(2)
    common = links @ links
    size = links.shape[1]
    on_edge = common * links
    wedges_at = degree * (degree - 1) / 2
    triangles_at = on_edge.sum(2) / 2
    wedges = wedges_at.sum(1)
    triangles = triangles_at.sum(1) / 3
    counts = {
        "wedges": wedges,
        "triangles": triangles,
        "4-cycles": ((common * (common - 1) / 2).sum((1, 2)) - wedges) / 4,
        "3-stars": (wedges_at * (degree - 2) / 3).sum(1),
        "3-paths": np.einsum("si,sij,sj->s", degree - 1, links, degree - 1) / 2 - 3 * triangles,
        "tailed triangles": (triangles_at * (degree - 2)).sum(1),
        "diamonds": (on_edge * (on_edge - 1) / 2).sum((1, 2)) / 2,
    }
    return counts | {
        **{f"{name} for each member": counts[name] / size for name in ("triangles", "4-cycles")},
        "transitivity": ratio(3 * triangles, wedges),
        "share of 3-paths that close": ratio(4 * counts["4-cycles"], counts["3-paths"]),
        "clustering coefficient": ratio(triangles_at, wedges_at).mean(1),
        "share of members in a triangle": (triangles_at > 0).mean(1),
    }


def hop_counts(links: np.ndarray) -> np.ndarray:
    """Return the length of the shortest path from each node to each other, or 0 if there is none."""
    steps = links.astype(np.float32)
    distance = np.zeros(links.shape)
    reached = np.broadcast_to(np.eye(links.shape[1], dtype=bool), links.shape).copy()
    frontier = links > 0
    hops = 1
    while frontier.any():
        distance[frontier] = hops
        reached |= frontier
        frontier = (frontier.astype(np.float32) @ steps > 0) & ~reached
        hops += 1
    return distance


def _distances(links: np.ndarray) -> Columns:
    """Pairs in different components are left out, and count as 0 towards the efficiency."""
    size = links.shape[1]
    distance = hop_counts(links)
    eccentricity = distance.max(2)
    pairs = np.count_nonzero(distance, axis=(1, 2))
    own_piece = np.count_nonzero(distance, axis=2) + 1
    return {
        "diameter": eccentricity.max(1),
        "diameter for each member": eccentricity.max(1) / size,
        "radius": np.where(own_piece == own_piece.max(1, keepdims=True), eccentricity, size).min(1),
        "mean distance between members": ratio(distance.sum((1, 2)), pairs),
        "global efficiency": ratio(np.ones(links.shape), distance).sum((1, 2)) / max(size * (size - 1), 1),
    }


def _spectra(links: np.ndarray) -> Columns:
    degree = links.sum(2)
    scale = ratio(np.ones(degree.shape), np.sqrt(degree))
    plain = np.linalg.eigvalsh(links)
    laplacian = np.linalg.eigvalsh(
        np.eye(links.shape[1]) * (degree > 0)[:, None] - scale[:, None] * links * scale[..., None]
    )
    return {
        "largest eigenvalue": plain[:, -1],
        "second eigenvalue": plain[:, -2:][:, 0],
        "smallest eigenvalue": plain[:, 0],
        "graph energy for each member": abs(plain).mean(1),
        "spectral gap": np.where(laplacian > 1e-8, laplacian, 2).min(1),
        # This is 2 if, and only if, a component with an edge is bipartite.
        "largest Laplacian eigenvalue": laplacian[:, -1],
        **{f"heat trace at time {time}": np.exp(-time * laplacian).mean(1) for time in (1, 4, 16)},
    }
