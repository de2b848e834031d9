"""The training subgraphs that are shown beside a new one."""

import networkx as nx
import numpy as np
import pytest
from helpers import read_csv
from user_helpers import run

import isnn

NEW = list(range(14))
TRAINED = {
    "a few": [0, 1, 2, 3],
    "huge": [*range(5), *range(100, 900)],
    "holds all": [*range(60), *range(700, 1000)],
    **{f"other{start}": list(range(start, start + 14)) for start in range(100, 900, 20)},
}


@pytest.fixture(scope="module")
def model():
    labels = np.arange(len(TRAINED)) % 2
    return isnn.SubgraphClassifier("membership", graph=nx.path_graph(1000)).fit(TRAINED, labels, groups="none")


def test_those_that_share_members_come_first_but_not_for_being_huge(model):
    (found,) = model.nearest([NEW], 100)
    assert [(one.subgraph, one.shared) for one in found[:3]] == [("holds all", 14), ("a few", 4), ("huge", 5)]
    similarities = [similarity for _, _, similarity in found[3:]]
    assert len(found) == len(TRAINED) and similarities == sorted(similarities, reverse=True)


def test_the_file_has_the_same_with_the_counts(model, tmp_path):
    model.save(tmp_path / "model")
    (tmp_path / "new.txt").write_text("\n".join(map(str, NEW)))
    outputs = ("--out", tmp_path / "out.csv", "--evidence", tmp_path / "evidence.csv")
    run("predict", tmp_path / "model", tmp_path / "new.txt", *outputs)
    found = [(row["neighbour"], row["shared"], row["neighbour_size"]) for row in read_csv(tmp_path / "evidence.csv")]
    assert found == [("holds all", "14", "360"), ("a few", "4", "4"), ("huge", "5", "805")]
