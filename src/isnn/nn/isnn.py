"""ISNN: the paper's Equations 1 to 4 and its Algorithm 1. This code trains every run of ISNN, in plain autograd.

In the equations, x is all the weights, X the features, and A the normalised hybrid graph. Z has a row of embeddings
for each node and each supernode.

    (1)  min F(x, Z*), where Z* minimises g(x, Z) = ‖Z − f(Z)‖² / 2     `Isnn`, and `lower_objective`
    (2)  f(Z) = α A Z h(W) + ψ(X)                                       `ImplicitOperator.output`
    (3)  h(W) = WᵀW / (‖WᵀW‖_F + ε)                                     `ImplicitOperator.h`
    (4)  min F(x, Z) + γ (g(x, Z) − g(x, Z*))                           `bilevel_penalty`

Algorithm 1 solves Equation 4 with a proxy Ẑ in place of Z*. One pass of its outer loop (lines 3 to 11) is an epoch,
`BilevelLearner.train_epoch`. The comments that start with "Line" give its line numbers.

In three places we follow the authors' released code and not the paper's text. Line 10 is a step of Adam. Line 12
returns the epoch that is best on validation, and not the last (runs/selection.py). A subgraph's members are summed,
and not averaged. docs/method.md also says what we chose where the paper is silent.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from isnn.graph.problem import SPLITS, Problem
from isnn.nn.hybrid_graph import HybridGraph
from isnn.nn.layers import glorot
from isnn.nn.learner import PooledLearner
from isnn.nn.params import BilevelParams, IsnnParams
from isnn.nn.step_size import sampled_parameters

EPSILON = 1e-5

Map = Callable[[Tensor], Tensor]
"""The operator f, as a function of Z alone."""
InnerLoop = Callable[[Map, Tensor, Tensor, int], Tensor]
"""A function from f, Z, f(Z) and K to the proxy Ẑ."""


class ImplicitOperator(nn.Module):
    """The map f(Z) = α A Z h(W) + ψ(X) of Equations 2 and 3. It is a contraction, so it has one fixed point.

    Args:
        in_features: The number of each node's features.
        width: The number of Z's columns.
        alpha: The bound on the contraction's factor, between 0 and 1.
        lazy_norm: Whether h(W) divides by the norm only while that exceeds 1, as the authors' released code does.

    Example:
        >>> import torch
        >>> import isnn
        >>> edge_index = torch.tensor([[0, 1], [1, 2]])  # The path 0-1-2.
        >>> members = torch.tensor([[0, 0], [0, 1]])  # One subgraph, with the nodes 0 and 1.
        >>> graph = isnn.HybridGraph(edge_index, members, num_nodes=3)
        >>> operator = isnn.ImplicitOperator(in_features=5, width=8)
        >>> operator(torch.zeros(graph.size, 8), torch.rand(3, 5), graph).shape
        torch.Size([4, 8])
    """

    def __init__(self, in_features: int, width: int, alpha: float = 0.95, lazy_norm: bool = False) -> None:
        super().__init__()
        self.alpha = alpha
        self.lazy_norm = lazy_norm
        self.theta = glorot(in_features, width)
        self.bias = nn.Parameter(torch.zeros(width))
        self.weight = nn.Parameter(torch.rand(width, width))

    def forward(self, z: Tensor, x: Tensor, graph: HybridGraph) -> Tensor:
        """Return f(Z). `z` has a row for each of the hybrid graph's nodes, and `x` one for each of the first n."""
        f = self.as_function_of_z(graph, self.inputs(x, graph))
        return f(z)

    def as_function_of_z(self, graph: HybridGraph, inputs: Tensor) -> Map:
        """Return f at the present weights. All calls of it share one α h(W) and one ψ(X)."""
        coupling = self.coupling()
        psi = self.psi(inputs)
        return lambda z: self.output(graph @ z, coupling, psi)

    def output(self, spread: Tensor, coupling: Tensor, psi: Tensor) -> Tensor:
        """Equation 2: return `spread @ coupling + psi`, where `spread` is A Z."""
        return torch.addmm(psi, spread, coupling)

    def coupling(self) -> Tensor:
        """Return α h(W), which mixes the columns of A Z."""
        return self.alpha * self.h()

    def h(self) -> Tensor:
        """Equation 3."""
        gram = self.weight.T @ self.weight
        norm = torch.linalg.matrix_norm(gram)
        if self.lazy_norm:
            return gram / torch.where(norm > 1, norm + EPSILON, 1.0)
        return gram / (norm + EPSILON)

    def inputs(self, x: Tensor, graph: HybridGraph) -> Tensor:
        """Return A X, the part of ψ(X) that no weight changes."""
        return graph @ graph.features(x)

    def psi(self, inputs: Tensor) -> Tensor:
        """Return ψ(X) = ReLU(A X Θ + b)."""
        return torch.addmm(self.bias, inputs, self.theta).relu_()

    def project(self) -> None:
        """Bring the weights back to where f is a contraction. Equation 3 makes it one for any W, so nothing moves."""


