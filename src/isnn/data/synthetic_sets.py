"""Reads the field's four synthetic datasets, which are published as pickles. No other pickle is ever loaded."""

import hashlib
import io
import pickle
from pathlib import Path
from typing import Any

import numpy as np

from isnn.data.assemble import assemble
from isnn.data.dataset import Dataset
from isnn.data.folds import NO_GROUPS
from isnn.errors import InputError
from isnn.readers.contents import checked_contents
from isnn.readers.graph import Graph, symmetric_adjacency
from isnn.readers.members import Subgraph


class _Attributes:
    """Stands in for one of networkx's objects. It keeps the stored state, and runs none of that class's code."""

    def __setstate__(self, state: Any) -> None:
        self.state = state


_ALLOWED = {
    ("builtins", "dict"): dict,
    ("numpy", "dtype"): np.dtype,
    ("numpy", "ndarray"): np.ndarray,
    # NumPy has moved this function since the files were written.
    ("numpy.core.multiarray", "_reconstruct"): np.empty(0).__reduce__()[0],
    ("networkx.classes.graph", "Graph"): _Attributes,
    ("networkx.classes.reportviews", "NodeView"): _Attributes,
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in _ALLOWED:
            raise InputError(f"The pickle names {module}.{name}, which no synthetic dataset does, so it is not loaded.")
        return _ALLOWED[module, name]


def read_synthetic(path: Path, sha256: str, groups: str | None = NO_GROUPS) -> Dataset:
    """Read a dataset whose bytes have this hash. Its stored split is ignored, as its authors' code ignores it."""
    content = path.read_bytes()
    if (found := hashlib.sha256(content).hexdigest()) != sha256:
        raise InputError(f"{path} has the SHA-256 {found}, and should have {sha256}. Delete it, and download it again.")
    file = io.BytesIO(content)
    np.lib.format.read_magic(file)
    np.lib.format.read_array_header_1_0(file)
    stored = _Unpickler(file).load().item()
    neighbours = stored["G"].state["_adj"]
    numbers = {node: number for number, node in enumerate(sorted(neighbours))}
    ends = np.array([(numbers[node], numbers[other]) for node, others in neighbours.items() for other in others]).T
    subgraphs = [
        Subgraph(str(row), str(path), dict.fromkeys(map(str, nodes), str(path)), {str(label)})
        for row, (nodes, label) in enumerate(zip(stored["subG"], stored["subGLabel"], strict=True))
    ]
    adjacency = symmetric_adjacency(ends, len(numbers))
    return assemble(checked_contents(Graph(tuple(map(str, numbers)), adjacency), subgraphs, path), groups)
