"""What counts as the same run, for `fit` and for a plan."""

import hashlib
import os
import pickle
import shutil

import numpy as np
import pytest
from helpers import ROOT, fit, plan_of, toy, write_folder

import isnn
from isnn.io import files
from isnn.methods import registry
from isnn.runs import fitting
from isnn.study import job
from isnn.study.datasets import DatasetSummary

EXAMPLE = ROOT / "docs/examples/smoothed.py"


def edit_keeping_size_and_date(path, old, new):
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(old, new, 1))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size


def test_an_edited_plug_in_is_refused_by_name_and_runs_as_edited_in_a_new_folder(tmp_path, caplog):
    path = shutil.copy(EXAMPLE, tmp_path / "mine.py")
    record = fit(toy(), tmp_path / "run", str(path), epochs=30)
    assert record["method_version"] == hashlib.sha256(path.read_bytes()).hexdigest()
    path.write_text(EXAMPLE.read_text().replace('"smoothed", features', '"smoothed", 0 * features'))
    with pytest.raises(isnn.InputError, match=r"the hash of the method's file was .{12} and is now"):
        fit(toy(), tmp_path / "run", str(path), epochs=30)
    guessing = fit(toy(), tmp_path / "new", str(path), epochs=30)
    assert guessing["metrics"]["test"]["micro_f1"] == pytest.approx(1 / 3) != record["metrics"]["test"]["micro_f1"]
    isnn.load_model(tmp_path / "run", path)
    assert "has changed since this model was trained" in caplog.text


def test_a_folder_of_another_version_counts_if_it_is_finished_and_is_otherwise_refused(tmp_path, monkeypatch, caplog):
    fit(toy(), tmp_path, "mlp")
    monkeypatch.setattr("isnn.methods.mlp.VERSION", 2)
    monkeypatch.setattr(registry, "_built_in", registry._built_in.__wrapped__)
    assert fit(toy(), tmp_path, "mlp")["method_version"] == "1" and "An earlier version of mlp trained" in caplog.text
    (tmp_path / "outcome.safetensors").unlink()
    with pytest.raises(isnn.InputError, match="the method's version was 1 and is now 2"):
        fit(toy(), tmp_path, "mlp")


def test_fit_and_the_workflow_give_one_run_one_identity():
    dataset = toy()
    (planned,) = plan_of(datasets="demo_ring", methods="isnn", experiments="table2", epochs=7).jobs.values()
    of_workflow = planned.identity(3, DatasetSummary(**dataset.summary()), {})
    assert of_workflow.key == fitting.identity_of(dataset, registry.resolve("isnn", {}), 3, 7).key


def test_data_counts_by_content_and_not_by_path_size_or_date(tmp_path):
    def keys(folder):
        return set(plan_of(datasets="mine", dataset_settings={"mine": {"path": str(folder)}}, methods="mlp").jobs)

    first = write_folder(toy(), tmp_path / "first")
    copy = shutil.copytree(first, tmp_path / "copy", copy_function=shutil.copy)
    assert keys(copy) == keys(first)
    edit_keeping_size_and_date(copy / "subgraphs.pth", b"\t0\t", b"\t1\t")
    assert not keys(copy) & keys(first)


def test_a_large_file_is_hashed_once_until_it_is_touched(tmp_path, monkeypatch):
    path, hashed, file_digest = tmp_path / "large", [], hashlib.file_digest
    path.write_bytes(b"a" * 5_000_000)
    monkeypatch.setattr(files, "_CLOCK_TICK_SECONDS", -1)
    monkeypatch.setattr(hashlib, "file_digest", lambda *arguments: hashed.append(1) or file_digest(*arguments))
    assert {files.file_sha256(path, tmp_path / "cache") for _ in range(3)} == {
        hashlib.sha256(path.read_bytes()).hexdigest()
    }
    assert len(hashed) == 1
    edit_keeping_size_and_date(path, b"a", b"b")
    assert files.file_sha256(path, tmp_path / "cache") == hashlib.sha256(path.read_bytes()).hexdigest()


def test_each_shared_version_renames_what_it_shapes(monkeypatch):
    def names():
        (tuned,) = plan_of(datasets="demo_ring", methods="mlp", experiments="table2", tune=True).scored_jobs.values()
        return [tuned.tuning.candidates[0].key, tuned.key]

    before = names()
    for version, changed in {"LOOP": [1, 1], "TUNING": [0, 1], "SCORING": [1, 1]}.items():
        with monkeypatch.context() as patch:
            patch.setattr(job, f"{version}_VERSION", 99)
            assert [old != new for old, new in zip(before, names(), strict=True)] == changed


def test_the_settings_of_features_matter_only_to_a_method_that_uses_them():
    plans = (plan_of(methods="membership,mlp", experiments="all", features={"width": width}) for width in (8, 16))
    first, second = (one.jobs for one in plans)
    assert {first[key].method.name for key in first.keys() & second.keys()} == {"membership"}


@pytest.mark.parametrize("method", ["isnn", "isnn_plus", "membership", str(EXAMPLE)], ids=os.path.basename)
def test_a_classifier_can_move_between_processes(method):
    model = isnn.SubgraphClassifier(method, epochs=3)
    assert pickle.loads(pickle.dumps(model)).method == method
    expected, moved = model.fit(toy()).predict_proba([[1, 2], [45]]), pickle.dumps(model)
    # Its temporary folder goes with it.
    del model
    np.testing.assert_array_equal(pickle.loads(moved).predict_proba([[1, 2], [45]]), expected)
