"""The figures of scores and effects with their intervals."""

from collections.abc import Mapping, Sequence

from isnn.paper.claims import Claim
from isnn.paper.comparisons import Family
from isnn.paper.designs import AUDIT_CELLS, CLAIM_NAMES
from isnn.paper.scores import LEAK_MARK, Result, Scores
from isnn.paper.summary import Summary
from isnn.render.chart import Dot, DotPlot, dot_plot
from isnn.render.text import number, signed


def dot_plots(summary: Summary, families: Mapping[str, Sequence[Family]], claims: Sequence[Claim]) -> list[DotPlot]:
    scores = summary.scores
    of_claims = [
        effects_plot(scores, f"claim_{claim.name}", f"The claim: {claim.text}", families[claim.name])
        for claim in claims
        if claim.name in CLAIM_NAMES
    ]
    audit = effects_plot(scores, "audit_effects", "What Eₛ changes, with all else the same", families["audit"])
    return [_headline(summary), *of_claims, _times(scores), audit, _comparison(scores)]


def _dot(label: str, result: Result) -> Dot:
    text = number(result.mean, result.metric)
    return Dot(label, text, result.mean, result.interval, leaks=result.uses_held_out_labels, link=result.link)


def _headline(summary: Summary) -> DotPlot:
    scores, results, paper = summary.scores, summary.results, summary.published_score("isnn")
    ours = [_dot("ISNN as described", summary.isnn)] if summary.isnn else []
    if summary.best_baseline:
        ours.append(
            _dot(f"Best baseline: {scores.method_label(summary.best_baseline.cell.method)}", summary.best_baseline)
        )
    if not ours:
        ours = [_dot(scores.method_label(name), one) for name, one in results.items() if not one.uses_held_out_labels][
            :5
        ]
    leaking, honest, _ = AUDIT_CELLS["as released"]
    labels = {honest: "With training labels only", leaking: f"With held-out labels {LEAK_MARK}"}
    groups = [
        ("Published", [] if paper is None else [Dot("ISNN", number(paper), None, published=paper)]),
        ("Measured here", ours),
        (
            "The released code's settings, measured here",
            [_dot(text, results[name]) for name, text in labels.items() if name in results],
        ),
    ]
    caption = f"Mean test micro-F1 on {summary.label}, with 95% intervals. Higher is better."
    if leaking in results:
        caption += f" {LEAK_MARK} uses validation and test labels, so it is not a fair score."
    return dot_plot("headline", "The scores at a glance", caption, "Test micro-F1", groups)


def effects_plot(scores: Scores, name: str, title: str, families: Sequence[Family]) -> DotPlot:
    found = [(family.title, one) for family in families for one in family.comparisons]
    several = len({one.first.cell.dataset for _, one in found}) > 1
    by_heading: dict[str, list[Dot]] = {}
    for heading, one in found:
        first, dataset = one.first, scores.plan.datasets[one.first.cell.dataset].label
        values = (one.difference, one.interval, one.published)
        dot = Dot(
            one.label.removeprefix(f"{dataset}: "),
            signed(one.difference),
            *values,
            first.uses_held_out_labels,
            one.link,
        )
        by_heading.setdefault(f"{dataset}. {heading}" if several else heading, []).append(dot)
    groups = list(by_heading.items())
    any_published = any(dot.published is not None for _, dots in groups for dot in dots)
    margin = families[0].margin
    caption = f"Differences in test micro-F1, with 95% intervals. The shaded band of ±{margin} is too small to matter."
    if any_published:
        caption += " A diamond is the published difference."
    return dot_plot(name, title, caption, "Difference in micro-F1", groups, margin)


def _times(scores: Scores) -> DotPlot:
    timed = {name: scores.by_method(name, "table5", metric="seconds") for name in scores.plan.datasets}
    groups = [
        (scores.dataset_label(name), [_dot(scores.method_label(method), one) for method, one in own.items()])
        for name, own in timed.items()
    ]
    epochs = scores.epochs_of("table5")
    caption = f"Seconds for {epochs:,} epochs. Where there are several runs, the line is a 95% interval."
    return dot_plot("claim_time", "The claim: ISNN adds little time", caption, "Seconds", groups)


def _comparison(scores: Scores) -> DotPlot:
    groups = []
    for name in scores.plan.datasets:
        honest = (one for one in scores.by_method(name, "cv").values() if not one.uses_held_out_labels)
        ranked = sorted(honest, key=lambda one: -one.mean)
        groups.append((scores.dataset_label(name), [_dot(scores.method_label(one.cell.method), one) for one in ranked]))
    caption = "Mean test micro-F1 over the folds, with 95% intervals. The paired tests compare two methods."
    return dot_plot("comparison", "Every method, cross-validated", caption, "Test micro-F1", groups)
