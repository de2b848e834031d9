"""The model that sees which nodes lie a few steps from a subgraph."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from isnn.graph.problem import Problem
from isnn.graph.walks import walk_ends
from isnn.io.files import Arrays
from isnn.methods.auto.linear import Line, class_means_stage, linear_stages
from isnn.methods.auto.model import Scene, Scorer
from isnn.methods.auto.race import Stage, judged
from isnn.methods.auto.task import Task

_STEPS_OF_WALKS = 6
# The walks are made only if the classes' means after this many steps tell the classes apart.
_STEPS_OF_A_TRIAL = 2
# One step of the walks from all training subgraphs reads at most this many edges, within these bounds for each.
_EDGES_IN_A_STEP = 1 << 24
_EDGES_FOR_EACH = (32, 4096)


class Spread:
    """A linear model of where short random walks from a subgraph end.

    It takes the square root of each chance. Every subgraph's vector then has a length of 1, and the many nodes that
    are seldom reached count beside the few that often are.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem

    def stages(self, task: Task, rng: np.random.Generator) -> Iterator[Stage]:
        most_edges = int(np.clip(_EDGES_IN_A_STEP // len(task.labels), *_EDGES_FOR_EACH))
        short = walk_ends(self.problem.adjacency, task.members, _STEPS_OF_A_TRIAL, most_edges)
        nodes, vectors = _roots_at_reached_nodes(short)
        held_out, line = class_means_stage(vectors, task)
        trial = Stage(held_out, partial(_spread_state, _STEPS_OF_A_TRIAL, most_edges, nodes, line))
        if not judged(trial, task).found_something:
            yield trial
            return

        long = walk_ends(self.problem.adjacency, task.members, _STEPS_OF_WALKS, most_edges)
        nodes, vectors = _roots_at_reached_nodes(long)
        for held_out, line in linear_stages(vectors, task):
            yield Stage(held_out, partial(_spread_state, _STEPS_OF_WALKS, most_edges, nodes, line))

    def scorer(self, state: Arrays, scene: Scene) -> Scorer:
        """A node that no walk from a training subgraph reached has no weight."""

        def scores(members: csr_array, views: Arrays) -> np.ndarray:
            ends = walk_ends(scene.problem.adjacency, members, *state["walks"].tolist())[:, state["nodes"]]
            ends.data = np.sqrt(ends.data)
            return ends @ state["weights"] + state["bias"]

        return scores


def _roots_at_reached_nodes(ends: csr_array) -> tuple[np.ndarray, csr_array]:
    is_reached = np.zeros(ends.shape[1], bool)
    is_reached[ends.indices] = True
    nodes = np.flatnonzero(is_reached)
    columns = np.cumsum(is_reached, dtype=np.int32)[ends.indices] - 1
    return nodes, csr_array((np.sqrt(ends.data), columns, ends.indptr), (ends.shape[0], len(nodes)))


def _spread_state(steps: int, most_edges: int, nodes: np.ndarray, line: Callable[[], Line]) -> Arrays:
    weights, bias = line()
    return {"walks": np.array([steps, most_edges]), "nodes": nodes, "weights": weights, "bias": bias}
