"""What the tests in gpu/ share."""

import numpy as np
from helpers import METHODS

from isnn.io.files import read_arrays
from isnn.methods.registry import lineage, load

GPU_METHODS = [name for name in METHODS if load(lineage(name, {})[0]).uses_gpu]
# The other methods are these with other parameters.
GPU_IMPLEMENTATIONS = [name for name in GPU_METHODS if lineage(name, {})[0] == name]


def history(folder, column="loss"):
    arrays, outcome = read_arrays(folder / "outcome.safetensors")
    return arrays["history"][:, outcome["history_columns"].index(column)]


def probabilities(folder):
    arrays, _ = read_arrays(folder / "outcome.safetensors")
    return arrays["probabilities"]


def assert_same_course(folder, other):
    """CUDA adds in no fixed order and training magnifies that, so the later epochs get more room."""
    losses, expected = history(folder), history(other)
    np.testing.assert_allclose(losses[:5], expected[:5], rtol=2e-3, atol=1e-4)
    np.testing.assert_allclose(losses, expected, rtol=0.1, atol=0.02)
