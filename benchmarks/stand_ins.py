"""Generated data of a chosen size, for measuring time and memory."""

from pathlib import Path

import numpy as np
import pandas as pd

from isnn.data.catalogue import SIZES
from isnn.data.dataset import Dataset
from isnn.graph.matrices import from_pairs
from isnn.readers.graph import symmetric_adjacency
from isnn.runs.run import Inputs


def random_dataset(nodes: int, edges: int, subgraphs: int, subgraph_size: int, classes: int = 6) -> Dataset:
    """Return a random graph with random subgraphs and labels.

    Degrees are log-normal, as real graphs' roughly are. The few edges that are drawn twice count once.
    """
    rng = np.random.default_rng(0)
    weights = rng.lognormal(size=nodes)
    ends = rng.choice(nodes, (2, edges), p=weights / weights.sum()).astype(np.int32)
    owners = np.arange(subgraphs).repeat(subgraph_size)
    members = rng.integers(nodes, size=len(owners))
    return Dataset(
        node_ids=tuple(map(str, range(nodes))),
        adjacency=symmetric_adjacency(ends, nodes),
        subgraph_ids=tuple(map(str, range(subgraphs))),
        members=from_pairs(owners, members, (subgraphs, nodes)),
        classes=tuple(map(str, range(classes))),
        labels=np.eye(classes, dtype=bool)[rng.integers(classes, size=subgraphs)],
        splits=np.resize(np.array([0] * 8 + [1, 2], np.int8), subgraphs),
    )


def stand_in(name: str) -> Dataset:
    """Return a random dataset with the sizes of one that isnn knows by name."""
    nodes, edges, subgraphs, memberships, classes = SIZES[name]
    return random_dataset(nodes, edges, subgraphs, round(memberships / subgraphs), classes)


def with_random_features(dataset: Dataset) -> Inputs:
    """Return a run's inputs. The values of the features do not change the time of an epoch."""
    return Inputs(dataset, np.random.default_rng(0).standard_normal((len(dataset.node_ids), 64), np.float32))


def write_many_subgraphs(folder: Path, nodes: int, edges: int, count: int) -> Path:
    """Write a task like Elliptic2: short paths, of which 2% are suspicious.

    Four in five of those are closed into a cycle, and one in 200 of the others. So the best AUROC is about 0.9.
    """
    rng = np.random.default_rng(0)
    sizes = rng.integers(3, 7, count)
    suspicious = rng.random(count) < 0.02
    members = rng.choice(nodes, sizes.sum(), replace=False)

    # Each member is joined to the next of its subgraph, and in a cycle the last is joined to the first.
    ends = np.cumsum(sizes)
    following = np.roll(members, -1)
    following[ends - 1] = members[ends - sizes]
    joined = np.ones(len(members), bool)
    joined[ends - 1] = rng.random(count) < np.where(suspicious, 0.8, 0.005)

    # The other edges start at each node in turn, and their ends favour a few hubs.
    other_ends = (nodes * rng.beta(0.5, 1, edges)).astype(int).clip(max=nodes - 1)
    sources = np.append(np.arange(edges) % nodes, members[joined])
    targets = np.append(other_ends, following[joined])

    owners = np.repeat(np.arange(count), sizes)
    labels = np.where(suspicious, "suspicious", "licit")[owners]
    folder.mkdir()
    pd.DataFrame({"source": sources, "target": targets}).to_csv(folder / "edges.csv", index=False)
    pd.DataFrame({"subgraph": owners, "node": members, "label": labels}).to_csv(folder / "subgraphs.csv", index=False)
    return folder


def write_many_classes(folder: Path, classes: int, count: int, nodes: int = 20_000) -> Path:
    """Write a random graph with small subgraphs of many classes.

    Each class has 12 typical nodes. A subgraph has 4 of those, and 3 nodes at random.
    """
    rng = np.random.default_rng(0)
    labels = np.arange(count) % classes
    typical = rng.integers(nodes, size=(classes, 12))
    members = np.hstack([rng.permuted(typical[labels], axis=1)[:, :4], rng.integers(nodes, size=(count, 3))])
    edges = {"source": np.arange(5 * nodes) % nodes, "target": rng.integers(nodes, size=5 * nodes)}
    subgraphs = {
        "nodes": [" ".join(map(str, set(row))) for row in members.tolist()],
        "label": [f"c{c}" for c in labels],
    }
    folder.mkdir()
    pd.DataFrame(edges).to_csv(folder / "edges.csv", index=False)
    pd.DataFrame(subgraphs).to_csv(folder / "subgraphs.csv", index_label="subgraph")
    return folder
