"""A subgraph's members, and what becomes of those that the graph lacks."""

import logging
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from isnn.errors import InputError
from isnn.graph.matrices import from_pairs
from isnn.io.console import counted
from isnn.readers import limits
from isnn.readers.ids import KnownIds, is_rounded
from isnn.readers.missing import USUAL_MISSING
from isnn.readers.options import UnknownNodes
from isnn.readers.text import shown, some

log = logging.getLogger(__name__)

# Each way in which two files may spell one id differently, and what is left of an id without that difference.
_SPELLINGS = {
    "letter case": str.casefold,
    "leading zeros": lambda name: name.lstrip("0"),
    "a version number at the end": lambda name: re.sub(r"\.\d+$", "", name),
    "punctuation": lambda name: re.sub(r"[-_.\s]", ".", name),
    "a prefix": lambda name: re.sub(r"^(\d+\.|[^:]+:|[A-Za-z]+_?(?=\d{1,7}$))", "", name),
}


class Entry(NamedTuple):
    """What one row of any subgraph file says."""

    name: str | None
    where: str
    nodes: Sequence[str]
    labels: Collection[str] = ()
    split: str | None = None
    fold: str | None = None
    group: str | None = None
    other_columns: Mapping[str, str] = {}
    time: str | None = None


@dataclass
class Subgraph:
    name: str
    where: str
    """Its place in the input, for messages."""
    nodes: dict[str, str] = field(default_factory=dict)
    """Each node's id, and where it was named."""
    labels: set[str] = field(default_factory=set)
    split: str | None = None
    fold: str | None = None
    group: str | None = None
    times: dict[str, str] = field(default_factory=dict)
    """Each time that its rows have, as it was written, and where."""
    dropped: tuple[str, ...] = ()
    """The members that were left out, as the graph lacks them."""
    other_columns: dict[str, str | None] = field(default_factory=dict)
    """Its cell in each column that has no role, by the header's name. None means that its rows disagree there."""
    cell_places: dict[str, str] = field(default_factory=dict)
    """Where each of those cells stands, if not in the subgraph's first row."""


def match_members(
    subgraphs: Sequence[Subgraph], node_ids: Collection[str], policy: UnknownNodes, advice: str
) -> tuple[list[Subgraph], list[str]]:
    """Return the subgraphs that are kept, with their members spelled as the graph spells them, and the nodes to add.

    `advice` ends the message with which the policy `error` refuses an unknown member.
    """
    limits.check("memberships", sum(len(subgraph.nodes) for subgraph in subgraphs), "The list of subgraphs")
    known = KnownIds(node_ids)
    unknown: dict[str, str] = {}
    for subgraph in subgraphs:
        if not subgraph.nodes and policy != "drop":
            raise InputError(
                f"{subgraph.where}: no members are given for the subgraph {shown(subgraph.name)}. "
                "To leave out such subgraphs, and any members that the graph lacks, set unknown_nodes to drop."
            )
        if "" in subgraph.nodes:
            raise InputError(f"{subgraph.nodes['']}: a member has no id.")
        if not all(node in known.ids for node in subgraph.nodes):
            subgraph.nodes = {known.find(node) or node: where for node, where in subgraph.nodes.items()}
            for node, where in subgraph.nodes.items():
                if node not in known.ids:
                    unknown.setdefault(node, where)
    if not node_ids and policy == "isolate":
        return list(subgraphs), list(unknown)
    if not unknown and all(subgraph.nodes for subgraph in subgraphs):
        return list(subgraphs), []

    members = {node for subgraph in subgraphs for node in subgraph.nodes}
    share = f"{len(unknown):,} of {counted(len(members), 'distinct member')}"
    cause = _likely_cause(unknown, node_ids, nearly_all=len(unknown) > 0.8 * len(members))
    if policy == "error":
        node, where = next(iter(unknown.items()))
        raise InputError(f"{where}: the node {shown(node)} is not in the graph, which lacks {share}.{cause} {advice}")
    if policy == "isolate":
        if marks := [node for node in unknown if node in USUAL_MISSING and not USUAL_MISSING.may_be_name(node)]:
            raise InputError(
                f"{unknown[marks[0]]}: the member {shown(marks[0])} stands for a missing value, so it can't be added "
                f"as a node."
            )
        log.warning(f"The graph lacks {share}, which are added as isolated nodes: {some(unknown)}.{cause}")
        return list(subgraphs), list(unknown)
    return _drop(subgraphs, unknown, f"The graph lacks {share}: {some(unknown)}.{cause}" if unknown else ""), []


