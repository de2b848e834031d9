"""A long run needs no more memory than a short one."""

import gc
import weakref
from dataclasses import replace

import check_growth_of_memory
import numpy as np
import pytest
import torch_geometric  # noqa: F401  Its first import keeps the frames that it was imported from.
from helpers import METHODS, fit, method_of, toy
from stand_ins import random_dataset, with_random_features

from isnn.data.dataset import Dataset, write_prepared
from isnn.methods.registry import lineage


@pytest.mark.parametrize("method", [name for name in METHODS if lineage(name, {})[0] == name])
def test_a_finished_run_is_freed_without_the_garbage_collector(tmp_path, monkeypatch, method):
    """A job collects garbage rarely, so a circle of references would keep each seed's features."""
    features = []
    problem_of = Dataset.problem

    def noting_features(*arguments):
        problem = problem_of(*arguments)
        features.append(weakref.ref(problem.features))
        return problem

    monkeypatch.setattr(Dataset, "problem", noting_features)
    gc.disable()
    try:
        fit(toy(), tmp_path, method, epochs=3)
        assert features and all(reference() is None for reference in features)
    finally:
        gc.enable()


def test_glass_stays_flat_although_each_batch_has_another_number_of_nodes(tmp_path):
    """A library that kept something for each new shape once made this grow by an array of all nodes at each step."""
    dataset = random_dataset(nodes=20_000, edges=20_000, subgraphs=30, subgraph_size=600)
    members = dataset.members.copy()
    shares = np.linspace(0.2, 1, 30).repeat(np.diff(members.indptr))
    members.data[np.random.default_rng(0).random(members.nnz) > shares] = 0
    members.eliminate_zeros()
    features = with_random_features(dataset).features
    write_prepared(tmp_path / "dataset.safetensors", replace(dataset, members=members, features=features))

    method = method_of("glass", width=64, layers=1, batch_size=4)
    short, *longer = check_growth_of_memory.peaks_in_new_process(tmp_path / "dataset.safetensors", method, "job", 2, 10)
    assert max(longer) <= 1.15 * short
