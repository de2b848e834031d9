"""Checks a graph and its subgraphs against each other, whether they came from files or from Python objects."""

import itertools
import logging
import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array

from isnn.errors import InputError
from isnn.readers import limits
from isnn.readers.covariates import Covariates
from isnn.readers.graph import Graph
from isnn.readers.ids import KnownIds, look_alike, natural_order, plain_number, respellings
from isnn.readers.members import Subgraph, match_members, membership_matrix
from isnn.readers.missing import USUAL_MISSING
from isnn.readers.options import ReadOptions, UnknownNodes
from isnn.readers.text import shown, some

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Contents:
    """All that the input says, checked. It has no splits, folds or groups but those in the subgraphs' own cells."""

    source: str
    """What to call the subgraphs in messages."""
    graph: Graph
    subgraphs: list[Subgraph]
    """The subgraphs that were kept, in the order of the rows of `members` and `labels`."""
    members: csr_array
    classes: tuple[str, ...]
    labels: np.ndarray
    features: np.ndarray | None = None
    covariates: Covariates | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    """These say how advice is spelled."""
    lacking: int = 0
    """How many distinct members were dropped, as the graph lacks them."""
    emptied: int = 0
    """How many subgraphs were dropped, as the graph has none of their members."""
    has_published_groups: bool = False
    """Whether the groups define a known dataset's splits and folds, so that relatives must not change them."""


def checked_contents(
    graph: Graph,
    subgraphs: Sequence[Subgraph],
    source: object,
    unknown_nodes: UnknownNodes = "error",
    file_options: ReadOptions | None = None,
    needs_labels: bool = True,
) -> Contents:
    """Match the members with the graph, and number the classes. With `isolate`, the graph may have no nodes.

    `file_options` are those that the files were read with, if there were any, and say how advice is spelled.
    Without `needs_labels`, any labels are ignored.
    """
    spell = (file_options or ReadOptions()).spell
    advice = (
        f"Give {spell(unknown_nodes='drop')} to leave such members out, "
        f"or {spell(unknown_nodes='isolate')} to add them as nodes with no edge."
    )
    label_advice = f" If another column has the labels, give {spell(column={'label': 'NAME'})}." if file_options else ""
    limits.check("subgraphs", len(subgraphs), source)
    given = subgraphs
    if file_options:
        subgraphs = [subgraph for subgraph in subgraphs if subgraph.nodes]
        if needs_labels and not any(subgraph.labels for subgraph in subgraphs):
            raise _no_labels(graph, subgraphs, source, file_options)
    node_numbers = dict(zip(graph.node_ids, itertools.count()))
    subgraphs, absent = match_members(subgraphs, node_numbers, unknown_nodes, advice)
    if absent:
        absent.sort(key=natural_order)
        node_numbers.update(zip(absent, itertools.count(len(node_numbers))))
        graph = graph.with_lone_nodes(absent)
        limits.check("nodes", len(graph.node_ids), source)
    members = membership_matrix(subgraphs, node_numbers)
    del node_numbers
    if not needs_labels:
        for subgraph in subgraphs:
            subgraph.labels = set()
    classes = _classes(subgraphs, source, label_advice, file_options)
    labels = np.zeros((len(subgraphs), len(classes)), bool)
    column = {label: number for number, label in enumerate(classes)}
    for row, subgraph in zip(labels, subgraphs, strict=True):
        row[[column[label] for label in subgraph.labels]] = True
    if needs_labels and not labels.any():
        raise InputError(f"{source} has no training rows: no subgraph has a label.{label_advice}")
    if not file_options and (unknown := [name for name in classes if name in USUAL_MISSING]):
        log.warning(f"{source}: {some(unknown)} is read as a class. If it means no label, give None in its place.")
    if pair := look_alike(classes):
        log.warning(f"{source}: {shown(pair[0])} and {shown(pair[1])} look alike, but are read as two classes.")
    return Contents(
        str(source),
        graph,
        subgraphs,
        members,
        tuple(classes),
        labels,
        options=file_options or ReadOptions(),
        lacking=len({node for subgraph in given for node in subgraph.dropped}),
        emptied=len(given) - len(subgraphs),
    )


