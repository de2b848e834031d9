"""The command `isnn predict`."""

from pathlib import Path

from isnn.cli.arguments import Predict
from isnn.errors import InputError
from isnn.evaluation import prediction, prediction_files
from isnn.evaluation.explanation import MOST_TRIALS
from isnn.evaluation.overwriting import refuse_files_of_models
from isnn.evaluation.prediction_page import trials_for, write_page
from isnn.io.files import check_outputs
from isnn.readers.layout import split_sheet
from isnn.readers.options import CommandOptions
from isnn.runs.later_graph import on_graph_of_files
from isnn.runs.saved_model import SavedModel


def run(given: Predict) -> None:
    options = CommandOptions.from_attributes(given)
    if options.unknown_nodes == "isolate":
        raise InputError(
            "--unknown-nodes must be error or drop here, as a model knows nothing of a node with no edge. "
            "To classify subgraphs with new nodes, give the graph that has them with --edges."
        )
    if not given.edges and (given.features or given.repeats):
        raise InputError("--features and --repeats describe another graph than that of training. Give it with --edges.")
    inputs = [path for path in (given.subgraphs_file, given.method_file, given.edges, given.features) if path]
    outputs = [path for path in (given.out, given.embeddings, given.evidence, given.explain, given.report) if path]
    check_outputs(outputs, [split_sheet(Path(path))[0] for path in inputs])
    model = SavedModel(given.run_dir, given.method_file)
    for path in outputs:
        refuse_files_of_models(path, model.dataset)
    if given.edges:
        model = on_graph_of_files(model, options)

    new = prediction.predict_file(model, given.subgraphs_file, options)
    prediction.warn_of_doubts(new)
    _write_outputs(given, new)


def _write_outputs(given: Predict, new: prediction.Predictions) -> None:
    prediction_files.write_classes(given.out, new)
    written = {"classes, probabilities and trust": given.out}
    if given.explain:
        explanations = prediction.explained(new, MOST_TRIALS)
        prediction.warn_of_rough_parts(new.names, explanations)
        prediction_files.write_explanations(given.explain, new, explanations)
        written["every member's value"] = given.explain
    if given.evidence:
        prediction_files.write_evidence(given.evidence, new, given.neighbours)
        written["the training subgraphs that are most alike"] = given.evidence
    if given.embeddings:
        prediction_files.write_embeddings(given.embeddings, new)
        written["embeddings"] = given.embeddings
    if given.report:
        if not given.explain:
            explanations = prediction.explained(new, trials_for(len(new.names)))
        title = split_sheet(given.subgraphs_file)[0].name
        write_page(given.report, title, new, explanations, given.neighbours, written)
