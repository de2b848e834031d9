"""How often each claim is made where it is false, and where it is true.

The groups, the folds, the shuffled graph and the claims are the real ones. Ridge regression stands in for a method.
"""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import coo_array

from isnn.data.folds import make_folds
from isnn.data.in_memory import assembled
from isnn.data.subgraph_objects import named_subgraphs
from isnn.evaluation.claims import Claims
from isnn.evaluation.cross_validation import Outcome
from isnn.evaluation.folds import Folding
from isnn.evaluation.options import Candidate
from isnn.methods.registry import resolve
from isnn.readers.options import ReadOptions
from isnn.runs.held_out import predictions_of

TRIALS = 40
NODES, ROWS = 600, 160
HALF = NODES // 2
METHOD = Candidate(resolve("auto", {}))


def two_communities():
    sources = np.arange(NODES).repeat(10)
    targets = sources // HALF * HALF + np.random.default_rng(0).integers(HALF, size=len(sources))
    return coo_array((np.ones(len(sources)), (sources, targets)), shape=(NODES, NODES)).tocsr().sign()


GRAPH = two_communities()


def outcome_of(folding, candidate, dataset):
    """Fit a subgraph's members, their neighbours and its size."""
    members = dataset.members.toarray()
    sizes = members.sum(axis=1, keepdims=True)
    vectors = np.hstack([members / sizes**0.5, (dataset.members @ dataset.adjacency).toarray() / sizes, sizes / 4])
    vectors -= vectors.mean(axis=0)
    kernel = vectors @ vectors.T + 1

    def predicted(rows, models, trained):
        scores = np.zeros((len(rows), len(dataset.classes)))
        for model, marks in enumerate(trained):
            weights = np.linalg.solve(kernel[marks][:, marks] + np.eye(marks.sum()), dataset.labels[marks])
            scores[models == model] = kernel[rows[models == model]][:, marks] @ weights
        return predictions_of(dataset, rows, scores, models, None)

    # With one method there is nothing to choose, so the test rows can stand for the folds.
    reported = predicted(folding.scored, folding.models, folding.trained)
    return Outcome(candidate, folding, [], reported, None, reported if dataset.grouping.own_test_rows else None)


def claims_on(subgraphs, labels, splits=None):
    subgraphs = named_subgraphs([np.unique(nodes).tolist() for nodes in subgraphs])[0]
    for row, subgraph in enumerate(subgraphs):
        subgraph.labels = {str(labels[row])}
        subgraph.split = splits and splits[row]
    dataset = assembled(GRAPH, subgraphs, None, None, ReadOptions(), (), holds_out=False)
    folding = Folding(dataset, make_folds(dataset, dataset.rows("train"), None, 0, str))
    real = outcome_of(folding, METHOD, dataset)
    control = outcome_of(folding, replace(METHOD, control="shuffled"), dataset.with_graph_shuffled(0))
    return Claims(folding, [real, control])


def random_labels(rng):
    return rng.integers(NODES, size=(ROWS, 8)), rng.integers(3, size=ROWS)


def random_rare_labels(rng):
    return rng.integers(NODES, size=(ROWS, 8)), rng.permutation(ROWS) < 12


def families_that_share_five_of_twelve(rng):
    cores = np.array([rng.choice(NODES, 5, replace=False) for _ in range(ROWS // 4)]).repeat(4, axis=0)
    return np.hstack([cores, rng.integers(NODES, size=(ROWS, 7))]), rng.integers(2, size=ROWS // 4).repeat(4)


def size_alone(rng):
    labels = rng.integers(2, size=ROWS)
    return [rng.integers(NODES, size=rng.integers(5, 10) + 4 * label) for label in labels], labels


def community(rng):
    labels = rng.integers(2, size=ROWS)
    return labels[:, None] * HALF + rng.integers(HALF, size=(ROWS, 2)), labels


def drift(rng):
    subgraphs, labels = community(rng)
    labels[-60:] = rng.integers(2, size=60)
    return subgraphs, labels, ["train"] * (ROWS - 60) + ["test"] * 60


def markers_of_a_rare_class(rng):
    subgraphs, labels = random_rare_labels(rng)
    subgraphs[labels, :2] = rng.integers(4, size=(labels.sum(), 2))
    return subgraphs, labels


@pytest.mark.parametrize(
    ("task", "predictable", "graph_helps"),
    [
        (random_labels, False, False),
        (random_rare_labels, False, False),
        (families_that_share_five_of_twelve, False, False),
        (drift, False, False),
        (size_alone, True, False),
        (markers_of_a_rare_class, True, False),
        (community, True, True),
    ],
)
def test_a_false_claim_is_made_at_most_once_in_twenty_and_a_true_one_nearly_always(task, predictable, graph_helps):
    trials = [claims_on(*task(np.random.default_rng(seed))) for seed in range(TRIALS)]
    for claim, is_true in (("predictable", predictable), ("graph_helps", graph_helps)):
        share = np.mean([getattr(claims, claim) is True for claims in trials])
        assert share >= 0.9 if is_true else share <= 0.05, claim
