"""What a subgraph looks like as a whole, and how alike two of them look. No label is used."""

from collections.abc import Mapping

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from isnn.graph.induced import induced_graphs
from isnn.graph.matrices import entry_rows, member_degrees, row_counts, without_self_loops
from isnn.graph.pairs import unit_rows

SHAPE = "shape"


def shapes(adjacency: csr_array, members: csr_array) -> np.ndarray:
    """Return each subgraph's size, inner degree, density, components, and its members' mean degree and spread."""
    induced = induced_graphs(adjacency, members)
    owners = entry_rows(members)
    sizes = row_counts(members)
    inside = without_self_loops(induced)
    inner_degree = np.bincount(owners, row_counts(inside)) / sizes
    first_nodes = np.unique(connected_components(inside, directed=False)[1], return_index=True)[1]
    degree = np.log1p(member_degrees(adjacency, members) - row_counts(induced) + row_counts(inside))
    mean = np.bincount(owners, degree) / sizes
    spread = np.sqrt(np.bincount(owners, (degree - mean[owners]) ** 2) / sizes)
    density = inner_degree / np.maximum(sizes - 1, 1)
    pieces = np.bincount(owners[first_nodes])
    return np.column_stack([np.log(sizes), np.log1p(inner_degree), density, np.log(pieces), mean, spread])


def similarity(views: Mapping[str, np.ndarray], landmarks: Mapping[str, np.ndarray], sharpness: float) -> np.ndarray:
    """Return a positive definite similarity of each subgraph to each landmark, summed over the views.

    Pooled features are compared by their angle around the landmarks' mean, and shapes by standardised distance.
    """
    total = np.zeros((), np.float32)
    for name, values in views.items():
        centre = landmarks[name].mean(axis=0)
        first = values - centre
        second = landmarks[name] - centre
        if name == SHAPE:
            scale = np.sqrt(2 * first.shape[1]) * np.maximum(second.std(axis=0), 0.01)
            first = first / scale
            second = second / scale
        else:
            first, second = (np.sqrt(sharpness / 2) * unit_rows(rows) for rows in (first, second))
        total = total + 0.5 * gaussian(first, second)
    return total


def gaussian(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return exp(−‖x − y‖²) for each pair of rows, in float32."""
    exponents = first @ (2 * second.T)
    exponents -= np.square(first).sum(axis=1)[:, None]
    exponents -= np.square(second).sum(axis=1)
    return np.exp(exponents, dtype=np.float32)


def nystroem_basis(among_landmarks: np.ndarray) -> np.ndarray:
    """Return the map from similarities to coordinates in which weight decay favours smooth functions."""
    values, vectors = eigh(among_landmarks, driver="evd")
    kept = values > 1e-2
    return vectors[:, kept] / np.sqrt(values[kept])
