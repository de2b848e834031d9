"""Numbers the groups that a split must keep whole: those of a user's column, and relatives. folds.py uses them.

A group's number is the row of one of its subgraphs.
"""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from isnn.data.kinship import Kinship
from isnn.data.parts import USUAL_FOLDS
from isnn.data.relatives import CANDIDATES_EACH, NEAR_COPY, Links, find_relatives
from isnn.graph.matrices import pooling_matrix
from isnn.io.console import counted
from isnn.readers.ids import plain_cell
from isnn.readers.members import Subgraph
from isnn.readers.missing import USUAL_MISSING
from isnn.readers.text import some

log = logging.getLogger(__name__)

# A class counts as one group if a group holds this much of it, and a column fixes the label from this agreement up.
_NEARLY_ALL = 0.8
# Fewer subgraphs than this can't tell how common their nodes are.
_FEWEST_FOR_OWN_CHANCE = 20


def group_name(cell: str | None) -> str | None:
    """Return a cell in one spelling, as a group that is parted by an odd space or digit would leak unnoticed."""
    return None if cell is None or cell in USUAL_MISSING else plain_cell(cell)


def column_groups(subgraphs: Sequence[Subgraph]) -> np.ndarray:
    """Return the groups that the user gave, whatever their letter case. A subgraph with none is a group of its own."""
    cells = [group_name(subgraph.group) for subgraph in subgraphs]
    if alone := [subgraph.name for subgraph, cell in zip(subgraphs, cells, strict=True) if cell is None]:
        log.warning(
            f"No group is given for {counted(len(alone), 'labelled subgraph')}, such as {some(alone)}. "
            "Each stays together only with subgraphs that share many of its members."
        )
    return _numbered([cell and cell.casefold().rstrip(".") for cell in cells])


def find_kinship(members: csr_array, labels: np.ndarray, rows: np.ndarray, given: np.ndarray | None) -> Kinship:
    """Find the relatives among these rows, which have the `members`, the `labels` and any `given` groups.

    Subgraphs that draw on the same nodes, as those of a class may, can form a long chain although no two are close.
    Such a chain, if it is too large to hold out, is a crowd.
    """
    given = np.arange(len(rows)) if given is None else given
    links = find_relatives(members)
    chains, is_large, holds_class = _chains(links, labels)
    is_crowd = (is_large | holds_class) & (np.bincount(chains)[chains] >= _FEWEST_FOR_OWN_CHANCE)
    kinship = Kinship(rows, members, given, np.where(is_crowd, chains, -1), links)
    return replace(kinship, links=kinship.judged_again(links))


def with_relatives_together(kinship: Kinship, labels: np.ndarray) -> tuple[np.ndarray, Kinship]:
    """Return groups that hold the given groups whole and relatives together, and the kinship with all links found.

    All the closest relatives of a subgraph may be in its own group, so a second search looks beyond the groups.
    """
    groups = _related_groups(kinship, labels)
    if np.bincount(groups).max() > CANDIDATES_EACH:
        kinship = kinship.with_links_between(groups)
        groups = _related_groups(kinship, labels)
    return groups, kinship


