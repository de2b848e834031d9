"""The tables and figures that belong to no one experiment: the settings, and what went on in the runs."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from isnn.paper.claims import Parts
from isnn.paper.experiment import Experiment
from isnn.paper.figures import figure_of, line_panels
from isnn.paper.protocol import epochs_of, patience_of
from isnn.paper.rule_graph import rule_graph
from isnn.paper.studies import Studies
from isnn.paper.study import Study, median_curves
from isnn.paper.tables import entry, table_of
from isnn.paper.verdict_tables import claims_of, verdict_parts
from isnn.render.chart import MOST_CLASSES, MOST_CURVES, Heatmap, Panels, Scatter
from isnn.render.table import Table
from isnn.render.text import number
from isnn.runs.record import Record
from isnn.study.job import Job
from isnn.study.methods import values_text
from isnn.study.tuning import Choice

FIGURES = ("learning", "convergence", "confusion", "embeddings", "rules")
# The methods whose confusions are drawn. Where one was not run, the next of the tables takes its place.
_CONFUSED = ("isnn", "isnn_plus")
_CONVERGENCE = {"residual": "Residual ‖Z − f(Z)‖", "step_size": "Step ‖z(t+1) − z(t)‖"}


def report_parts(studies: Studies, experiments: Sequence[Experiment]) -> Parts:
    """Return all that draws on several experiments, of what the plan has runs for."""
    if not any(experiment.is_about_paper for experiment in experiments):
        return {}

    def shown_in(part: str) -> list[str]:
        compared = [experiment.name for experiment in experiments if experiment.compares_methods]
        return compared + [experiment.name for experiment in experiments if part in experiment.in_appendix]

    def jobs_in(part: str) -> list[Job]:
        plans = {name: studies.of(name).plan for name in shown_in(part)}
        cells = ((plan, cell) for name, plan in plans.items() for cell in plan.cells.get(name, ()))
        return [plan.scored_jobs[cell.jobs[0]] for plan, cell in cells if cell.jobs]

    parts = verdict_parts(studies, claims_of(experiments)) | {"figures/rules": rule_graph}
    for experiment in experiments:
        parts |= experiment.joint_parts()
    if jobs_in("settings"):
        parts["tables/settings"] = lambda: settings_table(studies, studies.finished(*shown_in("settings")))
    if jobs_in("learning"):
        parts["figures/learning"] = lambda: learning_figure(studies.by_method(*shown_in("learning")))
        parts["figures/confusion"] = lambda: confusion_figure(studies, studies.by_method(*shown_in("confusion")))
    if any("inner_steps" in job.params for job in jobs_in("convergence")):
        parts["figures/convergence"] = lambda: convergence_figure(studies.finished(*shown_in("convergence")))
    if any(job.method.pretrains for job in jobs_in("embeddings")):
        parts["figures/embeddings"] = lambda: embeddings_figure(studies, studies.by_method(*shown_in("embeddings")))
    return parts


def settings_table(studies: Studies, scores: pd.DataFrame) -> Table:
    """Show when each method can be selected and when it stops, and what tuning chose for it."""
    shown, csv = [], []
    for row in scores.drop_duplicates(["archive", "dataset", "method", "cross_validated"]).itertuples():
        source, record = studies.named(row.archive).source, row.records[0]
        first, last, patience = record.first_selectable_epoch, epochs_of(record), patience_of(record) or None
        epochs = entry(f"{first} to {last:,}", f"patience {patience}" if patience else "", link=row.link)
        if row.is_fitted_once:
            epochs = entry("fitted once", link=row.link)
        tuning = source.plan.scored_jobs[row.jobs[0]].tuning
        tuned = _choice_lines(source.choices.get(tuning.key) if tuning else None)

        split = "in cross-validation" if row.cross_validated else "on the fixed split"
        group = ", ".join(filter(None, [row.dataset_label, split, row.archive and f"archive {row.archive}"]))
        shown.append([group, row.method_label, epochs, entry(*tuned)])
        place = [row.dataset, row.method, row.archive, row.cross_validated]
        csv.append([*place, first, last, patience, "; ".join(tuned), json.dumps(record.params)])
    headings = ["group", "Method", "Epochs that can be selected", "Tuned"]
    columns = ["dataset", "method", "archive", "cross_validated", "first_epoch", "last_epoch", "patience", "tuned"]
    return table_of(
        "The settings that ran",
        "A run is scored at the earliest of these epochs that has the best validation score. Its patience is the "
        "number of epochs with no better score after which it stops. "
        "A variant takes the choices of the method that it varies. "
        "A few subgraphs can decide a choice on the fixed split, so the folds may choose otherwise.",
        pd.DataFrame(shown, columns=headings).set_index("group"),
        pd.DataFrame(csv, columns=[*columns, "params"], dtype=object),
    )


def _choice_lines(choice: Choice | None) -> list[str]:
    if choice is None:
        return [""]
    if choice.folds:
        counts = Counter(values_text(fold.chosen) for fold in choice.folds)
        return [f"{values} in {count}" for values, count in counts.most_common()]
    best, *others = sorted((one.mean for one in choice.candidates if one.mean is not None), reverse=True)
    lead = [f"best of {len(choice.candidates)}, by {number(best - others[0])}"] if others else []
    return [values_text(choice.chosen), *lead]


def learning_figure(scores: pd.DataFrame) -> Panels:
    scores = scores.assign(panel=scores.groupby("dataset").cumcount() // MOST_CURVES)
    caption = "The median over seeds, for as long as more than half of them are still running."
    return _curves_figure("Learning curves", caption, scores, {"val_micro_f1": "Validation micro-F1"}, log_y=False)


def convergence_figure(scores: pd.DataFrame) -> Panels:
    labels = [row.label + (", timed" if row.records[0].timed else "") for row in scores.itertuples()]
    scores = scores.assign(label=labels, panel=0).drop_duplicates(["dataset", "label"])
    caption = (
        "Medians over seeds. Theorem 3.8 has the steps in z = (x, Z) shrink on average, for projected gradient "
        "descent. These runs use Adam, as the released code does, so they illustrate it and don't test it. "
        "The step of Z is estimated from a sample of its rows."
    )
    scores = scores.loc[[_CONVERGENCE.keys() <= records[0].curves.keys() for records in scores["records"]]]
    return _curves_figure("The fixed-point residual and the step size", caption, scores, _CONVERGENCE, log_y=True)


def _curves_figure(title: str, caption: str, scores: pd.DataFrame, axes: Mapping[str, str], log_y: bool) -> Panels:
    points = median_curves(scores, list(axes)).sort_values(["dataset_number", "panel", "curve"], kind="stable")
    style = {"log_x": True, "log_y": log_y, "has_markers": False}
    panels = []
    for (_, _, curve), own in points.groupby(["dataset", "panel", "curve"], sort=False):
        panels += line_panels(own, "dataset_title", ("epoch", "Epoch"), ("median", axes[curve]), **style)
    csv = points[["dataset_title", "label", "curve", "epoch", "median"]]
    return figure_of(title, caption, panels, csv.rename(columns={"dataset_title": "dataset", "label": "method"}))


def confusion(records: Sequence[Record]) -> np.ndarray:
    """Of the test subgraphs with the row's class, return the share that was given the column's. Runs are pooled."""
    tests = [record.test for record in records if record.test]
    labels = np.concatenate([test.labels.array for test in tests])
    counts = labels.T.astype(float) @ np.concatenate([test.decisions for test in tests])
    return counts / np.where(labels.any(axis=0), labels.sum(axis=0), np.nan)[:, None]


def confusion_figure(studies: Studies, scores: pd.DataFrame) -> Panels:
    scores = scores.assign(is_other=~scores["method"].isin(_CONFUSED)).sort_values(["dataset_number", "is_other"])
    panels, csv = [], []
    for row in scores.groupby("dataset").head(len(_CONFUSED)).itertuples():
        classes = _largest_classes(studies.named(row.archive), row.dataset)
        names = list(classes.values())
        shares = pd.DataFrame(100 * confusion(row.records)[np.ix_(list(classes), list(classes))], names, names)
        panels.append(Heatmap(shares, f"{row.method_label}\n{row.dataset_title}", 0, 100, "Predicted", "True class"))
        csv += [(row.dataset, row.method, names[a], names[b], share) for (a, b), share in np.ndenumerate(shares)]
    caption = (
        "Of the test subgraphs with the row's class, the percentage given the column's, over all seeds. With many "
        "classes, the largest are shown."
    )
    columns = ["dataset", "method", "true_class", "predicted_class", "percent"]
    return figure_of("Confusion matrices", caption, panels, pd.DataFrame(csv, columns=columns), height=3.4)


def embeddings_figure(studies: Studies, scores: pd.DataFrame) -> Panels:
    mapped = scores.loc[[records[0].map is not None for records in scores["records"]]]
    panels, frames = [], []
    for row in mapped.groupby("dataset").head(2).itertuples():
        found = row.records[0].map
        for stage, plane in {"before": found.before.array, "after": found.after.array}.items():
            points = pd.DataFrame({"dataset": row.dataset, "method": row.method, "stage": stage, "x": plane[:, 0]})
            points = points.assign(
                y=plane[:, 1], class_number=found.first_class.array, trained_on=found.trained_on.array
            )
            frames.append(points)
            labels = points["class_number"].map(_largest_classes(studies.named(row.archive), row.dataset))
            points = points.assign(label=labels, is_faint=points["trained_on"]).sort_values("class_number")
            panels.append(Scatter(points, f"{row.method_label}, {stage} Eₛ\n{row.dataset_title}"))
    caption = (
        "The first two principal components of the first seed's pooled embeddings, at the end of pretraining and "
        "at the selected epoch. Training subgraphs are faint, and held-out ones solid. “After” has also had more "
        "epochs, so not all of the change is due to Eₛ."
    )
    csv = pd.concat(frames) if frames else pd.DataFrame(columns=["dataset", "method"])
    return figure_of("Subgraph embeddings before and after Eₛ", caption, panels, csv, height=3.4)


def _largest_classes(study: Study, dataset: str) -> dict[int, str]:
    summary = study.source.summaries[dataset]
    largest = pd.Series(summary.class_sizes).nlargest(MOST_CLASSES).sort_index()
    return {column: summary.classes[column] for column in largest.index}
