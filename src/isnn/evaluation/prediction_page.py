"""The page of `isnn predict --report`: a table of the new subgraphs, and a card that explains each one's class."""

import math
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import reverse_cuthill_mckee

from isnn.evaluation.explanation import MOST_TRIALS, Explanation
from isnn.evaluation.pages import template
from isnn.evaluation.prediction import Predictions
from isnn.evaluation.prediction_files import trust_columns
from isnn.evaluation.random_nodes import MOST_FLAGGED_SHARE
from isnn.evaluation.trust import FEWEST_CALLS, NO_CLASS
from isnn.graph.induced import induced_graphs
from isnn.graph.matrices import entry_rows, from_pairs
from isnn.io.files import csv_lines, is_stream, write_text
from isnn.runs.scoring import LABEL_SEPARATOR

_SUBGRAPHS_A_PAGE = 50
_MOST_DRAWN = 40
_MOST_BARS = 4
_MOST_NAMED = 5
# A part below this is printed as 0.00, so it is named neither for nor against.
_SMALLEST_NAMED_PART = 0.005
# The picture is a square of 370 units. A member's name has the room between the ring and the edge.
_RING = 100
_MARK_RADIUS = 7
_LONGEST_LABEL = 11
_TRIALS_IN_ALL = 20_000
_FEWEST_TRIALS = 12


class Mark(NamedTuple):
    """A member on the ring."""

    name: str
    label: str
    part: float
    angle: int
    strength: float
    """This is the part's size, as a share of the subgraph's largest."""


