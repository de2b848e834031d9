"""The edges that a reader found, and the ids of their nodes."""

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from scipy.sparse import coo_array, csr_array

from isnn.errors import InputError
from isnn.readers import limits
from isnn.readers.columns import release_freed_memory
from isnn.readers.ids import (
    look_alike,
    natural_order,
    numbered_in_order,
    places_of_words,
    plain_number,
    refuse_rounded_ids,
    respellings,
)
from isnn.readers.input_file import InputFile
from isnn.readers.text import shown, some

Way = TypeVar("Way")
WEIGHT_NAMES = ("weight", "w", "edgeweight", "value", "score", "combinedscore")
Members = Callable[[], Collection[str]]
"""The ids that the subgraphs name. A reader asks for them only when a file names its nodes in several ways."""

_SPREADSHEET_DIGITS = 15
_DATE = re.compile(r"^(?:\d\d?-(?:Mar|Sep|Oct|Dec)|\d{4}-\d\d-\d\d 00:00:00)$", re.MULTILINE)


@dataclass
class Edges:
    names: list[str]
    ends: np.ndarray
    """2 × edges, as places in `names`."""
    weights: np.ndarray | None = None
    directed: bool | None = None
    """This is None where the format does not say."""
    lines: np.ndarray | None = None
    """Each edge's line, in a table."""
    is_mirrored: bool = False
    """Whether each edge stands both ways, as in a symmetric matrix."""

    def where(self, file: InputFile, row: int) -> str:
        return str(file.path) if self.lines is None else file.at(self.lines[row])

    def shown(self, row: int) -> str:
        return shown(" ".join(self.names[end] for end in self.ends[:, row]))

    def rows(self, kept: np.ndarray) -> "Edges":
        """Return the edges that a mask keeps, with all of the nodes."""
        weights = None if self.weights is None else self.weights[kept]
        lines = None if self.lines is None else self.lines[kept]
        return replace(self, ends=self.ends[:, kept], weights=weights, lines=lines)

    def only(self, kept: np.ndarray) -> "Edges":
        """Return the edges that a mask keeps, and only the nodes that they join."""
        edges = self.rows(kept)
        used, ends = np.unique(edges.ends, return_inverse=True)
        return replace(edges, names=[self.names[number] for number in used], ends=ends.reshape(2, -1))


def weight_advice(file: InputFile) -> str:
    return f"To take every row for an edge, whatever its weight, give {file.column_option(weight='none')}."


def are_invalid(weights: np.ndarray) -> np.ndarray:
    """Say of each weight whether it is neither 0 nor a positive number that single precision can hold."""
    return ~((weights == 0) | ((weights >= 1e-38) & (weights <= 3e38)))


def matrix_edges(matrix: coo_array, first_id: int = 0) -> Edges:
    """Return the edges of a square matrix, whose rows are the nodes from `first_id` up.

    A matrix that is not symmetric is directed, unless it is triangular: that is how each edge is stored once.
    """
    names = [str(number) for number in range(first_id, first_id + matrix.shape[0])]
    by_rows = csr_array(matrix)
    is_symmetric = not (by_rows != by_rows.T).nnz
    is_edge = matrix.data != 0
    ends = np.stack([matrix.row, matrix.col])[:, is_edge]
    is_triangular = (ends[0] <= ends[1]).all() or (ends[0] >= ends[1]).all()
    directed = None if is_triangular and not is_symmetric else not is_symmetric
    return Edges(names, ends, matrix.data[is_edge].astype(float), directed, is_mirrored=is_symmetric)


def check_square(shape: tuple[int, ...], source: object) -> None:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(f"{source} is a matrix of {' × '.join(map(str, shape))}. A graph's matrix is square.")
    limits.check("nodes", shape[0], source)


def best_naming(namings: Mapping[Way, Collection[str]], members: Collection[str]) -> list[Way]:
    """Return, in order, a file's ways to name its nodes that hold over half as many members as the best does."""
    wanted = set(map(plain_number, members))
    found = {way: len(wanted.intersection(map(plain_number, names))) for way, names in namings.items()}
    return [way for way, count in found.items() if 2 * count > max(found.values())] or list(namings)[:1]


def with_sorted_ids(file: InputFile, edges: Edges) -> Edges:
    """Return the edges with each id once, in an order that does not depend on the file's."""
    limits.check("nodes", len(edges.names), file.path)
    if not edges.ends.size:
        raise InputError(f"{file.path} has no edges.")
    names = edges.names
    words = [names[place] for place in places_of_words(names)]
    refuse_rounded_ids(words, file.path)
    if plain := respellings(names, words):
        example = min(plain, key=natural_order)
        file.warn(f"{file.path} spells ids in two ways. {shown(example)} is read as {plain[example]}.")
        names = [plain.get(name, name) for name in names]
    node_ids, numbers = numbered_in_order(names)
    release_freed_memory()
    _warn_of_odd_ids(file, node_ids)
    ends = numbers[edges.ends]
    return replace(edges, names=node_ids, ends=ends, weights=None if file.declines("weight") else edges.weights)


def _warn_of_odd_ids(file: InputFile, node_ids: list[str]) -> None:
    # The ids are in order, so the numbers come first, and the longest of them last.
    first_word = bisect_left(node_ids, (True, 0, ""), key=natural_order)
    first_long = bisect_left(node_ids, (False, _SPREADSHEET_DIGITS + 1, ""), key=natural_order)
    words = node_ids[first_word:]
    dates = _DATE.findall("\n".join(words))
    if 0 < 2 * len(dates) < len(node_ids):
        file.warn(f"{file.path} has dates among its ids ({some(dates)}). Did a spreadsheet change names like SEPT2?")
    long_numbers = node_ids[first_long:first_word]
    if len(long_numbers) > 4 and not any(name[_SPREADSHEET_DIGITS:].strip("0") for name in long_numbers):
        file.warn(
            f"{file.path}: ids such as {some(long_numbers)} have only zeros after their 15th digit. Did a spreadsheet "
            "round them? Different ids may then have become one."
        )
    if pair := look_alike(words):
        file.warn(f"{file.path}: {shown(pair[0])} and {shown(pair[1])} look alike, but are read as two nodes.")
