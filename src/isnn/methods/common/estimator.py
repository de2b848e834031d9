"""Makes a method that is fitted once of a user's scikit-learn classifier.

A fitted estimator could be stored only as a pickle. So a saved model keeps the seed, and the probabilities of some
probes. When it is opened, the estimator is fitted again to the stored training data, and must give those again.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array, vstack
from scipy.special import expit, logit
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from isnn.errors import InputError, RunError
from isnn.graph.matrices import pattern
from isnn.graph.problem import Problem
from isnn.io.files import Arrays
from isnn.methods.common.predictor import Fitted, Predictor, probabilities_from
from isnn.nn.params import MethodParams

_MOST_PROBED_SUBGRAPHS = 200
# Another processor or number of threads rounds differently, so that a solver stops at a slightly different place.
_TOLERANCE = 0.01
# No probability is nearer to 0 or to 1 than this, so that its logit is finite.
_LEAST_PROBABILITY = 1e-7


@dataclass(frozen=True)
class EstimatorMethod:
    estimator: Callable[[Problem, MethodParams], Any]
    """The user's function, which returns a classifier that is not fitted yet."""
    path: str

    def fit(self, problem: Problem, params: MethodParams, rng: np.random.Generator) -> Iterator[Fitted]:
        seed = int(rng.integers(2**31))
        predictor = self._fitted(problem, params, seed)
        yield Fitted({"seed": np.array(seed), "probabilities": _probed(predictor, problem)}, predictor)

    def predictor(self, problem: Problem, params: MethodParams, arrays: Arrays) -> Predictor:
        predictor = self._fitted(problem, params, int(arrays["seed"]))
        difference = abs(_probed(predictor, problem) - arrays["probabilities"]).max()
        if not difference <= _TOLERANCE:
            raise RunError(
                f"A saved model of {self.path} is fitted again when it is opened, and its probabilities now differ by "
                f"up to {difference:.2f} from those that it was scored with. If that file or a library has changed, "
                "put it back or fit a new model. If not, the estimator draws random numbers that no random_state fixes."
            )
        return predictor

    def _fitted(self, problem: Problem, params: MethodParams, seed: int) -> Predictor:
        """With several labels a subgraph, each label has an estimator of its own."""
        unfitted = self._seeded(self.estimator(problem, params), seed)
        targets = problem.train_labels.T if problem.multilabel else [problem.train_labels.argmax(axis=1)]
        members = problem.members[problem.rows("train")]
        weights = self._weights_argument(unfitted, problem.train_weights)
        models = []
        for target in targets:
            if (target == target[0]).all():
                # Most estimators refuse a single class.
                models.append(DummyClassifier().fit(members, target))
            else:
                models.append(clone(unfitted).fit(members, target.astype(int), **weights))

        def logits(members: csr_array) -> np.ndarray:
            return np.hstack([_logits(model, members, problem.multilabel) for model in models]).astype(np.float32)

        return Predictor(logits)

    def _seeded(self, estimator: Any, seed: int) -> Any:
        """Return a copy in which each `random_state` that the user left open is the seed."""
        has_scores = hasattr(estimator, "predict_proba") or hasattr(estimator, "decision_function")
        if isinstance(estimator, type) or not hasattr(estimator, "get_params") or not has_scores:
            raise InputError(
                f"{self.path}: estimator must return a scikit-learn classifier with predict_proba or "
                f"decision_function, not {type(estimator).__name__}."
            )
        settings = estimator.get_params(deep=True)
        unset = [name for name, value in settings.items() if name.split("__")[-1] == "random_state" and value is None]
        return clone(estimator).set_params(**dict.fromkeys(unset, seed))

    def _weights_argument(self, estimator: Any, weights: np.ndarray | None) -> dict[str, np.ndarray]:
        """Return the keyword argument of `fit` that weights the rows. In a pipeline they go to the last step."""
        if weights is None:
            return {}
        prefix = ""
        while isinstance(estimator, Pipeline):
            step, estimator = estimator.steps[-1]
            prefix += f"{step}__"
        if not has_fit_parameter(estimator, "sample_weight"):
            raise InputError(f"{self.path} sets USES_WEIGHTS, but {type(estimator).__name__} takes no sample_weight.")
        return {f"{prefix}sample_weight": weights}


def _logits(model: Any, members: csr_array, multilabel: bool) -> np.ndarray:
    """Return a column for each class or, for the model of one of several labels, one for that label."""
    if hasattr(model, "predict_proba"):
        probabilities = model.predict_proba(members).astype(np.float64)
    else:
        margins = model.decision_function(members)
        if margins.ndim == 2:
            return margins
        # Of two classes, scikit-learn scores only the second.
        probabilities = expit(np.column_stack([-margins, margins]).astype(np.float64))
    probabilities = probabilities.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
    return logit(probabilities[:, -1:]) if multilabel else np.log(probabilities)


def _probed(predictor: Predictor, problem: Problem) -> np.ndarray:
    """Return the probabilities of some subgraphs, and of unions of two, which no model has learned by heart."""
    count = problem.members.shape[0]
    rows = np.linspace(0, count - 1, min(count, _MOST_PROBED_SUBGRAPHS), dtype=int)
    subgraphs = problem.members[rows]
    unions = pattern(subgraphs + problem.members[np.roll(rows, 1)])
    return probabilities_from(predictor.embed(vstack([subgraphs, unions], format="csr")), problem.multilabel)
