"""What `isnn predict` does: from a file of subgraphs to CSV files."""

from pathlib import Path

from isnn.csv_output import write_csv
from isnn.data.subgraph_files import read_subgraphs
from isnn.errors import InputError
from isnn.saved_model import SavedModel
from isnn.scoring import LABEL_SEPARATOR, write_predictions


def predict_to_files(
    run_folder: Path,
    subgraphs_file: Path,
    out: Path,
    embeddings_file: Path | None,
    evidence_file: Path | None,
    neighbours: int,
    method_file: Path | None,
) -> None:
    paths = [path.resolve() for path in (subgraphs_file, out, embeddings_file, evidence_file) if path]
    for path in paths[1:]:
        if paths.count(path) > 1 or path.is_dir():
            raise InputError(f"{path} is a folder or is named twice. Each output needs a file of its own.")
    model = SavedModel(run_folder, method_file)
    subgraphs = read_subgraphs([subgraphs_file], model.node_numbers)
    for subgraph in subgraphs:
        for label in sorted(subgraph.labels.difference(model.dataset.classes) & model.node_numbers.keys())[:1]:
            raise InputError(
                f"{subgraph.where}: {label!r} stands where a label would, and is a node and no class. "
                "Join a subgraph's nodes with hyphens, or put the header `nodes` above them."
            )
    names = [subgraph.name for subgraph in subgraphs]
    embeddings = model.embed(model.members(subgraphs))
    write_predictions(out, names, model.dataset.classes, model.probabilities(embeddings), model.dataset.multilabel, {})
    if embeddings_file:
        header = ["subgraph", *(f"e{column}" for column in range(embeddings.shape[1]))]
        write_csv(embeddings_file, header, zip(names, *embeddings.T, strict=True))
    if evidence_file:
        rows = (
            (name, rank, neighbour, LABEL_SEPARATOR.join(classes), round(similarity, 6))
            for name, found in zip(names, model.evidence(embeddings, neighbours), strict=True)
            for rank, (neighbour, classes, similarity) in enumerate(found, 1)
        )
        write_csv(evidence_file, ["subgraph", "rank", "neighbour", "label", "similarity"], rows)
