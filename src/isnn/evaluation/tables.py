"""The tables and the figure of an evaluation's page. It shows the first rows of a long table, whose CSV has all."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from isnn.evaluation.claims import CLAIMS_METRIC, Effect
from isnn.evaluation.findings import Findings
from isnn.evaluation.markers.showing import marker_table
from isnn.evaluation.options import BASELINE, SELECTED
from isnn.evaluation.scores import Measured, measured
from isnn.render.chart import Dot, DotPlot, dot_plot
from isnn.render.table import Entry, Table
from isnn.render.text import listed, number, signed
from isnn.runs.scoring import LABEL_SEPARATOR
from isnn.stats.calibration import calibration_error, reliability
from isnn.stats.metrics import METRIC_NAMES, METRICS

_LARGEST_MATRIX = 12
_CLASSES_SHOWN = 20
_ROWS_SHOWN = 8


def all_tables(findings: Findings) -> dict[str, Table]:
    """Each table says what it was measured on, as it may be taken into a paper by itself."""
    makers = [_scores, _graph, _overlap, _classes, _confusion, _mistakes, _calibration, _suspects]
    if findings.folding.dataset.covariates is not None:
        makers.append(_covariates)
    tables = {table.name: table for table in (make(findings) for make in makers)}
    for name, table in tables.items():
        measured_on = _claims_measured_on(findings) if name in ("graph", "covariates") else findings.measured_on
        tables[name] = replace(table, footnotes=[f"Measured on {measured_on}."])
    return tables | {"models": _models(findings), "markers": marker_table(findings.markers, findings.folding.dataset)}


def _claims_measured_on(findings: Findings) -> str:
    evidence = findings.claims.evidence
    if evidence.all():
        return findings.measured_on
    return f"the {evidence.sum():,} subgraphs of the given test split that have no relative in training"


def headline(findings: Findings) -> DotPlot:
    scores = {_label(findings, name): findings.scores[name][findings.metric] for name in _ranked(findings)}
    dots = [Dot(label, number(score.value), score.value, (score.low, score.high)) for label, score in scores.items()]
    measured_on = f"Measured on {findings.measured_on}."
    caption = f"{measured_on} Each line is a 95% interval, and higher is better."
    plot = dot_plot(
        "headline", "The scores", caption, measured_on, [(_capital(findings.name_of(findings.metric)), dots)]
    )
    rows = [[label, findings.metric, *score, findings.measured_on] for label, score in scores.items()]
    return replace(plot, csv_header=["method", "metric", "mean", "ci_low", "ci_high", "on"], csv_rows=rows)


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]


def _label(findings: Findings, method: str) -> str:
    if method == BASELINE:
        return "Majority class"
    if method == SELECTED:
        return "Best method, chosen on the other folds (to report)"
    return f"{method} (to report)" if method == _ranked(findings)[0] else method


def _ranked(findings: Findings) -> list[str]:
    """The score to report comes first. It is the recommended method's own, unless choosing that method changed it."""
    scores = findings.scores
    best = findings.recommended.candidate.name
    first = best if scores[SELECTED] == scores[best] else SELECTED
    others = [name for name in (*findings.methods, BASELINE) if name != first]
    return [first, *sorted(others, key=lambda name: -scores[name][findings.metric].value)]


def _entry(score: Measured | None, best: bool = False) -> Entry:
    if score is None:
        return Entry("undefined")
    interval = [f"{number(score.low)}–{number(score.high)}"] if score.low < score.high else []
    return Entry(number(score.value), interval, best)


def _share(value: float | None, otherwise: str) -> Entry:
    return Entry(otherwise if value is None else number(value))


def _scores(findings: Findings) -> Table:
    scores = findings.scores
    names = _ranked(findings)
    metrics = sorted(METRICS, key=lambda metric: metric != findings.metric)
    rows = []
    for name in names:
        entries = [_entry(scores[name].get(metric), (name, metric) == (names[0], metrics[0])) for metric in metrics]
        rows.append((_label(findings, name), entries))
    return Table(
        "scores",
        "Scores",
        "The score to report is in bold, and each has its 95% interval. Micro-F1 counts every subgraph alike: with one "
        "label each, it is the share that are classified rightly. Macro-F1 counts every class alike. AUROC and average "
        "precision say how well the probabilities put a class's subgraphs ahead of the others. All are 1 at best. The "
        "majority class is what always giving the commonest class would score.",
        ["Method", *(_capital(findings.name_of(metric)) for metric in metrics)],
        rows,
        ["method", "metric", "mean", "ci_low", "ci_high", "on", "to_report"],
        [
            [
                *(name, metric, *own.get(metric, [None] * 3), findings.measured_on),
                "true" if (name, metric) == (SELECTED, findings.metric) else "false",
            ]
            for name, own in scores.items()
            for metric in METRICS
        ],
    )


