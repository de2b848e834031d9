"""The command `isnn evaluate`."""

from isnn.cli.arguments import Evaluate
from isnn.cli.results import command_words, print_answers
from isnn.data.folder import DatasetReader
from isnn.evaluation.evaluate import evaluate
from isnn.evaluation.options import EvaluationOptions
from isnn.readers.options import CommandOptions


def run(given: Evaluate) -> None:
    options = EvaluationOptions.from_attributes(given)
    # A wrong method is refused before any file is read.
    options.candidates()
    reader = DatasetReader(given.data_dir, CommandOptions.from_attributes(given), given.groups)
    answers = evaluate(reader, options, given.out, command_words(given.context))
    print_answers(answers)
    print(f"The report is {given.out / 'report.html'}, and the model is {given.out / 'model'}.")
    print(f"A paragraph for a paper's methods is in {given.out / 'methods.md'}.")
