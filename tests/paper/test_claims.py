"""The verdicts follow their stated rules, and the first screen says only what the records show."""

import pytest
from helpers import plan_of
from report_helpers import made_up_input, on_a_gpu

from isnn.paper.dot_plots import dot_plots
from isnn.paper.report import Report
from isnn.runs.record import AbsentRun

AS_PUBLISHED = {"isnn": 0.8, "soft_ignn": 0.6, "soft_eignn": 0.6}
CLAIMS = ["baselines", "bilevel", "label_aware", "structural", "gamma", "time"]


@pytest.fixture(autouse=True)
def three_timed_runs_are_enough(monkeypatch):
    """The made-up records have three seeds."""
    monkeypatch.setattr("isnn.paper.claims.FEWEST_TIMED_RUNS", 3)


def source_of(accuracies, subgraphs=2000, **options):
    def accuracy(job, seed):
        return accuracies.get(job.method.name, 0.5) - 0.2 * (job.params.get("gamma") == 1) + seed / subgraphs

    return made_up_input(accuracy, subgraphs, **options)


def claims_of(*arguments, **options):
    return {claim.name: claim for claim in Report(source_of(*arguments, **options)).claims if claim.name in CLAIMS}


@pytest.mark.parametrize(
    ("changes", "verdicts"),
    [
        ({}, {}),
        ({"glass": 0.9}, {"baselines": "reversed"}),
        ({"eignn_plain": 0.6}, {"bilevel": "too small to matter"}),
        # This gain is significant, but below the margin.
        ({"isnn_empty": 0.795}, {"label_aware": "too small to matter"}),
        ({"isnn_position": 0.6}, {"structural": "reversed"}),
    ],
)
def test_one_clear_counterexample_changes_its_claim_and_no_other(changes, verdicts):
    found = {name: claim.effect for name, claim in claims_of(AS_PUBLISHED | changes).items()}
    assert found == dict.fromkeys(CLAIMS, "holds") | verdicts


def test_an_effect_can_hold_where_its_published_number_is_not_reproduced():
    published = {"soft_ignn": 0.594, "ignn_plain": 0.389, "soft_eignn": 0.592, "eignn_plain": 0.425}
    for changes, answer in [
        ({}, "yes"),
        ({"ignn_plain": 0.5}, "partly"),
        ({"ignn_plain": 0.5, "eignn_plain": 0.5}, "no"),
    ]:
        claim = claims_of(published | changes, methods=list(published))["bilevel"]
        assert (claim.reproduced, claim.effect) == (answer, "holds")
    assert "Soft EIGNN − EIGNN-plain the paper has +0.167, and we get +0.092" in claim.on_published


def test_an_undecided_claim_says_what_is_ruled_out():
    report = Report(source_of({"soft_ignn": 0.525, "soft_eignn": 0.525}, subgraphs=40))
    low, high = report.families["bilevel"][0].comparisons[0].interval
    assert report.claims[1].effect == "undecided"
    assert "the labelled subgraphs that would show them are about" in report.claims[1].on_effect
    assert f"rule out a gain above {high:.3f} and a loss beyond {-low:.3f}" in report.claims[1].on_effect


def test_what_was_not_run_or_has_not_finished_makes_nothing_hold():
    found = claims_of(AS_PUBLISHED, methods=["isnn", "ssnp"], experiments=["table2", "table5", "cv"])
    assert [claim.effect for claim in found.values()] == ["undecided", *["not run"] * 4, "undecided"]
    assert "leaves out 9 comparisons" in found["baselines"].on_effect
    source = source_of(AS_PUBLISHED, folds=4)
    job = next(
        cell.jobs[0] for cell in source.plan.cells["cv"] if (cell.dataset, cell.method) == ("ppi_bp", "soft_ignn")
    )
    source.runs[job][3] = AbsentRun(status="missing", seed=3)
    report = Report(source)
    assert (
        report.claims[1].effect == "undecided" and "1 planned run did not finish" in report.summary.what_was_not_run()
    )


def test_time_is_held_against_the_fastest_other_method():
    claim = claims_of({}, 30, seconds=lambda job: {"isnn": 13, "ssnp": 10}.get(job.method.name, 99))["time"]
    assert claim.effect == "reversed" and "1.30 times as long as SSNP" in claim.on_effect


def test_too_few_timed_runs_decide_nothing(monkeypatch):
    monkeypatch.setattr("isnn.paper.claims.FEWEST_TIMED_RUNS", 4)
    claim = claims_of({}, 30)["time"]
    assert claim.effect == "undecided" and "3 runs a method, on the fixed split. A verdict takes 4." in claim.on_effect


