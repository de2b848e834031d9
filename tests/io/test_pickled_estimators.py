"""An estimator that a user of an earlier release stored with `joblib.dump` must predict as it did.

The project stores no pickle. So these make objects with the attributes that those releases pickled.
"""

import copy
import pkgutil

import numpy as np
import pytest
from helpers import ROOT, node_lists, read_csv, toy
from sklearn.base import clone

import isnn
from isnn.data.label_form import LabelForm
from isnn.readers.graph import EdgeReading

OF_D7AF78B = {"graph": None, "features": None, "unknown_nodes": "error", "seed": 0, "epochs": 6, "params": {}}
OF_D7AF78B |= {"device": "auto", "threads": None, "progress": False}
OF_9AD9860 = OF_D7AF78B | dict.fromkeys(["directed", "repeats", "covariates", "metric"])


def unpickled(kind, state):
    instance = kind.__new__(kind)
    instance.__setstate__(state)
    return instance


@pytest.mark.parametrize(
    "name",
    [
        "isnn.classifier:SubgraphClassifier",
        "isnn.data.dataset:Dataset",
        "isnn.data.dataset:Grouping",
        "isnn.data.label_form:LabelForm",
        "isnn.embedder:SubgraphEmbedder",
        "isnn.graph.problem:Problem",
        "isnn.methods.auto.embedding:Embedding",
        "isnn.readers.covariates:Covariate",
        "isnn.readers.covariates:Covariates",
        "isnn.readers.graph:EdgeReading",
    ],
)
def test_each_class_that_such_a_pickle_names_is_still_there(name):
    assert isinstance(pkgutil.resolve_name(name), type)


@pytest.mark.parametrize(("release", "arguments"), [("d7af78b", OF_D7AF78B), ("9ad9860", OF_9AD9860)])
def test_a_classifier_predicts_what_it_did_and_can_be_cloned(release, arguments):
    folder = ROOT / "tests/stored" / release / "estimator"
    method = isnn.load_model(folder).method
    saved = (method, {path.name: path.read_bytes() for path in folder.iterdir()})
    state = arguments | {"method": method, "_saved": saved, "_form": LabelForm.read(folder)}
    model = unpickled(isnn.SubgraphClassifier, state)
    rows = read_csv(folder / "expected.csv")
    expected = [[float(row[str(name)]) for name in model.classes_] for row in rows]
    np.testing.assert_allclose(model.predict_proba([row["nodes"].split() for row in rows]), expected, atol=1e-4)
    assert clone(model).get_params() == model.get_params()


def test_a_dataset_that_is_its_graph_gets_the_fields_that_it_lacks():
    dataset = copy.copy(toy())
    del vars(dataset)["edge_reading"]
    assert unpickled(isnn.SubgraphClassifier, OF_D7AF78B | {"graph": dataset}).graph.graph.reading == EdgeReading()
    state = EdgeReading().__getstate__() | {"__dict__": {"repeats": "sum", "ignored_repeats": 0}}
    assert unpickled(EdgeReading, state).model_dump() == EdgeReading(repeats="sum").model_dump()


def test_an_embedder_still_goes_through_all_edges_of_a_hub():
    subgraphs = node_lists(toy(), np.arange(10))
    embedder = isnn.SubgraphEmbedder(toy()).fit(subgraphs)
    expected = embedder.transform(subgraphs)
    del embedder.embedding_.tables["hub_degree"]
    embedder = copy.deepcopy(embedder)
    assert embedder.embedding_.tables["hub_degree"] == np.inf
    np.testing.assert_array_equal(embedder.transform(subgraphs), expected)
