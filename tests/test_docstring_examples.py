"""The examples in the docstrings of the public names work as they are written."""

import doctest

import pytest

import isnn

WITH_EXAMPLES = ["Dataset", "InputError", "RunError", "load_dataset", "make_dataset"]
WITH_EXAMPLES += ["Neighbour", "SubgraphClassifier", "SubgraphEmbedder", "load_model"]
WITH_EXAMPLES += ["Problem", "MethodParams", "Learner", "PooledLearner", "SparseMatrix"]
WITH_EXAMPLES += ["HybridGraph", "ImplicitOperator", "bilevel_penalty"]


@pytest.mark.parametrize(
    "documented", [isnn, *(getattr(isnn, name) for name in WITH_EXAMPLES)], ids=lambda one: one.__name__
)
def test_the_example_gives_what_it_shows(documented, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ISNN_CACHE", str(tmp_path / "cache"))
    example = doctest.DocTestParser().get_doctest(documented.__doc__, {}, documented.__name__, None, None)
    failed, tried = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS).run(example)
    assert tried and not failed