def _graph(findings: Findings) -> Table:
    effect = findings.claims.graph_effect
    return _comparison(
        findings,
        effect,
        "graph",
        "What the graph adds",
        f"{effect.method if effect else 'No method'} was trained again on a shuffled graph, in which the nodes have "
        "swapped places at random. The subgraphs keep their members, so any loss is what the real edges were worth.",
        {"real": "The real graph", "shuffled": "The shuffled graph"},
    )


def _covariates(findings: Findings) -> Table:
    covariates = findings.folding.dataset.covariates
    names = listed([] if covariates is None else covariates.names)
    return _comparison(
        findings,
        findings.claims.effect_beyond_covariates,
        "covariates",
        "What the members and their edges add to the covariates",
        f"The method was trained again on {names} and each subgraph's size, with no members and no edges.",
        {"all": "Subgraphs and covariates", "covariates": "The covariates and sizes alone"},
    )


def _comparison(
    findings: Findings, effect: Effect | None, name: str, title: str, caption: str, sides: dict[str, str]
) -> Table:
    """`sides` has the CSV file's word and the page's words, first for the real data and then for the control."""
    rows = []
    values = []
    if effect:
        low, high = effect.gain.interval()
        scores = (effect.real, effect.control)
        rows = [(label, [_entry(score)]) for label, score in zip(sides.values(), scores, strict=True)]
        rows.append(("The difference", [Entry(signed(effect.gain.value), [f"{signed(low)} to {signed(high)}"])]))
        named = zip((*sides, "difference"), (*scores, (effect.gain.value, low, high)), strict=True)
        values = [[side, CLAIMS_METRIC, *score, _claims_measured_on(findings)] for side, score in named]
    columns = ["Trained on", METRIC_NAMES[CLAIMS_METRIC]]
    return Table(name, title, caption, columns, rows, [name, "metric", "mean", "ci_low", "ci_high", "on"], values)


def _models(findings: Findings) -> Table:
    """Show the models that the recommended method combines or, if it has none, those of the first that has."""
    stacks = [outcome for outcome in (findings.recommended, *findings.contestants) if outcome.records[0].models]
    records = stacks[0].records if stacks else ()
    runs = defaultdict(list)
    for record in records:
        for model in record.models:
            runs[model.name, model.sees].append((model.weight, model.micro_f1, model.loss_explained))
    means = []
    for key, values in runs.items():
        # A model that a fold did not fit had no weight there, and has no score there.
        divisors = [len(records), len(values), len(values)]
        means.append(((np.sum(values, axis=0) / divisors).tolist(), *key))
    means.sort(reverse=True)
    return Table(
        "models",
        f"What {stacks[0].candidate.name if stacks else 'a method'} goes by",
        "It combines several models, each of which sees only some things about a subgraph. The weight says how much "
        "each counts. The last two columns score each model alone, on training subgraphs that it had not seen. Loss "
        "explained is 0% for a guess, and 100% for a model that is always sure and right.",
        ["What the model sees", "Weight", "Micro-F1", "Loss explained"],
        [
            (_capital(sees), [Entry(f"{weight:.0%}"), Entry(number(f1)), Entry(f"{max(explained, 0):.0%}")])
            for (weight, f1, explained), _, sees in means
        ],
        ["model", "sees", "weight", "micro_f1", "loss_explained"],
        [[name, sees, *values] for values, name, sees in means],
    )


def _overlap(findings: Findings) -> Table:
    related = findings.recommended.folding.has_relative_in_training
    parts = {"With a relative in training": related, "With none": ~related} if 0 < related.mean() < 1 else {}
    rows = []
    values = []
    for name, marked in parts.items():
        score = measured(findings.predictions[SELECTED].only(marked), findings.metric)
        baseline = findings.predictions[BASELINE].only(marked).score(findings.metric)
        rows.append((name, [Entry(f"{marked.sum():,}"), _entry(score), _share(baseline, "undefined")]))
        values.append([name, int(marked.sum()), findings.metric, *(score or [None] * 3), baseline])
    return Table(
        "overlap",
        "Tested subgraphs with and without relatives",
        "Two subgraphs are relatives if they share more members than chance explains. This is the "
        f"{findings.name_of(findings.metric)} of the tested subgraphs that have a relative in training, and of those "
        "that have none. For new subgraphs that are unlike yours, go by the second.",
        ["Tested subgraphs", "Count", "The score to report", "Majority class"],
        rows,
        ["overlap", "subgraphs", "metric", "mean", "ci_low", "ci_high", "majority"],
        values,
    )


