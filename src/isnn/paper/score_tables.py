"""The tables of scores and times. A dataset that was not run is left out of a table, but keeps its rows in the CSV."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from isnn.io.console import counted
from isnn.paper.designs import AUDIT_CELLS, AUDIT_EDGES, BASELINES, ORDINARY_GAMMA
from isnn.paper.hardware import machine_of
from isnn.paper.scores import LEAK_MARK, METRICS, Result, Scores, cut_short_note, interval_text, published
from isnn.render.table import Entry, Table
from isnn.render.text import listed, number
from isnn.study.methods import parameter_text, values_text

BEST_NOTE = "The best mean is in bold unless it is tied. That is no test of significance."
LEAK_NOTE = (
    f"{LEAK_MARK} Builds its graph from validation and test labels. It is for the audit only, and is never ranked."
)
_GLASS_NOTE = "GLASS's features are another paper's: Wang and Zhang (ICLR 2022) pretrained them on the real HPO graph."
GENERATED_NOTE = "Generated data: these figures say nothing about real data."
_SEEDS = "Test scores, as the mean ± the sample standard deviation over seeds."
_FOLDS = "Test scores, as the mean ± the sample standard deviation over the folds, which all methods share."
_SEEDS_IN_FOLDS = "Test scores, as the mean ± the sample standard deviation over all seeds in all folds."
CSV_COLUMNS = (
    *("dataset", "method", "metric", "n", "mean", "sd", "published", "gamma", "ci_low", "ci_high"),
    *("published_plus_minus", "expected", "status", "solver_misses", "uses_held_out_labels", "shuffled"),
)
_AUDIT_PLACES = {
    method: (setting, edges)
    for setting, own in AUDIT_CELLS.items()
    for method, edges in zip(own, AUDIT_EDGES, strict=True)
}


class Layout(NamedTuple):
    title: str
    caption: str
    paper_number: int | None = None
    marks_best: bool = False
    note_on_paper: str | None = None


LAYOUTS = {
    "table2": Layout("Micro-F1", _SEEDS, 2, marks_best=True),
    "table3": Layout("AUROC", f"{_SEEDS} AUROC is macro one-vs-rest.", 3, marks_best=True),
    "table4": Layout("Supernode edges that use no label", _SEEDS, 4, note_on_paper="The paper heads ISNN-N as IGNN-N."),
    "table5": Layout(
        "Training time",
        "Seconds for exactly {epochs:,} epochs, validation included, with no early stop.",
        5,
        marks_best=True,
        note_on_paper="The published times are for 1,500 epochs on an NVIDIA A30 GPU.",
    ),
    "table6": Layout("SubGNN with random similarities", f"Micro-F1. {_SEEDS}", 6),
    "table7": Layout(
        "Label-aware supernode edges",
        _SEEDS,
        7,
        note_on_paper="The paper heads this table HPO-METAB, but its ISNN column equals its result on PPI-BP.",
    ),
    "table8": Layout("ISNN's sensitivity to γ", f"Micro-F1. {_SEEDS}", 8),
    "table9": Layout("ISNN's sensitivity to γ on a second dataset", f"Micro-F1. {_SEEDS}", 9),
    "figure4": Layout("The numbers of Figure 4", f"Micro-F1. {_SEEDS}"),
    "audit": Layout(
        "The audit: two settings, each with three Eₛ",
        f"{_SEEDS} Shuffled held-out labels can't be predicted, so an honest method has an AUROC of 0.5 on them.",
    ),
    "audit_scales": Layout("The released settings at other feature scales", _SEEDS),
    "rivals": Layout("Stronger rivals and ISNN+, on the fixed split", _SEEDS),
    "cv": Layout("Cross-validation", _FOLDS, marks_best=True),
    "cv_edges": Layout("The variants of Eₛ at the released γ, selecting late", _FOLDS),
    "cv_edges_again": Layout("The same, with more seeds in each fold", _SEEDS_IN_FOLDS),
    "graph_controls": Layout("ISNN without its graph, and plain models with a free table", _SEEDS_IN_FOLDS),
    "cv_gamma": Layout("An ordinary γ and a large one, cross-validated", f"Micro-F1. {_FOLDS}"),
    "plus_ablation": Layout("ISNN+ with a part removed", _FOLDS),
}


def layout_of(scores: Scores, name: str) -> Layout:
    """Return how an experiment's table is headed. That of a user's experiment follows from its settings."""
    experiment = scores.experiments[name]
    if name in LAYOUTS:
        return LAYOUTS[name]._replace(title=experiment.title or LAYOUTS[name].title)
    swept = listed([parameter_text(parameter) for parameter in experiment.sweep])
    title = experiment.title or (f"The sweep {name}, over {swept}" if swept else f"The experiment {name}")
    caption = _FOLDS if experiment.cross_validated else _SEEDS
    if experiment.metrics == ["seconds"]:
        caption = "Seconds for a run, as the mean ± the sample standard deviation."
    elif len(experiment.metrics) == 1:
        caption = f"{METRICS[experiment.metrics[0]]}. {caption}"
    return Layout(title, caption)


def score_table(scores: Scores, name: str) -> Table:
    layout = layout_of(scores, name)
    audits = name in ("audit", "audit_scales")
    results = [
        one for own in zip(*(scores.of(name, metric) for metric in scores.metrics(name)), strict=True) for one in own
    ]
    # Micro-F1 on shuffled labels follows the class sizes, so only the AUROC of the control is shown.
    shown = [one for one in results if one.cell.jobs and not (one.cell.shuffled and one.metric == "micro_f1")]
    datasets = list(dict.fromkeys(one.cell.dataset for one in shown))
    # Datasets go across, as in the paper. With several metrics, those go across instead.
    by_dataset = (
        len({(one.metric, one.cell.shuffled) for one in shown}) == 1 and not scores.experiments[name].extra_rows
    )
    places: dict[tuple[str, object, str], dict[str, Result]] = {}
    for one in shown:
        dataset = scores.plan.datasets[one.cell.dataset].label
        group, label = _row_labels(scores, one, audits)
        group = ", ".join(filter(None, [dataset if datasets[1:] and not by_dataset else "", group]))
        metric = METRICS[one.metric] + (", labels shuffled" if one.cell.shuffled else "")
        places.setdefault((group, one.cell.method, label), {})[dataset if by_dataset else metric] = one
    columns = list(dict.fromkeys(column for own in places.values() for column in own))
    with_published = any(one.published is not None for one in shown) and not audits
    rows: list[tuple[str, list[Entry]]] = []
    for group in dict.fromkeys(group for group, _, _ in places):
        rows += [(group, [])] if group else []
        for (own_group, _, label), own in places.items():
            if own_group == group:
                cells = [
                    _entries(own.get(column), shown if layout.marks_best else [], with_published, len(columns) > 1)
                    for column in columns
                ]
                rows.append((label, [entry for entries in cells for entry in entries]))
    if len(columns) == 1:
        # A single column is spread over three, less any that would be empty.
        filled = [0, *(place for place in (1, 2) if any(entries and entries[place].text for _, entries in rows))]
        columns = [(METRICS[shown[0].metric], "95% interval", "Published")[place] for place in filled]
        rows = [(label, [entries[place] for place in filled] if entries else []) for label, entries in rows]
    where = f" On {scores.plan.datasets[datasets[0]].label}." if len(datasets) == 1 else ""
    extra = ("setting", "supernode_edges", "feature_scale") if audits else ()
    # Every table has a column for γ.
    swept = [parameter for parameter in scores.experiments[name].sweep if parameter not in ("gamma", *extra)]
    return Table(
        name,
        layout.title,
        layout.caption.format(epochs=scores.epochs_of(name)) + where + _run_counts(shown),
        ["Eₛ" if audits else "Setting" if scores.experiments[name].sweep else "Method", *columns],
        rows,
        (*CSV_COLUMNS, *extra, *swept),
        [
            [*csv_row(result), *(_audit_columns(result) if audits else ()), *map(result.cell.swept.get, swept)]
            for result in results
        ],
        _footnotes(scores, layout, shown, with_published),
        layout.paper_number,
    )


def _row_labels(scores: Scores, result: Result, audits: bool) -> tuple[str, str]:
    """Return the heading of a result's group of rows, and the label of its own row."""
    cell = result.cell
    if audits and cell.method in _AUDIT_PLACES:
        setting, edges = _AUDIT_PLACES[cell.method]
        mark = f" {LEAK_MARK}" if result.uses_held_out_labels else ""
        if list(cell.swept) == ["feature_scale"]:
            return f"Feature scale {cell.swept['feature_scale']:g}", edges.capitalize() + mark
        return ", ".join(filter(None, [f"Settings {setting}", values_text(cell.swept)])), edges.capitalize() + mark
    if cell.swept and not scores.experiments[result.experiment].sweep:
        return "", f"{scores.method_label(cell.method)}, {values_text(cell.swept)}"
    if cell.swept:
        return scores.method_label(cell.method), values_text(cell.swept)
    return "", scores.method_label(cell.method)


