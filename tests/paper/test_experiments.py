"""An experiment is one file and its config. No other code names it."""

import ast
import re
import sys

import pytest
from helpers import ROOT, plan_of, read_csv
from report_helpers import made_up_input

from isnn.errors import InputError
from isnn.paper import experiments
from isnn.paper.discovery import experiment_classes
from isnn.paper.outputs import check_experiment_names, data_targets, experiment_outputs
from isnn.paper.report import Report

LAYERS = """
from isnn.paper.claims import PairedClaim
from isnn.paper.experiment import Experiment
from isnn.paper.pairs import Design


class GraphHelps(PairedClaim):
    name = "graph_helps"
    text = "A GCN beats an MLP"
    designs = [Design("On the fixed split", ["layers"], [("gcn_plain", "mlp")])]


class Layers(Experiment):
    title = "With and without the graph"
    claims = [GraphHelps]
"""


@pytest.fixture
def add_file(tmp_path, monkeypatch):
    folder = tmp_path / "experiments"
    folder.mkdir()
    monkeypatch.setattr(experiments, "__path__", [*experiments.__path__, str(folder)])
    experiment_classes.cache_clear()
    yield (folder / "layers.py").write_text
    experiment_classes.cache_clear()
    sys.modules.pop("isnn.paper.experiments.layers", None)


def test_one_file_and_its_config_add_an_experiment_with_a_claim(add_file, tmp_path):
    add_file(LAYERS)
    config = {"experiments": "layers", "experiment_settings": {"layers": {"methods": ["mlp", "gcn_plain"]}}}
    source = made_up_input(lambda job, seed: {"mlp": 0.5, "gcn_plain": 0.7}[job.method.name], 1000, **config)
    assert experiment_outputs(source.plan, "layers") == [
        "tables/layers",
        "tables/tests_graph_helps",
        "figures/claim_graph_helps",
    ]

    page = Report(source).write(tmp_path).read_text()
    assert all(
        part in page for part in ("With and without the graph", "A GCN beats an MLP", "figure-claim_graph_helps")
    )
    (claim,) = (row for row in read_csv(tmp_path / "tables/claims.csv") if row["claim"] == "graph_helps")
    assert (claim["whose"], claim["verdict"]) == ("ours", "supported") and "+0.200" in claim["evidence"]


def test_a_file_with_no_experiment_is_named(add_file):
    add_file("")
    with pytest.raises(TypeError, match=r"layers\.py must define a subclass of Experiment"):
        experiment_classes()


@pytest.mark.parametrize("name", ["table1", "headline", "comparison", "learning"])
def test_an_experiment_may_not_take_the_name_of_another_ones_files(name):
    with pytest.raises(InputError, match=name):
        check_experiment_names(plan_of(experiment_settings={name: {"methods": "mlp"}}).config)


def texts_in(path):
    """Return the strings of a source file, but for those on a line about where a dataset comes from."""
    lines = path.read_text().splitlines()
    if path.suffix == ".py":
        nodes = [node for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.Constant)]
        found = [(node.value, lines[node.lineno - 1]) for node in nodes if isinstance(node.value, str)]
    else:
        found = [(text, line) for line in lines for text in re.findall(r"""(?:["'`#/]|rule )(\w+)(?=["'`.:])""", line)]
    # The datasets' origin "benchmark" is a stored key.
    return {text for text, line in found if "origin" not in line.lower() or text != "benchmark"}


def test_no_generic_source_names_an_experiment():
    names = {*plan_of(preset="field").config.experiment_settings, *data_targets()}
    folders = [
        "scripts",
        "workflow/rules",
        "workflow/report",
        *(f"src/isnn/{name}" for name in ("paper", "study", "render", "doctor", "cli")),
    ]
    paths = [ROOT / "workflow/Snakefile"]
    paths += [
        path
        for folder in folders
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".py", ".smk", ".j2", ".rst")
    ]
    generic = [path for path in paths if path.parent.name != "experiments"]
    assert len(generic) > 50 and "audit" in texts_in(ROOT / "src/isnn/paper/experiments/audit.py")
    assert {path.name: found for path in generic if (found := texts_in(path) & names)} == {}
