"""The methods that are fitted once need no torch, and ISNN+ predicts without it."""

import numpy as np
import pytest
from helpers import FITTED_ONCE, METHODS, ROOT, fit, python, toy, write_folder
from scipy.sparse import vstack
from scipy.special import softmax

from isnn.runs.network_predictor import NetworkPredictor
from isnn.runs.problems import final_problem
from isnn.runs.saved_model import SavedModel


def modules_after(calls, folder):
    script = f"from isnn.cli import app; [app(one, standalone_mode=False) for one in {calls}]"
    result = python("-c", f"{script}; import sys; print(*sys.modules)", cwd=folder)
    assert result.returncode == 0, result.stderr
    return set(result.stdout.splitlines()[-1].split())


@pytest.mark.parametrize("method", [name for name in METHODS if name.startswith("isnn_plus")])
def test_the_predictor_of_isnn_plus_agrees_with_its_network(tmp_path, method):
    dataset = toy()
    fit(dataset, tmp_path, method)
    model = SavedModel(tmp_path)
    network = NetworkPredictor(model.run, final_problem(model.run, model.inputs), model.run.model_arrays())
    known_and_new = vstack([dataset.members, toy(seed=1).members], format="csr")
    expected = network.embed(known_and_new)
    np.testing.assert_allclose(model.embed(known_and_new), expected, atol=1e-5)
    np.testing.assert_allclose(model.probabilities(expected), softmax(network.head(expected), axis=1), atol=1e-6)


def test_fitting_once_imports_no_torch(tmp_path):
    write_folder(toy(), tmp_path / "data")
    # The logistic regressions inside auto are torch's, and so is the pretraining that feature propagation may need.
    methods = [name for name in FITTED_ONCE if name not in ("auto", "feature_propagation")]
    modules = modules_after([["fit", "data", f"--method={name}", f"--out={name}"] for name in methods], tmp_path)
    assert len(list(tmp_path.glob("*/model.json"))) == len(methods) == 6
    assert "sklearn" in modules and "torch" not in modules


def test_predicting_imports_no_large_library(tmp_path):
    (tmp_path / "new.txt").write_text("1-2-3\n")
    stored = (ROOT / "tests/stored/9ad9860/models").iterdir()
    models = [folder for folder in stored if folder.name in (*FITTED_ONCE, "isnn_plus")]
    calls = [["predict", str(model), "new.txt", f"--out={model.name}.csv"] for model in models]
    modules = modules_after(calls, tmp_path)
    assert len(list(tmp_path.glob("*.csv"))) == 7 and "numpy" in modules
    assert not {"torch", "pandas", "sklearn", "networkx", "matplotlib"} & modules
