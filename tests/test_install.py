"""The package as users install it, in a new environment outside the checkout. It needs a package index."""

import subprocess
import sys

import pytest
from helpers import ROOT, read_csv

pytestmark = pytest.mark.install


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_installed_workflow_makes_a_report(tmp_path, source):
    def run(*command):
        subprocess.run(list(map(str, command)), cwd=tmp_path, check=True)

    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", ROOT)
        (package,) = tmp_path.glob("*.whl")
    run(sys.executable, "-m", "venv", "env")
    run("env/bin/pip", "install", "--quiet", "--no-compile", "--constraint", ROOT / "envs/constraints.txt", package)
    small = ["datasets=demo_communities", "experiments=table2", "methods=isnn,subgnn,sub2vec", "seeds=1", "epochs=6"]
    run("env/bin/isnn", "workflow", "--cores", 2, "--config", "preset=demo", *small)
    assert "Table 2" in (tmp_path / "reports/demo/report.html").read_text()
    assert sum(row["n"] == "1" for row in read_csv(tmp_path / "reports/demo/tables/table2.csv")) == 3
