"""Reads node features from a NumPy array or from SubGNN's saved tensor."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from isnn.errors import InputError
from isnn.readers import limits
from isnn.readers.ids import plain_number
from isnn.readers.input_file import InputFile
from isnn.readers.text import shown


def read(file: InputFile, node_ids: Sequence[str]) -> np.ndarray:
    path = file.path
    file.format = "NumPy array" if file.ending == ".npy" else "saved tensor"
    array = _read_npy(path) if file.ending == ".npy" else _read_tensor(path)
    check_shape(array, path)
    rows = rows_of(node_ids, len(array), path)
    file.notes.append(f"the first row is the node {int(plain_number(node_ids[0])) - rows[0]}")
    return checked(array[rows], node_ids, path)


def check_shape(array: np.ndarray, source: object) -> None:
    if array.ndim != 2 or not array.size or array.dtype.kind not in "fiub":
        raise InputError(f"{source} must be a matrix of numbers, and is {array.dtype} of shape {array.shape}.")
    limits.check("feature values", array.size, source)


def checked(array: np.ndarray, node_ids: Sequence[str], source: object) -> np.ndarray:
    with np.errstate(over="ignore"):
        features = np.array(array, np.float32, order="C")
    if not np.isfinite(features).all():
        row, column = np.argwhere(~np.isfinite(features))[0]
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
    """Importing torch for every dataset would take `isnn inspect` on the example from 0.7 s to 1.9 s."""
    import torch

    try:
        tensor = torch.load(path, map_location="cpu", weights_only=True)
    except Exception as error:  # a damaged file raises nearly anything
        raise InputError(f"{path} is cut off, or holds more than plain weights ({type(error).__name__}).") from None
    if not isinstance(tensor, torch.Tensor):
        raise InputError(f"{path} must hold one tensor, and holds a {type(tensor).__name__}.")
    return tensor.detach().to_dense().float().numpy()


def rows_of(node_ids: Sequence[str], rows: int, path: Path) -> np.ndarray:
    """Row i is node i. With ids 1 to n and exactly n rows, the first row is node 1."""
    node_ids = [plain_number(node) for node in node_ids]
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
