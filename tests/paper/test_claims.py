"""The verdicts follow their stated rules, and the first screen says only what the records show."""

import pytest
from report_helpers import claims_in, experiment_in, made_up_input, on_a_gpu, pages_of, without

from isnn.paper.appendix import claims_of
from isnn.paper.pairs import pairs_of
from isnn.paper.report import Report

AS_PUBLISHED = {"isnn": 0.8, "soft_ignn": 0.6, "soft_eignn": 0.6}
CLAIMS = ["baselines", "bilevel", "label_aware", "structural", "gamma", "time"]


@pytest.fixture(autouse=True)
def three_timed_runs_are_enough(monkeypatch):
    """The made-up records have three seeds."""
    monkeypatch.setattr("isnn.paper.experiments.table5.FEWEST_RUNS", 3)


def source_of(accuracies, subgraphs=2000, **options):
    def accuracy(job, seed):
        return accuracies.get(job.method.name, 0.5) - 0.2 * (job.params.get("gamma") == 1) + seed / subgraphs

    return made_up_input(accuracy, subgraphs, **options)


def verdicts_of(*arguments, **options):
    claims = claims_in(source_of(*arguments, **options))
    return {name: claims[name].verdict for name in CLAIMS}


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
    found = {name: claim.effect for name, claim in verdicts_of(AS_PUBLISHED | changes).items()}
    assert found == dict.fromkeys(CLAIMS, "holds") | verdicts


def test_an_effect_can_hold_where_its_published_number_is_not_reproduced():
    published = {"soft_ignn": 0.594, "ignn_plain": 0.389, "soft_eignn": 0.592, "eignn_plain": 0.425}
    for changes, answer in [
        ({}, "yes"),
        ({"ignn_plain": 0.5}, "partly"),
        ({"ignn_plain": 0.5, "eignn_plain": 0.5}, "no"),
    ]:
        source = source_of(published | changes, methods=list(published), experiments="table2,cv")
        claim = claims_in(source)["bilevel"].verdict
        assert (claim.reproduced, claim.effect) == (answer, "holds")
    assert "Soft EIGNN − EIGNN-plain on PPI-BP the paper has +0.167, and we get +0.092" in claim.on_published


def test_an_undecided_claim_says_what_is_ruled_out_and_what_would_decide_it():
    claim = claims_in(source_of({"soft_ignn": 0.525, "soft_eignn": 0.525}, subgraphs=40, experiments="cv"))["bilevel"]
    low, high = claim.families[0].pairs.loc[0, ["ci_low", "ci_high"]]
    assert claim.verdict.effect == "undecided"
    assert f"below −{-low:.3f} or above +{high:.3f}" in claim.verdict.on_effect
    _, (_, entries), _ = claim.parts()["tables/tests_bilevel"]().rows
    assert "subgraphs" in entries[-1].notes[0]


def test_what_was_not_run_or_has_not_finished_makes_nothing_hold():
    found = verdicts_of(AS_PUBLISHED, methods=["isnn", "ssnp"], experiments=["table2", "table5", "cv"])
    assert [claim.effect for claim in found.values()] == ["undecided", *["not run"] * 4, "undecided"]
    assert "leaves out 9 comparisons" in found["baselines"].on_effect
    source = source_of(AS_PUBLISHED, folds=4, experiments="cv")
    unfinished = without(source, lambda record: (record.method, record.seed) == ("soft_ignn", 3))
    assert [claims_in(one)["bilevel"].verdict.effect for one in (source, unfinished)] == ["holds", "undecided"]


def timed(seconds):
    return source_of({}, 30, seconds=seconds, experiments="table5")


def time_claim(source):
    return claims_in(source)["time"].verdict


def test_time_is_held_against_the_fastest_other_method():
    claim = time_claim(timed(lambda job: {"isnn": 13, "ssnp": 10}.get(job.method.name, 99)))
    assert claim.effect == "reversed" and "1.30 times as long as SSNP" in claim.on_effect


