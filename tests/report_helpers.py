"""Made-up records, whose right answers are known."""

import html
import re

import numpy as np
from helpers import plan_of

from isnn.paper.report import Report
from isnn.paper.verdict_tables import claims_of
from isnn.runs.record import AbsentRun, PackedArray, Predictions, Record
from isnn.stats.metrics import auroc
from isnn.study.config import merged
from isnn.study.datasets import DatasetSummary
from isnn.study.report_input import ReportInput

ORIGIN = {
    **{"commit": None, "finished": "2026-01-01T00:00:00+00:00", "versions": {}, "device": "cpu", "threads": 1},
    **{"peak_memory_bytes": 10**9, "peak_gpu_memory_bytes": None, "dataset_sha256": "0" * 64},
    **{"features_sha256": None, "features": None, "hardware": {"system": "", "cpu": "a CPU", "gpu": None, "cores": 1}},
}
SOLVED = {"method": "isnn_solved"}
SMALL = {
    **{"preset": "ppi_bp", "experiments": "all", "seeds": 3, "folds": 3},
    "experiment_settings": {
        "reach": {
            "fixed_datasets": [f"reach_{task}_{hops}" for task in ("feature", "subgraph") for hops in (2, 4, 8, 16)],
            "methods": ["eignn_plain", "feature_propagation", "label_propagation"],
            "extra_rows": [{"method": "isnn"}, {"method": "isnn", "params": {"gamma": 1}}],
            "grid": {},
        },
        "reach_steps": {"grid": {}, "extra_rows": [{"method": "isnn", "params": {"inner_steps": 20}}, SOLVED]},
        "cv_edges_again": {"seeds_per_fold": 2},
    },
}


def made_up_record(identity, job, accuracy, subgraphs, seconds):
    """The first subgraphs are classified rightly, and the rest are taken for the next class."""
    values = identity.model_dump() | {"seconds": seconds, "provenance": ORIGIN, "selected_val_micro_f1": accuracy}
    if accuracy is None:
        return Record(**values, status="diverged")
    classes, right = np.arange(subgraphs) % 3, round(accuracy * subgraphs)
    labels = np.eye(3, dtype=bool)[classes]
    probabilities = np.eye(3, dtype=np.float32)[(classes + (np.arange(subgraphs) >= right)) % 3]
    scores = {"micro_f1": right / subgraphs, "auroc": auroc(labels, probabilities)}
    curves = dict.fromkeys(["val_micro_f1", "residual", "step_size", "stationarity"], [identity.seed + 1] * 3)
    diagnostics = {"solver_misses": {"max": job.method.name == "ignn_plain"}}
    if job.params.get("trace"):
        gradients = 1 + job.params["inner_steps"] * (job.params["inner_loop"] == "gradient")
        diagnostics |= {"gradients": {"mean": gradients}, "stationarity": {"mean": 1}}
    return Record(
        **values,
        status="ok",
        metrics={"val": scores, "test": scores},
        diagnostics=diagnostics,
        seconds_per_epoch=seconds,
        test=Predictions(labels=PackedArray.of(labels), probabilities=PackedArray.of(probabilities), multilabel=False),
        curves={"epoch": [1, 2, 3 + identity.seed]} | curves,
        uses_held_out_labels=job.method.uses_held_out_labels,
        **dict.fromkeys(["selected_epoch", "first_selectable_epoch", "epochs_run"], 1),
    )


def made_up_input(accuracy, subgraphs=100, seconds=lambda job: 1, classes=("a", "b", "c"), **overrides):
    """`accuracy` is a function of a job and a seed."""
    plan = plan_of(**merged(SMALL, overrides))
    summary = DatasetSummary(
        **{"nodes": 10, "edges": 20, "self_loops": 0, "weighted": False, "subgraphs": 3 * subgraphs, "unlabelled": 0},
        **{"task": "multiclass", "classes": classes, "class_sizes": [subgraphs] * 3, "subgraph_size": {}},
        **{"splits": dict.fromkeys(["train", "val", "test"], subgraphs), "features": None, "sha256": "0" * 64},
    )
    runs = {
        key: [
            made_up_record(job.identity(seed, summary, job.params), job, accuracy(job, seed), subgraphs, seconds(job))
            for seed in job.seeds
        ]
        for key, job in plan.jobs.items()
    }
    return ReportInput(plan=plan, summaries=dict.fromkeys(plan.run_datasets, summary), runs=runs, choices={})


def changed(source, changes):
    """Return the same input, with the changes to each record that a function of it gives."""
    runs = {key: [record.replace(**changes(record)) for record in records] for key, records in source.runs.items()}
    return source.replace(runs=runs)


def on_a_gpu(source, is_moved):
    """Return the same input, but for some of its runs having had a GPU."""
    origin = ORIGIN | {"device": "cuda", "hardware": ORIGIN["hardware"] | {"gpu": "an A30"}}
    return changed(source, lambda record: {"provenance": origin} if is_moved(record) else {})


def with_features(source, sha256):
    """`sha256` is a function of a record."""
    return changed(source, lambda record: {"provenance": ORIGIN | {"features_sha256": sha256(record)}})


def without(source, is_missing):
    """Return the same input, but for some of its runs having no record."""
    runs = {
        key: [AbsentRun(status="missing", seed=record.seed) if is_missing(record) else record for record in records]
        for key, records in source.runs.items()
    }
    return source.replace(runs=runs)


def claims_in(*sources):
    return {claim.name: claim for claim in claims_of(Report(*sources).experiments)}


def verdicts_in(*sources):
    """Return each verdict by its claim and its dataset."""
    judgements = (one for claim in claims_in(*sources).values() for one in claim.judgements)
    return {(one.claim, one.dataset): one.verdict for one in judgements}


def judgement_in(source, claim):
    (judgement,) = claims_in(source)[claim].judgements
    return judgement


def experiment_in(source, name):
    return next(experiment for experiment in Report(source).experiments if experiment.name == name)


def pages_of(report, folder, monkeypatch):
    """Write the two pages without drawing anything, and return the text of the report's."""
    monkeypatch.setattr("isnn.paper.page._pictures", lambda chart, folder: [""])
    report.write_pages(folder)
    return " ".join((folder / "report.html").read_text().split())


def first_screen(page):
    text = re.sub(r"<[^>]*>", "", page[page.index('<div id="summary"') : page.index("<nav")])
    return " ".join(html.unescape(text).split())
