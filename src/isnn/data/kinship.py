"""Says which labelled subgraphs are related: those of one of the user's groups, and relatives."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from isnn.data.relatives import NEAR_COPY, Links, closeness_to, find_relatives


@dataclass(frozen=True, eq=False)
class Kinship:
    rows: np.ndarray
    """The labelled rows of the dataset. The other fields number the subgraphs by their places here."""
    members: csr_array
    given: np.ndarray
    """Each subgraph's group in the user's column, as the place of its first subgraph. One with none is alone."""
    crowds: np.ndarray
    """Each subgraph's crowd, or -1. In a crowd, chance is judged again by how common the nodes are there."""
    links: Links

    def related(self, asked: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Mark those of the `asked` rows that are related to one of the `others`. Each marks rows of the dataset."""
        is_asked = asked[self.rows]
        is_other = others[self.rows]
        found = np.isin(self.given, self.given[is_other])
        found[self.links.first[is_other[self.links.second]]] = True
        found[self.links.second[is_other[self.links.first]]] = True
        found |= closeness_to(self.members, is_asked & ~found, is_other) > np.where(self.crowds < 0, 0, NEAR_COPY)
        for crowd in self._each_crowd():
            found[crowd] |= closeness_to(self.members[crowd], (is_asked & ~found)[crowd], is_other[crowd]) > 0
        result = np.zeros(len(asked), bool)
        result[self.rows] = found & is_asked
        return result

    def parted_by(self, groups: np.ndarray) -> np.ndarray:
        """Mark the subgraphs that are linked with a relative in another group. A group of -1 is none."""
        pairs = np.array([self.links.first, self.links.second])
        is_parted = (groups[pairs[0]] != groups[pairs[1]]) & (groups[pairs] >= 0).all(axis=0)
        return np.isin(np.arange(len(groups)), pairs[:, is_parted])

    def with_links_between(self, groups: np.ndarray) -> Self:
        """Also link each subgraph with its closest relatives in other groups than its own."""
        between = self.judged_again(find_relatives(self.members, groups), groups)
        return replace(self, links=Links.joined([self.links, between]))

    def judged_again(self, links: Links, groups: np.ndarray | None = None) -> Links:
        """Replace the links of each crowd, but for those of near copies, by the links that are found within it."""
        kept = ((self.crowds[links.first] < 0) & (self.crowds[links.second] < 0)) | (links.jaccard > NEAR_COPY)
        parts = [Links(*(column[kept] for column in links))]
        for crowd in self._each_crowd():
            inside = find_relatives(self.members[crowd], None if groups is None else groups[crowd])
            parts.append(Links(crowd[inside.first], crowd[inside.second], inside.jaccard))
        return Links.joined(parts)

    def _each_crowd(self) -> list[np.ndarray]:
        return [np.flatnonzero(self.crowds == crowd) for crowd in np.unique(self.crowds[self.crowds >= 0])]
