"""A mirror of the paper's datasets on this machine's loopback address, with random graphs for those that are absent."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pandas as pd

from isnn.data.catalogue import BLOB_IDS, SIZES
from isnn.data.download import blob_id
from isnn.errors import InputError
from isnn.io.files import atomic_writer, link_or_copy

LOOPBACK = "127.0.0.1"
_GRAPH, _SUBGRAPHS = "edge_list.txt", "subgraphs.pth"


def fill_mirror(source: Path, mirror: Path, scale: float) -> dict[str, str]:
    """Copy the real files that `source` has, and draw the other graphs. Return each stand-in's git blob id."""
    for name in BLOB_IDS:
        if not (source / name / _SUBGRAPHS).is_file():
            raise InputError(f"There is no {source / name / _SUBGRAPHS}. A rehearsal needs the real subgraphs.")
    stand_ins = {}
    for name in BLOB_IDS:
        (mirror / name).mkdir(parents=True, exist_ok=True)
        link_or_copy((source / name / _SUBGRAPHS).resolve(), mirror / name / _SUBGRAPHS)
        graph = mirror / name / _GRAPH
        if (source / name / _GRAPH).is_file():
            link_or_copy((source / name / _GRAPH).resolve(), graph)
        else:
            link_or_copy(_stand_in(name, scale, mirror.with_name("stand_ins")), graph)
            stand_ins[name] = blob_id(graph)
    return stand_ins


def _stand_in(name: str, scale: float, folder: Path) -> Path:
    """Return the file of a dataset's random graph. The real subgraphs name its nodes, so it never has fewer."""
    real_nodes, real_edges = SIZES[name][:2]
    nodes = round(max(scale, 1) * real_nodes)
    edges = max(round(scale * real_edges), nodes)
    path = folder / f"{nodes}-nodes-{edges}-edges.txt"
    if not path.exists():
        with atomic_writer(path) as file:
            pd.DataFrame(random_edges(nodes, edges)).to_csv(file, sep=" ", header=False, index=False)
    return path


def random_edges(nodes: int, edges: int) -> np.ndarray:
    """Return exactly that many distinct pairs, with log-normal degrees. A ring among them leaves no node out."""
    rng = np.random.default_rng(0)
    weights = rng.lognormal(size=nodes)
    ring = np.arange(nodes)
    codes = _codes(ring, np.roll(ring, 1), nodes)
    while len(codes) < edges:
        ends, other_ends = rng.choice(nodes, (2, edges), p=weights / weights.sum())
        # Unlike NumPy's, this keeps the order, and so the ring stays first.
        codes = pd.unique(np.append(codes, _codes(ends, other_ends, nodes)))
    return np.column_stack(np.divmod(np.sort(codes[:edges]), nodes))


def _codes(ends: np.ndarray, other_ends: np.ndarray, nodes: int) -> np.ndarray:
    """Return one number for each edge that is no loop, whichever of its ends comes first."""
    codes = np.minimum(ends, other_ends) * nodes + np.maximum(ends, other_ends)
    return codes[ends != other_ends]


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object, **__: object) -> None:
        """The download's own log says what was fetched."""


@contextmanager
def serving(mirror: Path) -> Iterator[str]:
    """Serve a folder on a free port until the block ends, and yield its URL."""
    with ThreadingHTTPServer((LOOPBACK, 0), partial(_QuietHandler, directory=str(mirror))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://{LOOPBACK}:{server.server_port}"
        finally:
            server.shutdown()
