"""Embeds subgraphs with no label, from the views that `auto` has of them."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from isnn.graph.matrices import pooled
from isnn.graph.pairs import unit_rows
from isnn.graph.problem import Problem
from isnn.graph.rarity import rarity_of, rarity_vectors
from isnn.graph.repeats import with_repeats_summed
from isnn.io.files import Arrays
from isnn.io.migrations import upgrade_embedding_state
from isnn.methods.auto.params import Params
from isnn.methods.auto.views import descriptor_names, node_tables, tamed, views_of

# Each part of an embedding, and the views that it joins. Data with no features or no direction lacks some.
PARTS = {
    "members": ("members",),
    "place": ("place",),
    "features": ("attributes",),
    "shape": ("shape", "direction"),
    "border": ("border", "flows"),
}
# Shape and border both follow a subgraph's size, so together they count as much as each other part.
_LENGTHS = {"shape": 0.5**0.5, "border": 0.5**0.5}
_MEMBER_COLUMNS = 256


class Embedding:
    """Learns the centre and the scale of each part from the problem's subgraphs, and embeds any others alike."""

    def __init__(self, problem: Problem, parts: list[str]) -> None:
        problem = with_repeats_summed(problem)
        self.problem = replace(problem, members=problem.members[:1])
        self.tables = node_tables(problem, Params())
        members = problem.members
        self.rarity = rarity_of(members.shape[0], np.bincount(members.indices, minlength=members.shape[1]))
        views = self._views(members)
        self.centres = {part: views[part].mean(axis=0) for part in parts}
        self.spreads = {part: np.where((own := views[part].std(axis=0)) > 1e-6, own, np.inf) for part in parts}
        self.column_names = self._names_of_columns()
        self.fitted = self._joined(views)
        """This has the embeddings of the problem's own subgraphs."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(upgrade_embedding_state(state))

    def of(self, members: csr_array) -> np.ndarray:
        return self._joined(self._views(members))

    def _names_of_columns(self) -> list[str]:
        """A descriptor has its name in words, as in shape_density. Any other column has a number, as in place0."""
        described = descriptor_names(self.problem, self.tables)
        names = []
        for part, centre in self.centres.items():
            if descriptors := [name for view in PARTS[part] for name in described.get(view, [])]:
                names += [re.sub(r"\W+", "_", f"{part} {name}".replace("'", "").lower()) for name in descriptors]
            else:
                names += [f"{part}{column}" for column in range(len(centre))]
        return names

    def _views(self, members: csr_array) -> Arrays:
        views = views_of(self.problem, members, self.tables) | {"members": self._sketch(members)}
        return {
            part: tamed(np.hstack([views[name] for name in names if name in views])) for part, names in PARTS.items()
        }

    def _sketch(self, members: csr_array) -> np.ndarray:
        """Sum random signs of the members, the rarer the more. Two sums' product estimates the overlap."""
        vectors = rarity_vectors(members, self.rarity)
        nodes, columns = np.unique(vectors.indices, return_inverse=True)
        signs = np.empty((len(nodes), _MEMBER_COLUMNS), np.int8)
        for row, node in enumerate(nodes.tolist()):
            signs[row] = np.random.default_rng(node).integers(2, size=_MEMBER_COLUMNS) * 2 - 1
        compact = csr_array((vectors.data, columns, vectors.indptr), (vectors.shape[0], len(nodes)))
        return pooled(compact, signs) / np.sqrt(_MEMBER_COLUMNS)

    def _joined(self, views: Arrays) -> np.ndarray:
        parts = []
        for part, centre in self.centres.items():
            centred = views[part] - centre
            if part in ("members", "place"):
                parts.append(unit_rows(centred))
            else:
                spread = self.spreads[part]
                length = _LENGTHS.get(part, 1) / np.sqrt(max(np.isfinite(spread).sum(), 1))
                parts.append(centred / spread * length)
        return np.hstack(parts).astype(np.float32)
