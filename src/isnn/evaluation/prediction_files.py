"""The CSV files of `isnn predict`."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from isnn.evaluation.explanation import Explanation
from isnn.evaluation.prediction import Predictions
from isnn.io.files import write_csv
from isnn.runs.scoring import LABEL_SEPARATOR


def trust_columns(new: Predictions) -> dict[str, Sequence[object]]:
    """Return the last columns of a file of predictions."""
    return {
        "coverage": new.coverage.round(6).tolist(),
        "unfamiliar": list(map(_flag, new.unfamiliar)),
        "trust": ["" if np.isnan(share) else round(share, 2) for share in new.trust.tolist()],
        "in_training": list(map(_flag, new.in_training)),
        "unfamiliar_because": new.unfamiliar_because.tolist(),
    }


def write_classes(path: Path, new: Predictions) -> None:
    last_columns = trust_columns(new)
    header = ["subgraph", "predicted", *(f"p_{name}" for name in new.model.dataset.classes), *last_columns]
    columns = [new.names, map(LABEL_SEPARATOR.join, new.class_names), *new.probabilities.T, *last_columns.values()]
    write_csv(path, header, zip(*columns, strict=True))


def write_embeddings(path: Path, new: Predictions) -> None:
    header = ["subgraph", *(f"e{column}" for column in range(new.embeddings.shape[1]))]
    write_csv(path, header, zip(new.names, *new.embeddings.T, strict=True))


def write_evidence(path: Path, new: Predictions, neighbours: int) -> None:
    rows = (
        (name, rank, one.name, LABEL_SEPARATOR.join(one.classes), round(one.similarity, 6), one.shared, one.size)
        for name, found in zip(new.names, new.evidence(neighbours), strict=True)
        for rank, one in enumerate(found, 1)
    )
    write_csv(path, ["subgraph", "rank", "neighbour", "label", "similarity", "shared", "neighbour_size"], rows)


def write_explanations(path: Path, new: Predictions, found: Sequence[Explanation]) -> None:
    dataset = new.model.dataset
    rows = (
        (name, new.model.graph.node_ids[node], dataset.classes[column], f"{part:z.6f}", _flag(explanation.rough))
        for name, explanation in zip(new.names, found, strict=True)
        for column, parts in explanation.ranked().items()
        for node, part in parts.items()
    )
    write_csv(path, ["subgraph", "node", "class", "contribution", "rough"], rows)


def _flag(is_true: bool) -> str:
    return "true" if is_true else "false"
