"""scikit-learn's random forest on which nodes a subgraph has. It sees no edge and no feature."""

import warnings
from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from pydantic import Field, PositiveInt
from scipy.sparse import csr_array
from scipy.special import logit

from isnn.graph.pairs import row_blocks
from isnn.graph.problem import Problem
from isnn.io.files import Arrays
from isnn.methods.common import trees
from isnn.methods.common.params import FittedOnceParams
from isnn.methods.common.predictor import Fitted, Predictor

VERSION = 1
USES_FEATURES = False
USES_EDGES = False

# No class's probability is nearer to 0 or to 1 than this, so that its logit is finite.
_LEAST_SHARE = 1e-4


class Params(FittedOnceParams):
    trees: PositiveInt = Field(default=300, description="The number of trees.")
    breadth: Annotated[float, Field(gt=0, le=1)] = Field(
        default=0.5,
        description="Each split of a tree chooses among n to this power of the n nodes that occur in training "
        "subgraphs. So 0.5 gives the usual square root.",
    )
    leaf_size: PositiveInt = Field(
        default=1, description="The fewest training subgraphs that a leaf of a tree may have."
    )


def fit(problem: Problem, params: Params, rng: np.random.Generator) -> Iterator[Fitted]:
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    members = problem.members[problem.rows("train")]
    used = np.unique(members.indices)
    # On labels of 0 and 1, the squared error makes the same splits as the Gini index, and gives their shares.
    forest = (RandomForestRegressor if problem.multilabel else RandomForestClassifier)(
        params.trees,
        max_features=int(len(used) ** params.breadth),
        min_samples_leaf=params.leaf_size,
        random_state=int(rng.integers(2**31)),
    )
    targets = problem.train_labels if problem.multilabel else problem.train_labels.argmax(axis=1)
    # scikit-learn warns that many classes among few rows could be a regression's target.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        forest.fit(members[:, used], targets, problem.train_weights)
    grown = [estimator.tree_ for estimator in forest.estimators_]
    arrays = trees.as_arrays(grown, [_shares_at_leaves(tree) for tree in grown]) | {"used": used}
    yield Fitted(arrays, predictor(problem, params, arrays))


def _shares_at_leaves(tree: Any) -> csr_array:
    is_leaf = tree.children_left == trees.LEAF
    return csr_array(tree.value.reshape(tree.node_count, -1).astype(np.float32) * is_leaf[:, None])


def predictor(problem: Problem, params: Params, arrays: Arrays) -> Predictor:
    used = arrays["used"]

    def logits(members: csr_array) -> np.ndarray:
        columns = members[:, used]
        sums = [
            trees.summed_shares(trees.leaves_reached(columns[rows].toarray(), arrays), arrays, problem.class_count)
            for rows in row_blocks(columns.shape[0], columns.shape[1] + 4 * params.trees)
        ]
        shares = (np.vstack(sums) / params.trees).clip(_LEAST_SHARE, 1 - _LEAST_SHARE)
        return (logit(shares) if problem.multilabel else np.log(shares)).astype(np.float32)

    return Predictor(logits)