def test_too_few_timed_runs_decide_nothing(monkeypatch):
    monkeypatch.setattr("isnn.paper.experiments.table5.FEWEST_RUNS", 4)
    claim = time_claim(timed(lambda job: 1))
    assert claim.effect == "undecided" and "3 runs a method" in claim.on_effect


def test_times_on_different_hardware_are_neither_compared_nor_averaged():
    source = timed(lambda job: 50 if job.method.name == "isnn" else 1)
    apart = on_a_gpu(source, lambda record: record.method != "isnn")
    assert time_claim(apart).effect == "undecided" and "other hardware" in time_claim(apart).on_effect
    assert dict(experiment_in(apart, "table5").table().rows)["ISNN"][0].text == "3 timed on other hardware"
    mixed = experiment_in(on_a_gpu(source, lambda record: record.seed == 0), "table5")
    assert set(mixed.shown()["n"]) == {2}


def test_a_run_that_was_cut_short_says_so_and_is_not_held_against_the_published_figures():
    table2 = experiment_in(source_of({"isnn": 0.465}, 30, epochs=12, experiments="table2"), "table2")
    assert "cut short at 12 of the paper's 1,500 epochs" in " ".join(table2.table().footnotes)
    assert table2.made_claims[0].verdict.reproduced == "not comparable"


def test_only_the_audit_compares_a_method_that_uses_held_out_labels_and_it_changes_one_thing():
    experiments = Report(source_of({}, 30)).experiments
    for tested in (one for one in [*experiments, *claims_of(experiments)] if getattr(one, "designs", ())):
        assert all(family.is_complete for family in tested.families)
        leaks = pairs_of(tested.families).filter(like="uses_held_out_labels")
        assert leaks.any(axis=None) == (tested.name == "audit")
    audit = next(experiment for experiment in experiments if experiment.name == "audit")
    params = {row.method: row.records[0].params for row in audit.study.finished("audit").itertuples()}
    for family in audit.families:
        labels, edges = family.pairs.itertuples()
        assert params[labels.first_method] == params[labels.second_method]
        assert params[edges.first_method] | {"supernode_edges": "none"} == params[edges.second_method]


@pytest.mark.parametrize(
    ("accuracies", "options", "said", "unsaid"),
    [
        (
            {"isnn": 0.6, "glass": 0.65, "isnn_released": 0.75, "isnn_released_train_labels": 0.55},
            {},
            ["does not reproduce", "0.731, and 0.636", "micro-F1 of 0.60", "GLASS, has 0.65", "scores 0.75", "EM-USER"],
            "do not show a gain",
        ),
        ({"isnn": 0.73}, {}, ["we reproduce", "do not show a gain"], "does not reproduce"),
        ({"isnn": 0.465}, {"epochs": 12}, ["cut short"], "reproduce"),
        ({}, {"methods": "mlp"}, ["ISNN has no score", "has no result"], "reproduce"),
        ({}, {"preset": "demo"}, ["no figures for Communities"], "0.731"),
    ],
)
def test_the_first_screen_follows_the_records(tmp_path, monkeypatch, accuracies, options, said, unsaid):
    settings = {"table2": {"methods": ["mlp", "glass", "isnn"]}, "audit": {"shuffled_control": False}}
    source = source_of(accuracies, experiments="table2,audit", experiment_settings=settings, **options)
    page = pages_of(Report(source), tmp_path, monkeypatch)
    first_screen = page[page.index('id="summary"') : page.index("<nav")]
    assert [part for part in said if part not in first_screen] == [] and unsaid not in first_screen


def test_the_advice_counts_the_real_datasets_on_which_the_lead_is_significant():
    source = source_of({"auto": 0.7, "isnn_plus": 0.6}, preset="benchmark", tune=False, datasets="density,docred")
    expected = {"best": "Auto", "second": "ISNN+", "kind": "real", "methods": 11, "datasets": 1, "significant": 1}
    assert experiment_in(source, "benchmark").advice() == expected
