"""The library's scikit-learn estimator."""

from isnn.classifier.answering import Neighbour
from isnn.classifier.estimator import SubgraphClassifier, load_model

__all__ = ["Neighbour", "SubgraphClassifier", "load_model"]