def lower_objective(z: Tensor, f_of_z: Tensor) -> Tensor:
    """Return g(x, Z) = ‖Z − f(Z)‖² / 2."""
    return nn.functional.mse_loss(z, f_of_z, reduction="sum") / 2


@torch.no_grad()
def fixed_point_steps(f: Map, z: Tensor, f_of_z: Tensor, inner_steps: int) -> Tensor:
    """Lines 4 to 7: return Ẑ after K steps of Ẑ ← f(Ẑ) from Z. The first step is known: it gives f(Z)."""
    proxy = f_of_z
    for _ in range(inner_steps - 1):
        proxy = f(proxy)
    return proxy


def bilevel_penalty(
    f: Map, z: Tensor, inner_steps: int = 2, inner_loop: InnerLoop = fixed_point_steps, f_of_z: Tensor | None = None
) -> Tensor:
    """Return g(x, Z) − g(x, Ẑ), which Equation 4 multiplies by γ. The proxy Ẑ counts as a constant.

    Args:
        f: The operator, as a function of Z alone.
        z: The embeddings, which are trained like any other parameter.
        inner_steps: The paper's K, which is at least 1.
        inner_loop: What finds Ẑ. By default it is K steps of f from Z.
        f_of_z: f(Z), if you have it already.

    Example:
        The fixed point of f(Z) = Z / 2 + 1 is 2, so the penalty is 0 there and positive elsewhere.

        >>> import torch
        >>> import isnn
        >>> [isnn.bilevel_penalty(lambda z: z / 2 + 1, torch.tensor([[value]])).item() for value in (2.0, 0.0)]
        [0.0, 0.46875]
    """
    if f_of_z is None:
        f_of_z = f(z)
    proxy = inner_loop(f, z, f_of_z, inner_steps).detach()  # Lines 4 to 7
    return lower_objective(z, f_of_z) - lower_objective(proxy, f(proxy))  # Line 8


class LowerLevel(nn.Module):
    """Holds the embeddings Z, and the operator, the graph and the inputs that define f."""

    inputs: Tensor
    scratch_spread_proxy: Tensor

    def __init__(self, operator: ImplicitOperator, graph: HybridGraph, x: Tensor, params: BilevelParams) -> None:
        super().__init__()
        self.operator = operator
        self.graph = graph
        self.register_buffer("inputs", operator.inputs(x, graph), persistent=False)
        shape = (graph.size, params.width)
        self.z = nn.Parameter(torch.zeros(shape))  # Line 2

        # The released code starts Z and Ẑ at random. Only the audit asks for that.
        if params.z_start == "uniform":
            nn.init.uniform_(self.z, 0, 0.01)
        if params.proxy_start == "carry":
            self.register_buffer("scratch_spread_proxy", graph @ (0.1 * torch.randn(shape)))

    @torch.no_grad()
    def carried_steps(self, f: Map, z: Tensor, f_of_z: Tensor, inner_steps: int) -> Tensor:
        """The released code's inner loop. It goes on from the last epoch's Ẑ, which is kept as A Ẑ, and not from Z."""
        operator = self.operator
        first_step = operator.output(self.scratch_spread_proxy, operator.coupling(), operator.psi(self.inputs))
        proxy = fixed_point_steps(f, z, first_step, inner_steps)
        self.scratch_spread_proxy.copy_(self.graph @ proxy)
        return proxy


