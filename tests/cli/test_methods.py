"""The methods and their parameters can be looked up without reading the source."""

import re
from typing import get_args

import pytest
from helpers import ROOT, python
from user_helpers import run

from isnn.methods.registry import catalog, load, resolve


def listed_parameters(method):
    """Return each parameter's default and meaning, as the command prints them."""
    found = re.findall(r"^  (\w+)=(.*)\n((?: {6}.*\n)*)", run("methods", method).stdout, re.MULTILINE)
    return {key: (default, " ".join(meaning.split())) for key, default, meaning in found}


def choices(annotation):
    return (
        [annotation] if isinstance(annotation, str) else [one for part in get_args(annotation) for one in choices(part)]
    )


def test_every_method_is_listed():
    assert set(re.findall(r"^  (\w+)  +\S", run("methods").stdout, re.MULTILINE)) == set(catalog())


def test_the_help_of_fit_lists_the_methods_and_imports_nothing_heavy():
    result = python("-X", "importtime", "-m", "isnn", "fit", "--help")
    assert all(re.search(rf"^  {name}  +\S", result.stdout, re.MULTILINE) for name in ("auto", "isnn", "glass"))
    assert not re.search(r"\|\s+(torch|numpy)$", result.stderr, re.MULTILINE)


def test_every_parameter_has_a_meaning_and_a_default_that_can_be_typed():
    for method in catalog():
        resolved = resolve(method, {})
        fields = load(resolved.source).params.model_fields
        listed = listed_parameters(method)
        assert listed or method == "majority"
        assert resolve(method, {key: default for key, (default, _) in listed.items()}) == resolved
        for key, (_, meaning) in listed.items():
            assert meaning.endswith("."), f"{method} has no meaning for {key}"
            assert all(choice in meaning for choice in choices(fields[key].annotation)), f"{method}: {key}"


@pytest.mark.parametrize(
    ("method", "key", "default"),
    [
        ("isnn", "gamma", "0.01"),
        ("isnn_star", "supernode_edges", "star"),
        (ROOT / "docs/examples/smoothed.py", "hops", "2"),
    ],
)
def test_a_default_is_that_of_the_variant_or_the_file(method, key, default):
    assert listed_parameters(method)[key][0] == default


def test_a_method_that_is_fitted_once_lists_no_setting_of_an_optimiser():
    assert set(listed_parameters("membership")) == {"pooling", "c"}
    assert set(listed_parameters(ROOT / "docs/examples/neighbourhood.py")) - {"feature_scale"} == {"c"}


def test_a_wrong_parameter_is_told_where_the_right_ones_are(tmp_path):
    result = run("fit", tmp_path, "--out", tmp_path / "run", "--method", "glass", "--set", "depth=2", status=2)
    assert result.stderr.endswith("run: isnn methods glass\n")
