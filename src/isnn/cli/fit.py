"""The command `isnn fit`."""

from typing import Any

from isnn.cli.arguments import Fit
from isnn.cli.results import command_words, print_answers
from isnn.data.assemble import assemble
from isnn.data.folder import DatasetReader
from isnn.errors import InputError
from isnn.evaluation.fit_summary import summarise_fit
from isnn.evaluation.scores import ClassResult
from isnn.methods.registry import load, resolve
from isnn.readers.options import CommandOptions
from isnn.runs.fitting import FitOptions, fit, needs_validation_rows, refuse_if_diverged
from isnn.runs.record import Record
from isnn.runs.run import Resources


def run(given: Fit) -> None:
    options = FitOptions.from_attributes(given)
    method = resolve(given.method, _parse_settings(given.settings or []))
    reader = DatasetReader(given.data_dir, CommandOptions.from_attributes(given), given.groups)
    reader.refuse_as_output(given.out)
    dataset = assemble(reader.read_contents(), reader.groups, validates=needs_validation_rows(method, given.out))
    resources = Resources(given.device, options.thread_count(len(dataset.node_ids)), given.checkpoint_seconds)
    record = fit(dataset, method, options, given.out, resources)
    refuse_if_diverged(record)

    answers, classes = summarise_fit(dataset, record, given.out, options.metric, command_words(given.context))
    mark = " (audit only: it uses held-out labels)" if record.uses_held_out_labels else ""
    if load(method.source).is_fitted_once:
        training = "fitted once"
    else:
        training = f"epoch {record.selected_epoch} of {record.epochs_run}"
    print(f"{record.method}{mark}, {training}, in {given.out}\n")
    print_answers(answers)
    _print_classes(classes)
    _print_other_scores(record)
    _print_models(record)


def _print_classes(classes: list[ClassResult]) -> None:
    if classes:
        print(f"{'recall':>6}  {'found':>18}  class")
        for result in sorted(classes, key=lambda result: (result.recall is None, result.recall)):
            recall = "none" if result.recall is None else f"{result.recall:.3f}"
            found = f"{result.right:,} of {result.size:,}"
            print(f"{recall:>6}  {found:>18}  {result.name}")
        print()


def _print_other_scores(record: Record) -> None:
    for split, scores in record.metrics.items():
        if scores["micro_f1"] is not None:
            auroc = "undefined" if scores["auroc"] is None else f"{scores['auroc']:.3f}"
            print(f"{split:5}micro-F1 {scores['micro_f1']:.3f}, AUROC {auroc}")


def _print_models(record: Record) -> None:
    if record.models:
        print("\nIts models, each scored alone and out of fold on the training rows:")
        print(f"{'model':22}{'weight':>6}{'micro-F1':>10}{'loss explained':>16}  what it sees of a subgraph")
        for model in sorted(record.models, key=lambda model: -model.weight):
            explained = max(model.loss_explained, 0)
            print(f"{model.name:22}{model.weight:6.0%}{model.micro_f1:10.3f}{explained:16.0%}  {model.sees}")


def _parse_settings(settings: list[str]) -> dict[str, Any]:
    for setting in settings:
        if "=" not in setting:
            raise InputError(f"--set takes KEY=VALUE, not {setting!r}.")
    return {key.strip(): value.strip() for key, _, value in (setting.partition("=") for setting in settings)}