def trials_for(subgraphs: int) -> int:
    """Return how often each subgraph may be predicted again, so that a page of thousands is still quick to make."""
    return min(max(_TRIALS_IN_ALL // subgraphs, _FEWEST_TRIALS), MOST_TRIALS)


def write_page(
    path: Path,
    title: str,
    new: Predictions,
    explanations: Sequence[Explanation],
    neighbours: int,
    files: Mapping[str, Path],
) -> None:
    """Write the page. It links to `files`, which has each file under a few words on what it holds."""
    macros: Any = template("prediction.html.j2").module
    last_columns = trust_columns(new)
    entries = []
    for row, item in enumerate(_items(new, explanations, neighbours)):
        classes = LABEL_SEPARATOR.join(new.class_names[row])
        cells = [item["name"], classes, round(item["probability"], 2), item["size"]]
        entries.append(
            {
                **{key: item[key] for key in ("number", "name", "probability", "size", "unfamiliar")},
                "classes": new.class_names[row],
                "members": [new.model.graph.node_ids[node] for node in explanations[row].nodes],
                "trust": -1 if item["trust"] is None else round(100 * item["trust"]),
                "csv": csv_lines([[*cells, *(column[row] for column in last_columns.values())]]),
                "row": macros.row(item),
                "card": macros.card(item),
            }
        )
    page = template("predictions.html.j2").render(
        title=title,
        method=new.model.run.identity.method,
        trained_on=len(new.model.dataset.rows("train")),
        multilabel=new.model.multilabel,
        by_class=Counter(name for names in new.class_names for name in names).most_common(),
        record=new.track_record,
        flagged=int(new.unfamiliar.sum()),
        flagged_because=Counter(new.unfamiliar_because[new.unfamiliar].tolist()).most_common(),
        in_training=int(new.in_training.sum()),
        rough=sum(explanation.rough for explanation in explanations),
        left_out=[subgraph.name for subgraph in new.left_out],
        usual_share=MOST_FLAGGED_SHARE,
        files=[
            {"holds": holds, "name": file.name, "link": quote(os.fsencode(os.path.relpath(file, path.parent)))}
            for holds, file in files.items()
            if not is_stream(file)
        ],
        csv_header=csv_lines([["subgraph", "predicted", "probability", "members", *last_columns]]),
        entries=entries,
        page_size=_SUBGRAPHS_A_PAGE,
    )
    write_text(path, page)


def _items(new: Predictions, explanations: Sequence[Explanation], neighbours: int) -> Iterator[dict[str, Any]]:
    """Yield all that the templates say about each subgraph."""
    dataset = new.model.dataset
    evidence = new.evidence(neighbours)
    # With no class given, the table has the probability of the likeliest.
    shown_classes = np.where(new.calls.classes == NO_CLASS, new.probabilities.argmax(axis=1), new.calls.classes)
    trust = new.trust.tolist()
    for row, (explanation, picture) in enumerate(zip(explanations, _pictures(new, explanations), strict=True)):
        # A rare class may be predicted though it is not among the likeliest.
        by_probability = np.argsort(-new.probabilities[row], kind="stable")
        barred = by_probability[(np.arange(len(by_probability)) < _MOST_BARS) | new.predicted[row, by_probability]]
        yield {
            "number": row + 1,
            "name": new.names[row],
            "size": len(explanation.nodes),
            "given": int(new.given_sizes[row]),
            "classes_text": ", ".join(new.class_names[row]) or "no class",
            "probability": float(new.probabilities[row, shown_classes[row]]),
            "likeliest": [(dataset.classes[column], new.probabilities[row, column]) for column in barred],
            "unfamiliar": bool(new.unfamiliar[row]),
            "in_training": bool(new.in_training[row]),
            "trust": None if math.isnan(trust[row]) else round(trust[row], 2),
            "trust_reason": _trust_reason(new, row),
            "reasons": {
                dataset.classes[column]: _strongest_members(parts, new.model.graph.node_ids)
                for column, parts in explanation.ranked().items()
            },
            "explained": dataset.classes[explanation.classes[0]],
            "explained_probability": float(new.probabilities[row, explanation.classes[0]]),
            "rough": explanation.rough,
            "picture": picture,
            "evidence": evidence[row],
        }


def _trust_reason(new: Predictions, row: int) -> str:
    dataset = new.model.dataset
    record = new.track_record
    column = new.calls.classes[row]
    if (twin := new.twins[row]) is not None:
        labels = ", ".join(new.model.class_names(dataset.labels[twin]))
        return f"This is the training subgraph {dataset.subgraph_ids[twin]}, and the model learned its label: {labels}."
    if new.unfamiliar[row]:
        return f"This subgraph is unfamiliar, as {new.unfamiliar_because[row]}."
    if record is None:
        return "The model was tested on too few held-out subgraphs."
    if column == NO_CLASS:
        return "No class was likely enough to be given."
    call = f"“{dataset.classes[column]}”" + (" as their least likely class" if new.model.multilabel else "")
    if record.given[column] < FEWEST_CALLS:
        return f"The model gave {call} to too few held-out subgraphs to tell how often it is right."
    if math.isnan(new.trust[row]):
        return f"The model gave {call} to no held-out subgraph with about this probability."
    return (
        f"That is how often the model was right when it was about this sure. In all, it gave {call} to "
        f"{record.given[column]:,} held-out subgraphs, and was right on {record.right[column]:,} of them."
    )


def _strongest_members(parts: Mapping[int, float], node_ids: Sequence[str]) -> dict[str, list[tuple[str, float]]]:
    """`parts` comes with the largest first."""
    named = [(node_ids[node], part) for node, part in parts.items() if abs(part) >= _SMALLEST_NAMED_PART]
    return {
        "in_favour": [(name, part) for name, part in named[:_MOST_NAMED] if part > 0],
        "against": [(name, part) for name, part in reversed(named[-_MOST_NAMED:]) if part < 0],
    }


def _pictures(new: Predictions, explanations: Sequence[Explanation]) -> Iterator[dict[str, Any]]:
    """Yield a picture of the members with the largest parts in each subgraph's likeliest predicted class."""
    graph = new.model.graph
    nodes = []
    parts = []
    for explanation in explanations:
        drawn = np.sort(np.argsort(-np.abs(explanation.parts[:, 0]), kind="stable")[:_MOST_DRAWN])
        nodes.append(explanation.nodes[drawn])
        parts.append(explanation.parts[drawn, 0])
    owners = np.repeat(np.arange(len(nodes)), [len(own) for own in nodes])
    shown = from_pairs(owners, np.concatenate(nodes), new.members.shape)
    together = induced_graphs(graph.adjacency, shown)
    for row, (start, end) in enumerate(zip(shown.indptr, shown.indptr[1:], strict=False)):
        yield _picture([graph.node_ids[node] for node in nodes[row]], parts[row], together[start:end, start:end])


def _picture(names: Sequence[str], parts: np.ndarray, graph: csr_array) -> dict[str, Any]:
    """Put the members on a ring, where no two names can collide, in an order that keeps neighbours close."""
    places = np.argsort(reverse_cuthill_mckee(graph, symmetric_mode=True))
    angles = (places * 360 // len(names)).tolist()
    strengths = (np.abs(parts) / max(np.abs(parts).max(), _SMALLEST_NAMED_PART)).round(2).tolist()
    marks = [Mark(*fields) for fields in zip(names, map(_label, names), parts.tolist(), angles, strengths, strict=True)]
    ends = zip(entry_rows(graph).tolist(), graph.indices.tolist(), strict=True)
    return {
        "ring": _RING,
        "marks": marks,
        "edges": "".join(_chord(angles[first], angles[second]) for first, second in ends if first < second),
        "ranked": sorted(((mark.name, mark.part) for mark in marks), key=lambda pair: -pair[1]),
    }


def _label(name: str) -> str:
    """Shorten a long name in the middle, as the ids of one graph often start or end alike."""
    side = _LONGEST_LABEL // 2
    return name if len(name) <= _LONGEST_LABEL else f"{name[:side]}…{name[-side:]}"


def _chord(first_angle: int, second_angle: int) -> str:
    """Return an edge's SVG path. It bends towards the centre, so that one between adjacent marks can be seen."""
    radius = _RING - _MARK_RADIUS
    turns = (math.radians(first_angle), math.radians(second_angle))
    (x1, y1), (x2, y2) = ((radius * math.cos(turn), radius * math.sin(turn)) for turn in turns)
    return f"M{x1:.0f} {y1:.0f}Q{0.3 * (x1 + x2):.0f} {0.3 * (y1 + y2):.0f} {x2:.0f} {y2:.0f}"