def _entries(result: Result | None, rivals: Sequence[Result], with_published: bool, stacked: bool) -> list[Entry]:
    """Return a result's score, interval and published figure: in one cell, or side by side where there is room."""
    if result is None:
        return [Entry("")]
    paper = "" if result.published is None else number(result.published, result.metric)
    paper += f" ({number(result.published_error, result.metric)})" if result.published_error else ""
    text, notes = result.status, []
    if result.records:
        text = " ± ".join(number(value, result.metric) for value in (result.mean, result.sd) if value is not None)
        notes += [f"n = {len(result.records)}, {result.status}"] if result.lost else []
        notes += [f"solver missed its tolerance in {result.solver_misses}"] if result.solver_misses else []
    best, interval = is_best(result, rivals), interval_text(result)
    if stacked:
        below = [f"95%: {interval}" if interval else "", f"paper: {paper}" if paper and with_published else ""]
        return [Entry(text, [*filter(None, below), *notes], best, result.link)]
    return [Entry(text, notes, best, result.link), Entry(interval), Entry(paper if with_published else "")]


def is_best(result: Result, results: Sequence[Result]) -> bool:
    """A result is marked only if it prints better than every rival. One that uses held-out labels is no rival."""
    place = (result.cell.dataset, result.metric)
    rivals = [
        one
        for one in results
        if (one.cell.dataset, one.metric) == place and one.records and not one.uses_held_out_labels
    ]
    if result not in rivals or len(rivals) < 2:
        return False
    return all(result.lead_over(rival) > 0 for rival in rivals if rival is not result)


