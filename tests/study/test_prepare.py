"""The copies of a dataset that an experiment's extra rows ask for."""

import numpy as np
import torch
from helpers import plan_of, toy, write_folder

from isnn import load_dataset
from isnn.data.catalogue import SIZES
from isnn.data.dataset import read_prepared
from isnn.data.example import write_example
from isnn.data.payments_example import payment_cases
from isnn.study.prepare import prepare


def prepared(planned):
    prepare(planned, planned.dataset_file)
    return read_prepared(planned.dataset_file)


def test_a_rewired_copy_differs_in_its_edges_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plan = plan_of(datasets=[str(write_folder(toy(), tmp_path / "mine"))], experiments="graph_controls")
    real, rewired = (prepared(plan.datasets[name]) for name in ("mine", "mine_rewired"))
    assert (real.adjacency != rewired.adjacency).nnz > real.adjacency.nnz / 2
    np.testing.assert_array_equal(real.adjacency.sum(axis=1), rewired.adjacency.sum(axis=1))
    for part in ("labels", "splits", "groups"):
        np.testing.assert_array_equal(getattr(real, part), getattr(rewired, part))
    assert (real.members != rewired.members).nnz == 0


def test_each_node_of_the_floor_gets_its_own_row_of_glass_features(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plan = plan_of(floor_datasets="hpo_metab,em_user", experiments="floor")
    assert [name for name in plan.run_datasets if "glass" in name] == ["hpo_metab_no_graph_glass_features"]
    planned = plan.datasets["hpo_metab_no_graph_glass_features"]
    for folder in (planned.raw_folder, planned.glass_features_file.parent):
        folder.mkdir(parents=True)
    (planned.raw_folder / "subgraphs.pth").write_text("12-3\ta\ttrain\n7-3\tb\ttrain\n7-12\ta\tval\n9-3\tb\ttest\n")
    torch.save(torch.arange(20.0)[:, None], planned.glass_features_file)
    dataset = prepared(planned)
    assert dataset.features[:, 0].tolist() == [3, 7, 9, 12] == list(map(int, dataset.node_ids))
    assert dataset.adjacency.nnz == 0


def test_a_rebuilt_dataset_joins_the_nodes_whose_embeddings_are_alike_and_is_not_the_papers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(SIZES, "hpo_metab", (20, 10))
    planned = plan_of(preset="rebuilt").datasets["hpo_metab_rebuilt"]
    assert (planned.paper_name, planned.label) == (None, "HPO-METAB (rebuilt graph)")
    for folder in (planned.raw_folder, planned.embeddings_file.parent):
        folder.mkdir(parents=True)
    (planned.raw_folder / "subgraphs.pth").write_text("12-3\ta\ttrain\n7-3\tb\ttrain\n7-12\ta\tval\n9-3\tb\ttest\n")
    twins = torch.eye(10).repeat(2, 1)
    torch.save(twins, planned.embeddings_file)
    dataset = prepared(planned)
    ids = np.array(dataset.node_ids, int)
    assert {(ids[u], ids[v]) for u, v in zip(*dataset.adjacency.nonzero(), strict=True)} == {
        (node, (node + 10) % 20) for node in range(20)
    }
    np.testing.assert_array_equal(dataset.features, twins[ids])
    assert sorted(ids[dataset.members[[0]].indices]) == [3, 12]


def test_the_config_takes_direction_repeats_and_covariates_as_the_commands_do(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_example(tmp_path, payment_cases())
    options = {"column": {"weight": "amount"}, "repeats": "sum", "covariates": "holder,age_in_months"}
    # Snakemake passes a nested value as text.
    for directed in (True, "False"):
        entry = {"path": str(tmp_path), "directed": directed, **options}
        dataset = prepared(plan_of(datasets="bank", dataset_settings={"bank": entry}).datasets["bank"])
        assert dataset.sha256 == load_dataset(tmp_path, directed=directed is True, **options).sha256
        assert (dataset.arrows is not None) == (directed is True) and dataset.covariates.is_category == (True, False)
