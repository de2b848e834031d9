"""Keeps `isnn predict` from writing over a model's own files, or over the files that it was trained from.

Where those files were is no guide, as they and the model may have been copied or moved since. But the model holds its
dataset, so it knows them by what they contain. That also works for a model of any release.
"""

import re
from pathlib import Path

from isnn.data.dataset import Dataset
from isnn.errors import InputError
from isnn.evaluation import MARK, OWN_NAMES
from isnn.io.files import is_stream
from isnn.runs.run import RunFiles

_BYTES_READ = 1 << 20
_WORD = re.compile(r"\w+")
_OWN_OUTPUT = re.compile(
    r"""
      subgraph,predicted,"?p_.*,coverage,unfamiliar(,trust)?(,in_training,unfamiliar_because)?\n
    | subgraph,node,class,contribution(,rough)?\n
    | subgraph,rank,neighbour,label,similarity(,shared,neighbour_size)?\n
    | subgraph(,e\d+)+\n
    | <!doctype\ html>\n(.*\n){,8}<title>Predictions\ for
    """,
    re.VERBOSE,
)


def refuse_files_of_models(path: Path, dataset: Dataset) -> None:
    """Refuse an output that belongs to any run or evaluation, or that may be a file of this dataset."""
    if is_stream(path):
        return
    place = path.resolve()
    files = RunFiles(place.parent)
    if place in vars(files).values() and (files.model.exists() or files.settings.exists()):
        raise InputError(f"{path} is one of a run's own files. Choose another name for the output.")
    if place.name in OWN_NAMES and place.with_name(MARK).exists():
        raise InputError(f"{path} is one of an evaluation's own files. Choose another name for the output.")
    if place.is_file() and _may_hold(place, dataset):
        raise InputError(
            f"{path} exists, was not written by `isnn predict`, and may hold the data that the model was trained from. "
            "Choose another name for the output, or delete that file."
        )


def _may_hold(path: Path, dataset: Dataset) -> bool:
    """Say whether a file is anything but an earlier output, or plain text that has nothing of the dataset."""
    with path.open("rb") as file:
        text = file.read(_BYTES_READ).decode(errors="replace")
    if _OWN_OUTPUT.match(text):
        return False
    if "\0" in text or "\N{REPLACEMENT CHARACTER}" in text:
        return True
    # A table of features need not name its nodes.
    if dataset.features is not None and re.search(r"\d", text):
        return True
    names = " ".join((*dataset.node_ids, *dataset.subgraph_ids, *dataset.classes))
    return not set(_WORD.findall(text)).isdisjoint(_WORD.findall(names))