def _drop(subgraphs: Sequence[Subgraph], unknown: Collection[str], lacking: str) -> list[Subgraph]:
    before = sum(len(subgraph.nodes) for subgraph in subgraphs)
    shrunk = 0
    for subgraph in subgraphs:
        nodes = {node: where for node, where in subgraph.nodes.items() if node not in unknown}
        shrunk += len(nodes) < len(subgraph.nodes)
        subgraph.dropped = tuple(node for node in subgraph.nodes if node in unknown)
        subgraph.nodes = nodes
    kept = [subgraph for subgraph in subgraphs if subgraph.nodes]
    if not kept:
        raise InputError(f"{subgraphs[0].where}: no subgraph has a member that is in the graph. {lacking}".strip())
    if unknown:
        dropped = before - sum(len(subgraph.nodes) for subgraph in kept)
        log.warning(
            f"{lacking} Such members were left out of {counted(shrunk, 'subgraph')}, which takes away {dropped:,} of "
            f"the {before:,} members that all subgraphs list."
        )
    if emptied := [subgraph for subgraph in subgraphs if not subgraph.nodes]:
        labelled = sum(bool(subgraph.labels) for subgraph in emptied)
        log.warning(
            f"Dropped {counted(len(emptied), 'subgraph')} with no member in the graph "
            f"({labelled:,} labelled): {some([subgraph.name for subgraph in emptied])}."
        )
    return kept


def spelling_difference(unknown: Collection[str], ids: Collection[str]) -> tuple[str, str, str] | None:
    """Return how most of the unknown names differ from some of the ids, with an example of a name and its id."""
    sample = list(islice(unknown, 1000))
    for difference, stem in _SPELLINGS.items() if sample else ():
        wanted = {stem(name): name for name in sample}
        pairs = {wanted[key]: other for other in ids if (key := stem(other)) in wanted}
        if difference == "a prefix":
            # One of the two must be the bare id, because n0 and b0 are not one id in two spellings.
            pairs = {name: other for name, other in pairs.items() if stem(other) in (name, other)}
        if 2 * len(pairs) > len(sample):
            return difference, *next(iter(pairs.items()))
    return None


def _likely_cause(unknown: Collection[str], node_ids: Collection[str], nearly_all: bool) -> str:
    """Return a sentence on why members are unknown, if most of them share a cause or nearly all members are so."""
    if found := spelling_difference(unknown, node_ids):
        difference, member, node = found
        return f" The likely cause is {difference}: the graph has {shown(node)} for {shown(member)}."
    if rounded := next(filter(is_rounded, unknown), None):
        return f" The likely cause is that a spreadsheet rounded long ids to a few digits, as in {shown(rounded)}."
    if "0" in unknown and "1" in node_ids:
        return " The likely cause is that the subgraphs count nodes from 0, and the graph from 1."
    if not nearly_all:
        return ""
    return f" The likely cause is another kind of id, or another graph. The graph's nodes are {some(node_ids)}."


def membership_matrix(subgraphs: Sequence[Subgraph], numbers: Mapping[str, int]) -> csr_array:
    """Return one row a subgraph. Its members must have been matched with the graph."""
    sizes = [len(subgraph.nodes) for subgraph in subgraphs]
    columns = np.array([numbers[node] for subgraph in subgraphs for node in subgraph.nodes])
    return from_pairs(np.repeat(np.arange(len(sizes)), sizes), columns, (len(sizes), len(numbers)))