def _run_counts(results: Sequence[Result]) -> str:
    counts = sorted({one.cell.seeds for one in results})
    return f" Runs in a cell: {' or '.join(map(str, counts))}." if counts else ""


def _footnotes(scores: Scores, layout: Layout, shown: Sequence[Result], with_published: bool) -> list[str]:
    notes = data_notes(scores, (one.cell.dataset for one in shown))
    if layout.marks_best and any(is_best(one, shown) for one in shown):
        notes.append(BEST_NOTE)
    if with_published and any(one.published_error for one in shown):
        spread = "the paper's ±" if shown[0].metric == "seconds" else "its standard error"
        notes.append(f"A published figure has {spread} in brackets.")
    if shown and scores.config.tune and (untuned := scores.experiments[shown[0].experiment].untuned):
        names = listed([scores.method_label(name) for name in untuned])
        notes.append(f"The settings of {names} are fixed here, with no tuning.")
    notes += [layout.note_on_paper] if layout.note_on_paper and with_published else []
    if layout.paper_number == 2:
        notes += _notes_on_table2(scores, shown)
    if layout.paper_number in (4, 7):
        notes += _note_on_equal_rows(shown)
    notes += [LEAK_NOTE] if any(one.uses_held_out_labels for one in shown) else []
    return notes + _hardware_notes(scores, [result for result in shown if result.metric == "seconds"])


def _notes_on_table2(scores: Scores, shown: Sequence[Result]) -> list[str]:
    notes = []
    if count := len(scores.plan.datasets_not_run):
        notes.append(f"The paper has {counted(count, 'more column')}, not run here, which the report's appendix gives.")
    with_figure = (result for result in shown if result.published and result.interval and not scores.is_cut_short)
    above = [result for result in with_figure if (result.published or 0) < (result.interval or (0, 0))[0]]
    if above:
        names = listed(list(dict.fromkeys(scores.method_label(result.cell.method) for result in above)))
        gaps = [result.mean - (result.published or 0) for result in above]
        span = " to ".join(dict.fromkeys(number(gap) for gap in (min(gaps), max(gaps))))
        notes.append(f"We score well above the published figure with {names}, by {span}, which narrows every lead.")
    return notes


