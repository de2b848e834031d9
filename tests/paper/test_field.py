"""The field's protocol: its splits, its plan, and its table on made-up records."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import ROOT, assert_latex_fits, plan_of, read_csv, toy
from report_helpers import made_up_input
from scipy.stats import binomtest

from isnn.paper.report import Report
from isnn.runs.identity import Folds, RunIdentity
from isnn.runs.run import Inputs
from isnn.stats.intervals import Score, mean_of

MINE = {"mine": {"file": str(ROOT / "docs/examples/smoothed.py")}}


def drawn_splits(dataset, seed):
    folds = Folds(count=4, redrawn=True)
    names = {"method": "mlp", "implementation": "mlp", "method_version": "1", "dataset_sha256": ""}
    identity = RunIdentity(**names, params={}, seed=seed, epochs=1, folds=folds, fold=folds.fold_of(seed))
    return Inputs(dataset).dataset_of(identity).splits


def test_each_seed_draws_a_half_and_two_quarters_of_its_own_with_no_look_at_the_labels():
    dataset = toy()
    splits = np.array([drawn_splits(dataset, seed) for seed in range(10)])
    assert len(np.unique(splits, axis=0)) == 10
    for drawn in splits:
        assert np.bincount(drawn) == pytest.approx(len(drawn) * np.array([0.5, 0.25, 0.25]), abs=1)
    assert (drawn_splits(replace(dataset, labels=dataset.labels[::-1]), 3) == splits[3]).all()


def test_a_drawn_split_parts_no_group():
    groups = np.arange(len(toy().labels)) // 3
    splits = drawn_splits(replace(toy(), groups=groups), 0)
    assert (splits == splits[3 * groups]).all()


def test_folds_that_are_not_redrawn_are_stored_as_they_always_were():
    assert Folds(count=10).model_dump() == {"count": 10, "version": 1}
    assert Folds.model_validate_json(Folds(count=4, redrawn=True).model_dump_json()).redrawn


def test_synthetic_sets_are_tuned_on_each_draw_and_real_ones_keep_their_split():
    jobs = {(job.dataset.name, job.method.name): job for job in plan_of(preset="field").scored_jobs.values()}
    assert len(jobs) == 5 * 5
    real, synthetic = jobs["ppi_bp", "isnn"], jobs["density", "isnn"]
    assert not real.cross_validated and real.tuning.base.seeds == (0,)
    assert synthetic.dataset.folds.redrawn and synthetic.tuning.base.seeds == synthetic.seeds == tuple(range(10))
    assert synthetic.description == "ISNN on Density, as tuned, seeds 0 to 9"
    assert jobs["density", "glass"].params["aggregation"] == "sum"


def test_redrawn_runs_are_not_averaged_and_have_nadeau_and_bengios_variance():
    values = np.linspace(0.6, 0.9, 10)
    estimate = mean_of([Score(value, np.zeros(60), seed, folds=4, redrawn=True) for seed, value in enumerate(values)])
    assert (estimate.variance, estimate.degrees_of_freedom) == pytest.approx((values.var(ddof=1) * (0.1 + 0.5), 9))


def test_the_table_sets_a_users_method_beside_the_published_figures_with_their_source(tmp_path):
    def accuracy(job, seed):
        return {"ppi_bp": 0.65, "component": 1}.get(job.dataset.name, 0.5)

    options = {"preset": "field", "tune": False, "datasets": "ppi_bp,density,component", "method_settings": MINE}
    source = made_up_input(accuracy, experiments="field", **options)
    report = Report(source.replace(plan=source.plan.selected()))
    page = report.write(tmp_path).read_text()
    assert 'id="the-field"' in page and 'id="the-claims"' not in page

    shown = dict(report.tables["field"].rows)
    assert [entry.text for entry in shown["GPEN, by Wu et al. (ICML 2025)"]] == ["0.644", "0.956", "1.000"]
    assert [entry.notes for entry in shown["WLKS, by Kim and Oh (ICLR 2025)"]] == [[], ["another split"], ()]
    low, high = binomtest(100, 100).proportion_ci(method="wilson")
    assert shown["Interval of the best published"][2].text == f"{low:.3f}–{high:.3f}"

    rows = read_csv(tmp_path / "tables/field.csv")
    published = [row for row in rows if row["status"] == "published"]
    assert len(published) == 5 * 3 - 1 and all(row["second_hand"] == "True" and not row["mean"] for row in published)
    assert {row["method"] for row in rows if row["mean"]} == {"auto", "isnn_plus", "isnn", "glass", "wlks", "mine"}
    assert_latex_fits(tmp_path.glob("tables/*.tex"), tmp_path)
