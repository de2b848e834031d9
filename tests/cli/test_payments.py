"""The commands on directed, repeated and growing data with covariates."""

import json
import re
import shlex
import shutil

import numpy as np
import payment_tasks as tasks
import pytest
from helpers import ROOT, fit, read_csv, toy, write_folder
from user_helpers import paragraphs, run

QUICK = ["--folds", "3", "--jobs", "1"]


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    """Run the example of docs/your-data.md."""
    folder = tmp_path_factory.mktemp("payments")
    section = (ROOT / "docs/your-data.md").read_text().partition("## Payments")[2]
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for line in re.search(r"```sh\n(.*?)```", section, re.DOTALL)[1].splitlines():
            words = shlex.split(line)[1:]
            run(*words, *(QUICK if words[0] == "evaluate" else ()))
    return folder


def test_the_docs_example_learns_and_classifies_the_cases_of_new_accounts(example):
    answer = json.loads((example / "cases/answer.json").read_text())
    assert answer["predictable"] and answer["graph_helps"] and answer["adds_to_covariates"]
    assert "The members and their edges add to the covariates." in " ".join(paragraphs(example / "cases/report.html"))
    alone = read_csv(example / "cases/tables/covariates.csv")[1]
    assert alone["covariates"] == "covariates" and float(alone["mean"]) < 0.72 < 0.85 < answer["score"]["mean"]
    pairs = zip(read_csv(example / "classes.csv"), read_csv(example / "payments/new.csv"), strict=True)
    assert np.mean([found["predicted"] == case["label"] for found, case in pairs]) > 0.8
    assert "A4715" in {row["node"] for row in read_csv(example / "parts.csv")}


def predicted(example, out, *arguments, status=0):
    return run("predict", example / "cases/model", *arguments, "--out", out, status=status)


def test_the_old_graph_gives_the_old_predictions(example, tmp_path):
    cases = example / "payments/subgraphs.csv"
    predicted(example, tmp_path / "old.csv", cases)
    predicted(example, tmp_path / "again.csv", cases, "--edges", example / "payments/edges.csv")
    assert (tmp_path / "old.csv").read_bytes() == (tmp_path / "again.csv").read_bytes()


def test_predict_asks_for_what_it_lacks_and_writes_over_no_input(example, tmp_path):
    later = shutil.copy(example / "payments/later.csv", tmp_path / "later.csv")
    new, out = example / "payments/new.csv", tmp_path / "out.csv"
    (tmp_path / "bare.csv").write_text("subgraph,nodes,holder\nx,A1 A2,personal\n")
    (tmp_path / "other.csv").write_text(later.read_text().replace("amount", "sum", 1))
    for arguments, message in [
        ([new], "give its new file with --edges"),
        ([tmp_path / "bare.csv"], "the subgraphs lack 'age_in_months'. Add a column"),
        ([new, "--edges", tmp_path / "other.csv"], "There is no column 'amount'"),
        ([new, "--edges", tmp_path / "absent.csv"], "absent.csv"),
        ([new, "--edges", later, "--repeats", "max"], "sees how often each edge occurs, so leave out --repeats max"),
        ([new, "--features", later], "Give it with --edges"),
    ]:
        assert message in predicted(example, out, *arguments, status=2).stderr
    assert "is an input" in predicted(example, later, new, "--edges", later, status=2).stderr
    assert not out.exists()
    predicted(example, out, new, "--edges", tmp_path / "other.csv", "--column", "weight=sum")


def test_a_file_of_only_the_new_edges_and_an_unknown_category_get_warnings(example, tmp_path):
    old, later = ((example / "payments" / name).read_text().splitlines() for name in ("edges.csv", "later.csv"))
    (tmp_path / "added.csv").write_text("\n".join([later[0], *later[len(old) :], ""]))
    (tmp_path / "new.csv").write_text((example / "payments/new.csv").read_text().replace("business", "charity"))
    told = predicted(example, tmp_path / "out.csv", tmp_path / "new.csv", "--edges", tmp_path / "added.csv").stderr
    assert "lacks most of the model's edges" in told and "that training did not have: 'charity'" in told


@pytest.fixture
def grown(tmp_path):
    """The toy data with features, and a later graph in which the nodes 60 and 61 join its last community."""
    data = write_folder(toy(), tmp_path / "data")
    added = "".join(f"{new} {old}\n" for new in (60, 61) for old in range(40, 46))
    (tmp_path / "later.txt").write_text((data / "edge_list.txt").read_text() + added + "60 61\n")
    (tmp_path / "new.csv").write_text("subgraph,nodes\nx,60 61\n")
    return [
        "predict",
        tmp_path / "run",
        tmp_path / "new.csv",
        "--out",
        tmp_path / "out.csv",
        "--edges",
        tmp_path / "later.txt",
    ]


def test_new_nodes_need_features_or_take_their_neighbours(tmp_path, grown):
    run("fit", tmp_path / "data", "--out", tmp_path / "run", "--set", "trees=20")
    assert "has none for the new nodes '60', '61'" in run(*grown, status=2).stderr
    run(*grown, "--features", "none")
    by_neighbours = read_csv(tmp_path / "out.csv")[0]
    np.save(tmp_path / "later.npy", np.vstack([toy().features, np.eye(6)[[0, 0]]]))
    run(
        *grown,
        "--features",
        tmp_path / "later.npy",
        "--report",
        tmp_path / "page.html",
        "--evidence",
        tmp_path / "near.csv",
    )
    assert by_neighbours["predicted"] == "2"
    assert float(read_csv(tmp_path / "out.csv")[0]["p_0"]) > 10 * float(by_neighbours["p_0"])
    np.save(tmp_path / "later.npy", np.ones((62, 2)))
    assert "has 2 features, and the model 6" in run(*grown, "--features", tmp_path / "later.npy", status=2).stderr
    (tmp_path / "later.txt").write_text("0 1 2.5\n1 2 1\n")
    assert "The later graph has weights, and the model's has none" in run(*grown, status=2).stderr


@pytest.mark.parametrize("method", ["isnn", "membership"])
def test_another_method_says_that_it_cannot_and_names_one_that_can(tmp_path, grown, method):
    fit(toy(), tmp_path / "run", method)
    assert "The method auto can use a later graph" in run(*grown, status=2).stderr


def test_the_page_says_how_the_edges_were_read_and_that_the_graph_adds_nothing_to_a_deciding_covariate(tmp_path):
    planter, _ = tasks.planted(tasks.star_or_path, 60)
    pairs = sorted({tuple(sorted(edge)) for edge in planter.graph.edges()})
    (tmp_path / "edges.csv").write_text("".join(f"{u},{v}\n" for u, v in [("source", "target"), *pairs]))
    rows = [
        f"s{row},{' '.join(map(str, nodes))},{'FM'[row % 2]},c{row % 2}\n"
        for row, nodes in enumerate(planter.subgraphs)
    ]
    (tmp_path / "subgraphs.csv").write_text("subgraph,nodes,sex,label\n" + "".join(rows))
    arguments = ["evaluate", tmp_path, "--covariates", "sex", "--out", tmp_path / "result", *QUICK]
    assert "Add auto to --methods" in run(*arguments, "--methods", "membership", status=2).stderr
    run(*arguments)
    page = " ".join(paragraphs(tmp_path / "result/report.html"))
    assert re.search(r"read as undirected, .* give --directed\.", page)
    assert json.loads((tmp_path / "result/answer.json").read_text())["adds_to_covariates"] is not True
