"""The paper's claims, each with a verdict that a stated rule computes from the records."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from isnn.report.comparisons import MARGIN, Comparison, Family
from isnn.report.labels import comparison_label, dataset_label, listed, method_label, signed
from isnn.report.results import Bundle, results_of

Verdict = Literal["supported", "not supported", "inconclusive", "not run"]

TIME_FACTOR = 1.25
GAIN_RULE = (
    "Supported if every difference is significantly above 0. Not supported if one fails that and is significantly "
    f"below {MARGIN}. Otherwise inconclusive."
)
NO_GAIN_RULE = (
    f"Supported if every difference is significantly below {MARGIN}. Not supported if one fails that and is "
    "significantly above 0. Otherwise inconclusive."
)
TIME_RULE = (
    f"Supported if on every dataset ISNN takes at most {TIME_FACTOR} times as long as the fastest other method of "
    "Table 5. Otherwise not supported."
)


@dataclass(frozen=True)
class Claim:
    text: str
    verdict: Verdict
    evidence: str
    rule: str
    section: str
    """The id of the table that has the evidence."""


def claims(bundle: Bundle, families: Mapping[str, Family]) -> list[Claim]:
    def of_gain(text: str, name: str) -> Claim:
        verdict = _verdict(families[name], holds=lambda one: one.ahead, fails=lambda one: one.short_of_margin)
        return Claim(text, verdict, _evidence(bundle, families[name]), GAIN_RULE, f"tests_{name}")

    structural = families["structural"]
    return [
        of_gain("ISNN beats the baselines.", "baselines"),
        of_gain("Bilevel training beats plain training.", "bilevel"),
        of_gain("Label-aware Eₛ beats other Eₛ.", "label_aware"),
        Claim(
            "Structural Eₛ is no better than random Eₛ.",
            _verdict(structural, holds=lambda one: one.short_of_margin, fails=lambda one: one.ahead),
            _evidence(bundle, structural),
            NO_GAIN_RULE,
            "tests_structural",
        ),
        of_gain("A large γ hurts.", "gamma"),
        Claim("ISNN adds little time.", *_time(bundle), TIME_RULE, "table5"),
    ]


def _verdict(family: Family, holds: Callable[[Comparison], bool], fails: Callable[[Comparison], bool]) -> Verdict:
    if not family.comparisons:
        return "not run"
    if any(fails(one) and not holds(one) for one in family.comparisons):
        return "not supported"
    return "supported" if all(map(holds, family.comparisons)) and not family.lacking else "inconclusive"


def _evidence(bundle: Bundle, family: Family) -> str:
    found = family.comparisons
    if not found:
        return ""
    ahead = sum(one.ahead for one in found)
    behind = sum(one.significant for one in found) - ahead
    short = sum(one.short_of_margin for one in found)
    ends = [min(found, key=lambda one: one.difference), max(found, key=lambda one: one.difference)]
    least, most = (f"{signed(one.difference)} ({comparison_label(bundle, one, with_dataset=False)})" for one in ends)
    alike = len({signed(one.difference) for one in ends}) == 1
    spread = f"are all {signed(ends[0].difference)}" if alike else f"run from {least} to {most}"
    sentences = [
        f"On {_datasets(bundle, (one.first.dataset for one in found))}, the differences in micro-F1 {spread}.",
        f"Of the {len(found)}, the tests put {ahead or 'none'} significantly above 0, "
        f"{behind or 'none'} significantly below 0, and {short or 'none'} significantly below {MARGIN}.",
    ]
    if gaps := [(one.published, one.estimate.interval()) for one in found if one.estimate and one.published]:
        above = sum(gap > high for gap, (_, high) in gaps)
        sentences.append(f"The published difference lies above our 95% interval in {above} of {len(gaps)}.")
    if family.lacking:
        sentences.append(f"Declared comparisons that were not run: {family.lacking}.")
    return " ".join(sentences)


def _time(bundle: Bundle) -> tuple[Verdict, str]:
    results = results_of(bundle, "table5", metrics=["seconds"])
    ratios, sentences, whole = [], [], True
    for dataset in bundle["datasets"]:
        own = [result for result in results if result.dataset == dataset]
        seconds = {result.method: result.mean for result in own if result.mean}
        if "isnn" in seconds and len(seconds) > 1:
            isnn = seconds.pop("isnn")
            fastest = min(seconds, key=seconds.__getitem__)
            ratios.append(isnn / seconds[fastest])
            whole &= all(result.values for result in own)
            sentences.append(
                f"On {dataset_label(bundle, dataset)}, ISNN takes {ratios[-1]:.2f} times as long as "
                f"{method_label(bundle, fastest)}, the fastest of the others."
            )
    if not ratios:
        return "not run", ""
    sentences.append("These are the times of this project's implementations.")
    verdict: Verdict = "not supported" if max(ratios) > TIME_FACTOR else "supported" if whole else "inconclusive"
    return verdict, " ".join(sentences + ([] if whole else ["Some of the others were not timed."]))


def _datasets(bundle: Bundle, names: Iterable[str]) -> str:
    return listed([dataset_label(bundle, name) for name in dict.fromkeys(names)])
