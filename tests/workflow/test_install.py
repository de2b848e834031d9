"""The package as users install it, in a new environment outside the checkout. It needs a package index."""

import json
import os
import subprocess
import sys

import pytest
from helpers import ROOT, read_csv, toy, write_folder

pytestmark = pytest.mark.install


def run(folder, *command):
    subprocess.run(list(map(str, command)), cwd=folder, check=True)


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    run(folder, sys.executable, "-m", "venv", ".")
    return folder


def install(folder, environment, package):
    pip = environment / "bin/pip"
    run(folder, pip, "uninstall", "--quiet", "--yes", "isnn")
    run(folder, pip, "install", "--quiet", "--no-compile", "--constraint", ROOT / "envs/constraints.txt", package)
    return environment / "bin/isnn"


def test_a_wheel_has_the_workflow_and_all_that_it_needs(tmp_path, environment):
    run(tmp_path, sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", ROOT)
    isnn = install(tmp_path, environment, next(tmp_path.glob("*.whl")))
    small = ["datasets=demo_communities", "experiments=table2", "methods=subgnn,sub2vec", "seeds=1", "epochs=6"]
    run(tmp_path, isnn, "workflow", "--cores", 2, "--config", "preset=demo", *small)
    assert "Table 2" in (tmp_path / "reports/demo/report.html").read_text()
    assert sum(row["n"] == "1" for row in read_csv(tmp_path / "reports/demo/tables/table2.csv")) == 2
    record = json.loads(next(tmp_path.glob("results/runs/*/*/*/run.json")).read_text())
    assert record["provenance"]["commit"] is None
    (sacct,) = environment.glob("lib/*/site-packages/isnn/packaged/profiles/slurm/bin/sacct")
    assert os.access(sacct, os.X_OK)
    # tests/paper renders these records, which takes most of a minute.
    (records,) = environment.glob("lib/*/site-packages/isnn/packaged/records")
    assert {path.name for path in records.glob("*/*")} == {path.name for path in ROOT.glob("records/*/*")}
    run(tmp_path, isnn, "workflow", "reference", "--cores", 2, "--dry-run")


def test_an_install_from_git_records_its_commit(tmp_path, environment):
    isnn = install(tmp_path, environment, f"git+{ROOT.as_uri()}")
    run(tmp_path, isnn, "fit", write_folder(toy(), tmp_path / "data"), "--method=isnn", "--epochs=6", "--out=run")
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=ROOT, text=True).strip()
    assert json.loads((tmp_path / "run/run.json").read_text())["provenance"]["commit"] == commit
    assert list(environment.glob("lib/*/site-packages/isnn/packaged/workflow/Snakefile"))
