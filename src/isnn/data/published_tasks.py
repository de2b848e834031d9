"""Makes tasks of three published collections of files, once their hashes are checked. docs/benchmark.md has them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from isnn.data.catalogue import TCGA_COHORTS
from isnn.readers.contents import Contents, checked_contents
from isnn.readers.edges import Edges
from isnn.readers.graph import Graph, graph_of
from isnn.readers.ids import numbered_in_order
from isnn.readers.members import Subgraph
from isnn.readers.options import ReadOptions

_FEWEST_GENES = 2
_FEWEST_ARTICLES = 5
_BACK_CLICK = "<"


def read_tcga(folder: Path) -> Contents:
    """A tumour is its mutated genes. Its class is its cohort, and its group the site in its barcode."""
    links = [row for row in _rows(folder / "HumanNet90_Symbol.txt") if row[0] != row[1]]
    weights = np.array([weight for _, _, weight in links], np.float32)
    graph = _graph([row[:2] for row in links], directed=False, weights=weights)
    known = set(graph.node_ids)
    subgraphs = []
    for cohort in TCGA_COHORTS:
        genes_of: dict[str, set[str]] = defaultdict(set)
        for barcode, gene in _rows(folder / f"{cohort}_sm_data.txt"):
            if gene in known:
                genes_of[barcode].add(gene)
        for barcode, genes in sorted(genes_of.items()):
            if len(genes) >= _FEWEST_GENES:
                subgraphs.append(_subgraph(barcode, genes, {cohort}, group=barcode.split("-")[1]))
    return replace(checked_contents(graph, subgraphs, folder), has_published_groups=True)


def read_wikispeedia(folder: Path) -> Contents:
    """A game is the articles that were visited before it was given up. Its labels are the target's subjects."""
    graph = _graph([row for row in _rows(folder / "links.tsv") if row[0] != row[1]], directed=True)
    known = set(graph.node_ids)
    subjects_of: dict[str, set[str]] = defaultdict(set)
    for article, category in _rows(folder / "categories.tsv"):
        subjects_of[article].add(category.split(".")[1])
    subjects = sorted(set().union(*subjects_of.values()))
    subgraphs = []
    for number, (_, _, _, path, target, _) in enumerate(_rows(folder / "paths_unfinished.tsv")):
        visited = known.intersection(path.split(";")) - {target, _BACK_CLICK}
        if len(visited) >= _FEWEST_ARTICLES and subjects_of[target]:
            subgraphs.append(_subgraph(f"g{number}", visited, set(subjects_of[target]), group=target))
    features = [[subject in subjects_of[article] for subject in subjects] for article in graph.node_ids]
    contents = checked_contents(graph, subgraphs, folder)
    return replace(contents, features=np.array(features, np.float32), has_published_groups=True)


def read_cirrhosis(folder: Path) -> Contents:
    """A stool sample is the species that were found in it, and the graph is their taxonomy."""
    rows = list(_rows(folder / "abundance.tsv"))
    lineages = [["root", *row[0].split("|")] for row in rows]
    graph = _graph([step for lineage in lineages for step in pairwise(lineage)], directed=False)
    species = np.array([lineage[-1] for lineage in lineages])
    is_found = np.array([row[1:] for row in rows], float).T > 0
    labels = ["healthy" if label == "n" else "cirrhosis" for (label,) in _rows(folder / "labels.txt")]
    subgraphs = [
        _subgraph(f"s{number}", species[found].tolist(), {label})
        for number, (found, label) in enumerate(zip(is_found, labels, strict=True))
    ]
    return checked_contents(graph, subgraphs, folder)


def _rows(path: Path) -> Iterator[list[str]]:
    for line in path.read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            yield line.split("\t")


def _graph(pairs: Sequence[Sequence[str]], directed: bool, weights: np.ndarray | None = None) -> Graph:
    names, numbers = numbered_in_order([end for pair in pairs for end in pair])
    return graph_of(Edges(names, numbers.reshape(-1, 2).T, weights), ReadOptions(directed=directed, repeats="once"))


def _subgraph(name: str, nodes: Iterable[str], labels: set[str], group: str | None = None) -> Subgraph:
    return Subgraph(name, name, dict.fromkeys(sorted(nodes), name), labels, group=group)
