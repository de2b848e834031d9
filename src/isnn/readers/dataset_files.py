"""Reads all the files of a dataset."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from isnn.errors import InputError
from isnn.readers.contents import Contents, checked_contents
from isnn.readers.covariates import read_covariates
from isnn.readers.formats import feature_array, feature_table
from isnn.readers.formats.matrix_cells import as_flag
from isnn.readers.graph_files import read_graph
from isnn.readers.input_file import InputFile, check_answered
from isnn.readers.layout import ARRAYS, find_files
from isnn.readers.options import NONE, ReadOptions
from isnn.readers.subgraph_files import join_files
from isnn.readers.table import no_header, read_table
from isnn.readers.text import header_word, shown

_ROLES_OF_ANY_FILE = ("node", "feature", "ignore", "where")


class InputFiles:
    """The files of a dataset. Each keeps the account of how it was read, even if a later one is refused."""

    def __init__(self, folder: Path | None, options: ReadOptions) -> None:
        paths = find_files(folder, options)
        self.options = options
        self.edges = InputFile(paths.edges, "edges", options)
        self.subgraphs = [InputFile(path, "subgraphs", options) for path in paths.subgraphs]
        self.features = InputFile(paths.features, "features", options) if paths.features else None
        self.files = [self.edges, *self.subgraphs, *([self.features] if self.features else [])]
        self.unused = paths.unused_in(folder) if folder else []

    def read_contents(self, needs_labels: bool = True) -> Contents:
        options = self.options
        members = cache(self._members)
        try:
            graph = read_graph(self.edges, members)
            subgraphs = join_files(self.subgraphs, graph.node_ids, has_features=self.features is not None)
        except InputError:
            # Wrong columns for the ends of the edges may be the cause, and are then the thing to name.
            if self.edges.member_checks:
                self._check_edges(members())
            raise
        self._check_edges({node for subgraph in subgraphs for node in subgraph.nodes})
        if not self.features:
            check_answered(self.files, _ROLES_OF_ANY_FILE)
        source = " with ".join(str(file.path) for file in self.subgraphs)
        contents = checked_contents(graph, subgraphs, source, options.unknown_nodes, options, needs_labels)
        if options.covariates:
            _refuse_columns_with_roles(self.subgraphs, options)
            contents = replace(contents, covariates=read_covariates(contents.subgraphs, options, source))
        if self.features:
            if any("node" in file.roles_by_place for file in self.subgraphs):
                self.features.roles_by_place.discard("node")
            contents = replace(contents, features=read_features(self.features, contents.graph.node_ids))
            check_answered(self.files, _ROLES_OF_ANY_FILE)
        return contents

    def _check_edges(self, members: Collection[str]) -> None:
        for check in self.edges.member_checks:
            check(members)

    def _members(self) -> set[str]:
        """Return the ids that the subgraphs name, as far as they can be read before the graph."""
        # Without the graph's ids, one id may pass for a list, and then a name's rows would seem to disagree.
        words = (*self.options.format, "merge-rows", "na-text", "no-member-values")
        options = self.options.model_copy(update={"format": words, "unknown_nodes": "drop"})
        files = [InputFile(file.path, file.part, options, quiet=True) for file in self.subgraphs]
        try:
            return {node for subgraph in join_files(files, (), self.features is not None) for node in subgraph.nodes}
        except InputError:
            return _first_cells(files[0])


def _first_cells(file: InputFile) -> set[str]:
    """A matrix is known only by the graph's nodes, so until then any of its names may be a member."""
    table = read_table(file, no_header)
    cells = (cell for row in table.sample for cell in row.cells[: None if row in table.sample[:3] else 2])
    return {cell for cell in cells if as_flag(cell) is None}


def read_features(file: InputFile, node_ids: Sequence[str]) -> np.ndarray:
    reader = feature_array if file.ending in ARRAYS else feature_table
    return reader.read(file, node_ids)


def _refuse_columns_with_roles(files: Sequence[InputFile], options: ReadOptions) -> None:
    """A covariate that is the label, the split or a group would give the answer away."""
    wanted = set(map(header_word, options.covariates))
    for file in files:
        for role, name in file.roles.items():
            if header_word(name) in wanted and role != "time":
                raise InputError(
                    f"{file.path}: the column {shown(name)} is read as the {role}, so it can't be a covariate too. "
                    f"If that is a mistake, give {options.spell(column={role: NONE})}."
                )
