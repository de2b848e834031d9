"""An evaluation's answers in plain sentences, for the top of its page and for the terminal, and for a program."""

from typing import Any

from isnn.evaluation.caveats import Answer, caveats, limits_of_size, relatives_warning
from isnn.evaluation.claims import CLAIMS_METRIC, Claims, Effect
from isnn.evaluation.findings import Findings
from isnn.evaluation.folds import Folding
from isnn.evaluation.markers.showing import marker_answer
from isnn.evaluation.options import BASELINE
from isnn.evaluation.scores import Measured, baseline_name, counted_classes, measured, quoted
from isnn.io.console import counted
from isnn.render.text import number, signed
from isnn.stats.metrics import METRIC_NAMES

_LOW_RECALL = 0.5


def answers(findings: Findings, command: list[str]) -> list[Answer]:
    folding = findings.folding
    further = [
        *_relatives_in_training(findings),
        *_drift(findings),
        *_left_out_of_folds(findings.recommended.folding),
        *caveats(folding.dataset, folding.inseparable, command),
        *(note for outcome in findings.contestants for note in limits_of_size(folding.dataset, outcome.records[0])),
    ]
    return [
        _verdict(findings),
        _score(findings),
        *(answer for answer in further if answer.warns),
        marker_answer(findings.markers, folding.dataset),
        _graph(findings.claims),
        *_beyond_covariates(findings.claims),
        _classes(findings),
        _model(findings),
        *(answer for answer in further if not answer.warns),
    ]


def for_programs(findings: Findings, told: list[Answer]) -> dict[str, Any]:
    """Return what answer.json holds."""
    dataset = findings.folding.dataset
    claims = findings.claims
    unrelated = findings.unrelated
    return {
        "predictable": claims.predictable,
        "graph_helps": claims.graph_helps,
        "adds_to_covariates": claims.adds_to_covariates,
        "score": {
            "metric": findings.metric,
            **_with_interval(findings.score),
            "on": findings.measured_on,
            "classes": counted_classes(dataset, findings.metric) or None,
            "majority": findings.scores[BASELINE][findings.metric].value,
        },
        "score_without_relatives": unrelated
        and {
            "subgraphs": unrelated.tested - unrelated.related,
            **_with_interval(unrelated.score),
            "majority": unrelated.baseline,
        },
        "comparisons": {
            "graph_helps": _comparison(claims.graph_effect, "the shuffled graph"),
            "adds_to_covariates": _comparison(claims.effect_beyond_covariates, "the covariates and sizes alone"),
        },
        "relatives_left_out": findings.recommended.folding.left_out_of_models,
        "method": findings.recommended.candidate.name,
        "grouplike_column": dataset.grouping.grouplike_column,
        "warnings": [answer.text for answer in told if answer.warns],
        "notes": [answer.text for answer in told if answer.is_note],
    }


def _with_interval(values: tuple[float, float, float] | None) -> dict[str, float | None]:
    return dict(zip(("mean", "ci_low", "ci_high"), values or (None, None, None), strict=True))


def _comparison(effect: Effect | None, against: str) -> dict[str, Any] | None:
    if effect is None:
        return None
    return {
        "method": effect.method,
        "against": against,
        "metric": CLAIMS_METRIC,
        "real": effect.real.value,
        "control": effect.control.value,
        "difference": _with_interval((effect.gain.value, *effect.gain.interval())),
    }


def _verdict(findings: Findings) -> Answer:
    folding = findings.folding
    claims = findings.claims
    if claims.predictable:
        detail = "On subgraphs that it was not trained on, the model does better than chance."
        if not findings.leads_baseline:
            detail = (
                "The model ranks subgraphs that it was not trained on better than chance. But its "
                f"{findings.name_of(findings.metric)} is not clearly above that of {baseline_name(folding.dataset)}."
            )
        return Answer("These labels can be predicted.", detail)
    rests_on_fewer = findings.unrelated and not claims.evidence.all()
    counts = "This is judged only on the tested subgraphs with no relative in training." if rests_on_fewer else ""
    if claims.predictable is False:
        detail = f"{counts} With this many subgraphs, a useful prediction would have been noticed.".strip()
        return Answer("No method beats chance: these labels could not be predicted.", detail, warns=True)
    if folding.inseparable or counts:
        detail = f"A fair test needs unrelated subgraphs of each class, and there are too few. {counts}".strip()
        return Answer("The data can't tell whether these labels can be predicted.", detail, warns=True)
    tested = counted(len(folding.scored), "tested subgraph")
    groups = len(set(findings.recommended.predictions.groups.tolist()))
    if groups < len(folding.scored):
        tested += f" in {counted(groups, 'group')}"
    detail = f"No method clearly beats chance, but with {tested}, a useful prediction could have gone unnoticed."
    return Answer("The data is too small to tell whether these labels can be predicted.", detail, warns=True)


def _score(findings: Findings) -> Answer:
    baseline = findings.scores[BASELINE][findings.metric].value
    return Answer(
        f"The score to report: {findings.name_of(findings.metric)} {findings.score}.",
        f"It was measured on {findings.measured_on}. "
        f"Always predicting {baseline_name(findings.folding.dataset)} scores {number(baseline)}.",
    )


def _relatives_in_training(findings: Findings) -> list[Answer]:
    if findings.unrelated is None:
        return []
    dataset = findings.folding.dataset
    warning = relatives_warning(dataset, findings.unrelated, findings.metric)
    inside = _within_training(findings)
    if inside is None or dataset.kinship is None:
        return [warning]
    apart = f"Cross-validation among the training subgraphs, which keeps relatives apart, gave {inside}."
    return [warning._replace(detail=f"{warning.detail} {apart}")]


