"""The tables of scores and times, from the bundle of records."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from isnn.report.labels import LEAK_MARK, METRICS, interval_text, machine_name, method_label, number
from isnn.report.results import Bundle, Result, cell_records, results_of
from isnn.report.table import Entry, Table

LEAK_NOTE = f"{LEAK_MARK} Builds its graph from validation and test labels. For the audit only, and never ranked."
GENERATED_NOTE = "Generated data: these figures say nothing about real data."
_SCORES = "Test scores: the mean ± the sample standard deviation over seeds."
_FOLDS = "Test scores: the mean ± the sample standard deviation over {folds} stratified folds that all methods share."
_RESULT_COLUMNS = (
    *("dataset", "method", "metric", "n", "mean", "sd", "published", "gamma", "ci_low", "ci_high"),
    *("published_plus_minus", "expected", "status", "solver_misses", "uses_held_out_labels", "shuffled"),
)
# The paper's Table 1: nodes, edges, subgraphs and classes.
PUBLISHED_SIZES = {
    "ppi_bp": (17_080, 316_591, 1_591, 6),
    "hpo_metab": (14_587, 3_238_174, 2_400, 6),
    "hpo_neuro": (14_587, 3_238_174, 4_000, 10),
    "em_user": (57_333, 4_573_417, 324, 2),
}


class Layout(NamedTuple):
    title: str
    caption: str
    methods_across: bool = False
    ranked: bool = True
    note_on_paper: str | None = None


LAYOUTS = {
    "table2": Layout("Table 2: Micro-F1", _SCORES),
    "table3": Layout("Table 3: AUROC", f"{_SCORES} Macro one-vs-rest."),
    "table4": Layout(
        "Table 4: Supernode edges that use no label",
        _SCORES,
        methods_across=True,
        note_on_paper="The paper heads ISNN-N as IGNN-N, and has no ISNN-empty.",
    ),
    "table5": Layout(
        "Table 5: Training time",
        "Seconds for exactly {epochs:,} epochs, validation included, with no early stop.",
        note_on_paper="The published times are for 1,500 epochs on an NVIDIA A30 GPU.",
    ),
    "table6": Layout("Table 6: SubGNN with random similarities", f"Micro-F1. {_SCORES}"),
    "table7": Layout(
        "Table 7: Label-aware supernode edges",
        _SCORES,
        methods_across=True,
        note_on_paper="The paper heads this table HPO-METAB, but its ISNN column equals its result on PPI-BP.",
    ),
    "table8": Layout("Table 8: ISNN's sensitivity to γ", f"Micro-F1. {_SCORES}"),
    "table9": Layout("Table 9: ISNN's sensitivity to γ, on a second dataset", f"Micro-F1. {_SCORES}"),
    "figure4": Layout("Figure 4, as numbers", f"Micro-F1. {_SCORES}", ranked=False),
    "audit": Layout(
        "The audit: ISNN as described, and as released",
        f"{_SCORES} With held-out labels shuffled, nothing can predict them, and chance is an AUROC of 0.5.",
        methods_across=True,
        ranked=False,
    ),
    "rivals": Layout("Stronger rivals and ISNN+, on the standard split", _SCORES),
    "cv": Layout("Cross-validation", f"{_FOLDS} Each is tested once, with the next one for validation."),
    "plus_ablation": Layout("What ISNN+ adds", _FOLDS),
}


def dataset_table(bundle: Bundle) -> Table:
    keys = ("nodes", "edges", "subgraphs", "classes")
    rows, csv_rows = [], []
    for name, dataset in bundle["datasets"].items():
        summary = dataset.get("summary")
        ours = [len(summary[key]) if key == "classes" else summary[key] for key in keys] if summary else [None] * 4
        published = PUBLISHED_SIZES[name] if dataset["kind"] == "paper" else (None,) * 4
        splits = [summary["splits"][split] if summary else None for split in ("train", "val", "test")]
        entries = [
            Entry(
                "not run" if value is None else f"{value:,}",
                published=f"{paper:,}" if paper else None,
                absent=value is None,
            )
            for value, paper in zip(ours, published, strict=True)
        ]
        details = (summary["task"], " / ".join(f"{count:,}" for count in splits)) if summary else ("", "")
        rows.append((dataset["label"], [*entries, *map(Entry, details)]))
        csv_rows.append([name, dataset["kind"], *ours, details[0], *splits, *published])
    return Table(
        "table1",
        "Table 1: Datasets",
        "Counted from the files. Edges are distinct undirected pairs, self-loops included.",
        "Dataset",
        ("Nodes", "Edges", "Subgraphs", "Classes", "Task", "Train / val / test"),
        rows,
        ("dataset", "kind", *keys, "task", "train", "val", "test", *(f"published_{key}" for key in keys)),
        csv_rows,
        data_notes(bundle, list(bundle["datasets"])),
    )


def result_table(bundle: Bundle, name: str) -> Table:
    layout, results = LAYOUTS[name], results_of(bundle, name)
    metrics = list(dict.fromkeys(result.metric for result in results))
    several_methods = len({result.method for result in results}) > 1

    # A contender is what is compared, and a contest is what it is compared on.
    def contender(result: Result) -> tuple[object, str]:
        parts = [method_label(bundle, result.method)] if several_methods or result.gamma is None else []
        parts += [f"γ = {result.gamma:g}"] if result.gamma is not None else []
        parts += ["labels shuffled"] if result.shuffled else []
        return (result.method, result.gamma, result.shuffled), ", ".join(parts)

    def contest(result: Result) -> tuple[object, str]:
        return result.dataset, bundle["datasets"][result.dataset]["label"]

    down, across = (contest, contender) if layout.methods_across else (contender, contest)
    columns = list(dict.fromkeys(map(across, results)))
    rows: list[tuple[str, list[Entry]]] = []
    for metric in metrics:
        own = [result for result in results if result.metric == metric]
        entries = {(down(one), across(one)): _entry(one, _rank(one, own) if layout.ranked else None) for one in own}
        rows += [(METRICS[metric], [])] if metrics[1:] else []
        rows += [(row[1], [entries[row, column] for column in columns]) for row in dict.fromkeys(map(down, own))]
    notes = data_notes(bundle, [result.dataset for result in results])
    notes += [LEAK_NOTE] if any(result.uses_held_out_labels for result in results) else []
    notes += [layout.note_on_paper] if layout.note_on_paper and any(r.published for r in results) else []
    notes += _timing_notes(bundle, name) if "seconds" in metrics else []
    return Table(
        name,
        layout.title,
        layout.caption.format(**bundle["config"]),
        "Dataset" if layout.methods_across else "Method" if several_methods else "Setting",
        [label for _, label in columns],
        rows,
        _RESULT_COLUMNS,
        [_csv_row(result) for result in results],
        notes,
    )


def _rank(result: Result, results: Sequence[Result]) -> int | None:
    """Results that print the same share a rank. One with no rival has none."""

    def shown(one: Result) -> float:
        return float(number(one.mean, one.metric)) * (-1 if one.metric == "seconds" else 1)

    rivals = [one for one in results if one.dataset == result.dataset and one.values and not one.uses_held_out_labels]
    if result not in rivals or len(rivals) < 2:
        return None
    return 1 + len({shown(one) for one in rivals if shown(one) > shown(result)})


def _entry(result: Result, rank: int | None) -> Entry:
    published = number(result.published, result.metric, result.published_plus_minus) or None
    if not result.values:
        return Entry(result.status, published=published, absent=True)
    notes = [f"n = {len(result.values)}" + (f", {result.status}" if result.lost else "")]
    if result.interval:
        notes.append(f"95%: {interval_text(result)}")
    if result.solver_misses:
        notes.append(f"solver missed its tolerance in {result.solver_misses}")
    return Entry(number(result.mean, result.metric, result.sd), notes, published, rank)


def _csv_row(result: Result) -> list[object]:
    low, high = result.interval or (None, None)
    derived = {"n": len(result.values), "ci_low": low, "ci_high": high}
    return [derived[column] if column in derived else getattr(result, column) for column in _RESULT_COLUMNS]


def data_notes(bundle: Bundle, datasets: Iterable[str]) -> list[str]:
    return [GENERATED_NOTE] if any(bundle["datasets"][name]["kind"] == "generated" for name in datasets) else []


def _timing_notes(bundle: Bundle, name: str) -> list[str]:
    cells = bundle["experiments"][name]["cells"]
    origins = [
        record["provenance"] for cell in cells for record in cell_records(bundle, cell) if "provenance" in record
    ]
    if not origins:
        return []
    peak = max(origin["peak_memory_bytes"] for origin in origins)
    return [f"Timed on {'; '.join(sorted(set(map(machine_name, origins))))}. Peak memory: {peak / 1e9:.2f} GB."]