def families(kinship: Kinship) -> np.ndarray:
    """Join relatives whatever their groups, up to the size of a fold."""
    count = len(kinship.rows)
    return _joined(kinship.links, np.full(count, count // USUAL_FOLDS), np.arange(count))


def _related_groups(kinship: Kinship, labels: np.ndarray) -> np.ndarray:
    """Join relatives, as far as that leaves something to train and to test on.

    The user's groups are joined up to the size of a fold, and up to a third of a class, so that they can be held out
    as well as they could alone. Without such groups, a chain of relatives is cut at its weakest links if it joins over
    a third of the subgraphs. So are those that each hold a whole class, if the other classes are too few to evaluate.
    """
    count = len(labels)
    fold_size = count // USUAL_FOLDS
    if np.bincount(kinship.given).max() > 1:
        return _joined(kinship.links, np.full(count, fold_size), kinship.given, labels)
    chains, is_cut, holds_class = _chains(kinship.links, labels)
    if labels[~holds_class].any(axis=0).sum() < 2 or holds_class.mean() > 0.5:
        is_cut |= holds_class
    sizes = np.bincount(chains)[chains]
    return _joined(kinship.links, np.where(is_cut, np.minimum(fold_size, sizes // 3), count), kinship.given)


def _chains(links: Links, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each row's chain of relatives, whether that has over a third of the rows, and whether it holds a class."""
    chains = _joined(links, np.full(len(labels), len(labels)), np.arange(len(labels)))
    is_large = 3 * np.bincount(chains)[chains] > len(labels)
    holders = [np.bincount(chains[has_class]).argmax() for has_class in labels.T[classes_in_one_group(labels, chains)]]
    return chains, is_large, np.isin(chains, holders)


def classes_of_near_copies(members: csr_array, labels: np.ndarray) -> np.ndarray:
    """Say for each class whether two of its subgraphs typically share over half of their members, and others far less.

    Such members are so common that chance explains any one pair, so no link shows this.
    """
    unit = pooling_matrix(members, "size").astype(np.float64)
    sums = csr_array(labels.T.astype(np.float64)) @ unit
    sizes = labels.sum(axis=0)
    own = sums.power(2).sum(axis=1)
    within = (own - sizes) / np.maximum(sizes * (sizes - 1), 1)
    between = (sums @ unit.sum(axis=0) - own) / np.maximum(sizes * (len(labels) - sizes), 1)
    return (within > NEAR_COPY) & (within > 2 * between)


def classes_in_one_group(labels: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Say for each class whether nearly all of its subgraphs, which must be several, are in one group."""
    largest = np.array([np.bincount(groups[has_class]).max(initial=0) for has_class in labels.T])
    return (largest > 1) & (largest >= _NEARLY_ALL * labels.sum(axis=0))


def grouplike_column(subgraphs: Sequence[Subgraph], labels: np.ndarray, groups: np.ndarray) -> tuple[str | None, bool]:
    """Return an unused column whose values repeat and nearly fix the label, and whether `groups` part its values.

    A column that only names the classes in other words is no group, nor is one in which a subgraph's rows differ.
    One that `groups` part comes first.
    """
    kinds = _numbered([row.tobytes() for row in labels])
    by_chance = _agreement(np.zeros_like(kinds), kinds)
    found = None
    for name in dict.fromkeys(name for subgraph in subgraphs for name in subgraph.other_columns):
        cells = [subgraph.other_columns.get(name, "") for subgraph in subgraphs]
        if None in cells:
            continue
        values = _numbered([group_name(cell) for cell in cells])
        repeated = np.bincount(values)[values] > 1
        if repeated.mean() < 0.5 or len(np.unique(values[repeated])) < 2 * labels.shape[1]:
            continue
        if _agreement(values, kinds) - by_chance < _NEARLY_ALL * (1 - by_chance):
            continue
        if _agreement(values, groups) < 0.95:
            return name, True
        found = found or name
    return found, False


def _agreement(groups: np.ndarray, values: np.ndarray) -> float:
    """Return the chance that another subgraph of a subgraph's group, where it has any, has the same value."""
    others = np.bincount(groups)[groups] - 1
    _, cells, sizes = np.unique(groups * (values.max() + 1) + values, return_inverse=True, return_counts=True)
    return float(((sizes[cells] - 1) / np.maximum(others, 1)).sum() / max(np.count_nonzero(others), 1))


def _numbered(cells: Sequence[str | bytes | None]) -> np.ndarray:
    firsts: dict[str | bytes, int] = {}
    return np.array([row if cell is None else firsts.setdefault(cell, row) for row, cell in enumerate(cells)])


def _joined(links: Links, limits: np.ndarray, given: np.ndarray, labels: np.ndarray | None = None) -> np.ndarray:
    """Join the given groups of linked rows in turn (Kruskal), unless they would outgrow the limit that they have.

    With `labels`, two groups also stay apart if both have a class, and together over a third of it.
    """
    labels = np.zeros((len(given), 0), bool) if labels is None else labels
    class_sizes = labels.sum(axis=0).tolist()
    held: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for row, column in np.argwhere(labels).tolist():
        held[int(given[row])][column] += 1
    leaders = given.tolist()
    sizes = np.bincount(given, minlength=len(given)).tolist()

    def leader_of(row: int) -> int:
        while leaders[row] != row:
            leaders[row] = leaders[leaders[row]]
            row = leaders[row]
        return row

    for pair in zip(links.first.tolist(), links.second.tolist(), strict=True):
        first, second = sorted(map(leader_of, pair))
        if first == second or sizes[first] + sizes[second] > limits[first]:
            continue
        shared = held[first].keys() & held[second].keys()
        if all(3 * (held[first][column] + held[second][column]) <= class_sizes[column] for column in shared):
            leaders[second] = first
            sizes[first] += sizes[second]
            held[first].update(held.pop(second))
    return np.array([leader_of(row) for row in range(len(limits))])
