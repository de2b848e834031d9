"""How a trained ISNN classifies subgraphs that its hybrid graph doesn't have. ISNN itself is in nn/isnn.py."""

from functools import cached_property

import numpy as np
import torch
from scipy.sparse import csr_array, hstack
from torch import Tensor

from isnn.graph.known_subgraphs import KnownSubgraphs
from isnn.graph.matrices import from_pairs, pooling_matrix, row_counts, scaled
from isnn.graph.pairs import nearest
from isnn.graph.problem import Problem
from isnn.methods.isnn import Params
from isnn.nn.isnn import Isnn


class IsnnForNewSubgraphs(Isnn):
    params: Params

    def embed_new(self, members: csr_array) -> Tensor:
        """A subgraph that the hybrid graph has already keeps its trained supernode, and gets no second one."""
        pooled = super().embed_new(members)
        supernodes = self.new_supernodes(members, pooled)
        found, rows_in_problem = self.known.find(members)
        trained = self.lower.graph.supernodes(self.lower.z)
        supernodes[self.upload(found)] = trained[self.upload(rows_in_problem)]
        return self.attention(pooled, supernodes)

    @cached_property
    def known(self) -> KnownSubgraphs:
        return KnownSubgraphs(self.problem)

    def new_supernodes(self, members: csr_array, pooled: Tensor) -> Tensor:
        """Attach each as a test supernode is attached, and solve z = f(z) for its row with all others held."""
        rows, self_loops = self._rows_of_graph(self._links(members, pooled))
        to_others = self.sparse(rows)
        self_loop = self.upload(self_loops)[:, None]

        x = self.upload(self.problem.features).to(pooled.dtype)
        own_features = self.sparse(pooling_matrix(members, "mean")) @ x
        inputs = to_others @ self.lower.graph.features(x) + self_loop * own_features

        operator = self.lower.operator
        coupling = operator.coupling()
        from_others = operator.output(to_others @ self.lower.z, coupling, operator.psi(inputs))
        # The equation is z = self_loop · z @ coupling + from_others, which is diagonal in the coupling's eigenbasis.
        values, basis = torch.linalg.eigh(coupling)
        return (from_others @ basis / (1 - self_loop * values)) @ basis.T

    def _links(self, members: csr_array, pooled: Tensor) -> csr_array:
        """Return for each new supernode a row with a 1 for each node and supernode that it receives from."""
        count = members.shape[0]
        subgraphs, nodes = self.problem.members.shape
        from_nodes = members
        if self.params.membership_edges == "to_nodes":
            from_nodes = csr_array((count, nodes), dtype=np.float32)
        from_supernodes = csr_array((count, subgraphs), dtype=np.float32)
        if self.params.attaches_held_out:
            train = self.problem.rows("train")
            train_embeddings = self.pooled_members().numpy(force=True)[train]
            closest, _ = nearest(pooled.numpy(force=True), train_embeddings)
            from_supernodes = from_pairs(np.arange(count), train[closest[:, 0]], (count, subgraphs))
        return hstack([from_nodes, from_supernodes], format="csr")

    def _rows_of_graph(self, links: csr_array) -> tuple[csr_array, np.ndarray]:
        """Normalise the new supernodes' links as A is. Return them, and the weights of their self-loops."""
        subgraphs, nodes = self.problem.members.shape
        self_loops = (1 / (row_counts(links) + 1)).astype(np.float32)
        # An edge that runs both ways adds to the degree of its other end, too.
        gained = np.concatenate([np.full(nodes, self.params.membership_edges == "both"), np.ones(subgraphs)])
        other_degrees = self.lower.graph.degrees + gained
        return scaled(links, self_loops**0.5, other_degrees**-0.5), self_loops


def build(problem: Problem, params: Params) -> IsnnForNewSubgraphs:
    return IsnnForNewSubgraphs(problem, params)