def _note_on_equal_rows(shown: Sequence[Result]) -> list[str]:
    """Explain why variants of Eₛ have the very same scores, if their γ is that small."""
    finished = [result for result in shown if result.records and result.metric == "micro_f1"]
    distinct = {(result.cell.dataset, *result.values) for result in finished}
    gamma = max((record.params.get("gamma", 1) for result in finished for record in result.records), default=1)
    if len(distinct) == len(finished) or gamma >= ORDINARY_GAMMA:
        return []
    return [
        f"Rows are equal as these runs have γ = {gamma:g}. Eₛ acts only through the penalty that γ weights, so here "
        "it changes next to no prediction."
    ]


def _hardware_notes(scores: Scores, times: Sequence[Result]) -> list[str]:
    """Name the hardware of a table's times. All of one dataset's are from the same."""
    datasets_on: dict[str, list[str]] = {}
    for result in times:
        for record in result.records:
            datasets_on.setdefault(machine_of(record), []).append(scores.plan.datasets[result.cell.dataset].label)
    if len(datasets_on) == 1:
        return [f"Timed on {machine}." for machine in datasets_on]
    notes = [f"{listed(list(dict.fromkeys(names)))}: timed on {machine}." for machine, names in datasets_on.items()]
    return [*notes, "So times can't be compared between those datasets."] if notes else []


def csv_row(result: Result) -> list[object]:
    cell, mean = result.cell, result.mean if result.records else None
    return [
        *(cell.dataset, cell.method, result.metric, len(result.records), mean, result.sd, result.published, cell.gamma),
        *(result.interval or (None, None)),
        *(result.published_error, cell.seeds, result.status, result.solver_misses, result.uses_held_out_labels),
        cell.shuffled,
    ]


def _audit_columns(result: Result) -> list[object]:
    scale = result.records[0].params["feature_scale"] if result.records else result.cell.swept.get("feature_scale")
    return [*_AUDIT_PLACES.get(result.cell.method, (None, None)), scale]


def floor_table(scores: Scores) -> Table:
    rows: list[tuple[str, list[Entry]]] = []
    csv_rows = []
    for metric in (metric for metric in scores.metrics("floor") if metric != "seconds"):
        results = [result for result in scores.of("floor", metric) if result.cell.jobs]
        rows += [(METRICS[metric], [])] if results else []
        table = "table2" if metric == "micro_f1" else "table3"
        for result in results:
            dataset = scores.plan.datasets[result.cell.dataset]
            figures = {name: published()[table, str(dataset.paper_name), name, None, metric][0] for name in BASELINES}
            lowest, highest = min(figures.values()), max(figures.values())
            isnn = published()[table, str(dataset.paper_name), "isnn", None, metric][0]
            notes = [f"95%: {interval_text(result)}"] if result.interval else []
            if result.cell.method in figures:
                notes.append(f"paper: {number(figures[result.cell.method])}")
            ours = Entry(number(result.mean) if result.records else result.status, notes, link=result.link)
            label = f"{scores.method_label(result.cell.method)} on {dataset.label}"
            rows.append((label, [ours, Entry(f"{number(lowest)}–{number(highest)}"), Entry(number(isnn))]))
            features = "glass" if dataset.has_glass_features else None
            csv_rows.append([dataset.paper_name, *csv_row(result)[1:], lowest, highest, isnn, features])
    has_glass_features = any(row[-1] for row in csv_rows)
    return Table(
        "floor",
        "A floor that needs no graph",
        "Test scores on the real subgraphs and labels, beside published figures. Settings are chosen on validation.",
        ["Method", "Ours", "Published baselines", "Published ISNN"],
        rows,
        (*CSV_COLUMNS, "published_lowest_baseline", "published_highest_baseline", "published_isnn", "features"),
        csv_rows,
        [_GLASS_NOTE] if has_glass_features else [],
    )


def generated_notes(scores: Scores, datasets: Iterable[str]) -> list[str]:
    return [GENERATED_NOTE] if any(scores.plan.datasets[name].kind == "generated" for name in datasets) else []


def data_notes(scores: Scores, datasets: Iterable[str]) -> list[str]:
    """Return what any table or figure of scores on those datasets must say about them."""
    notes = generated_notes(scores, datasets)
    return [*notes, cut_short_note(scores)] if scores.is_cut_short else notes
