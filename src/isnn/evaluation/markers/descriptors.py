"""Gives a dataset's descriptors: the numbers by which `auto` describes the edges in and around each subgraph."""

import numpy as np

from isnn.data.dataset import Dataset
from isnn.graph.repeats import with_repeats_summed
from isnn.methods.auto.params import Params
from isnn.methods.auto.views import descriptor_names, node_tables, views_of_problem


def descriptors_of(dataset: Dataset) -> tuple[list[str], np.ndarray]:
    """Return their names, and a row of them for each subgraph. Once `auto` has run, they come from the cache."""
    features = np.zeros((len(dataset.node_ids), 0), np.float32) if dataset.features is None else dataset.features
    problem = with_repeats_summed(dataset.problem(np.ascontiguousarray(features)))
    tables = node_tables(problem, Params())
    views = views_of_problem(problem, tables)
    names = descriptor_names(problem, tables)
    return [name for own in names.values() for name in own], np.hstack([views[view] for view in names])
