"""scikit-learn's own checks of the classifier and the transformer.

The checks give rows of numbers, so the subclasses here first turn each row into a subgraph. All else reaches the real
estimator as the checks gave it: the parameters, the labels, the weights, and cloning and pickling.
"""

import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.utils.estimator_checks import parametrize_with_checks
from sklearn.utils.validation import validate_data

import isnn

COLUMNS = 20
STEPS = 25
# Each column of numbers is a path, which has a node for each half unit from -6 to 6.
PATH = sp.eye_array(STEPS, k=1)
GRAPH = sp.block_diag([PATH + PATH.T] * COLUMNS, format="csr")


OF_NUMBERS = "X holds subgraphs, so a check of how a matrix of numbers is taken would only test this file's subclass"
OF_KEYWORDS = "the check takes **params, which holds a method's own parameters, for a parameter itself"
DO_NOT_APPLY = {
    "check_array_api_input": OF_NUMBERS,
    "check_complex_data": OF_NUMBERS,
    "check_dtype_object": OF_NUMBERS,
    "check_estimator_sparse_array": OF_NUMBERS,
    "check_estimator_sparse_matrix": OF_NUMBERS,
    "check_estimator_sparse_tag": OF_NUMBERS,
    "check_estimators_dtypes": OF_NUMBERS,
    "check_estimators_empty_data_messages": OF_NUMBERS,
    "check_estimators_nan_inf": OF_NUMBERS,
    "check_f_contiguous_array_estimator": OF_NUMBERS,
    "check_fit1d": OF_NUMBERS,
    "check_fit2d_predict1d": OF_NUMBERS,
    "check_n_features_in": OF_NUMBERS,
    "check_n_features_in_after_fitting": OF_NUMBERS,
    "check_positive_only_tag_during_fit": OF_NUMBERS,
    "check_transformer_data_not_an_array": OF_NUMBERS,
    "check_sample_weight_equivalence_on_dense_data": "only the weights' ratios matter, so they are no counts of rows",
    "check_supervised_y_2d": "a table with one column of labels is a documented input, and gets no warning",
}
DO_NOT_APPLY_TO_CLASSIFIER = {
    "check_do_not_raise_errors_in_init_or_set_params": OF_KEYWORDS,
    "check_no_attributes_set_in_init": OF_KEYWORDS,
}


class TakesNumbers:
    def subgraphs(self, rows, reset=False):
        steps = np.round(2 * validate_data(self, rows, reset=reset)).astype(int) + STEPS // 2
        return (STEPS * np.arange(steps.shape[1]) + steps % STEPS).tolist()

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.one_d_array = False
        tags.input_tags.two_d_array = True
        return tags


class Classifier(TakesNumbers, isnn.SubgraphClassifier):
    def fit(self, X, y, sample_weight=None):
        return super().fit(self.subgraphs(X, reset=True), y, sample_weight=sample_weight)

    def predict(self, X):
        return super().predict(self.subgraphs(X))

    def predict_proba(self, X):
        return super().predict_proba(self.subgraphs(X))

    def score(self, X, y):
        return super().score(self.subgraphs(X), y)


class Embedder(TakesNumbers, isnn.SubgraphEmbedder):
    def fit(self, X, y=None):
        return super().fit(self.subgraphs(X, reset=True), y)

    def transform(self, X):
        return super().transform(self.subgraphs(X))


@parametrize_with_checks([Classifier("membership", graph=GRAPH), Embedder(GRAPH)])
def test_scikit_learns_check(estimator, check):
    reasons = DO_NOT_APPLY | (DO_NOT_APPLY_TO_CLASSIFIER if isinstance(estimator, Classifier) else {})
    if reason := reasons.get(check.func.__name__):
        pytest.skip(reason)
    check(estimator)


def test_the_classifier_only_stores_its_arguments_until_it_is_fitted():
    """This stands in for the two checks that **params defeats."""
    nonsense = dict.fromkeys(isnn.SubgraphClassifier().get_params(), -1)
    assert vars(isnn.SubgraphClassifier(**nonsense).set_params(**nonsense)) == nonsense | {"params": {}}
