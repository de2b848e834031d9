"""The benchmark's data, its plan, and its tables on made-up records whose right answers are known."""

import hashlib
import io
import os
import pickle

import networkx as nx
import numpy as np
import pytest
import torch
from helpers import ROOT, assert_latex_fits, learner_of, plan_of, read_csv, toy
from report_helpers import experiment_in, made_up_input, on_a_gpu
from scipy.stats import rankdata

from isnn.data.download import fetch_by_sha256
from isnn.data.synthetic_sets import read_synthetic
from isnn.errors import InputError, RunError
from isnn.paper.folder import write_parts
from isnn.paper.report import Report

MINE = {"mine": {"file": str(ROOT / "docs/examples/smoothed.py"), "label": "Mine & co_1"}}


def stored(tmp_path, content):
    """Write what NumPy 1 wrote, whose function for arrays had another name. Return the path and its hash."""
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(file, {"descr": "|O", "fortran_order": False, "shape": ()})
    text = pickle.dumps(np.array(content, dtype=object), protocol=3).replace(b"numpy._core.", b"numpy.core.")
    (tmp_path / "tmp.npy").write_bytes(file.getvalue() + text)
    return tmp_path / "tmp.npy", hashlib.sha256(file.getvalue() + text).hexdigest()


def synthetic_set():
    graph = nx.Graph()
    graph.add_edges_from([(0, 1), (1, 2), (2, 5), (5, 5)])
    return {"G": graph, "subG": [[0, 1], [2, 5], [1, 5]] * 4, "subGLabel": list("ABA") * 4, "mask": [0] * 12}


def test_a_synthetic_set_is_read_whole(tmp_path):
    dataset = read_synthetic(*stored(tmp_path, synthetic_set()))
    assert (dataset.node_ids, dataset.classes) == (("0", "1", "2", "5"), ("A", "B"))
    assert dataset.adjacency.toarray().tolist() == [[0, 1, 0, 0], [1, 0, 1, 0], [0, 1, 0, 1], [0, 0, 1, 1]]
    assert dataset.members[:3].toarray().tolist() == [[1, 1, 0, 0], [0, 0, 1, 1], [0, 1, 0, 1]]
    assert dataset.labels[:3].argmax(axis=1).tolist() == [0, 1, 0]


class MakesAFolder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_a_pickle_is_refused_for_another_hash_and_even_with_its_own_for_another_class(tmp_path):
    path, sha256 = stored(tmp_path, synthetic_set() | {"mask": MakesAFolder(tmp_path / "ran")})
    with pytest.raises(InputError, match="should have 0000"):
        read_synthetic(path, "0" * 64)
    with pytest.raises(InputError, match="mkdir, which no synthetic"):
        read_synthetic(path, sha256)
    assert not (tmp_path / "ran").exists()


def test_a_file_from_a_mirror_must_have_its_pinned_hash(tmp_path):
    source, sha256 = stored(tmp_path, synthetic_set())
    with pytest.raises((InputError, RunError), match="SHA-256"):
        fetch_by_sha256(str(source), tmp_path / "wrong/tmp.npy", "0" * 64)
    fetch_by_sha256(str(source), tmp_path / "right/tmp.npy", sha256)
    assert (
        not (tmp_path / "wrong/tmp.npy").exists() and (tmp_path / "right/tmp.npy").read_bytes() == source.read_bytes()
    )


def test_the_plan_has_every_method_on_every_dataset_on_shared_folds():
    plan = plan_of(preset="benchmark")
    jobs = list(plan.scored_jobs.values())
    assert len({(job.dataset.name, job.method.name) for job in jobs}) == len(jobs) == 10 * 11
    assert {job.dataset.folds.count for job in jobs} == {10} and all(job.cross_validated for job in jobs)
    assert {job.dataset.name for job in jobs if len(job.seeds) < 10} <= {"wikispeedia"}
    for job in (job for job in jobs if job.method.name in ("glass", "ssnp") and job.dataset.name == "density"):
        assert (job.params["aggregation"], job.params["node_features"]) == ("sum", "constant")


def test_with_constant_features_and_sums_glass_counts_a_members_inner_edges():
    dataset = toy()
    options = {"node_features": "constant", "aggregation": "sum", "layers": 1, "label_ratio": 1.0}
    first, second = (
        learner_of("glass", dataset.problem(scale * dataset.features), **options).eval() for scale in (1, -3)
    )
    second.load_state_dict(first.state_dict())
    torch.testing.assert_close(first.embed("val"), second.embed("val"))
    # With one layer, a member's output is linear in its counts of labelled and of other neighbours.
    members, links = dataset.members[[0]], dataset.adjacency.toarray()
    nodes = torch.from_numpy(members.indices).long()
    counts = np.column_stack([np.ones(5), links[np.ix_(nodes, nodes)].sum(1), links[nodes].sum(1)])
    output = first.encoder(nodes)[0].detach().numpy()
    np.testing.assert_allclose(counts @ np.linalg.lstsq(counts, output)[0], output, atol=1e-3)


def accuracy(job, seed):
    by_method = {"mine": 0.9, "auto": 0.7, "glass": 0.7, "wlks": 0.8 if job.dataset.name == "density" else 0.3}
    return by_method.get(job.method.name, 0.5) + 0.01 * (seed % 2) * (job.method.name == "mine")