def test_times_on_different_hardware_are_neither_compared_nor_averaged():
    source = source_of({}, 30, seconds=lambda job: 50 if job.method.name == "isnn" else 1)
    report = Report(on_a_gpu(source, lambda record: record.method != "isnn"))
    assert report.claims[5].effect == "undecided" and "other hardware" in report.claims[5].on_effect
    assert dict(report.tables["table5"].rows)["ISNN"][0].text == "3 timed on other hardware"
    report = Report(on_a_gpu(source, lambda record: record.seed == 0))
    assert {len(result.records) for result in report.scores.finished("table5", metric="seconds")} == {2}


def test_a_run_that_was_cut_short_says_so_and_is_not_held_against_the_published_figures():
    report = Report(source_of({"isnn": 0.465}, 30, epochs=12))
    note = "cut short at 12 of the paper's 1,500 epochs"
    assert note in report.summary.cut_short and note in " ".join(report.tables["table2"].footnotes)
    assert report.claims[0].reproduced == "not comparable" and "our interval" not in sentences(report)


def test_only_the_audit_compares_a_method_that_uses_held_out_labels_and_it_changes_one_thing():
    families = Report(source_of({}, 30)).families
    for name, own in families.items():
        assert all(family.complete for family in own)
        leaks = [
            one.first.uses_held_out_labels or one.second.uses_held_out_labels for f in own for one in f.comparisons
        ]
        assert any(leaks) == (name == "audit")
    for family in families["audit"]:
        labels, edges = ((one.first.records[0], one.second.records[0]) for one in family.comparisons)
        assert labels[0].params == labels[1].params
        assert edges[0].params | {"supernode_edges": "none"} == edges[1].params


def test_the_first_screen_says_whether_the_result_reproduces_and_which_method_to_use():
    verdicts = {
        score: Report(source_of({"isnn": score}, experiments="table2")).summary.verdict() for score in (0.6, 0.73)
    }
    assert "does not reproduce" in verdicts[0.6] and "we reproduce" in verdicts[0.73]
    assert Report(source_of({}, 30, preset="demo")).summary.verdict() is None
    scores = {"auto": 0.7, "isnn_plus": 0.6}
    advice = Report(source_of(scores, preset="benchmark", tune=False, datasets="density,docred")).leaderboard.advice()
    assert advice == "Auto, which ranks first of 11 on 1 real dataset. Its lead over ISNN+ is significant on 1 of them."


def sentences(report):
    summary = report.summary
    parts = (summary.what_was_published, summary.what_we_get, summary.what_the_labels_do, summary.what_was_not_run)
    return " ".join(part() for part in parts)


def test_the_first_screen_follows_the_records():
    leaking = {"isnn": 0.6, "glass": 0.65, "isnn_released": 0.75, "isnn_released_train_labels": 0.55}
    text = sentences(Report(source_of(leaking)))
    for part in ("of 0.731, and 0.636", "ISNN has a micro-F1 of 0.60", "GLASS, has 0.65", "is outside our interval"):
        assert part in text
    assert "HPO-METAB, HPO-NEURO and EM-USER were not run" in text and "do not show a gain" not in text
    text = sentences(Report(source_of({"isnn": 0.73})))
    assert "is inside our interval" in text and "do not show a gain from those labels" in text
    text = sentences(Report(source_of({}, methods=["mlp"])))
    assert (
        "ISNN has no score in the main comparison" in text
        and "has no result" in text
        and "only some of the methods" in text
    )
    text = sentences(Report(source_of({}, 30, preset="demo")))
    assert "no figures for Communities (generated data)" in text and "0.731" not in text
    assert "None of the paper's datasets was run" in text


@pytest.mark.parametrize("preset", ["reference_run", "demo"])
def test_any_one_experiment_makes_a_report_that_shows_it(preset):
    for experiment in plan_of(preset=preset).config.experiment_settings:
        if (preset, experiment) not in (("demo", "floor"), ("reference_run", "benchmark")):
            report = Report(
                source_of(
                    {},
                    12,
                    preset=preset,
                    tune=False,
                    experiments=experiment,
                    floor_datasets=None if preset == "demo" else "em_user",
                    experiment_settings={"floor": {"grid": {}}},
                )
            )
            assert report.tables[experiment].rows and "only some of the methods or experiments" in sentences(report)
            assert len(dot_plots(report.summary, report.families, report.claims)) == 9
