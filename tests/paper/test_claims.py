"""The verdicts follow their stated rules, and the first screen says only what the records show."""

import pytest
from helpers import ROOT, read_csv
from report_helpers import (
    changed,
    claims_in,
    experiment_in,
    first_screen,
    judgement_in,
    made_up_input,
    on_a_gpu,
    pages_of,
    verdicts_in,
    without,
)

from isnn.paper.pairs import pairs_of
from isnn.paper.report import Report
from isnn.paper.verdict_tables import claims_of
from isnn.stats.verdicts import verdict_on_gain, verdict_on_no_gain

AS_CLAIMED = {"isnn": 0.8, "soft_ignn": 0.6, "soft_eignn": 0.6}
OF_THE_TABLES = ["baselines", "auroc", "bilevel", "label_aware", "structural", "similarities", "gamma", "time"]
DEFAULT_EXPERIMENTS = [*(f"table{number}" for number in range(2, 10)), "figure4", "audit"]
PAPERS_DATASETS = ["ppi_bp", "hpo_metab", "hpo_neuro", "em_user"]


def source_of(accuracies, subgraphs=2000, **options):
    def accuracy(job, seed):
        return accuracies.get(job.method.name, 0.5) - 0.2 * (job.params.get("gamma") == 1) + seed / subgraphs

    return made_up_input(accuracy, subgraphs, **options)


@pytest.mark.parametrize(
    ("outcomes", "on_gain", "on_no_gain"),
    [
        (["ahead", "ahead"], "supported", "contradicted"),
        (["ahead", "can't tell"], "can't tell", "contradicted"),
        (["ahead", "no gain"], "mixed", "mixed"),
        (["ahead", "behind"], "mixed", "mixed"),
        (["no gain", "can't tell"], "not supported", "can't tell"),
        (["no gain", "behind"], "contradicted", "supported"),
        ([], "can't tell", "can't tell"),
    ],
)
def test_a_verdict_follows_from_its_comparisons(outcomes, on_gain, on_no_gain):
    assert (verdict_on_gain(outcomes), verdict_on_no_gain(outcomes)) == (on_gain, on_no_gain)


def with_the_papers_numbers(experiments):
    """Return runs that have the paper's figures, with no noise to hide behind. The other runs are missing."""
    figures = {}
    for row in read_csv(ROOT / "src/isnn/paper/published.csv"):
        figures.setdefault((row["dataset"], row["method"], row["gamma"] and float(row["gamma"]), row["metric"]), row)

    def figure(job, metric):
        keys = ((job.dataset.name, job.method.name, gamma, metric) for gamma in (job.varied.get("gamma", ""),))
        return next((float(figures[key]["value"]) for key in keys if key in figures), None)

    options = {"preset": "paper", "experiments": experiments, "seconds": lambda job: figure(job, "seconds") or 1}
    source = made_up_input(lambda job, seed: 0.5 if job.timed else figure(job, "micro_f1"), 1000, **options)
    jobs = {record.key: source.plan.jobs[key] for key, records in source.runs.items() for record in records}

    def with_auroc(record):
        test = record.metrics.get("test", {}) | {"auroc": figure(jobs[record.key], "auroc")}
        return {"metrics": {"test": test}} if record.metrics else {}

    return without(changed(source, with_auroc), lambda record: record.status != "ok")


@pytest.mark.parametrize("experiments", [DEFAULT_EXPERIMENTS, ["cv"]])
def test_the_papers_own_numbers_speak_against_none_of_its_claims(experiments):
    claims = claims_in(with_the_papers_numbers(experiments))
    verdicts = {(name, one.dataset): one.verdict for name in OF_THE_TABLES for one in claims[name].judgements}
    assert set(verdicts.values()) <= {"supported", "can't tell"}
    # On HPO-NEURO the paper's lead is only 0.006.
    assert {verdicts[claim, dataset] for claim in ("baselines", "bilevel") for dataset in PAPERS_DATASETS[:2]} == {
        "supported"
    }
    assert verdicts["bilevel", "hpo_neuro"] == verdicts["label_aware", "hpo_metab"] == "supported"
    if experiments == DEFAULT_EXPERIMENTS:
        assert verdicts["baselines", "hpo_neuro"] == verdicts["time", "em_user"] == "supported"
        pairs = claims["label_aware"].deciding["hpo_metab"].pairs
        assert list(pairs["published_difference"]) == pytest.approx([0.060, 0.051, 0.048, 0.057])
        assert "glass" not in set(claims["auroc"].deciding["em_user"].pairs["second_method"])


