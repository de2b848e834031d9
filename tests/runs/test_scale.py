"""Large and awkward runs: the cache, many classes, estimates of memory, and training that goes wrong."""

import logging
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch
from helpers import fit, plan_of, toy, write_folder
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from stand_ins import write_many_subgraphs

import isnn
from isnn.errors import InputError
from isnn.graph.label_aware import label_classes
from isnn.io.cache import cached
from isnn.io.files import read_arrays
from isnn.methods.registry import catalog
from isnn.nn.link_gin import LinkGin
from isnn.runs import features, memory
from isnn.runs.selection import Selection
from isnn.study import costs
from isnn.study.prepare import prepare


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ISNN_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def counting(monkeypatch, module, name):
    calls, function = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *arguments: calls.append(1) or function(*arguments))
    return calls


def test_features_are_pretrained_once_for_a_graph_and_only_for_methods_that_use_them(tmp_path, cache, monkeypatch):
    calls, dataset = counting(monkeypatch, features, "pretrain_features"), replace(toy(), features=None)
    for method in ("membership", "wlks", "auto"):
        fit(dataset, tmp_path / method, method)
    assert not calls
    fit(dataset, tmp_path / "first", "mlp")
    fit(replace(dataset, splits=dataset.splits[::-1].copy()), tmp_path / "other split", "gcn_plain")
    assert len(calls) == 1
    fit(replace(toy(seed=1), features=None), tmp_path / "other graph", "mlp")
    monkeypatch.setenv("ISNN_CACHE", "off")
    fit(dataset, tmp_path / "off", "mlp")
    assert len(calls) == 3
    assert len({(tmp_path / name / "predictions.csv").read_bytes() for name in ("first", "off")}) == 1


def test_autos_folds_share_their_descriptions_and_the_cache_changes_no_result(tmp_path, cache, monkeypatch):
    from isnn.methods.auto import views

    calls, dataset, folds = counting(monkeypatch, views, "views_of"), toy(), np.arange(60) % 4
    for fold in (0, 1):
        fit(dataset.with_fold_held_out(folds, fold), tmp_path / f"fold{fold}", "auto")
    assert len(calls) == 1
    monkeypatch.setenv("ISNN_CACHE", "off")
    fit(dataset.with_fold_held_out(folds, 1), tmp_path / "off", "auto")
    assert len({(tmp_path / name / "predictions.csv").read_bytes() for name in ("fold1", "off")}) == 1


def entry(number, megabytes=0.4):
    return cached("test", [number], lambda: {"values": np.full(int(megabytes * 250_000), number, np.float32)})


def test_the_cache_drops_what_was_used_longest_ago_and_no_other_file(cache, monkeypatch):
    monkeypatch.setenv("ISNN_CACHE_MB", "1")
    entry(1), entry(2)
    (cache / "mine.safetensors").write_bytes(bytes(2 * 10**6))
    for path in cache.iterdir():
        os.utime(path, (0, 0))
    entry(1), entry(3), entry(4, megabytes=2)
    assert sorted(read_arrays(path)[0]["values"][0] for path in cache.glob("isnn-*")) == [1, 3]
    assert (cache / "mine.safetensors").exists()


def test_the_cache_survives_damage_and_many_writers_at_once(cache, monkeypatch):
    entry(0)
    (path,) = cache.iterdir()
    path.write_bytes(path.read_bytes()[:-9])
    monkeypatch.setenv("ISNN_CACHE_MB", "1")
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(entry, np.arange(64).__mod__(4).tolist()))
    assert all((arrays["values"] == number % 4).all() for number, arrays in enumerate(found))
    assert all(read_arrays(path) for path in cache.iterdir())


def test_a_cache_that_cannot_be_written_costs_only_a_warning_and_a_bad_size_is_named(cache, monkeypatch, caplog):
    cache.write_text("a file")
    assert entry(7)["values"][0] == 7 and "Nothing could be kept in the cache" in caplog.text
    monkeypatch.setenv("ISNN_CACHE_MB", "2GB")
    with pytest.raises(InputError, match="ISNN_CACHE_MB must be a whole number"):
        entry(7)


