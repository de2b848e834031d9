"""Random datasets of a given size. They serve to measure time and memory, and have nothing to learn."""

import numpy as np

from isnn.data import limits
from isnn.data.assemble import symmetric_adjacency
from isnn.data.dataset import Dataset
from isnn.graph.matrices import from_pairs


def random_dataset(nodes: int, edges: int, subgraphs: int, subgraph_size: int, classes: int = 6) -> Dataset:
    """Degrees are log-normal, as real graphs' roughly are. The few edges that are drawn twice count once."""
    sizes = {"nodes": nodes, "edges": edges, "subgraphs": subgraphs, "memberships": subgraphs * subgraph_size}
    for what, count in sizes.items():
        limits.check(what, count, "The random dataset")
    rng = np.random.default_rng(0)
    weights = rng.lognormal(size=nodes)
    ends = rng.choice(nodes, (2, edges), p=weights / weights.sum()).astype(np.int32)
    rows = np.arange(subgraphs)
    members = from_pairs(
        rows.repeat(subgraph_size), rng.integers(nodes, size=subgraphs * subgraph_size), (subgraphs, nodes)
    )
    return Dataset(
        node_ids=tuple(map(str, range(nodes))),
        adjacency=symmetric_adjacency(ends, None, nodes),
        subgraph_ids=tuple(map(str, rows)),
        members=members,
        classes=tuple(map(str, range(classes))),
        labels=np.eye(classes, dtype=bool)[rng.integers(classes, size=subgraphs)],
        splits=np.resize(np.array([0] * 8 + [1, 2], np.int8), subgraphs),
    )
