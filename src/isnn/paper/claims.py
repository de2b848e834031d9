"""The paper's claims. Each gets two answers, which stated rules compute from the records, with a sentence for each."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from isnn.io.console import counted
from isnn.paper.comparisons import Comparison, Family
from isnn.paper.scores import OTHER_HARDWARE, Scores, cut_short_note
from isnn.render.text import listed, number, signed
from isnn.stats.intervals import subgraphs_tested
from isnn.stats.verdicts import (
    MARGIN,
    Effect,
    Reproduced,
    Tested,
    growth_needed,
    verdict_on_gain,
    verdict_on_no_gain,
    verdict_on_published,
)

TIME_FACTOR = 1.25
FEWEST_TIMED_RUNS = 5
_TEXTS = {
    "baselines": "ISNN beats the baselines",
    "bilevel": "Bilevel training beats plain training",
    "label_aware": "Label-aware Eₛ beats other Eₛ",
    "structural": "Structural Eₛ is no better than random Eₛ",
    "gamma": "A large γ hurts",
}
_FINDINGS: dict[Effect, str] = {
    "holds": "The gain is real",
    "too small to matter": "The difference is too small to matter",
    "reversed": "It is a real loss",
    "undecided": "The gain is undecided",
}


@dataclass(frozen=True)
class Claim:
    name: str
    text: str
    reproduced: Reproduced
    effect: Effect
    on_published: str
    on_effect: str


def claims(scores: Scores, families: Mapping[str, Sequence[Family]]) -> list[Claim]:
    return [*(_claim(scores, name, families[name]) for name in _TEXTS), _time_claim(scores)]


def _claim(scores: Scores, name: str, families: Sequence[Family]) -> Claim:
    *in_folds, on_split = families
    if in_folds[0].comparisons:
        effect, on_effect = judged_by(scores, in_folds, verdict_on_no_gain if name == "structural" else verdict_on_gain)
    else:
        effect = "not run"
        on_effect = "The cross-validation that judges it was not run. The setting experiments=all adds it."
    with_figure = [one for one in on_split.comparisons if one.reproduced is not None]
    reproduced = verdict_on_published([bool(one.reproduced) for one in with_figure])
    on_published = _published_sentence(on_split, with_figure)
    if with_figure and scores.is_cut_short:
        reproduced = "not comparable"
        on_published = cut_short_note(scores)
    return Claim(name, _TEXTS[name], reproduced, effect, on_published, on_effect)


def judged_by(
    scores: Scores, families: Sequence[Family], judge: Callable[[Sequence[Tested], bool], Effect]
) -> tuple[Effect, str]:
    """Return the verdict of the first family with its evidence, which ends with what the others show."""
    judged, *beside = families
    effect = judge(judged.tests, judged.complete)
    findings = _no_gain_sentences(judged) if judge is verdict_on_no_gain else findings_of(judged)
    evidence = f"On {_datasets(scores, judged.comparisons)}, {_lower(judged.title)}: {_lower(findings)}"
    if judged.looks > 1:
        evidence += " This is a second look, so its p-values are doubled."
    if effect == "undecided":
        evidence += _sample_needed(judged)
    for family in (family for family in beside if family.comparisons):
        verdict = judge(family.tests, family.complete)
        evidence += f" {family.title}, {_spread(family.comparisons)}, and the answer is “{verdict}”."
    return effect, evidence


def findings_of(family: Family) -> str:
    """Say for which comparisons each outcome was found, and what an undecided one still rules out."""
    sentences = []
    for effect, finding in _FINDINGS.items():
        own = [one for one in family.comparisons if one.effect == effect]
        if not own:
            continue
        if len(own) == len(family.comparisons) > 2:
            which = f"all {len(own)} comparisons ({_spread(own)})"
        else:
            which = listed([f"{one.label} ({signed(one.difference)})" for one in own])
        sentences.append(f"{finding} for {which}{_ruled_out(own) if effect == 'undecided' else ''}.")
    return " ".join(sentences + _gaps(family))


def _sample_needed(family: Family) -> str:
    """Say how many subgraphs it would take to show each undecided gain of at least the margin, if it is as we find."""
    undecided = [comparison for comparison in family.comparisons if comparison.effect == "undecided"]
    needs = []
    for comparison in undecided:
        if comparison.test and comparison.difference >= family.margin:
            tested = subgraphs_tested(comparison.first.scores)
            needed = tested * growth_needed(comparison.test.estimate, len(undecided) * family.looks)
            needs.append(f"{float(f'{needed:.2g}'):,.0f} for {comparison.label}")
    if not needs or not family.complete:
        return ""
    return f" If the gains are as we find them, the labelled subgraphs that would show them are about {listed(needs)}."


def _no_gain_sentences(family: Family) -> str:
    sentence = f"{_spread(family.comparisons)}{_ruled_out(family.comparisons)}."
    if gains := [one.label for one in family.comparisons if one.effect == "holds"]:
        sentence += f" The gain is real for {listed(gains)}."
    elif verdict_on_no_gain(family.tests, family.complete) == "holds":
        sentence += f" Each is significantly below {MARGIN}."
    return " ".join([sentence, *_gaps(family)])


def _ruled_out(comparisons: Sequence[Comparison]) -> str:
    intervals = [one.interval for one in comparisons if one.interval]
    if len(intervals) < len(comparisons):
        return "; there are too few runs to rule anything out"
    low, high = min(low for low, _ in intervals), max(high for _, high in intervals)
    gain = f"a gain above {number(high)}" if high > 0 else "any gain"
    loss = f"a loss beyond {number(-low)}" if low < 0 else "any loss"
    return (
        f"; the 95% intervals rule out {gain} and {loss}"
        if intervals[1:]
        else f"; its 95% interval rules out {gain} and {loss}"
    )


def _gaps(family: Family) -> list[str]:
    if family.lacking:
        return [f"This leaves out {counted(family.lacking, 'comparison')} that did not run."]
    return [] if family.complete else ["Some of its runs are lacking."]


def _spread(comparisons: Sequence[Comparison]) -> str:
    low, high = (signed(pick(one.difference for one in comparisons)) for pick in (min, max))
    if len(comparisons) == 1:
        return f"the difference is {low}"
    return f"the differences are all {low}" if low == high else f"the differences run from {low} to {high}"


def _published_sentence(family: Family, with_figure: Sequence[Comparison]) -> str:
    if not family.comparisons:
        return "The comparisons on the fixed split were not run."
    if not with_figure:
        if any(one.published is not None for one in family.comparisons):
            return "There are too few runs for an interval to hold the published differences against."
        return "The paper gives no figures for it on the data that was run here."
    # The smallest published gain is the one that the claim rests on.
    closest = min(with_figure, key=lambda one: one.published or 0)
    assert closest.interval is not None and closest.published is not None
    low, high = map(signed, closest.interval)
    sentence = (
        f"For {closest.label} the paper has {signed(closest.published)}, and we get {signed(closest.difference)} "
        f"(95% interval: {low} to {high})."
    )
    if len(with_figure) == 1:
        return sentence
    inside = sum(bool(one.reproduced) for one in with_figure)
    return f"{sentence} Our intervals contain {inside or 'none'} of the {len(with_figure)} published differences."


def _time_claim(scores: Scores) -> Claim:
    """A run on other hardware than most of its dataset's has no time here, so it can only leave the claim undecided."""
    ratios, sentences = [], []
    results = [result for result in scores.of("table5", "seconds") if result.cell.dataset in scores.plan.run_datasets]
    for dataset in scores.plan.datasets:
        others = scores.by_method(dataset, "table5", metric="seconds")
        if (isnn := others.pop("isnn", None)) and others:
            fastest = min(others.values(), key=lambda result: result.mean)
            ratios.append(isnn.mean / fastest.mean)
            sentences.append(
                f"On {scores.dataset_label(dataset)}, ISNN takes {ratios[-1]:.2f} times as long as "
                f"{scores.method_label(fastest.cell.method)}, the fastest of the others."
            )
    fewest = min((len(result.records) for result in results if result.records), default=0)
    if ratios:
        sentences.append(f"That rests on {counted(fewest, 'run')} a method, on the fixed split.")
    timed_datasets = {result.cell.dataset for result in results if result.cell.jobs}
    lacking = [result for result in results if result.cell.dataset in timed_datasets and not result.records]
    effect: Effect
    if ratios and fewest < FEWEST_TIMED_RUNS:
        effect = "undecided"
        sentences.append(f"A verdict takes {FEWEST_TIMED_RUNS}.")
    elif ratios and max(ratios) > TIME_FACTOR:
        effect = "reversed"
    elif ratios and not lacking:
        effect = "holds"
    elif ratios or any(OTHER_HARDWARE in result.lost for result in lacking):
        effect = "undecided"
    else:
        effect = "not run"
        sentences.append("It was not timed.")
    if any(OTHER_HARDWARE in result.lost for result in lacking):
        sentences.append("Some methods were timed on other hardware than the rest, so they can't be compared.")
    elif ratios and lacking:
        sentences.append("Some of the others were not timed.")
    on_published = "The paper's times are for its own code on an NVIDIA A30 GPU, and ours are for our implementations."
    return Claim("time", "ISNN adds little time", "not comparable", effect, on_published, " ".join(sentences))


def _datasets(scores: Scores, comparisons: Sequence[Comparison]) -> str:
    return listed([scores.dataset_label(name) for name in dict.fromkeys(one.first.cell.dataset for one in comparisons)])


def _lower(text: str) -> str:
    return text[:1].lower() + text[1:]
