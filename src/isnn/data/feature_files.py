"""Reads node features: a NumPy array, SubGNN's saved tensor, or a table keyed by node id."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from isnn.data import limits
from isnn.data.text import Numbers, Row, at, find_column, read_rows, shown
from isnn.errors import InputError


def read_features(path: Path, node_ids: Sequence[str]) -> np.ndarray:
    if path.suffix not in (".npy", ".pth", ".pt"):
        return _read_table(path, node_ids)
    array = _read_npy(path) if path.suffix == ".npy" else _read_tensor(path)
    check_shape(array, path)
    return checked(array[_rows_of(node_ids, len(array), path)], node_ids, path)


def check_shape(array: np.ndarray, source: object) -> None:
    if array.ndim != 2 or not array.size or array.dtype.kind not in "fiub":
        raise InputError(f"{source} must be a matrix of numbers, and is {array.dtype} of shape {array.shape}.")
    limits.check("feature values", array.size, source)


def checked(array: np.ndarray, node_ids: Sequence[str], source: object) -> np.ndarray:
    with np.errstate(over="ignore"):
        features = np.array(array, np.float32, order="C")
    for row, column in np.argwhere(~np.isfinite(features))[:1]:
        raise InputError(
            f"{source}: the node {shown(node_ids[row])} has {array[row, column]} in column {column}. "
            "Features must be finite, and not NaN."
        )
    return features


def _read_npy(path: Path) -> np.ndarray:
    try:
        return np.lib.format.open_memmap(path, mode="r")
    except (ValueError, EOFError) as error:
        raise InputError(f"{path} is cut off, or is not a .npy array of numbers ({error}).") from None


def _read_tensor(path: Path) -> np.ndarray:
    import torch

    try:
        tensor = torch.load(path, map_location="cpu", weights_only=True)
    except Exception as error:  # a damaged file raises nearly anything
        raise InputError(f"{path} is cut off, or holds more than plain weights ({type(error).__name__}).") from None
    if not isinstance(tensor, torch.Tensor):
        raise InputError(f"{path} must hold one tensor, and holds a {type(tensor).__name__}.")
    return tensor.detach().to_dense().float().numpy()


def _rows_of(node_ids: Sequence[str], rows: int, path: Path) -> np.ndarray:
    """Row i is node i. With ids 1 to n and exactly n rows, the first row is node 1."""
    for node in node_ids:
        if not (node.isascii() and node.isdigit() and len(node) < 19 and str(int(node)) == node):
            raise InputError(
                f"{path}: row i is for node i, but there is a node {shown(node)}. "
                "Give the features as a table whose first column is the node id."
            )
    numbers = np.array([int(node) for node in node_ids])
    if rows == len(numbers) == numbers.max() and numbers.min() == 1:
        return numbers - 1
    if rows != numbers.max() + 1:
        raise InputError(
            f"{path} has {rows} rows, and needs {numbers.max() + 1}: row i is for node i, and the graph's "
            f"{len(numbers)} nodes go up to {numbers.max()}. For other rows, use a table keyed by node id."
        )
    return numbers


def _read_table(path: Path, node_ids: Sequence[str]) -> np.ndarray:
    rows = read_rows(path)
    numbers = {node: number for number, node in enumerate(node_ids)}
    if (place := find_column(rows[0].cells, ("node", "nodeid", "id", "name", "gene", "protein"))) is not None:
        rows = [Row(line, [*cells[place : place + 1], *cells[:place], *cells[place + 1 :]]) for line, cells in rows[1:]]
    # Any other header is skipped here, like a node that is not in the graph.
    rows = [row for row in rows if row.cells[0] in numbers]
    if not rows:
        raise InputError(f"{path}: the first column has no node of the graph, such as {shown(node_ids[0])}.")
    width = len(rows[0].cells) - 1
    limits.check("feature values", width * len(node_ids), path)
    features = np.zeros((len(node_ids), width))
    lines, reader = np.zeros(len(node_ids), int), Numbers("feature")
    for line, (node, *cells) in rows:
        where = at(path, line)
        if len(cells) != width or not width:
            raise InputError(f"{where}: the node {shown(node)} has {len(cells)} features, and the first has {width}.")
        values = [reader.read(cell, where) for cell in cells]
        for column in np.flatnonzero(~(np.abs(values) < 3e38))[:1]:
            raise InputError(f"{where}: the feature {shown(cells[column])} is not finite.")
        if lines[numbers[node]] and (features[numbers[node]] != values).any():
            raise InputError(f"{where}: the node {shown(node)} has other features on line {lines[numbers[node]]}.")
        features[numbers[node]], lines[numbers[node]] = values, line
    reader.finish()
    if not lines.all():
        raise InputError(
            f"{path} has no row for the node {shown(node_ids[int(lines.argmin())])}. Missing: {(lines == 0).sum()}."
        )
    return features.astype(np.float32)
