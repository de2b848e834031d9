"""What the stack asks of a model."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

import numpy as np
from scipy.sparse import csr_array

from isnn.graph.problem import Problem
from isnn.io.files import Arrays
from isnn.methods.auto.race import Stage
from isnn.methods.auto.task import Task

Scorer = Callable[[csr_array, Arrays], np.ndarray]
"""From some subgraphs and their views to their scores, with one column for each class."""


class Scene(NamedTuple):
    """The graph whose subgraphs are scored, and the tables of its nodes. A later graph has the old nodes first."""

    problem: Problem
    tables: Arrays


class Model(Protocol):
    def stages(self, task: Task, rng: np.random.Generator) -> Iterator[Stage]:
        """Fit the model, and yield it from time to time. The caller may stop after any stage."""

    def scorer(self, state: Arrays, scene: Scene) -> Scorer: ...
