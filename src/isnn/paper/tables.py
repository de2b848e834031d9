"""The tables of tests, verdicts, datasets and settings, and runs.csv."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from isnn.paper.claims import Claim
from isnn.paper.comparisons import Comparison, Family
from isnn.paper.score_tables import data_notes, generated_notes
from isnn.paper.scores import METRICS, Scores, published
from isnn.render.table import Entry, Table
from isnn.render.text import listed, number, signed
from isnn.runs.record import Record
from isnn.study.methods import values_text
from isnn.study.tuning import Choice

# The paper's Table 1: nodes, edges, subgraphs and classes.
PUBLISHED_SIZES = {
    "ppi_bp": (17_080, 316_591, 1_591, 6),
    "hpo_metab": (14_587, 3_238_174, 2_400, 6),
    "hpo_neuro": (14_587, 3_238_174, 4_000, 10),
    "em_user": (57_333, 4_573_417, 324, 2),
}
_TEST_TITLES = {
    "baselines": "ISNN against its baselines",
    "bilevel": "bilevel against plain training",
    "label_aware": "label-aware Eₛ against Eₛ with no labels",
    "structural": "structural Eₛ against random Eₛ",
    "gamma": "an ordinary γ against the largest",
    "audit": "the audit",
    "plus": "ISNN+ against its rivals",
    "plus_ablation": "ISNN+ against itself with a part removed",
}
TEST_COLUMNS = (
    *("dataset", "first", "second", "first_gamma", "second_gamma", "cross_validated", "first_n", "second_n"),
    *("difference", "ci_low", "ci_high", "holm_p", "holm_p_at_margin", "published_difference"),
    *("holm_p_equivalence", "effect", "reproduced", "experiment"),
)
_RUN_KEYS = ("seed", "fold", "status", "uses_held_out_labels", "selected_epoch", "epochs_run", "seconds")
_RUN_SCORES = [(split, metric) for split in ("val", "test") for metric in ("micro_f1", "auroc")]
RUNS_HEADER = (
    *("experiment", "dataset", "method", "gamma", "shuffled", *_RUN_KEYS, *map("_".join, _RUN_SCORES)),
    *("commit", "params", "first_selectable_epoch"),
)


def report_tables(scores: Scores, families: Mapping[str, Sequence[Family]], claims: Sequence[Claim]) -> list[Table]:
    """Return the tables that draw on several experiments."""
    tests = [test_table(scores, name, _TEST_TITLES[name], tested) for name, tested in families.items()]
    return [_claims_table(scores, claims), _settings_table(scores), _not_run_table(scores), *tests]


def run_rows(scores: Scores) -> Iterator[list[object]]:
    for name, cells in scores.plan.cells.items():
        for cell, run in [(one, run) for one in cells for run in scores.source.runs_of(one)]:
            row = [
                name,
                cell.dataset,
                cell.method,
                cell.gamma,
                cell.shuffled,
                *(getattr(run, key, None) for key in _RUN_KEYS),
            ]
            if isinstance(run, Record):
                row += [run.metrics.get(split, {}).get(metric) for split, metric in _RUN_SCORES]
                row += [run.provenance.commit, json.dumps(run.params), run.first_selectable_epoch]
            yield row + [None] * (len(RUNS_HEADER) - len(row))


def _claims_table(scores: Scores, claims: Sequence[Claim]) -> Table:
    return Table(
        "claims",
        "The verdicts",
        "The first answer is judged on the paper's fixed split. Each claim says how the second is.",
        ("Claim", "Is the published number reproduced?", "Does the effect hold?"),
        [
            (one.text, [Entry(answer, link=f"#claim-{one.name}") for answer in (one.reproduced, one.effect)])
            for one in claims
        ],
        ("claim", "text", "reproduced", "effect", "on_published", "on_effect"),
        [[one.name, one.text, one.reproduced, one.effect, one.on_published, one.on_effect] for one in claims],
        data_notes(scores, scores.plan.main_datasets),
    )


def test_table(scores: Scores, name: str, title: str, families: Sequence[Family]) -> Table:
    rows: list[tuple[str, list[Entry]]] = []
    for family in (family for family in families if family.comparisons):
        rows += [(family.title, []), *((one.label, _test_entries(one)) for one in family.comparisons)]
    comparisons = [one for family in families for one in family.comparisons]
    datasets = list(dict.fromkeys(one.first.cell.dataset for one in comparisons))
    return Table(
        f"tests_{name}",
        f"Paired tests: {title}",
        f"Differences in test micro-F1 on {listed([scores.plan.datasets[one].label for one in datasets])}. Each "
        "interval is for one comparison. The p-values have Holm's correction within each group of rows. The first "
        f"tests for any difference, and the second that it is within ±{families[0].margin}.",
        ("Comparison", "Difference", "95% interval", "p", "p, equivalence", "Effect"),
        rows,
        TEST_COLUMNS,
        [test_csv_row(one) for one in comparisons],
        data_notes(scores, datasets),
    )


def _test_entries(one: Comparison) -> list[Entry]:
    paper = [] if one.published is None else [f"paper: {signed(one.published)}"]
    difference = Entry(signed(one.difference), paper, link=one.link)
    if one.test is None:
        return [difference, Entry("too few runs"), Entry(""), Entry(""), Entry(one.effect)]
    p_values = (Entry(p_text(p)) for p in (one.test.p_zero, one.test.p_equivalent))
    return [difference, Entry(" to ".join(map(signed, one.test.estimate.interval()))), *p_values, Entry(one.effect)]


def p_text(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def test_csv_row(one: Comparison) -> list[object]:
    first, second, test = one.first.cell, one.second.cell, one.test
    return [
        *(first.dataset, first.method, second.method, first.gamma, second.gamma, bool(one.first.records[0].folds)),
        *(len(one.first.records), len(one.second.records), one.difference, *(one.interval or (None, None))),
        *(test and test.p_zero, test and test.p_below_margin, one.published, test and test.p_equivalent),
        *(one.effect, one.reproduced, one.first.experiment),
    ]


def dataset_table(scores: Scores) -> Table:
    keys = ("nodes", "edges", "subgraphs", "classes")
    columns: dict[str, list[Entry]] = {}
    csv_rows: list[list[object]] = []
    for name, dataset in scores.plan.datasets.items():
        if dataset.is_auxiliary:
            continue
        summary, papers = scores.source.summaries.get(name), PUBLISHED_SIZES.get(dataset.paper_name or "", (None,) * 4)
        if summary is None:
            csv_rows.append([name, dataset.kind, *[None] * 8, *papers])
            continue
        ours, splits = (summary.nodes, summary.edges, summary.subgraphs, len(summary.classes)), summary.splits.values()
        sizes = [
            Entry(f"{own:,}", [f"paper: {paper:,}"] if paper not in (None, own) else [])
            for own, paper in zip(ours, papers, strict=True)
        ]
        columns[name] = [*sizes, Entry(summary.task), Entry(" / ".join(f"{count:,}" for count in splits))]
        csv_rows.append([name, dataset.kind, *ours, summary.task, *splits, *papers])
    labels = ("Nodes", "Edges", "Subgraphs", "Classes", "Task", "Train / validation / test")
    return Table(
        "table1",
        "Datasets",
        "Counted from the files, all of which we read. Edges are distinct undirected pairs, self-loops included.",
        ["Dataset", *(scores.plan.datasets[name].label for name in columns)],
        [(label, entries) for label, entries in zip(labels, zip(*columns.values(), strict=True), strict=False)],
        ("dataset", "kind", *keys, "task", "train", "val", "test", *(f"published_{key}" for key in keys)),
        csv_rows,
        generated_notes(scores, columns),
        paper_number=1,
    )


def _settings_table(scores: Scores) -> Table:
    """Show when each method can be selected and when it stops, and what tuning chose for it."""
    choices = {
        (base.dataset.name, base.method.name, base.cross_validated): scores.source.choices[key]
        for key, base in scores.full_tunings.items()
    }
    rows: list[tuple[str, list[Entry]]] = []
    csv_rows: list[list[object]] = []
    for dataset in scores.plan.main_datasets:
        results = scores.by_method(dataset, "table2", "table3", "rivals", "audit")
        rows += [(scores.plan.datasets[dataset].label, [])] if results else []
        for method, result in results.items():
            record = result.records[0]
            first, patience = record.first_selectable_epoch, record.params["patience"]
            last = min(record.epochs, record.params["max_epochs"] or record.epochs)
            tuned = [_choice_text(choices.get((dataset, method, folded))) for folded in (False, True)]
            epochs = Entry(f"{first} to {last:,}", [f"patience {patience}"] if patience else [], link=result.link)
            rows.append((scores.method_label(method), [epochs, *(Entry(text[0], text[1:]) for text in tuned)]))
            csv_rows.append([dataset, method, first, last, patience, *map("; ".join, tuned), json.dumps(record.params)])
    return Table(
        "settings",
        "The settings that ran",
        "A run is scored at the earliest of these epochs that has the best validation score. It stops after as many "
        "epochs without a better one as its patience. A variant with no choice of its own takes its base's, if any.",
        ("Method", "Epochs that can be selected", "Tuned on the fixed split", "Tuned in the folds"),
        rows,
        ("dataset", "method", "first_epoch", "last_epoch", "patience", "tuned_on_split", "tuned_in_folds", "params"),
        csv_rows,
    )


def _choice_text(choice: Choice | None) -> list[str]:
    if choice is None:
        return [""]
    if choice.folds:
        counts = Counter(values_text(fold.chosen) for fold in choice.folds).most_common()
        return [f"{values} in {count}" for values, count in counts]
    best, *others = sorted((one.mean for one in choice.candidates if one.mean is not None), reverse=True)
    lead = [f"best of {len(choice.candidates)}, by {number(best - others[0])}"] if others else []
    return [values_text(choice.chosen), *lead]


def _not_run_table(scores: Scores) -> Table:
    """Keep the published headline figures of the datasets that were not run, out of the other tables' way."""
    datasets = scores.plan.datasets_not_run
    methods = list(dict.fromkeys(method for table, _, method, _, _ in published() if table == "table2"))
    rows: list[tuple[str, list[Entry]]] = []
    csv_rows: list[list[object]] = []
    for table, metric in (("table2", "micro_f1"), ("table3", "auroc")) if datasets else ():
        rows.append((METRICS[metric], []))
        for method in methods:
            figures = {one.name: published()[table, one.name, method, None, metric] for one in datasets}
            rows.append((scores.method_label(method), [Entry(number(value)) for value, _ in figures.values()]))
            csv_rows += [[name, method, metric, *figure] for name, figure in figures.items()]
    return Table(
        "not_run",
        "Published figures for the other datasets",
        "These are from the paper's Tables 2 and 3. None of them was measured here.",
        ["Method", *(one.label for one in datasets)],
        rows,
        ("dataset", "method", "metric", "published", "published_plus_minus"),
        csv_rows,
    )
