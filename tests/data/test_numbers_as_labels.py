"""Labels that are whole numbers may name classes, or be measurements."""

import networkx as nx
import numpy as np
import pytest

import isnn


def test_ages_are_no_classes_however_many_subgraphs_each_has():
    subgraphs = np.arange(336).reshape(-1, 1)
    for labels in (18 + np.arange(336) % 28, 50 + 5 * (np.arange(336) % 12)):
        with pytest.raises(isnn.InputError, match="look continuous"):
            isnn.make_dataset(nx.path_graph(336), subgraphs, labels)
    for labels in (1 + np.arange(336) % 28, 100 * (1 + np.arange(336) % 4) + np.arange(336) % 3):
        assert len(isnn.make_dataset(nx.path_graph(336), subgraphs, labels).classes) == len(set(labels))