def test_the_default_command_decides_its_claims_on_every_dataset_and_names_the_other_targets(tmp_path, monkeypatch):
    accuracies = AS_CLAIMED | {"isnn_released": 0.9}
    report = Report(source_of(accuracies, 500, preset="paper", experiments=DEFAULT_EXPERIMENTS))
    page = pages_of(report, tmp_path, monkeypatch)
    report.tables["claims"].write(tmp_path)
    rows = [row for row in read_csv(tmp_path / "claims.csv") if row["whose"] == "paper"]

    assert len({(row["claim"], row["dataset"]) for row in rows}) == len(rows) == 5 * 4 + 2 + 1 + 3
    assert {row["claim"] for row in rows} == set(OF_THE_TABLES) and {row["verdict"] for row in rows} == {"supported"}
    assert all(row["evidence"].count(". ") == 0 and any(map(str.isdigit, row["evidence"])) for row in rows)
    for target in ("reach", "pbgd", "growth", "graph_controls", "reach_steps"):
        assert f"needs the target <code>{target}</code>" in page
    for label in ("PPI-BP", "HPO-METAB", "HPO-NEURO", "EM-USER"):
        assert f"On {label}, ISNN's published score is" in first_screen(page)


@pytest.mark.parametrize(
    ("changes", "verdicts"),
    [
        ({"glass": 0.9}, {"baselines": "mixed", "auroc": "mixed"}),
        ({"eignn_plain": 0.7, "ignn_plain": 0.6}, {"bilevel": "contradicted"}),
        # These gains are significant, but below the least gain.
        ({"eignn_plain": 0.595, "ignn_plain": 0.595}, {"bilevel": "not supported"}),
        ({"isnn_position": 0.6}, {"structural": "mixed"}),
    ],
)
def test_one_clear_counterexample_changes_its_claim_and_no_other(changes, verdicts):
    found = verdicts_in(source_of(AS_CLAIMED | changes, experiments=DEFAULT_EXPERIMENTS[:-1]))
    assert {name: found[name, "ppi_bp"] for name in OF_THE_TABLES} == dict.fromkeys(
        OF_THE_TABLES, "supported"
    ) | verdicts


@pytest.mark.parametrize(
    ("on_split", "in_folds", "verdict", "start"),
    [
        (0.02, 0.1, "supported", "In cross-validation"),
        (0.1, 0.02, "supported", "On the fixed split"),
        (0.1, 0.1, "supported", "In cross-validation"),
        (0.1, -0.1, "mixed", "In cross-validation"),
    ],
)
def test_cross_validation_sharpens_a_verdict(on_split, in_folds, verdict, start):
    """A gain of 0.02 here comes with so much noise that it decides nothing."""

    def accuracy(job, seed):
        gain = in_folds if job.cross_validated else on_split
        return 0.5 + (gain + 0.1 * (gain == 0.02) * (seed - 1)) * job.method.name.startswith("soft")

    methods = ["soft_ignn", "ignn_plain", "soft_eignn", "eignn_plain"]
    judgement = judgement_in(made_up_input(accuracy, 1000, methods=methods, experiments="table2,cv"), "bilevel")
    assert judgement.verdict == verdict and judgement.evidence.startswith(start)
    assert ("“On the fixed split” give “supported”" in judgement.evidence) == (verdict == "mixed")