def _within_training(findings: Findings) -> Measured | None:
    """Where there are test rows, return the score of cross-validation on the rest."""
    best = findings.recommended
    return measured(best.cross_validated, findings.metric) if best.tested else None


def _drift(findings: Findings) -> list[Answer]:
    inside = _within_training(findings)
    if not inside or inside.low <= findings.score.high:
        return []
    are_given = findings.folding.dataset.grouping.has_given_test_rows
    lead = "Your test rows differ from the rest." if are_given else "The latest subgraphs differ from the rest."
    detail = (
        f"Cross-validation within the other subgraphs gave {number(inside.value)}. "
        "What the model learned there holds less well for those that were tested."
    )
    return [Answer(lead, detail, warns=True)]


def _left_out_of_folds(folding: Folding) -> list[Answer]:
    if folding.dataset.grouping.own_test_rows or not folding.left_out.any():
        return []
    left_out = folding.left_out
    offered = left_out + folding.trained.sum(axis=1)
    detail = (
        "Relatives are subgraphs that share more members than chance explains, so one would give away the other's "
        "label. Not all of them could be put into the same fold, and so a fold "
        f"left out {left_out.mean():,.0f} of its {offered.mean():,.0f} training subgraphs on average, and "
        f"{left_out.max():,} at most. The saved model is trained on all of them."
    )
    return [Answer("Each fold's training left out the relatives of its tested subgraphs.", detail, is_note=True)]


def _classes(findings: Findings) -> Answer:
    folding = findings.recommended.folding
    tested = [result for result in findings.classes if result.size]
    weakest = min(tested, key=lambda result: (result.recall, -result.size))
    if weakest.right == weakest.size:
        helped = " Some of them had relatives in training." if findings.unrelated else ""
        return Answer("No class is weak.", f"The model finds every tested subgraph of each class.{helped}")
    sentences = [f"The model finds {weakest.right:,} of its {counted(weakest.size, 'tested subgraph')}."]
    if false_alarms := weakest.predicted - weakest.right:
        sentences.append(f"It also gives that class to {counted(false_alarms, 'other subgraph')}.")
    missed = sum(result.right < _LOW_RECALL * result.size for result in tested)
    if missed > 1:
        sentences.append(f"In {missed:,} of the {len(tested):,} classes, it misses most of the subgraphs.")
    if folding.small_classes:
        sentences.append(f"There are too few subgraphs of {quoted(folding.small_classes)} for a reliable score.")
    if untrained := [name for name in folding.untrained_classes if name not in folding.small_classes]:
        sentences.append(f"Some subgraphs of {quoted(untrained)} were tested with none of their class to train on.")
    return Answer(f"The weakest class is “{weakest.name}”.", " ".join(sentences))


def _graph(claims: Claims) -> Answer:
    if not claims.controls("shuffled"):
        return Answer(
            "Whether the graph helps was not tested.",
            "To test it, add a method that uses the edges, such as auto, to --methods.",
        )
    leads = {
        True: "The graph helps.",
        False: "The graph does not help here.",
        None: "The data can't tell whether the graph helps.",
    }
    control = "On a graph whose nodes have swapped places at random"
    return Answer(leads[claims.graph_helps], _compared(claims.graph_effect, control, "The real graph changes"))


def _beyond_covariates(claims: Claims) -> list[Answer]:
    if not claims.controls("covariates"):
        return []
    leads = {
        True: "The members and their edges add to the covariates.",
        False: "The members and their edges add nothing to the covariates and the subgraphs' sizes.",
        None: "The data can't tell whether the members and their edges add to the covariates.",
    }
    control = "With nothing but the covariates and each subgraph's size"
    detail = _compared(claims.effect_beyond_covariates, control, "The members and their edges change")
    return [Answer(leads[claims.adds_to_covariates], detail)]


def _compared(effect: Effect | None, control: str, change: str) -> str:
    if effect is None:
        return "No fold tests two classes on subgraphs that have no relative in training, so nothing can be compared."
    low, high = effect.gain.interval()
    return (
        f"{control}, the {METRIC_NAMES[CLAIMS_METRIC]} of {effect.method} is {number(effect.control.value)}. "
        f"{change} that by {signed(effect.gain.value)} (95% interval {signed(low)} to {signed(high)})."
    )


def _model(findings: Findings) -> Answer:
    dataset = findings.folding.dataset
    name = findings.recommended.candidate.name
    trained = counted(len(dataset.rows("train")), "labelled subgraph")
    if dataset.grouping.tested_from is not None:
        sentences = [
            f"It is saved in model/, trained on {trained} from before {dataset.grouping.tested_from}.",
            "For a model that also learns from the latest, run this again with --column time=none and another --out.",
        ]
    else:
        rows = f"the {trained} that are not test rows" if dataset.grouping.own_test_rows else f"all {trained}"
        sentences = [f"It is saved in model/, trained on {rows}."]
    own = number(findings.scores[name][findings.metric].value)
    if own != number(findings.score.value):
        sentences.append(
            f"Its own score is {own}. The score to report differs from that, as it allows for the luck in picking the "
            "best of several methods."
        )
    if findings.recommended.thresholds is not None:
        sentences.append(
            "It gives a class once that is likely enough, by a threshold that was chosen in cross-validation."
        )
    is_useful = findings.claims.predictable
    lead = f"The recommended method is {name}." if is_useful else f"The best of the methods is {name}."
    return Answer(lead, " ".join(sentences))
