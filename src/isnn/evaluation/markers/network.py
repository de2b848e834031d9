"""Writes the marking nodes and the edges among them as GraphML, which Cytoscape and Gephi open.

networkx could write it too, but its import would add 0.2 s to every evaluation.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from scipy.sparse import triu

from isnn.data.dataset import Dataset
from isnn.evaluation.markers.marker import Marker
from isnn.evaluation.pages import template
from isnn.io.files import write_text
from isnn.runs.scoring import LABEL_SEPARATOR

_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_network(path: Path, markers: Sequence[Marker], dataset: Dataset) -> None:
    """A node that marks several classes lists them all, and has the figures of the first, which it marks most."""
    by_node = defaultdict(list)
    for marker in markers:
        if marker.node is not None:
            by_node[marker.node].append(marker)
    nodes = list(by_node)
    directed = dataset.arrows is not None
    among = (dataset.adjacency if dataset.arrows is None else dataset.arrows)[nodes][:, nodes]
    edges = (among if directed else triu(among)).tocoo()
    names = [dataset.node_ids[node] for node in nodes]
    text = template("markers.graphml.j2").render(
        directed=directed,
        nodes=[(own[0], LABEL_SEPARATOR.join(marker.label for marker in own)) for own in by_node.values()],
        edges=[
            (names[row], names[column], weight) for row, column, weight in zip(*edges.coords, edges.data, strict=True)
        ],
    )
    write_text(path, _NOT_IN_XML.sub("\N{REPLACEMENT CHARACTER}", text) + "\n")