def test_a_claim_can_be_supported_where_its_published_numbers_are_not_reproduced():
    accuracies = {"soft_ignn": 0.594, "ignn_plain": 0.5, "soft_eignn": 0.592, "eignn_plain": 0.3}
    report = Report(source_of(accuracies, methods=list(accuracies), experiments="table2"))
    answers = {label: entries[-1].text for label, entries in report.tables["table2"].rows}
    assert answers["IGNN-plain"] == "no, 0.112 higher" and answers["EIGNN-plain"] == "no, 0.124 lower"
    assert answers["Soft IGNN"].startswith("yes")
    leads = [entries[0].notes[1] for _, entries in report.tables["tests_bilevel"].rows if entries]
    assert leads == ["paper: +0.205, and ours is smaller", "paper: +0.167, and ours is larger"]
    assert [entry.text for _, entries in report.tables["claims"].rows for entry in entries] == ["supported"]


def test_a_claim_that_is_open_says_what_is_ruled_out_and_what_would_decide_it():
    claim = claims_in(source_of({"soft_ignn": 0.525, "soft_eignn": 0.525}, subgraphs=40, experiments="cv"))["bilevel"]
    low, high = claim.families[0].pairs.loc[0, ["ci_low", "ci_high"]]
    (judgement,) = claim.judgements
    assert judgement.verdict == "can't tell" and f"−{-low:.3f} to +{high:.3f}" in judgement.evidence
    _, (_, entries), _ = claim.parts()["tables/tests_bilevel"]().rows
    assert "subgraphs" in entries[-1].notes[0]


def test_what_was_not_run_or_has_not_finished_supports_nothing():
    source = source_of(AS_CLAIMED, methods=["isnn", "ssnp"], experiments=["table2", "table5"])
    assert verdicts_in(source) == {("baselines", "ppi_bp"): "can't tell", ("time", "ppi_bp"): "can't tell"}
    assert "9 more comparisons not run" in judgement_in(source, "baselines").evidence
    source = source_of(AS_CLAIMED, folds=4, experiments="cv")
    unfinished = without(source, lambda record: (record.method, record.seed) == ("soft_ignn", 3))
    assert [judgement_in(one, "bilevel").verdict for one in (source, unfinished)] == ["supported", "can't tell"]


def test_two_methods_that_share_one_fold_are_compared_on_that_fold():
    source = made_up_input(lambda job, seed: 0.3 + 0.2 * seed + 0.1 * (job.method.name == "isnn"), experiments="cv")
    source = without(source, lambda record: record.method == "glass" and record.seed > 0)
    (pair,) = claims_in(source)["baselines"].families[0].pairs.query("second_method == 'glass'").itertuples()
    assert (pair.first_mean, pair.second_mean, pair.difference) == pytest.approx((0.4, 0.3, 0.1))


def timed(seconds):
    return source_of({}, 30, seconds=lambda job: seconds.get(job.method.name, 99), experiments="table5")


@pytest.mark.parametrize(
    ("seconds", "verdicts", "said"),
    [
        ({"isnn": 12, "eignn_plain": 1}, ["supported", "contradicted"], "0.12 times as long as SSNP, 0.12 times"),
        ({"isnn": 13, "ssnp": 10}, ["mixed", "supported"], "1.30 times as long as SSNP,"),
        ({"isnn": 12.5, "ssnp": 10}, ["can't tell", "supported"], "SSNP (the 95% interval includes the limit of 1.25)"),
    ],
)
def test_time_is_judged_against_each_rival_apart_and_our_closed_form_is_our_own_question(seconds, verdicts, said):
    judgements = [judgement_in(timed(seconds), claim) for claim in ("time", "closed_form")]
    assert [(one.whose, one.verdict) for one in judgements] == [("paper", verdicts[0]), ("ours", verdicts[1])]
    assert said in judgements[0].evidence


def test_one_timed_run_decides_nothing():
    judgement = judgement_in(without(timed({"isnn": 1}), lambda record: record.seed > 0), "time")
    assert judgement.verdict == "can't tell" and "too few runs" in judgement.evidence


