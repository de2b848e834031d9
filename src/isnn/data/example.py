"""The files of `isnn example`. They are generated, so a score on them says nothing about real data."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from isnn.errors import InputError
from isnn.io.files import write_csv

# Each topic is a community of the graph, and has this many families of subgraphs.
_FAMILIES = {"growth": 24, "immunity": 20, "repair": 12, "transport": 5}
_COMMUNITY = 300
_LINKS = 6
_FAMILY_SIZE = 5
_NODES = (len(_FAMILIES) + 2) * _COMMUNITY

Tables = dict[str, tuple[list[str], Iterable[Sequence[object]]]]
"""The header and the rows of each file, by its name."""


def write_example(folder: Path, tables: Tables) -> None:
    if taken := [name for name in tables if (folder / name).exists()]:
        raise InputError(f"{folder} has {taken[0]} already. Choose another folder.")
    for name, (header, rows) in tables.items():
        write_csv(folder / name, header, rows)


def gene_sets() -> Tables:
    """Make a graph, labelled subgraphs that come in families of near copies, and new subgraphs to classify."""
    rng = np.random.default_rng(0)

    sources = np.repeat(np.arange(_NODES), _LINKS)
    targets = sources // _COMMUNITY * _COMMUNITY + rng.integers(_COMMUNITY, size=len(sources))
    targets[::_LINKS] = rng.permutation(_NODES)
    pairs = np.unique(np.sort([sources, targets], axis=0)[:, sources != targets], axis=1)
    edges = zip(*(map(_name, ends) for ends in pairs), strict=True)

    def patch(community: int, size: int) -> np.ndarray:
        """Return a node of the community with some of its neighbours there."""
        centre = community * _COMMUNITY + rng.integers(_COMMUNITY)
        return np.r_[centre, targets[centre * _LINKS + 1 :][: size - 1]]

    rows = []
    new = []
    for topic, (label, families) in enumerate(_FAMILIES.items()):
        for family in range(families):
            # Beside a patch of its own topic, a family has a smaller one from anywhere, and some stray nodes.
            core = np.r_[patch(topic, 5), patch(int(rng.integers(_NODES // _COMMUNITY)), 3), rng.choice(_NODES, 3)]
            copies = [np.r_[rng.permutation(core)[:9], rng.choice(_NODES, 3)] for _ in range(_FAMILY_SIZE + 1)]
            name = f"{label}{family + 1}"
            rows += [[f"{name}{'abcde'[at]}", _listed(nodes), label, name] for at, nodes in enumerate(copies[1:])]
        new.append([f"like_{name}", _listed(copies[0])])
    new.append(["random_nodes", _listed(rng.choice(_NODES, 12))])

    return {
        "edges.csv": (["source", "target"], edges),
        "subgraphs.csv": (["subgraph", "nodes", "label", "family"], rows),
        "new.csv": (["subgraph", "nodes"], new),
    }


def _name(node: int) -> str:
    return f"G{node + 1}"


def _listed(nodes: np.ndarray) -> str:
    return " ".join(map(_name, np.unique(nodes)))
