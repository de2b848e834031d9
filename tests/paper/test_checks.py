"""The claims that have experiments of their own follow their rules. The records are made up, to have known answers."""

import numpy as np
import pytest
import scipy.stats
from helpers import plan_of
from report_helpers import claims_in, experiment_in, first_screen, judgement_in, made_up_input, pages_of, verdicts_in

from isnn.paper.report import Report
from isnn.stats.intervals import Estimate, Score, mean_of
from isnn.stats.verdicts import growth_needed
from isnn.stats.verdicts import tested_together as judged_together


def source_of(experiment, accuracy=lambda job: 0.5, **options):
    return made_up_input(lambda job, seed: accuracy(job) + seed / 2000, 1000, experiments=experiment, **options)


def reach_of(ranges):
    """Return the accuracy of methods that have those ranges, by their names or by those and their γ."""

    def accuracy(job):
        default = {"eignn_plain": 4, "feature_propagation": 16, "label_propagation": 16}.get(job.method.name, 2)
        hops = ranges.get((job.method.name, job.params.get("gamma")), ranges.get(job.method.name, default))
        return 0.9 if int(job.dataset.name.rpartition("_")[2]) <= hops else 0.5

    return accuracy


@pytest.mark.parametrize(
    ("ranges", "verdict", "said"),
    [
        ({("isnn", 1): 8}, "supported", "range is 8 hops for evidence in a node's features and 8 hops"),
        ({("isnn", 1): 4}, "not supported", "at 8 hops it scores 0.500 and 0.500"),
        ({"feature_propagation": 4, "label_propagation": 4}, "can't tell", "the control fails there too"),
    ],
)
def test_reach_is_judged_at_eight_hops_with_the_setting_that_is_best_on_validation(ranges, verdict, said):
    judgement = judgement_in(source_of("reach", reach_of(ranges)), "reach")
    assert judgement.verdict == verdict and said in judgement.evidence


def test_the_first_screen_says_how_far_each_method_sees(tmp_path, monkeypatch):
    report = Report(source_of("reach", reach_of({"label_propagation": 4})))
    ranges = {label: [entry.text for entry in entries] for label, entries in report.tables["range"].rows}
    assert ranges["ISNN"] == ["2 hops"] * 2 and ranges["Feature propagation"] == ["at least 16 hops"] * 2
    text = first_screen(pages_of(report, tmp_path, monkeypatch))
    assert "baseline is 4 hops in a node's features (EIGNN-plain)" in text
    assert "at least 16 hops in a node's features and 4 hops in other subgraphs' labels" in text


@pytest.mark.parametrize(
    ("ranges", "verdict", "said"),
    [
        ({"isnn": 1, "isnn_solved": 8}, "supported", "goes from under 2 hops to at least 4 hops in a node's features"),
        ({"isnn": 2, "isnn_solved": 2}, "not supported", "stays 2 hops in a node's features, and stays under 4 hops"),
        ({"isnn": 8, "isnn_solved": 8}, "can't tell", "stays at least 8 hops"),
    ],
)
def test_the_range_is_lost_in_algorithm_1_only_if_the_solved_model_sees_farther(ranges, verdict, said):
    judgement = judgement_in(source_of("reach_steps", reach_of(ranges)), "algorithm_range")
    assert judgement.verdict == verdict and said in judgement.evidence and "up to 20 inner steps" in judgement.evidence


@pytest.mark.parametrize(
    ("rewired", "with_table", "verdicts"),
    [(0.4, 0.6, ["supported", "not supported"]), (0.6, 0.4, ["mixed", "supported"])],
)
def test_each_control_answers_its_own_question(rewired, with_table, verdicts):
    def accuracy(job):
        if job.dataset.is_rewired:
            return rewired
        if job.method.name.endswith("_table"):
            return with_table
        return 0.6 if job.params.get("gamma", 0) > 1e-6 else 0.3

    source = source_of("graph_controls", accuracy)
    assert verdicts_in(source) == {("graph", "ppi_bp"): verdicts[0], ("free_table", "ppi_bp"): verdicts[1]}
    tests = claims_in(source)["graph"].parts()["tables/tests_graph"]()
    assert [row[tests.csv_header.index("second_dataset")] for row in tests.csv_rows] == ["ppi_bp_rewired", "ppi_bp"]
    assert list(experiment_in(source, "table1").table().columns) == ["Dataset", "PPI-BP"]


@pytest.mark.parametrize(
    ("slower", "score", "verdict"),
    [(1.3, 0.5, "supported"), (1.01, 0.5, "not supported"), (0.8, 0.5, "contradicted"), (1.3, 0.7, "can't tell")],
)
def test_algorithm_1_is_cheaper_only_if_it_saves_time_and_loses_nothing(slower, score, verdict):
    def seconds(job):
        return 9 if job.params.get("trace") else slower if job.method.name == "isnn_vpbgd" else 1

    source = source_of("pbgd", lambda job: score if "vpbgd" in job.method.name else 0.5, seconds=seconds)
    judgement = judgement_in(source, "pbgd")
    assert judgement.verdict == verdict
    assert f"3 times the gradients and takes {slower:.2f} times as long" in judgement.evidence


@pytest.mark.parametrize(("of_isnn", "verdict"), [(10, "supported"), (14, "contradicted")])
def test_growth_is_held_against_gcns_own(of_isnn, verdict):
    def seconds(job):
        growth = of_isnn if job.method.name == "isnn" else 9
        return growth if job.dataset.name == "growth_edges_10" else 1

    judgement = judgement_in(source_of("growth", seconds=seconds), "growth")
    assert judgement.verdict == verdict and "10 times the edges" in judgement.evidence
    assert f"which is {of_isnn / 9:.2f} times" in judgement.evidence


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
    assert judged_together([estimate], [0.02], looks=2)[0].p_zero == pytest.approx(2 * estimate.p_value())
    families = claims_in(source_of("cv_edges,cv_edges_again"))["structural"].families
    assert [family.looks for family in families] == [2]


def test_the_sample_that_is_said_to_be_needed_has_the_promised_power():
    variance = 0.02**2 / growth_needed(Estimate(0.03, 0.02**2, 9), comparisons=5)
    power = scipy.stats.nct.sf(scipy.stats.t.isf(0.025 / 5, 9), 9, 0.03 / variance**0.5)
    assert power == pytest.approx(0.8, abs=0.03)
