"""Linear models of a subgraph's words, which are its nodes, its counterparties or its categories."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy.sparse import csr_array, vstack

from isnn.graph.direction import outside_ends
from isnn.graph.growth import padded
from isnn.graph.hubs import costs_around, hubs_around
from isnn.graph.induced import blocks_of_subgraphs, member_edges
from isnn.graph.matrices import pooled
from isnn.graph.problem import Problem
from isnn.graph.rarity import rarity_of, rarity_vectors
from isnn.io.files import Arrays
from isnn.methods.auto.covariates import category_flags
from isnn.methods.auto.linear import Line, linear_stages
from isnn.methods.auto.model import Scene, Scorer
from isnn.methods.auto.race import Stage
from isnn.methods.auto.task import Task


class Membership:
    """A linear model of which nodes a subgraph has, in which a node counts more the fewer subgraphs have it."""

    words_for_each_node = 1

    def __init__(self, problem: Problem) -> None:
        self.problem = problem

    def words(self, problem: Problem, members: csr_array, views: Arrays) -> csr_array:
        """Return what the model weighs, with one row a subgraph. A later graph only adds columns at the end."""
        return members

    def stages(self, task: Task, rng: np.random.Generator) -> Iterator[Stage]:
        words = self.words(self.problem, task.members, task.views)
        rows, columns = words.shape
        rarity = rarity_of(rows, np.bincount(words.indices, minlength=columns))
        used = np.unique(words.indices)
        vectors = rarity_vectors(words, rarity)[:, used]

        def state(line: Callable[[], Line]) -> Arrays:
            weights = np.zeros((columns, task.labels.shape[1]), np.float32)
            weights[used], bias = line()
            return {"rarity": rarity, "weights": weights, "bias": bias}

        for held_out, line in linear_stages(vectors, task):
            yield Stage(held_out, partial(state, line))

    def scorer(self, state: Arrays, scene: Scene) -> Scorer:
        """A new node is like an old one that no training subgraph has."""
        new_nodes = scene.problem.adjacency.shape[0] - self.problem.adjacency.shape[0]
        columns = len(state["rarity"]) + self.words_for_each_node * new_nodes
        rarity = padded(state["rarity"], columns, rarity_of(len(self.problem.train_labels), np.zeros(1)))
        weights = padded(state["weights"], columns)

        def scores(members: csr_array, views: Arrays) -> np.ndarray:
            return pooled(rarity_vectors(self.words(scene.problem, members, views), rarity), weights) + state["bias"]

        return scores


class Counterparties(Membership):
    """The same model of the outside nodes that send to a subgraph, and of those that receive from it."""

    words_for_each_node = 2

    def __init__(self, problem: Problem, hub_degree: float) -> None:
        super().__init__(problem)
        self.hub_degree = hub_degree

    def words(self, problem: Problem, members: csr_array, views: Arrays) -> csr_array:
        """Node i is the column 2i as a sender, and the next one as a receiver."""
        assert problem.arrows is not None
        costs = costs_around(problem.adjacency, members, self.hub_degree)
        blocks = []
        for block in blocks_of_subgraphs(problem.adjacency, members, costs):
            hubs = hubs_around(problem.adjacency, block, self.hub_degree)
            sides = []
            for side, graph in enumerate((problem.reversed_arrows, problem.arrows)):
                ends = outside_ends(member_edges(graph, block, hubs), block)
                shape = (ends.shape[0], 2 * ends.shape[1])
                sides.append(csr_array((ends.data, 2 * ends.indices + side, ends.indptr), shape))
            blocks.append(sides[0] + sides[1])
        return vstack(blocks, format="csr")


class Categories(Membership):
    """The same model of the covariates' categories. Each has a weight of its own, however many there are."""

    words_for_each_node = 0

    def words(self, problem: Problem, members: csr_array, views: Arrays) -> csr_array:
        assert problem.covariates is not None
        trained = problem.covariates[problem.rows("train")]
        return category_flags(trained[:, list(problem.is_category)], views["categories"])