def _no_labels(graph: Graph, subgraphs: Sequence[Subgraph], source: object, options: ReadOptions) -> InputError:
    """Name the columns that may hold the labels, and what would be refused next, so that one more try is enough."""
    values: dict[str, set[str | None]] = defaultdict(set)
    for subgraph in subgraphs:
        for name, cell in subgraph.other_columns.items():
            values[name].add(cell)
    missing = options.missing_values
    counts = {
        name: sum(cell not in missing for cell in cells if cell) for name, cells in values.items() if None not in cells
    }
    candidates = [name for name, count in counts.items() if 1 < count <= max(2, min(len(subgraphs) // 2, 100))]
    example = candidates[0] if len(candidates) == 1 else "NAME"
    sentences = [
        f"{source} has no training rows: no subgraph has a label.",
        f"If a column has the labels, give {options.spell(column={'label': example})}.",
        f"The columns that have only a few values, as labels do, are {some(candidates, 20)}." if candidates else "",
        f"If another file has them, name all files of subgraphs with {options.spell(subgraphs='FILE')}.",
    ]
    nodes = KnownIds(graph.node_ids)
    members = {node for subgraph in subgraphs for node in subgraph.nodes}
    if options.unknown_nodes == "error" and (unknown := sorted(node for node in members if node not in nodes)):
        sentences.append(
            f"Also, the graph lacks {len(unknown):,} of the {len(members):,} distinct members, such as "
            f"{some(unknown[:3])}. To leave those out, give {options.spell(unknown_nodes='drop')}."
        )
    return InputError(" ".join(filter(None, sentences)))


def _classes(
    subgraphs: Sequence[Subgraph], source: object, label_advice: str, options: ReadOptions | None
) -> list[str]:
    """Return the sorted classes. Labels that are the same number or text in two spellings become one."""
    names = {label for subgraph in subgraphs for label in subgraph.labels}
    if plain := respellings(names):
        log.warning(f"{source} spells labels in two ways. {shown(min(plain))} is read as {plain[min(plain)]}.")
        for subgraph in subgraphs:
            subgraph.labels = {plain.get(label, label) for label in subgraph.labels}
    classes = sorted({plain.get(name, name) for name in names}, key=natural_order)
    given = sum(len(subgraph.labels) for subgraph in subgraphs)
    mostly_single = 2 * len(classes) > given
    numeric = all(re.fullmatch(r"[+-]?\d*[.,]?\d+([eE][+-]?\d+)?", name) for name in classes)
    fractions = numeric and any(not plain_number(name).lstrip("+-").isdigit() for name in classes)
    found = f"{source} has {len(classes):,} different labels among the {given:,} that it gives: {some(classes)}."
    advice = f"Group the values into a few classes.{label_advice}"
    # Classes that are numbered from 0 or 1 are no measurements, however few subgraphs each has.
    is_numbering = set(map(plain_number, classes)) <= set(map(str, range(len(classes) + 1)))
    are_thin = given < 10 * len(classes) and len(classes) > (10 if fractions else 20)
    is_target = (fractions and mostly_single and len(classes) > 4) or (numeric and are_thin and not is_numbering)
    is_target = is_target or (numeric and not fractions and _fill_a_range(classes))
    if is_target and not (options and "exact-labels" in options.format):
        remedy = f"give {options.spell(format='exact-labels')}" if options else "put a letter before each"
        raise InputError(
            f"{found} They look continuous, like a regression target, and isnn only classifies. {advice} "
            f"If each number names a class, {remedy}."
        )
    limits.check("classes", len(classes), source)
    if (mostly_single and len(classes) >= 10) or (numeric and len(classes) > (10 if fractions else 30)):
        log.warning(f"{found} Each is read as a class, though they may be measurements or names. {advice}")
    return classes


def _fill_a_range(whole_numbers: Sequence[str]) -> bool:
    """Say whether over ten numbers take most of the steps of a range, as ages do. Classes count up from 0 or 1."""
    values = sorted({int(plain_number(name)) for name in whole_numbers})
    if len(values) <= 10:
        return False
    step = math.gcd(*(value - values[0] for value in values))
    return values[0] not in (-step, 0, step) and 2 * len(values) > (values[-1] - values[0]) // step
