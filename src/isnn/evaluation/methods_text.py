"""A paragraph for the methods of a paper. Its sentences are in templates/methods.md.j2."""

import re

import numpy as np

from isnn.evaluation.claims import Effect
from isnn.evaluation.findings import Findings
from isnn.evaluation.options import BASELINE
from isnn.evaluation.pages import template
from isnn.evaluation.scores import baseline_name
from isnn.methods import registry
from isnn.render.text import number, signed
from isnn.runs.provenance import software

# Brackets are markup only in a link, and an underscore is none within a word.
_MARKUP = re.compile(r"[\\`*<>&~$]|\](?=[(\[])|(?<![^\W_])_|_(?![^\W_])")


def methods_text(findings: Findings, seed: int) -> list[str]:
    """Return the paragraph, and then each source that it cites. All are plain text."""
    folding = findings.folding
    dataset = folding.dataset
    labelled = np.union1d(folding.rows, folding.scored)
    text = template("methods.md.j2").render(
        findings=findings,
        folding=folding,
        dataset=dataset,
        grouping=dataset.grouping,
        summary=findings.summary,
        labelled=len(labelled),
        median_size=np.median(np.diff(dataset.members.indptr)[labelled]),
        version=software()["versions"]["isnn"],
        changes={name: _changed_parameters(outcome.candidate.resolved) for name, outcome in findings.methods.items()},
        seed=seed,
        baseline_name=baseline_name(dataset),
        baseline=number(findings.scores[BASELINE][findings.metric].value),
        change_by=_change_by,
    )
    return [" ".join(paragraph.split()) for paragraph in text.split("\n\n\n")]


def as_markdown(paragraphs: list[str]) -> str:
    """A user's names stay text."""
    return "\n\n".join(_MARKUP.sub(r"\\\g<0>", paragraph) for paragraph in paragraphs) + "\n"


def _changed_parameters(method: registry.ResolvedMethod) -> list[str]:
    usual = registry.resolve(method.source if method.source.endswith(".py") else method.name, {}).params
    return [f"{key} = {value}" for key, value in method.params.items() if value != usual[key]]


def _change_by(effect: Effect) -> str:
    low, high = effect.gain.interval()
    return f"{signed(effect.gain.value)} (95% interval {signed(low)} to {signed(high)})"
