"""The command `isnn fit`."""

from isnn.cli.arguments import Fit
from isnn.cli.results import command_words, print_answers
from isnn.data.assemble import assemble
from isnn.data.folder import DatasetReader
from isnn.evaluation.fit_summary import summarise_fit
from isnn.evaluation.options import parsed_settings
from isnn.evaluation.scores import ClassResult, quoted
from isnn.methods.registry import load, resolve
from isnn.readers.options import CommandOptions
from isnn.runs.fitting import FitOptions, fit, needs_validation_rows, refuse_if_diverged
from isnn.runs.record import Record
from isnn.runs.run import Resources

_CLASSES_SHOWN = 20
_SPLIT_WORDS = {"val": "validation", "test": "test"}


def run(given: Fit) -> None:
    options = FitOptions.from_attributes(given)
    method = resolve(given.method, parsed_settings(given.settings))
    reader = DatasetReader(given.data_dir, CommandOptions.from_attributes(given), given.groups)
    reader.refuse_as_output(given.out)
    dataset = assemble(reader.read_contents(), reader.groups, validates=needs_validation_rows(method, given.out))
    resources = Resources(given.device, options.thread_count(len(dataset.node_ids)), given.checkpoint_seconds)
    record = fit(dataset, method, options, given.out, resources)
    refuse_if_diverged(record)

    answers, classes = summarise_fit(dataset, record, given.out, options.metric, command_words(given.context))
    mark = " (audit only: it uses held-out labels)" if record.uses_held_out_labels else ""
    print(f"The method {record.method}{mark} is trained, and its model is in {given.out}.")
    if not load(method.source).is_fitted_once:
        print(f"It ran for {record.epochs_run} epochs, and keeps the weights of epoch {record.selected_epoch}.")
    print()
    print_answers(answers)
    _print_classes(classes)
    _print_other_scores(record)
    _print_models(record)


def _print_classes(classes: list[ClassResult]) -> None:
    if classes:
        tested = sorted((result for result in classes if result.size), key=lambda result: result.right / result.size)
        print("How many of each class's tested subgraphs it found:")
        print(f"{'recall':>6}  {'found':>18}  class")
        for result in tested[:_CLASSES_SHOWN]:
            found = f"{result.right:,} of {result.size:,}"
            print(f"{result.recall:6.3f}  {found:>18}  {result.name}")
        if len(tested) > _CLASSES_SHOWN:
            print(f"These are the weakest of {len(tested):,} tested classes. predictions.csv has every prediction.")
        if untested := [result.name for result in classes if not result.size]:
            print(f"No subgraph of {quoted(untested)} was tested.")
        print()


def _print_other_scores(record: Record) -> None:
    for split, scores in record.metrics.items():
        if scores["micro_f1"] is not None:
            auroc = "undefined" if scores["auroc"] is None else f"{scores['auroc']:.3f}"
            print(f"On the {_SPLIT_WORDS[split]} subgraphs, micro-F1 is {scores['micro_f1']:.3f} and AUROC is {auroc}.")


def _print_models(record: Record) -> None:
    if record.models:
        print(
            f"\n{record.method} combines these models. Each is scored alone, on subgraphs that it had not seen.\n"
            "Loss explained is 0% for a guess, and 100% for a model that is always sure and right."
        )
        print(f"{'model':22}{'weight':>6}{'micro-F1':>10}{'loss explained':>16}  what it sees of a subgraph")
        for model in sorted(record.models, key=lambda model: -model.weight):
            explained = max(model.loss_explained, 0)
            print(f"{model.name:22}{model.weight:6.0%}{model.micro_f1:10.3f}{explained:16.0%}  {model.sees}")