@pytest.fixture(scope="module")
def report():
    options = {"preset": "benchmark", "experiments": "benchmark", "tune": False, "folds": 10, "method_settings": MINE}
    options["datasets"] = "density,coreness,docred,diseases,ppi_bp"
    options["experiment_settings"] = {"benchmark": {"fewer_folds": {"glass": {"coreness": 5, "docred": 3}}}}
    source = made_up_input(accuracy, seconds=lambda job: 2 + (job.method.name == "glass"), **options)
    return Report(source.replace(plan=source.plan.selected()))


def test_ranks_and_times_are_those_of_the_records_and_fewer_folds_are_marked(report, tmp_path):
    write_parts(report.tables.values(), tmp_path)
    rows = [row for row in read_csv(tmp_path / "tables/benchmark.csv") if row["metric"] == "micro_f1"]
    means = np.array([float(row["mean"]) for row in rows]).round(3).reshape(5, 12)
    ranks = np.array([float(row["mean_rank"]) for row in rows]).reshape(5, 12)
    assert [row["kind"] for row in rows[::12]] == ["real", "synthetic", "synthetic", "real", "real"]
    for kind in ([1, 2], [0, 3, 4]):
        assert ranks[kind][0] == pytest.approx(rankdata(-means[kind], axis=1).mean(axis=0))
    shown = dict(report.tables["benchmark"].rows)
    assert next(iter(shown)) == "Mine & co_1" and (shown["GLASS"][2].text, shown["Auto"][2].text) == ("15.0", "10.0")
    assert [note for entry in shown["GLASS"] for note in entry.notes if "folds" in note] == ["3 folds", "5 folds"]


def test_a_method_that_ran_only_the_easy_folds_is_not_put_ahead_of_one_that_beat_it_there():
    def on_easy_and_hard_folds(job, seed):
        return {"auto": 0.5, "glass": 0.4}.get(job.method.name, 0.3) + 0.4 * (seed < 2)

    settings = {"benchmark": {"methods": ["auto", "glass", "wlks"], "fewer_folds": {"glass": {"docred": 2}}}}
    options = {"preset": "benchmark", "experiments": "benchmark", "tune": False, "folds": 10, "datasets": "docred"}
    benchmark = experiment_in(
        made_up_input(on_easy_and_hard_folds, experiment_settings=settings, **options), "benchmark"
    )
    table = benchmark.table()
    shown = [(label, entries[2].text, entries[2].best, entries[0].text) for label, entries in table.rows]
    assert shown == [("Auto", "0.580", True, "1.0"), ("GLASS", "0.800", False, "2.0"), ("WLKS", "0.380", False, "3.0")]
    assert "on the folds that both ran" in " ".join(table.footnotes)
    gaps = [row[-1] for row in benchmark.figure().csv_rows]
    assert gaps == pytest.approx([0, 0.1, 0.2])


def test_a_method_that_ran_on_other_hardware_has_no_time_beside_the_others():
    source = made_up_input(accuracy, preset="benchmark", tune=False, datasets="density", method_settings=MINE)
    table = experiment_in(on_a_gpu(source, lambda record: record.method == "mine"), "benchmark").table()
    assert [label for label, entries in table.rows if not entries[1].text] == ["Mine & co_1"]
    assert "a method that did not has no time" in " ".join(table.footnotes)


def test_the_users_method_is_tested_against_each_other_one_on_each_dataset(report, tmp_path):
    write_parts(report.tables.values(), tmp_path)
    rows = read_csv(tmp_path / "tables/tests_benchmark.csv")
    assert {row["first"] for row in rows} == {"mine"} and len({(row["dataset"], row["second"]) for row in rows}) == 55
    (row,) = (row for row in rows if (row["dataset"], row["second"]) == ("docred", "auto"))
    assert float(row["difference"]) == pytest.approx(0.205) and row["outcome"] == "ahead"
    assert r"Mine \& co\_1" in (tmp_path / "tables/tests_benchmark.tex").read_text()
    assert_latex_fits(tmp_path.glob("tables/*benchmark.tex"), tmp_path)


@pytest.mark.parametrize("method", ["glass", "ssnp"])
@pytest.mark.parametrize("rate", [0, 0.25])
def test_one_row_of_constant_features_trains_as_a_row_for_each_node_would(method, rate):
    # Under a mean, all nodes would stay alike, and each normalisation would magnify the rounding of the one before.
    dataset, settings, found = toy(), {"node_features": "constant", "aggregation": "sum", "dropout": rate}, []
    for copies in (1, 60):
        torch.manual_seed(0)
        learner = learner_of(method, dataset.problem(dataset.features), **settings).double()
        learner.encoder.layers[0].input_norm.mean_scale.data.fill_(0.9)
        row = learner.encoder.features
        del learner.encoder.features
        learner.encoder.features = row.repeat(copies, 1)
        output = learner.embed("val")
        found.append([output, *torch.autograd.grad(output.sin().sum(), [row, *learner.encoder.parameters()])])
    torch.testing.assert_close(*found, atol=1e-8, rtol=1e-8)
