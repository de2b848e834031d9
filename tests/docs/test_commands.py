"""The commands and programs of the README and the tutorials run as they are written, one after another.

Generated files lie where the downloads would, and options that only shorten the work are added. Steps that take
minutes are only planned here: tests/workflow runs the demo and installs the package, and tests/paper renders the
reference report. tests/cli/test_payments.py runs the last section of the second tutorial.
"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest
from helpers import ROOT, read_csv, toy, write_folder
from markdown_it import MarkdownIt
from typer.testing import CliRunner
from user_helpers import run
from workflow_helpers import SNAKEMAKE, outcomes

from isnn.cli import app

CHECKOUT = ("Snakefile", "config.yaml", "envs", "profiles", "records", "scripts", "src", "workflow")
# Snakemake waits for this span before it exits.
QUICK_EXIT = "--max-jobs-per-timespan 100/1s"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    return tmp_path


@pytest.fixture
def clone(folder):
    for name in CHECKOUT:
        (folder / name).symlink_to(ROOT / name)
    return folder


def follow(page, **added):
    """Do what a reader would with each block of code. Blocks of plain text are output, or show a file.

    `added` has further options for the commands `evaluate` and `snakemake`.
    """
    paragraph = ""
    for token in MarkdownIt().parse(page):
        if token.type == "inline":
            paragraph = token.content
        elif token.type == "fence" and token.info != "text":
            if saved := re.search(r"Save this as `(.+?)`", paragraph):
                Path(saved[1]).write_text(token.content)
            elif token.info == "python":
                exec(token.content, {})
            else:
                assert token.info == "sh"
                for line in token.content.replace("\\\n", "").splitlines():
                    give(line, **added)
            paragraph = ""


def give(line, evaluate="", snakemake=""):
    match shlex.split(line, comments=True):
        case ["isnn", "evaluate", *arguments]:
            run("evaluate", *arguments, *shlex.split(evaluate))
        case ["isnn", "doctor"]:
            # Whether it finds a problem depends on the machine.
            assert "torch" in CliRunner().invoke(app, ["doctor"], catch_exceptions=False).stdout
        case ["isnn", *arguments]:
            run(*arguments)
        case ["snakemake", *arguments]:
            execute(sys.executable, "-c", SNAKEMAKE, *arguments, *shlex.split(snakemake))
        case ["make", target]:
            execute("make", "--directory", ROOT, "--dry-run", target)
        case [".", ".venv/bin/activate"] | ["pip", "install", "."]:
            pass  # The tests already run in the environment that these make.
        case _:
            execute("sh", "-c", line)


def execute(*command):
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert result.returncode == 0, result.stdout[-4000:]


def test_the_readme(clone, capsys):
    (clone / "less.yaml").write_text("{experiments: [table2], methods: [isnn], device: cpu}")
    follow(
        (ROOT / "README.md").read_text(),
        evaluate="--methods membership --folds 5 --jobs 1",
        snakemake=f"--dry-run {QUICK_EXIT} --configfile less.yaml",
    )
    assert (clone / "result/report.html").exists() and (clone / "classes.html").exists()
    unfamiliar = [row["subgraph"] for row in read_csv(clone / "classes.csv") if row["unfamiliar"] == "true"]
    assert unfamiliar == ["random_nodes"]
    assert "['left' 'right']" in capsys.readouterr().out
    assert "has edges.csv already" in run("example", "my_data", status=2).stderr


def test_continuous_integration_calls_the_readmes_test_command():
    assert re.search(r"^make test\b", (ROOT / "README.md").read_text(), re.MULTILINE)
    assert re.search(r"^make .* test( |$)", (ROOT / ".ci/run").read_text(), re.MULTILINE)


def test_the_tutorial_on_a_table_trains_only_the_added_method_in_its_second_half(clone):
    download = write_folder(toy(), clone / "results/raw/github/ppi_bp")
    (download / "features.npy").unlink()
    first_half, heading, rest = (ROOT / "docs/first-table.md").read_text().partition("## 5. ")
    shorter = f"{QUICK_EXIT} --config epochs=12 'features={{epochs: 2}}' device=cpu data_mirror=nowhere"

    follow(first_half, snakemake=shorter)
    before = outcomes(clone)
    follow(heading + rest, snakemake=shorter)

    assert len(before) == 6 and before.items() < outcomes(clone).items()
    table = read_csv(clone / "reports/paper/tables/table2.csv")
    assert {row["method"] for row in table if row["n"] == "3"} == {"mlp", "isnn", "mine"}
    assert len(read_csv(clone / "reports/paper/tables/tests_added_table2.csv")) == 2


def write_diseases(folder):
    """Write generated files with the real ones' names and headers, and the diseases and genes that the page names."""
    cancer_genes = [7157, 672, 675, 5728, 4609, 1956, *range(1, 55)]
    genes = [*cancer_genes, *range(101, 161)]
    graph = nx.relabel_nodes(nx.planted_partition_graph(2, 60, 0.15, 0.005, seed=0), dict(enumerate(genes)))
    names = ["Salivary Gland Neoplasms", "Psychoses, Substance-Induced", "Zellweger Syndrome"]
    names += [f"Disease {number}" for number in range(60)]
    pools = {"cancer": pd.Series(genes[:60]), "other": pd.Series(genes[60:])}
    classes = [list(pools)[row % 2] for row in range(len(names))]
    members = [", ".join(map(str, pools[kind].sample(6, random_state=row))) for row, kind in enumerate(classes)]
    diseases = pd.DataFrame({"Disease ID": [f"C{row}" for row in range(len(names))], "Disease Name": names})

    folder.mkdir(parents=True)
    tables = {
        "network": pd.DataFrame(graph.edges, columns=["Gene 1", "Gene 2"]),
        "associations": diseases.assign(**{"Associated Gene IDs": members}),
        "diseaseclasses": diseases.assign(**{"Disease Class": classes})[2:],
    }
    for name, table in tables.items():
        table.to_csv(folder / f"bio-pathways-{name}.csv", index=False)


def test_the_tutorial_on_your_own_data(folder, capsys):
    write_diseases(folder / "downloads/datasets/diseases")
    tutorial, _, _ = (ROOT / "docs/your-data.md").read_text().partition("## Payments")
    follow(tutorial, evaluate="--folds 3 --jobs 1")
    found = [(row["predicted"], row["in_training"]) for row in read_csv(folder / "classes.csv")]
    assert found == [("cancer", "false"), ("other", "false"), ("cancer", "true")]
    assert "['cancer']" in capsys.readouterr().out