def _classes(findings: Findings) -> Table:
    shown = findings.classes
    caption = "Precision is the share of a class's predictions that are right. Recall is the share of it that is found."
    if len(shown) > _CLASSES_SHOWN:
        tested = [result for result in shown if result.size]
        shown = sorted(tested, key=lambda result: (result.recall, -result.size))[:_CLASSES_SHOWN]
        caption += f" These are the {len(shown)} with the least recall. The CSV file has all {len(findings.classes):,}."
    rows = []
    for result in shown:
        shares = [_share(result.precision, "never predicted"), _share(result.recall, "not tested")]
        rows.append((result.name, [Entry(f"{result.size:,}"), *shares]))
    return Table(
        "classes",
        "Each class",
        caption,
        ["Class", "Count", "Precision", "Recall"],
        rows,
        ["class", "count", "predicted", "right", "precision", "recall", "f1", "average_precision"],
        findings.classes,
    )


def _mistake_note(findings: Findings) -> str:
    if findings.folding.dataset.multilabel:
        return " A mistake is a label that was missed while another class was wrongly predicted."
    return ""


def _confusion(findings: Findings) -> Table:
    """A large matrix is only a CSV file."""
    classes = findings.folding.dataset.classes
    counts = findings.confusion.tolist()
    rows = [
        (f"{place}. {name}", [Entry(f"{count:,}") for count in row])
        for place, (name, row) in enumerate(zip(classes, counts, strict=True), 1)
        if len(classes) <= _LARGEST_MATRIX
    ]
    return Table(
        "confusion",
        "Confusion matrix",
        "Each row has the subgraphs of one label. Each column counts those that were given the class of its number."
        + _mistake_note(findings),
        ["Label", *(str(place + 1) for place in range(len(classes)))],
        rows,
        ["label", *classes],
        [[name, *row] for name, row in zip(classes, counts, strict=True)],
    )


def _mistakes(findings: Findings) -> Table:
    """The page shows this in place of a large matrix."""
    classes = findings.folding.dataset.classes
    counts = findings.confusion - np.diag(findings.confusion.diagonal())
    made = np.flatnonzero(counts)
    largest = made[np.argsort(-counts.ravel()[made], kind="stable")]
    mistakes = [
        (classes[label], classes[called], int(counts[label, called]))
        for label, called in zip(*np.divmod(largest, len(counts)), strict=True)
    ]
    shown = mistakes[:_ROWS_SHOWN] if len(classes) > _LARGEST_MATRIX else []
    return Table(
        "mistakes",
        "The commonest mistakes",
        "The CSV file has all of them." + _mistake_note(findings),
        ["Label", "Predicted", "Count"],
        [(label, [Entry(called), Entry(f"{count:,}")]) for label, called, count in shown],
        ["label", "predicted", "count"],
        mistakes,
    )


def _calibration(findings: Findings) -> Table:
    own = findings.recommended.predictions
    multilabel = findings.folding.dataset.multilabel
    if len(findings.classes) == 2 and not multilabel:
        # The predicted class is nearly always the common one, and says little of the rare one's probability.
        rare = int(own.precision_classes.argmax())
        binned = f"the probability of “{findings.classes[rare].name}”"
        bins = reliability(own.labels[:, [rare]], own.probabilities[:, [rare]], multilabel=True)
    else:
        binned = "the probability of every class" if multilabel else "the probability of the likeliest class"
        bins = reliability(own.labels, own.probabilities, multilabel)
    return Table(
        "calibration",
        "Can a probability be taken at its word?",
        f"The predictions are sorted into ranges by {binned}. Of those with a probability of 0.8, about 0.8 should "
        f"come true, so the last two columns should agree. Their mean gap is {calibration_error(bins):.3f}.",
        ["Probability", "Count", "Mean probability", "Share that came true"],
        [
            (
                f"{part.low:.1f} to {part.high:.1f}",
                [Entry(f"{part.size:,}"), Entry(number(part.stated)), Entry(number(part.observed))],
            )
            for part in bins
        ],
        ["from", "to", "count", "stated", "observed"],
        bins,
    )


def _suspects(findings: Findings) -> Table:
    suspects = findings.suspects
    rows = []
    for suspect in suspects[:_ROWS_SHOWN]:
        texts = [", ".join(suspect.labels), ", ".join(suspect.predicted) or "no class", f"{suspect.doubt:.2f}"]
        rows.append((suspect.subgraph, list(map(Entry, texts))))
    return Table(
        "mislabelled",
        "Labels to check",
        "A model that had not seen these subgraphs gave them another class, and was so sure that it is otherwise right "
        "19 times in 20. Check their labels, though the mistake may still be the model's. Doubt is the probability of "
        f"the model's class less that of the label. The CSV file has all {len(suspects):,}.",
        ["Subgraph", "Label", "Predicted", "Doubt"],
        rows,
        ["subgraph", "label", "predicted", "doubt"],
        [
            [name, LABEL_SEPARATOR.join(labels), LABEL_SEPARATOR.join(predicted), round(doubt, 6)]
            for name, labels, predicted, doubt in suspects
        ],
    )
