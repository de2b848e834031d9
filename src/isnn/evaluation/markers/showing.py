"""The markers as an evaluation shows them: the strongest in a few sentences, and a few of each class in a table."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from isnn.data.dataset import Dataset
from isnn.evaluation.caveats import Answer
from isnn.evaluation.markers.marker import COLUMNS, Marker
from isnn.io.console import counted
from isnn.render.table import Entry, Table

_CLASSES_TOLD = 3
_CLASSES_SHOWN = 12
_SHOWN_OF_EACH_KIND = {"node": 5, "descriptor": 4, "covariate": 3}


def marker_answer(markers: Sequence[Marker], dataset: Dataset) -> Answer:
    if not markers:
        return Answer(
            "No single marker of a class was found.",
            "No one node, measure of the edges or covariate goes with a class more than chance explains. A model may "
            "still predict a class from many weak signs together.",
        )
    by_class = _shown_by_class(markers, dataset)
    strongest = [own[0] for own in by_class.values()][:_CLASSES_TOLD]
    sentences = [f"For “{one.label}”, the {one.kind} “{one.title}” is {one.summary}." for one in strongest]
    sentences.append("A marker is an association, and need not be a cause. The file markers.csv has all of them.")
    marked = len({marker.label for marker in markers})
    classes = "each class" if marked == len(dataset.classes) else f"{marked:,} of the {len(dataset.classes):,} classes"
    return Answer(f"Markers were found for {classes}.", " ".join(sentences))


def marker_table(markers: Sequence[Marker], dataset: Dataset) -> Table:
    rows: list[tuple[str, Sequence[Entry]]] = []
    for label, own in list(_shown_by_class(markers, dataset).items())[:_CLASSES_SHOWN]:
        rows.append((label, []))
        rows += [(one.title, [Entry(one.kind), Entry(one.summary), Entry(f"{one.groups:,}")]) for one in own]
    subgraphs = counted(len(dataset.rows("train")), "labelled subgraph")
    return Table(
        "markers",
        "The strongest markers",
        "A marker is an association: it goes with its class, and need not cause it. The last column counts the "
        f"unrelated groups of subgraphs that show it. The CSV file has all {len(markers):,} markers.",
        ["Marker", "Kind", "It is", "Groups"],
        rows,
        COLUMNS,
        [marker.row for marker in markers],
        [f"Found among {subgraphs}, with a correction for how many were tried."],
    )


def _shown_by_class(markers: Sequence[Marker], dataset: Dataset) -> dict[str, list[Marker]]:
    """Of two classes, a number that is higher in one is lower in the other. So only the smaller class shows those."""
    larger = dataset.classes[dataset.known_labels.sum(axis=0).argmax()] if dataset.task == "binary" else None
    of_others = {marker.name for marker in markers if marker.label != larger and marker.measure != "share"}
    shown = defaultdict(list)
    counts: Counter[tuple[str, str]] = Counter()
    for marker in markers:
        if marker.label == larger and marker.name in of_others:
            continue
        counts[marker.label, marker.kind] += 1
        if counts[marker.label, marker.kind] <= _SHOWN_OF_EACH_KIND[marker.kind]:
            shown[marker.label].append(marker)
    return shown
