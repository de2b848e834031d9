"""What a user must know about the held-out subgraphs and the graph, as both `fit` and `evaluate` say it."""

import shlex
from collections.abc import Sequence
from typing import NamedTuple

from isnn.data.dataset import Dataset
from isnn.evaluation.scores import baseline_name, metric_name, quoted
from isnn.evaluation.unrelated import Unrelated
from isnn.io.console import counted
from isnn.render.text import number
from isnn.runs.left_out import left_out_for_size
from isnn.runs.record import Record
from isnn.stats.metrics import Metric


class Answer(NamedTuple):
    lead: str
    """The answer in one sentence."""
    detail: str = ""
    warns: bool = False
    command: str = ""
    """A command that the detail leads up to."""
    is_note: bool = False
    """A note says how the data was taken. It is no warning, but a program that reads the answers gets it too."""

    @property
    def text(self) -> str:
        return f"{self.lead} {self.detail} {self.command}".strip()


def caveats(dataset: Dataset, inseparable: Sequence[str], command: list[str]) -> list[Answer]:
    """`inseparable` are the classes that are in effect one group, and `command` is the user's."""
    found = [_left_out_of_training(dataset), _one_group_classes(inseparable), _grouplike_column(dataset, command)]
    return [answer for answer in (*found, _direction(dataset)) if answer]


def _direction(dataset: Dataset) -> Answer | None:
    if not dataset.edge_reading.is_assumed_undirected:
        return None
    detail = "as its file lists each edge one way. If the edges have a direction, give --directed."
    return Answer("The graph was read as undirected,", detail, is_note=True)


def limits_of_size(dataset: Dataset, record: Record) -> list[Answer]:
    """Say what a run of `auto` on this dataset left out, as the data is large."""
    sentences = left_out_for_size(dataset, record.params) if record.implementation == "auto" else []
    lead = f"Some of the data is too large for {record.method} to use in full."
    return [Answer(lead, " ".join(sentences), is_note=True)] if sentences else []


def _left_out_of_training(dataset: Dataset) -> Answer | None:
    if not (count := dataset.grouping.left_out):
        return None
    tie = "or in a group with them" if dataset.grouping.origin == "column" else "and would give their labels away"
    detail = f"They are relatives of tested subgraphs, {tie}. The model's files list them as unlabelled."
    return Answer(f"Training left out {counted(count, 'labelled subgraph')}.", detail, is_note=True)


def _one_group_classes(inseparable: Sequence[str]) -> Answer | None:
    if not inseparable:
        return None
    return Answer(
        f"The data can't tell how unrelated subgraphs of {quoted(inseparable)} would do.",
        "Most subgraphs of such a class are in one group, or share most of their members. So the model either had "
        "almost none of the class to learn from, or was tested on near copies of what it had learned. More subgraphs "
        "of the class, from other sources, would settle it.",
        warns=True,
    )


def relatives_warning(dataset: Dataset, unrelated: Unrelated, metric: Metric) -> Answer:
    name = metric_name(dataset, metric)
    tie = "a relative, or another subgraph of their group," if dataset.grouping.origin == "column" else "a relative"
    sentences = [f"Of the {unrelated.tested:,} tested subgraphs, {unrelated.related:,} have {tie} in training."]
    if unrelated.score is None:
        sentences.append(f"Without them, nothing is left to measure the {name} on.")
    else:
        majority = f"always predicting {baseline_name(dataset)} scores {number(unrelated.baseline or 0)}"
        sentences.append(f"Without them, the {name} is {unrelated.score}, where {majority}.")
    sentences.append("Relatives are subgraphs that share more members than chance explains.")
    if dataset.grouping.has_given_test_rows:
        sentences.append(
            "Your test rows were kept as you gave them. For a test in which no subgraph has a relative in training, "
            "give --column split=none."
        )
    else:
        sentences.append("To keep them out of training, leave out --groups none.")
    change = "too low" if unrelated.is_higher else "too good"
    return Answer(f"The score may be {change} for unrelated subgraphs.", " ".join(sentences), warns=True)


def _grouplike_column(dataset: Dataset, command: list[str]) -> Answer | None:
    grouping = dataset.grouping
    column = grouping.grouplike_column
    if column is None or grouping.has_given_test_rows or grouping.fold_names:
        return None
    lead = f"The column “{column}” looks like a group."
    if not grouping.parts_grouplike_column:
        option = shlex.join(["--groups", column])
        detail = f"Nothing needs doing: subgraphs with one value there were held out together, much as with {option}."
        return None if grouping.own_test_rows else Answer(lead, detail, is_note=True)
    detail = (
        "Subgraphs with the same value there nearly always have the same label. If new subgraphs will have new values, "
        "the score is too good. To test only on values that training has not seen, run:"
    )
    return Answer(lead, detail, warns=True, command=shlex.join(_grouped_by(column, dataset, command)))


def _grouped_by(column: str, dataset: Dataset, command: list[str]) -> list[str]:
    """Return the command with this column as its groups. It can't stay a covariate, and may allow fewer folds."""
    words = list(command)
    replaced = ["--groups", "--covariates"]
    if "--folds" in words and int(words[words.index("--folds") + 1]) > dataset.grouping.grouplike_values:
        replaced.append("--folds")
    for option in replaced:
        if option in words:
            del words[words.index(option) : words.index(option) + 2]
    out = words.index("--out") + 1
    words[out] = f"{words[out].rstrip('/')}-grouped"
    covariates = [] if dataset.covariates is None else dataset.covariates.names
    if others := [name for name in covariates if name != column]:
        words += ["--covariates", ",".join(others)]
    return [*words, "--groups", column]