def test_the_pretraining_loss_has_autograds_gradient():
    network, plain = LinkGin(toy().adjacency, 5).double(), torch.nn.functional
    torch.manual_seed(1)
    found = network.loss(40)
    torch.manual_seed(1)
    source, target = network.edges[:, torch.randint(network.edges.shape[1], (40,))].long()
    nodes = network.table
    for norm, _, last in (network.first, network.second):
        nodes = plain.linear(norm(network.sum_neighbours @ nodes).relu(), last.weight, last.bias)
        nodes = nodes - nodes.mean(0)
    nodes = plain.normalize(nodes)
    torch.testing.assert_close(network(), nodes)
    real, fake = (
        network.log_scale.exp() * (nodes[source] * nodes[end]).sum(1) + network.offset
        for end in (target, torch.randint(60, (40,)))
    )
    expected = plain.softplus(-real).mean() + plain.softplus(fake).mean()
    weights = list(network.parameters())
    torch.testing.assert_close(
        *(torch.autograd.grad(one, weights, materialize_grads=True) for one in (found, expected))
    )


@given(arrays(bool, st.tuples(st.integers(1, 25), st.integers(1, 7))), st.integers(1, 4))
def test_label_classes_drops_the_labels_that_trying_each_one_would(labels, columns):
    def classes(kept):
        return np.unique(kept, axis=0, return_inverse=True)[1].ravel()

    kept = labels
    while kept.shape[1] > columns:
        choices = (np.delete(kept, column, axis=1) for column in range(kept.shape[1]))
        kept = min(choices, key=lambda one: np.square(np.bincount(classes(one))).sum())
    assert label_classes(labels, True, columns).tolist() == classes(kept).tolist()


@pytest.mark.parametrize(("later", "diverged"), [(1.9e30, True), (2e6, True), (500.0, False)])
def test_a_loss_that_explodes_has_diverged_even_while_it_is_finite(later, diverged):
    selection = Selection({}, 5, 2, 1, None)
    for loss in (1.1, later):
        selection.observe([torch.tensor(0.5)], [torch.tensor(loss)], {})
    assert bool(selection.diverged) == diverged


def test_a_huge_patience_means_no_early_stop(tmp_path):
    assert fit(toy(), tmp_path, "mlp", patience=10**30, select_from=10**30, max_epochs=10**30)["epochs_run"] == 6


def test_a_solver_that_misses_its_tolerance_says_so(tmp_path, caplog):
    with caplog.at_level(logging.WARNING):
        fit(toy(), tmp_path / "exact", "eignn_plain")
        assert "tolerance" not in caplog.text
        fit(toy(), tmp_path / "short", "eignn_plain", max_steps=2)
    assert "stopped short of its tolerance in 6 epochs" in caplog.text


def test_a_method_that_cannot_fit_says_so_before_it_starts_and_names_one_that_can(tmp_path, monkeypatch):
    dataset = toy()
    monkeypatch.setenv("ISNN_MEMORY_MB", "2000")
    with pytest.raises(InputError, match=r"glass would need about \d+\.\d GB.* has 2\.0 GB\. The method auto needs"):
        fit(dataset, tmp_path / "run", "glass", width=10**6)
    assert not (tmp_path / "run").exists()


def test_every_method_has_measured_memory_and_each_size_counts():
    assert {name for name, entry in catalog().items() if not entry.base} <= set(memory._bytes_each())
    small = memory.Sizes(1000, 1000, 100, 1000, 2, 8)
    for field in small._fields:
        larger = small._replace(**{field: 100 * getattr(small, field)})
        assert memory.peak_bytes("isnn_plus", larger) > memory.peak_bytes("isnn_plus", small)


def test_a_clusters_request_follows_the_prepared_datas_classes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    dataset, requests = toy(count=300), []
    for classes in (3, 150):
        labels, names = np.eye(classes, dtype=bool)[np.arange(300) % classes], tuple(f"c{i}" for i in range(classes))
        folder = write_folder(replace(dataset, labels=labels, classes=names), tmp_path / f"with{classes}")
        (job,) = plan_of(datasets=[str(folder)], methods=["isnn_plus"], experiments=["rivals"]).jobs.values()
        prepare(job.dataset, job.dataset.dataset_file)
        assert costs.sizes_of(job.dataset).classes == classes
        requests.append(costs.job_memory_mb(job, 1))
    assert requests[0] < requests[1]


def test_auto_finds_the_rare_class_among_many_small_subgraphs(tmp_path):
    dataset = isnn.load_dataset(write_many_subgraphs(tmp_path / "data", 20_000, 100_000, 600))
    record = fit(dataset, tmp_path / "run", "auto")
    assert (len(dataset.node_ids), dataset.classes) == (20_000, ("licit", "suspicious"))
    assert max(member["loss_explained"] for member in record["members"]) > 0.4
