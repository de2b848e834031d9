"""Says what `auto` leaves out of a dataset for its size."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from isnn.data.dataset import Dataset
from isnn.methods.auto import Params, limits


def left_out_for_size(dataset: Dataset, params: Mapping[str, Any]) -> list[str]:
    """Return whole sentences, given the dataset with the splits of a run of `auto`, and that run's parameters."""
    features = dataset.features
    if features is None:
        features = np.zeros((len(dataset.node_ids), 0), np.float32)
    return limits.left_out(dataset.problem(features), Params.parse(params, "auto"))
