"""Predicts with a method's own network, which any method that trains in epochs can."""

from collections.abc import Mapping

import numpy as np
import torch
from scipy.sparse import csr_array

from isnn.errors import InputError
from isnn.graph.problem import Problem
from isnn.nn.modes import torch_defaults
from isnn.runs.run import Run
from isnn.runs.trainee import build_learner


class NetworkPredictor:
    """It has all that a `Predictor` has."""

    embed_rests = None
    embed_views = None
    on_graph = None
    views = None

    @torch_defaults()
    def __init__(self, run: Run, problem: Problem, state: Mapping[str, np.ndarray]) -> None:
        with torch.random.fork_rng([]):
            self.learner = build_learner(run, problem).eval()
        if state.keys() != self.learner.model_state().keys():
            raise InputError(f"{run.files.weights} does not hold the weights of the method {run.identity.method}.")
        self.learner.load_state_dict({name: torch.from_numpy(array) for name, array in state.items()}, strict=False)

    @torch_defaults()
    @torch.no_grad()
    def embed(self, members: csr_array) -> np.ndarray:
        return self.learner.embed_new(members).numpy()

    @torch_defaults()
    @torch.no_grad()
    def head(self, embeddings: np.ndarray) -> np.ndarray:
        return self.learner.head(torch.from_numpy(embeddings)).numpy()

    @torch_defaults()
    @torch.no_grad()
    def embed_split(self, problem: Problem, split: str) -> np.ndarray:
        return self.learner.embed(split).numpy()