class BilevelLearner(PooledLearner):
    """Algorithm 1, for any operator. On a graph without supernodes, this is Soft IGNN or Soft EIGNN."""

    diagnostics: tuple[str, ...] = ("residual", "step_size")
    capturable = True

    def __init__(self, problem: Problem, params: BilevelParams, operator: ImplicitOperator, graph: HybridGraph) -> None:
        super().__init__(problem, params, params.pooling)
        self.params = params
        self.lower = LowerLevel(operator, graph, torch.tensor(problem.features), params)

    def train_epoch(self) -> tuple[Tensor, ...]:
        """Take one pass of lines 4 to 10. For the history, return F, ‖Z − f(Z)‖_F and the length of the step."""
        lower = self.lower
        before = sampled_parameters(self, lower.z)  # For the history
        f = lower.operator.as_function_of_z(lower.graph, lower.inputs)
        f_of_z = f(lower.z)
        residual = torch.dist(lower.z.detach(), f_of_z.detach())  # For the history

        penalty = bilevel_penalty(f, lower.z, self.params.inner_steps, self.inner_loop(), f_of_z)  # Lines 4 to 8
        loss = self.loss(self.head(self.embed("train")), self.targets)  # F(x, Z)
        objective = loss + self.params.gamma * penalty  # Line 9
        objective.backward()
        self.descend()  # Line 10

        step_size = torch.dist(sampled_parameters(self, lower.z), before)
        return loss.detach(), residual, step_size

    def inner_loop(self) -> InnerLoop:
        return self.lower.carried_steps if self.params.proxy_start == "carry" else fixed_point_steps

    def descend(self) -> None:
        """Move x and Z together, by Adam as in the released code, and project x."""
        self.optimiser.step()
        self.lower.operator.project()

    def embed_nodes(self) -> Tensor:
        return self.lower.z[: self.lower.graph.num_nodes]


class Attention(nn.Module):
    """Mixes two views z of each subgraph, by a softmax over their scores pᵀ tanh(V z + b)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.weight = glorot(width, width)
        self.bias = glorot(1, width)
        self.query = glorot(width, 1)

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        views = torch.stack([first, second])
        scores = torch.tanh(views @ self.weight + self.bias) @ self.query
        # Between two scores, the softmax is the sigmoid of their difference.
        share_of_first = torch.sigmoid(scores[0] - scores[1])
        return torch.lerp(second, first, share_of_first)


class Isnn(BilevelLearner):
    """Equation 1: F is the loss of the classifier `head` on the training subgraphs' embeddings.

    A subgraph's embedding is the attention over its pooled members and its supernode.
    """

    def __init__(self, problem: Problem, params: IsnnParams) -> None:
        operator = ImplicitOperator(problem.features.shape[1], params.width, params.alpha, params.lazy_norm)
        graph = HybridGraph(
            problem.adjacency,
            problem.members,
            num_nodes=problem.adjacency.shape[0],
            supernode_edges=problem.supernode_edges,
            membership_edges=params.membership_edges,
            pooling=params.pooling,
        )
        super().__init__(problem, params, operator, graph)
        self.attention = Attention(params.width)
        for split in SPLITS:
            self.constant(f"{split}_rows", problem.rows(split))

    def embed(self, split: str) -> Tensor:
        graph, z = self.lower.graph, self.lower.z
        rows = self.get_buffer(f"{split}_rows")
        return self.attention(graph.pooled(z).index_select(0, rows), graph.supernodes(z).index_select(0, rows))

    def pooled_members(self) -> Tensor:
        """Return the embeddings that E_s is built from."""
        return self.lower.graph.pooled(self.lower.z)
