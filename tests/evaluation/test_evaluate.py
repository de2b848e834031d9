"""`isnn evaluate`, on generated data whose right answers are known."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from collections import defaultdict
from dataclasses import replace
from importlib.metadata import version
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import yaml
from helpers import NETWORKS, ROOT, read_csv, run_of, toy
from scipy.spatial.distance import cdist
from sklearn.metrics import (
    average_precision_score,
    confusion_matrix,
    f1_score,
    precision_recall_curve,
    precision_recall_fscore_support,
    roc_auc_score,
    roc_curve,
)
from user_helpers import MARKUP, needs_chromium, on_a_phone, paragraphs, run

import isnn
from isnn.io.files import read_arrays, write_csv
from isnn.methods.registry import catalog
from isnn.runs import driver, stages
from isnn.runs.held_out import read_held_out
from isnn.runs.run import Inputs

QUICK = ("--methods", "membership", "--jobs", 1, "--folds", 5)
GRAPH = nx.connected_caveman_graph(3, 30)


def write(folder, subgraphs, labels, graph=GRAPH, **columns):
    write_csv(folder / "edges.csv", ["source", "target"], graph.edges)
    columns = {"subgraph": [f"s{row}" for row in range(len(subgraphs))], "label": labels} | columns
    columns["nodes"] = [" ".join(map(str, nodes)) for nodes in subgraphs]
    write_csv(folder / "subgraphs.csv", list(columns), zip(*columns.values(), strict=True))
    return folder


def caves(kinds, size=4):
    rng = np.random.default_rng(0)
    return [(30 * kind + rng.choice(30, size, replace=False)).tolist() for kind in kinds]


def families():
    """Each of 30 families has near copies of one subgraph, and a label that nothing else gives away."""
    rng, family = np.random.default_rng(0), np.arange(150) // 5
    subgraphs = [(10 * one + rng.choice(10, 8, replace=False)).tolist() for one in family]
    return subgraphs, rng.permutation(np.arange(30) % 2)[family], nx.path_graph(300), family


def scores(out):
    return {(row["method"], row["metric"]): row for row in read_csv(out / "scores.csv")}


def answer(out):
    return json.loads((out / "answer.json").read_text())


def folds_by(out, keys):
    found = defaultdict(set)
    for key, row in zip(keys, read_csv(out / "predictions.csv"), strict=True):
        found[key].add(row["fold"])
    return found


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """Rows 0 and 1 have wrong labels, one class has two rows, and the last row has no label."""
    folder, kinds = tmp_path_factory.mktemp("planted"), np.arange(123) % 3
    names = np.array(["a", MARKUP, "c"], object)
    labels = [*names[[1, 2]], *names[kinds[2:120]], "rare", "rare", ""]
    write(folder, caves(kinds), labels, subgraph=[f"{MARKUP}{row}" for row in range(123)])
    return folder, folder / "out", run("evaluate", folder, "--out", folder / "out", *QUICK)


def test_the_scores_are_those_of_the_out_of_fold_predictions(planted):
    rows, found = read_csv(planted[1] / "predictions.csv"), scores(planted[1])
    classes = [MARKUP, "a", "c", "rare"]
    assert list(rows[0]) == ["subgraph", "fold", "label", "predicted", f"p_{MARKUP}", "p_a", "p_c", "p_rare"]
    assert len(rows) == 122 and {row["fold"] for row in rows} == set("01234")
    labels, predicted = ([row[key] for row in rows] for key in ("label", "predicted"))
    probabilities = [list(map(float, list(row.values())[4:])) for row in rows]
    expected = {f"{kind}_f1": f1_score(labels, predicted, average=kind) for kind in ("micro", "macro")}
    expected["average_precision"] = average_precision_score(np.equal.outer(labels, classes), probabilities)
    for metric, value in expected.items():
        low, mean, high = (float(found["membership", metric][key]) for key in ("ci_low", "mean", "ci_high"))
        assert mean == pytest.approx(value) and 0 <= low < mean < high <= 1
    assert float(found["majority", "auroc"]["mean"]) == 0.5

    precision, recall, _, counts = precision_recall_fscore_support(labels, predicted, labels=classes, zero_division=0)
    table = [
        [float(row[key] or 0) for key in ("precision", "recall", "count")]
        for row in read_csv(planted[1] / "tables/classes.csv")
    ]
    np.testing.assert_allclose(table, np.column_stack([precision, recall, counts]))
    matrix = [list(map(int, list(row.values())[1:])) for row in read_csv(planted[1] / "tables/confusion.csv")]
    assert matrix == confusion_matrix(labels, predicted, labels=classes).tolist()


def test_it_answers_first_and_names_the_rare_class_and_the_wrong_labels(planted):
    _, out, result = planted
    text = paragraphs(out / "report.html")
    assert text[0].startswith("These labels can be predicted.") and result.stdout.startswith(text[0][:40])
    assert text[1].startswith("The score to report: micro-F1 0.9") and "122 subgraphs in 5-fold" in text[1]
    assert "The weakest class is “rare”. The model finds 0 of its 2 tested subgraphs. There are too few" in " ".join(
        text
    )
    assert "Of 123 subgraphs, 1 had no label" in " ".join(text)
    suspects = [row["subgraph"] for row in read_csv(out / "mislabelled.csv") if row["label"] != "rare"]
    assert sorted(suspects) == [f"{MARKUP}0", f"{MARKUP}1"]


def test_the_model_is_trained_on_all_labelled_rows(planted):
    model = isnn.load_model(planted[1] / "model")
    assert [row["split"] for row in read_csv(planted[1] / "model/predictions.csv")] == ["train"] * 122 + ["unlabelled"]
    assert model.predict([[61, 62, 63, 64]]) == ["c"]
    held_out = read_held_out(planted[1] / "model")
    assert held_out.rows.tolist() == list(range(122)) and not held_out.trained[held_out.folds, held_out.rows].any()


@needs_chromium
def test_the_page_fits_a_phone_and_keeps_names_as_text(planted):
    with on_a_phone(planted[1] / "report.html") as page:
        assert MARKUP in page.locator("#classes").inner_text()
        links = page.eval_on_selector_all("a:not([href^='#'])", "all => all.map(one => one.getAttribute('href'))")
        assert "figures/headline.png" in links and all((planted[1] / link).is_file() for link in links)


def test_every_export_agrees_with_the_page(planted):
    out = planted[1]
    score = answer(out)["score"]
    page = (out / "report.html").read_text()
    sections = dict(re.findall(r'<section id="(\w+)"(.*?)</section>', page, re.DOTALL))
    assert sections.keys() == {path.stem for path in out.glob("tables/*.tex")} >= {"scores", "confusion"}
    sections.pop("markers", None)
    for name, section in sections.items():
        cells = re.findall(r"<td[^>]*>(?:<strong>)?([\d.]+)[< ]", section)
        latex = (out / f"tables/{name}.tex").read_text()
        assert (
            cells == re.findall(r"& \\raggedright (?:\\textbf\{)?([\d.]+)[ }\\]", latex.partition("midrule")[2]) != []
        )
        values = [value for row in read_csv(out / f"tables/{name}.csv") for value in row.values()]
        numbers = [float(value) for value in values if re.fullmatch(r"[\d.]+", value)]
        assert all(np.isclose(numbers, float(cell), atol=0.005).any() for cell in cells)
        assert score["on"] in latex
    (reported,) = [row for row in read_csv(out / "scores.csv") if row["to_report"] == "true"]
    for row in (reported, read_csv(out / "figures/headline.csv")[0]):
        assert all(row[key] == str(score[key]) for key in ("metric", "mean", "ci_low", "ci_high", "on"))
    assert f"{score['mean']:.3f} (95% interval {score['ci_low']:.3f} to {score['ci_high']:.3f})" in page


def test_it_resumes_and_trains_only_what_is_missing(planted, monkeypatch):
    folder, out, _ = planted
    before, trained, fit = (out / "predictions.csv").read_bytes(), [], driver.fit_once
    monkeypatch.setattr(driver, "fit_once", lambda run, inputs: trained.append(run.identity.fold) or fit(run, inputs))
    next(out.glob("runs/membership-*/fold3-*/outcome.safetensors")).write_bytes(b"cut")
    run("evaluate", folder, "--out", out, *QUICK)
    assert (trained, (out / "predictions.csv").read_bytes()) == ([3], before)
    assert "other data, groups or folds" in run("evaluate", folder, "--out", out, *QUICK, "--seed", 1, status=2).stderr
    refusal = run("predict", out / "model", folder / "subgraphs.csv", "--out", out / "predictions.csv", status=2)
    assert "evaluation's own files" in refusal.stderr


def test_labels_at_random_are_said_to_be_unpredictable_in_the_first_sentence(tmp_path):
    labels = np.random.default_rng(1).choice(list("abc"), 300)
    write(tmp_path, caves(np.arange(300) % 3), labels)
    run("evaluate", tmp_path, "--out", tmp_path / "out", *QUICK, "--metric", "macro_f1")
    assert paragraphs(tmp_path / "out/report.html")[0].startswith("No method beats chance")
    assert answer(tmp_path / "out")["predictable"] is False
    assert read_csv(tmp_path / "out/mislabelled.csv") == []


def test_a_rare_class_does_not_hide_behind_a_high_micro_f1(tmp_path):
    rng, rare = np.random.default_rng(0), np.arange(1000) % 25 == 0
    subgraphs = [[*rng.choice(900, 8), *rng.integers(20 if is_rare else 900, size=2)] for is_rare in rare]
    write(tmp_path, subgraphs, np.where(rare, "fraud", "normal"), nx.path_graph(900))
    text = " ".join(run("evaluate", tmp_path, "--out", tmp_path / "out", *QUICK, "--folds", 10).stdout.split())
    assert float(scores(tmp_path / "out")["majority", "micro_f1"]["mean"]) == 0.96
    assert text.startswith("These labels can be predicted") and "report: average precision for “fraud”" in text
    rows = read_csv(tmp_path / "out/predictions.csv")
    score = answer(tmp_path / "out")["score"]
    assert score["mean"] == pytest.approx(average_precision_score(rare, [float(row["p_fraud"]) for row in rows]))
    assert score["majority"] == pytest.approx(0.04)
    called = [row["predicted"] == "fraud" for row in rows]
    assert f1_score(rare, called) > 0.15 + f1_score(rare, [float(row["p_fraud"]) > 0.5 for row in rows])


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    """Two joined nodes mark one class, and have names that are markup."""
    folder, rng, is_ill = tmp_path_factory.mktemp("marked"), np.random.default_rng(0), np.arange(160) % 4 == 0
    graph = nx.relabel_nodes(nx.path_graph(300), {0: "<a&b>", 1: "β"})
    extras = [[node for node in ("<a&b>", "β") if rng.random() < (0.8 if ill else 0.05)] for ill in is_ill]
    subgraphs = [[*rng.integers(2, 300, rng.integers(4, 12)), *extra] for extra in extras]
    write(folder, subgraphs, np.where(is_ill, "*ill*", "well"), graph)
    result = run("evaluate", folder, "--out", folder / "out", *QUICK, "--seed", 7, "--set", "c=2")
    return folder / "out", result, np.array([["β" in extra for extra in extras], is_ill])


def test_the_markers_are_in_the_file_the_network_the_page_and_the_estimator(marked):
    out, result, (has, is_ill) = marked
    rows = read_csv(out / "markers.csv")
    nodes = {row["name"]: row for row in rows if row["kind"] == "node"}
    assert {(name, row["class"], row["direction"]) for name, row in nodes.items()} == {
        (name, "*ill*", "higher") for name in ("<a&b>", "β")
    }
    figures = f"in {has[is_ill].mean():.0%} of this class, and {has[~is_ill].mean():.0%} of the others"
    assert nodes["β"]["summary"] == figures and figures in (out / "report.html").read_text()
    assert "A marker is an association" in " ".join(result.stdout.split())
    network = nx.read_graphml(out / "markers.graphml")
    assert dict(network.nodes(data="class")) == dict.fromkeys(nodes, "*ill*") and network.has_edge("<a&b>", "β")
    assert isnn.load_model(out / "model").markers().astype(str).to_dict("records") == rows


def test_the_curves_are_scikit_learns(marked):
    rows = read_csv(marked[0] / "predictions.csv")
    is_ill, scores = [row["label"] == "*ill*" for row in rows], [float(row["p_*ill*"]) for row in rows]
    points = pd.read_csv(marked[0] / "figures/curves.csv")
    assert set(points["class"]) == {"*ill*"}
    for columns, expected in (
        (["false_positive_rate", "recall"], roc_curve(is_ill, scores, drop_intermediate=False)),
        (["precision", "recall"], precision_recall_curve(is_ill, scores)),
    ):
        assert cdist(points[columns], np.column_stack(expected[:2])).min(axis=1).max() < 1e-5
    for name, area in (("roc", roc_auc_score), ("precision_recall", average_precision_score)):
        picture = ElementTree.parse(marked[0] / f"figures/{name}.svg")
        assert picture.findall("{*}text")[-1].text == f"{area(is_ill, scores):.3f}"


def test_the_methods_paragraph_has_what_a_paper_needs(marked):
    out = marked[0]
    paragraph, software, paper = (out / "methods.md").read_text().split("\n\n")
    score = answer(out)["score"]
    for words in (
        "160 labelled subgraphs",
        r"“\*ill\*”",
        "300 nodes and 299 edges",
        f"version {version('isnn')} of isnn",
        "seed was 7",
        "membership (version ",
        "with c = 2.0",
        "5-fold cross-validation",
        f"{score['mean']:.3f} (95% interval {score['ci_low']:.3f} to {score['ci_high']:.3f})",
    ):
        assert words in paragraph
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text())
    assert citation["title"] in software and citation["references"][0]["collection-title"] in paper
    assert paragraph.replace("\\", "") in paragraphs(out / "report.html")


def test_a_model_that_often_errs_casts_no_doubt_on_each_of_its_mistakes(tmp_path):
    kinds = np.arange(300) % 3
    write(tmp_path, caves(kinds), np.where(np.random.default_rng(0).random(300) < 0.4, (kinds + 1) % 3, kinds))
    run("evaluate", tmp_path, "--out", tmp_path / "out", *QUICK)
    mistakes = sum(row["label"] != row["predicted"] for row in read_csv(tmp_path / "out/predictions.csv"))
    assert answer(tmp_path / "out")["predictable"] and mistakes > 100
    assert read_csv(tmp_path / "out/mislabelled.csv") == []


def test_relatives_stay_together_by_default_and_random_folds_say_that_they_part_them(tmp_path, monkeypatch):
    subgraphs, labels, graph, family = families()
    spaces = np.resize([" ", "\xa0"], len(family))
    write(
        tmp_path,
        subgraphs,
        labels,
        graph,
        Family=[f"kin{space}{kin}" for space, kin in zip(spaces, family, strict=True)],
    )
    result = run("evaluate", tmp_path, "--out", tmp_path / "loose", *QUICK, "--groups", "none")
    score = answer(tmp_path / "loose")["score"]
    assert score["mean"] > 0.9 and re.search(r"split at random; training has a relative of \d+ of them", score["on"])

    problems, problem = [], isnn.Dataset.problem
    monkeypatch.setattr(isnn.Dataset, "problem", lambda *given: problems.append(problem(*given)) or problems[-1])
    advised = shlex.split(re.search(r"^    isnn (.*--groups Family)$", result.stdout, re.MULTILINE)[1])
    run(*advised, "--jobs", 1)
    run("evaluate", tmp_path, "--out", tmp_path / "default", *QUICK)
    for out in (tmp_path / "loose-grouped", tmp_path / "default"):
        assert all(len(folds) == 1 for folds in folds_by(out, family).values())
        assert answer(out)["predictable"] is None and answer(out)["score"]["mean"] < 0.65
    assert len(problems) == 14
    for given in problems:
        np.testing.assert_array_equal(given.train_groups // 5, family[given.rows("train")])


def test_the_users_test_rows_give_the_score_and_stay_out_of_the_model(tmp_path):
    kinds, is_test = np.arange(240) % 2, np.arange(240) >= 120
    labels = np.where(is_test, np.arange(240) // 2 % 2, kinds)
    write(tmp_path, caves(kinds), labels, split=np.where(is_test, "test", "train"))
    assert "Your test rows differ from the rest" in run("evaluate", tmp_path, "--out", tmp_path / "out", *QUICK).stdout
    found = answer(tmp_path / "out")
    assert (found["predictable"], found["score"]["mean"]) == (False, 0.5)
    assert found["score"]["on"].startswith("the 120 subgraphs of the given test split")
    trained = [row["split"] == "train" for row in read_csv(tmp_path / "out/model/predictions.csv")]
    assert trained == (~is_test).tolist()


def test_where_each_class_is_one_family_the_data_cannot_tell(tmp_path):
    rng, kinds = np.random.default_rng(0), np.arange(60) % 2
    write(tmp_path, [[*(30 * kind + rng.choice(10, 9, replace=False)), rng.integers(90)] for kind in kinds], kinds)
    text = " ".join(run("evaluate", tmp_path, "--out", tmp_path / "out", *QUICK).stdout.split())
    assert "can't tell how unrelated subgraphs of “0” and “1” would do" in text
    assert answer(tmp_path / "out")["predictable"] is None


def test_an_evaluation_of_d7af78b_is_left_whole_when_the_folds_differ(planted, tmp_path):
    out = shutil.copytree(ROOT / "tests/stored/d7af78b/evaluation", tmp_path / "out")
    before = {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    assert "is left as it is" in run("evaluate", planted[0], "--out", out, *QUICK, status=2).stderr
    assert all(path.read_bytes() == content for path, content in before.items())


@pytest.mark.parametrize("command", ["fit", "evaluate"])
def test_results_never_go_into_the_folder_of_the_inputs(tmp_path, command):
    data = write(tmp_path / "data", caves(np.arange(30) % 3), np.arange(30) % 3)
    (tmp_path / "link").symlink_to(data)
    for out in (data, tmp_path / "link"):
        assert "holds the input edges.csv" in run(command, data, "--out", out, status=2).stderr
    with pytest.raises(isnn.InputError, match="is a dataset's folder"):
        isnn.SubgraphClassifier("membership").fit(isnn.load_dataset(data), folder=data)
    assert sorted(path.name for path in data.iterdir()) == ["edges.csv", "subgraphs.csv"]


def test_a_fold_column_gives_the_folds_and_several_labels_are_scored(tmp_path):
    kinds, folds = np.arange(90) % 3, np.array(["north", "south", "west"])[np.arange(90) // 30]
    subgraphs, both = caves(kinds), (np.arange(90) % 4 == 0) & (kinds > 0)
    subgraphs = [nodes + [0, 1, 2, 3] * bool(extra) for nodes, extra in zip(subgraphs, both, strict=True)]
    labels = ["a|" * bool(extra) + "abc"[kind] for kind, extra in zip(kinds, both, strict=True)]
    write(tmp_path, subgraphs, labels, Fold=folds)
    run("evaluate", tmp_path, "--out", tmp_path / "out", "--methods", "membership", "--jobs", 1)
    rows = read_csv(tmp_path / "out/predictions.csv")
    assert [(row["fold"], row["label"]) for row in rows] == list(zip(folds, labels, strict=True))
    flags = ([[name in row[key] for name in "abc"] for row in rows] for key in ("label", "predicted"))
    assert float(scores(tmp_path / "out")["membership", "micro_f1"]["mean"]) == pytest.approx(
        f1_score(*flags, average="micro")
    )


def test_a_class_with_one_subgraph_is_not_fatal_even_if_it_is_one_of_two(tmp_path):
    write(tmp_path, caves([1] + [0] * 29), ["odd"] + ["usual"] * 29)
    result = run("evaluate", tmp_path, "--out", tmp_path / "out", *QUICK)
    assert "“odd”" in result.stdout and result.stdout.startswith("The data is too small to tell")
    assert read_csv(tmp_path / "out/predictions.csv")[0]["predicted"] == "usual"


def test_the_graph_helps_where_no_node_is_seen_twice_and_the_metric_chooses_the_epoch(tmp_path):
    graph, kinds = nx.connected_caveman_graph(2, 60), np.arange(60) // 30
    write(tmp_path, np.arange(120).reshape(60, 2), kinds, graph)
    options = ["--methods", "isnn_plus,membership", "--jobs", 1, "--folds", 5, "--epochs", 8]
    result = run("evaluate", tmp_path, "--out", tmp_path / "out", *options, "--metric", "average_precision")
    assert answer(tmp_path / "out")["graph_helps"] is True
    assert "The graph helps." in result.stdout and "The recommended method is isnn_plus." in result.stdout
    runs = map(read_arrays, tmp_path.glob("out/runs/isnn_plus-*/fold0-*/outcome.safetensors"))
    ((arrays, outcome),) = [one for one in runs if one[1]["history_columns"][-1] == "val_average_precision"]
    assert outcome["selected_epoch"] == 4 + arrays["history"][3:, -1].argmax()
    record = json.loads((tmp_path / "out/model/run.json").read_text())
    assert record["selected_epoch"] == record["kept_epoch"] and record["selected_val_micro_f1"] is None
    claimed = answer(tmp_path / "out")["comparisons"]
    run("evaluate", tmp_path, "--out", tmp_path / "out", *options)
    assert answer(tmp_path / "out")["comparisons"] == claimed


@pytest.mark.parametrize("method", [name for name in NETWORKS if not catalog()[name].base])
def test_every_method_can_train_with_no_validation_rows_and_keeps_the_given_epoch(tmp_path, method):
    dataset = toy()
    everything = replace(dataset, splits=np.zeros_like(dataset.splits))
    usual = run_of(everything, tmp_path, method)
    kept = replace(usual, identity=usual.identity.replace(kept_epoch=min(4, usual.epochs)))
    stages.train(kept, Inputs(everything, everything.features))
    record = kept.unscored_record()
    assert (record.status, record.selected_epoch) == ("ok", min(4, usual.epochs)) and record.epochs_run <= 5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--methods", "membrship"], "Did you mean 'membership'"),
        (["--methods", "isnn_released"], "uses held-out labels"),
        (["--methods", "majority"], "no method to compare"),
        (["--metric", "accuracy"], "metric: "),
        (["--set", "tres=5"], "none of the methods has a parameter 'tres'"),
        (["--folds", 2], "folds: "),
        (["--folds", 40], "too few for 40 folds"),
        (["--groups", "sit"], "There is no column 'sit'"),
        (["--groups", "half"], "makes 2 groups"),
        (["--groups", "site"], "makes 4 groups, too few for 5 folds"),
        (["--column", "fold=half"], "there must be 3 to 100 folds"),
        (["--column", "fold=site"], "5 folds are asked for. Give --folds 4."),
        (["--column", "fold=site", "--folds", 4, "--groups", "half"], "are in one group, but in the folds"),
        (["--column", "fold=gaps"], "have a label and no fold, and others have one: 's0'"),
        (["--device", "cuda:64"], "does not exist"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(tmp_path, options, message):
    rows = np.arange(30)
    write(tmp_path, caves(rows % 3), rows % 3, site=rows % 4, half=rows // 15, gaps=["NA", *rows[1:] % 5])
    assert message in run("evaluate", tmp_path, "--out", tmp_path / "out", *QUICK, *options, status=2).stderr
    assert not (tmp_path / "out").exists()


def test_a_method_that_cannot_fit_the_memory_is_refused_before_anything_is_written(planted, tmp_path, monkeypatch):
    monkeypatch.setenv("ISNN_MEMORY_MB", "1")
    assert "would need about" in run("evaluate", planted[0], "--out", tmp_path / "out", status=2).stderr
    assert not (tmp_path / "out").exists()


def test_a_folder_with_other_files_of_the_same_names_is_left_alone(planted, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    assert "not the folder of an evaluation" in run("evaluate", planted[0], "--out", tmp_path, *QUICK, status=2).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_workers_end_with_a_killed_command_and_their_runs_are_those_of_one_process(planted, tmp_path):
    folder, whole, _ = planted
    arguments = ["evaluate", folder, "--out", tmp_path, *QUICK]
    command = [sys.executable, "-m", "isnn", *map(str, arguments), "--jobs", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        while not any(tmp_path.glob("runs/membership-*/*/outcome.safetensors")) and process.poll() is None:
            time.sleep(0.01)
        os.kill(process.pid, signal.SIGKILL)
        # The pipe closes once every worker has ended too.
        process.communicate(timeout=60)
    run(*arguments)
    assert (tmp_path / "predictions.csv").read_bytes() == (whole / "predictions.csv").read_bytes()


def test_a_killed_worker_is_reported_in_a_sentence(planted, tmp_path):
    (tmp_path / "dies.py").write_text(
        "import os\n"
        "from isnn.methods.majority import USES_EDGES, USES_FEATURES, Params\n"
        "def precompute(problem, params, rng, epochs):\n"
        "    os.kill(os.getpid(), 9)\n"
        "def build(problem, params): ...\n"
    )
    shutil.copytree(planted[1], tmp_path / "out")
    options = [*QUICK, "--methods", tmp_path / "dies.py", "--jobs", 2]
    assert "process was killed" in run("evaluate", planted[0], "--out", tmp_path / "out", *options, status=1).stderr