def test_times_on_different_hardware_are_neither_compared_nor_averaged():
    source = timed({"isnn": 500})
    apart = on_a_gpu(source, lambda record: record.method != "isnn")
    judgement = judgement_in(apart, "time")
    assert judgement.verdict == "can't tell" and "different hardware" in judgement.evidence
    assert dict(experiment_in(apart, "table5").table().rows)["ISNN"][0].text == "3 timed on other hardware"
    mixed = experiment_in(on_a_gpu(source, lambda record: record.seed == 0), "table5")
    assert set(mixed.shown()["n"]) == {2}


def test_a_run_that_was_cut_short_says_so_and_is_not_held_against_the_published_figures():
    table = experiment_in(source_of({"isnn": 0.465}, 30, epochs=12, experiments="table2"), "table2").table()
    assert "cut short at 12 of the paper's 1,500 epochs" in " ".join(table.footnotes)
    assert "Reproduced?" not in table.columns


def test_only_the_audit_compares_a_method_that_uses_held_out_labels_and_it_changes_one_thing():
    experiments = Report(source_of({}, 30)).experiments
    for tested in (one for one in [*experiments, *claims_of(experiments)] if one.families):
        assert not any(family.lacking for family in tested.families)
        leaks = pairs_of(tested.families).filter(like="uses_held_out_labels")
        assert leaks.any(axis=None) == (tested.name in ("audit", "audit_scales", "held_out_labels"))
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
            ["is not reproduced", "below the published 0.731", "GLASS, has 0.65", "add +0.200", "enough to explain"],
            "has not measured what",
        ),
        ({"isnn": 0.73}, {}, ["score is reproduced", "add +0.000", "EM-USER"], "enough to explain"),
        ({"isnn": 0.465}, {"epochs": 12}, ["can't be compared with the published"], "reproduced"),
        ({}, {"methods": "mlp"}, ["ISNN has no score", "has not measured what"], "reproduced"),
        ({}, {"preset": "demo"}, ["no figures for this dataset"], "0.731"),
    ],
)
def test_the_first_screen_follows_the_records(tmp_path, monkeypatch, accuracies, options, said, unsaid):
    settings = {"table2": {"methods": ["mlp", "glass", "isnn"]}, "audit": {"shuffled_control": False}}
    source = source_of(accuracies, experiments="table2,audit", experiment_settings=settings, **options)
    text = first_screen(pages_of(Report(source), tmp_path, monkeypatch))
    assert [part for part in said if part not in text] == [] and unsaid not in text


def test_the_advice_says_whose_the_first_method_is_how_clear_its_lead_and_what_it_costs(tmp_path, monkeypatch):
    options = {"preset": "benchmark", "experiments": "benchmark", "tune": False, "datasets": "density,docred"}
    source = source_of({"auto": 0.7, "wlks": 0.6}, seconds=lambda job: 1 + 9 * (job.method.name == "auto"), **options)
    text = first_screen(pages_of(Report(source), tmp_path, monkeypatch))
    assert "Auto, this project's own method, ranks first of 11 on 1 real dataset" in text
    assert "from +0.100 to +0.100, and it is significantly ahead of all on 1 of them" in text
    assert "takes 20.0 s for one fold of DocRED and Density together, where WLKS" in text
    assert "which ranks second, takes 2.0 s" in text


def test_a_users_method_gets_its_paired_tests_in_the_papers_report(tmp_path, monkeypatch):
    mine = {"mine": {"file": str(ROOT / "docs/examples/smoothed.py")}}
    report = Report(source_of({"mine": 0.7, "isnn": 0.8}, experiments="table2,table3,cv", method_settings=mine))
    page = pages_of(report, tmp_path, monkeypatch)
    assert "mine is clearly ahead of 10 of the 11 others in Table 2, and clearly behind 1" in first_screen(page)
    for name, metric in {"table2": "micro_f1", "table3": "auroc", "cv": "micro_f1"}.items():
        report.tables[f"tests_added_{name}"].write(tmp_path)
        (row,) = (row for row in read_csv(tmp_path / f"tests_added_{name}.csv") if row["second"] == "isnn")
        assert (row["first"], row["metric"], row["outcome"]) == ("mine", metric, "behind")
        assert f'id="tests_added_{name}"' in page
