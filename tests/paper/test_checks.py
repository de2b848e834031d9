"""The claims that have experiments of their own follow their rules. The records are made up, to have known answers."""

import numpy as np
import pytest
import scipy.stats
from helpers import plan_of
from report_helpers import claims_in, experiment_in, made_up_input

from isnn.stats.intervals import Estimate, Score, mean_of
from isnn.stats.verdicts import growth_needed
from isnn.stats.verdicts import tested_together as judged_together


def source_of(experiment, accuracy=lambda job: 0.5, **options):
    return made_up_input(lambda job, seed: accuracy(job) + seed / 2000, 1000, experiments=experiment, **options)


@pytest.mark.parametrize(("farthest", "effect"), [(8, "holds"), (4, "too small to matter")])
def test_reach_is_judged_at_eight_hops_with_the_gamma_that_is_best_on_validation(farthest, effect):
    def accuracy(job):
        reach = {("isnn", 1): farthest, ("eignn_plain", None): 16}.get((job.method.name, job.params.get("gamma")), 2)
        return 0.9 if int(job.dataset.name.rpartition("_")[2]) <= reach else 0.5

    source = source_of("reach", accuracy)
    claim = claims_in(source)["reach"].verdict
    assert claim.effect == effect and "The farthest reach is 16 hops, by EIGNN-plain." in claim.on_effect
    assert ("ISNN, γ = 1 scores 0.90" in claim.on_effect) == (effect == "holds")
    assert {row[-1] for row in experiment_in(source, "reach").table().csv_rows} == {2, farthest, 16}


@pytest.mark.parametrize(
    ("rewired", "with_table", "effects"),
    [(0.4, 0.6, ["holds", "too small to matter"]), (0.6, 0.4, ["too small to matter", "holds"])],
)
def test_each_control_answers_its_own_question(rewired, with_table, effects):
    def accuracy(job):
        if job.dataset.is_rewired:
            return rewired
        if job.method.name.endswith("_table"):
            return with_table
        return 0.6 if job.params.get("gamma", 0) > 1e-6 else 0.3

    source = source_of("graph_controls", accuracy)
    controls = experiment_in(source, "graph_controls")
    assert [claim.verdict.effect for claim in controls.made_claims] == effects
    assert controls.is_mostly_membership(controls.without_the_graph()) == (rewired == 0.6)
    assert list(experiment_in(source, "table1").table().columns) == ["Dataset", "PPI-BP"]


@pytest.mark.parametrize(
    ("slower", "score", "effect"),
    [(1.3, 0.5, "holds"), (1.01, 0.5, "too small to matter"), (0.8, 0.5, "reversed"), (1.3, 0.7, "undecided")],
)
def test_algorithm_1_is_cheaper_only_if_it_saves_time_and_loses_nothing(slower, score, effect):
    def seconds(job):
        return 9 if job.params.get("trace") else slower if job.method.name == "isnn_vpbgd" else 1

    source = source_of("pbgd", lambda job: score if "vpbgd" in job.method.name else 0.5, seconds=seconds)
    claim = claims_in(source)["pbgd"].verdict
    assert claim.effect == effect and f"3 times the gradients, and takes {slower:.2f} times as long" in claim.on_effect


@pytest.mark.parametrize(("of_isnn", "effect"), [(10, "holds"), (14, "reversed")])
def test_growth_is_held_against_gcns_own(of_isnn, effect):
    def seconds(job):
        growth = of_isnn if job.method.name == "isnn" else 9
        return growth if job.dataset.name == "growth_edges_10" else 1

    claim = claims_in(source_of("growth", seconds=seconds))["growth"].verdict
    assert claim.effect == effect and f"with the edges, ISNN grows {of_isnn / 9:.2f} times" in claim.on_effect


def test_more_seeds_go_through_the_folds_again_with_each_folds_own_choice_and_share_the_first_ones():
    plan = plan_of(preset="reference_run", experiments="cv,graph_controls")
    cell, once = (
        next(c for c in plan.cells[name] if c.jobs and c.method == "isnn") for name in ("graph_controls", "cv")
    )
    first, further = (plan.jobs[key] for key in cell.jobs)
    assert (first.key, further.seeds, further.tuning) == (*once.jobs, tuple(range(10, 30)), first.tuning)
    source = made_up_input(lambda job, seed: 0.5, 12, experiments="graph_controls")
    assert [run.fold for run in source.runs_of(source.plan.cells["graph_controls"][0])] == [0, 1, 2] * 3


def test_a_folds_seeds_count_as_one_fold_and_a_second_look_doubles_its_p_values():
    values = np.random.default_rng(0).normal(0.03, 0.02, (4, 10))
    estimate = mean_of([Score(value, np.zeros(100), seed, 10) for seed, value in enumerate(values.ravel())])
    assert estimate.variance == pytest.approx(values.mean(axis=0).var(ddof=1) * (1 / 10 + 1 / 8))
    assert estimate.degrees_of_freedom == 9
    assert judged_together([estimate], looks=2)[0].p_zero == pytest.approx(2 * estimate.p_value())
    families = claims_in(source_of("cv_edges,cv_edges_again"))["structural"].families
    assert [family.looks for family in families] == [2, 1, 1]


def test_the_sample_that_is_said_to_be_needed_has_the_promised_power():
    variance = 0.02**2 / growth_needed(Estimate(0.03, 0.02**2, 9), comparisons=5)
    power = scipy.stats.nct.sf(scipy.stats.t.isf(0.025 / 5, 9), 9, 0.03 / variance**0.5)
    assert power == pytest.approx(0.8, abs=0.03)
