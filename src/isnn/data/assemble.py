"""Makes a Dataset of what the readers found, and gives it its groups and splits."""

import logging
from collections.abc import Sequence

import numpy as np

from isnn.data.dataset import Dataset
from isnn.data.folds import TEST, TRAIN, UNLABELLED, VAL, other_groups_advice, with_groups, with_validation_rows
from isnn.data.relatives import first_copies
from isnn.errors import InputError
from isnn.graph.problem import SPLITS
from isnn.io.console import counted
from isnn.readers.contents import Contents
from isnn.readers.members import Subgraph
from isnn.readers.text import shown

log = logging.getLogger(__name__)

_KEPT_TOGETHER = {"column": "each group", "folds": "each of your folds", "relatives": "relatives"}


def assemble(contents: Contents, groups: str | None = None, *, holds_out: bool = True) -> Dataset:
    """Make the dataset. `groups` is the choice of `with_groups`.

    Without `holds_out`, all labelled subgraphs are for training, but for the user's own test rows.
    """
    subgraphs = contents.subgraphs
    source = contents.source
    splits = _given_splits(contents)
    if not holds_out:
        splits[splits == VAL] = TRAIN
    if not (splits == TRAIN).any():
        raise InputError(f"{source} has no training rows: no labelled subgraph has the split train.")
    names = tuple(subgraph.name for subgraph in subgraphs)
    dropped = np.array([len(subgraph.dropped) for subgraph in subgraphs], np.int32)
    dataset = Dataset(
        contents.graph.node_ids,
        contents.graph.adjacency,
        names,
        contents.members,
        contents.classes,
        contents.labels,
        splits,
        features=contents.features,
        arrows=contents.graph.arrows,
        edge_reading=contents.graph.reading,
        covariates=contents.covariates,
        dropped=dropped if dropped.any() else None,
    )
    dataset = with_groups(dataset, subgraphs, groups, contents.options.spell)
    if holds_out and not (splits == VAL).any():
        dataset = _with_missing_splits(dataset, contents)
    _check_classes(dataset, contents)
    _warn_of_several_labels_only_held_out(subgraphs, dataset.labels, dataset.splits)
    _warn_of_repeats(dataset, subgraphs)
    return dataset


def _given_splits(contents: Contents) -> np.ndarray:
    """Return the user's splits. If there are none, every labelled subgraph is for training."""
    splits = np.where(contents.labels.any(axis=1), TRAIN, UNLABELLED).astype(np.int8)
    unlabelled = (subgraph for subgraph in contents.subgraphs if not subgraph.labels)
    if unused := next((subgraph for subgraph in unlabelled if subgraph.split in ("train", "val")), None):
        log.warning(f"{unused.where}: a subgraph in {unused.split} has no label. All such are only predicted.")
    if _has_splits(contents):
        for row in np.flatnonzero(splits == TRAIN):
            subgraph = contents.subgraphs[row]
            if subgraph.split is None:
                raise InputError(f"{subgraph.where}: this labelled subgraph has no split, and others have one.")
            splits[row] = SPLITS.index(subgraph.split)
    return splits


def _has_splits(contents: Contents) -> bool:
    return any(subgraph.labels and subgraph.split for subgraph in contents.subgraphs)


def _with_missing_splits(dataset: Dataset, contents: Contents) -> Dataset:
    has_splits = _has_splits(contents)
    try:
        dataset = with_validation_rows(dataset, test_rows_too=not has_splits)
    except InputError as error:
        advice = other_groups_advice(dataset, contents.options.spell)
        raise InputError(f"{contents.source} has too few labelled subgraphs or groups. {error}{advice}") from None
    if not has_splits and not len(dataset.rows("test")) and dataset.groups is not None:
        log.warning(f"{contents.source} has too few groups to keep any for testing.")
    sizes = np.bincount(dataset.splits, minlength=len(SPLITS))
    kept = "" if dataset.groups is None else f", with {_KEPT_TOGETHER[dataset.grouping.origin]} kept together"
    if has_splits:
        log.warning(
            f"{contents.source} has no validation rows, so a stratified {sizes[VAL]:,} of the "
            f"{sizes[TRAIN] + sizes[VAL]:,} training rows are used{kept}."
        )
    else:
        log.info(
            f"{contents.source} gives no splits, so the labelled subgraphs are split by class{kept}: "
            f"{sizes[TRAIN]:,} for training, {sizes[VAL]:,} for validation and {sizes[TEST]:,} for testing."
        )
    return dataset


def _check_classes(dataset: Dataset, contents: Contents) -> None:
    classes = dataset.classes
    trained = dataset.labels[dataset.rows("train")].any(axis=0)
    if trained.sum() < 2 and dataset.grouping.inseparable and dataset.grouping.origin == "column":
        raise InputError(
            f"The column {shown(dataset.grouping.column)} makes one group of a whole class, so no group can be held "
            f"out.{other_groups_advice(dataset, contents.options.spell)}"
        )
    if trained.sum() < 2 or len(dataset.rows("train")) == 1:
        raise InputError(
            f"{contents.source} has only one class or one subgraph to train on "
            f"({shown(classes[int(trained.argmax())])}). At least two are needed."
        )
    for name in (name for name, seen in zip(classes, trained, strict=True) if not seen):
        where = next(subgraph.where for subgraph in contents.subgraphs if name in subgraph.labels)
        log.warning(f"{where}: the class {shown(name)} is absent from training, so it is never predicted.")


def _warn_of_several_labels_only_held_out(
    subgraphs: Sequence[Subgraph], labels: np.ndarray, splits: np.ndarray
) -> None:
    several = labels.sum(axis=1) > 1
    if several.any() and not several[splits == TRAIN].any():
        log.warning(
            f"{subgraphs[several.argmax()].where}: this subgraph has several labels, and no training subgraph does. "
            f"The model predicts one class each, so it cannot get {counted(int(several.sum()), 'such subgraph')} right."
        )


def _warn_of_repeats(dataset: Dataset, subgraphs: Sequence[Subgraph]) -> None:
    labelled = np.flatnonzero(dataset.splits != UNLABELLED)
    firsts = labelled[first_copies(dataset.members[labelled])]
    repeats = np.flatnonzero(dataset.splits[labelled] != dataset.splits[firsts])
    if len(repeats):
        row = labelled[repeats[0]]
        first = firsts[repeats[0]]
        here, there = (SPLITS[split] for split in dataset.splits[[row, first]])
        log.warning(
            f"{subgraphs[row].where}: this subgraph is in two splits: {here} here, and {there} at "
            f"{subgraphs[first].where}. Subgraphs that are repeated so: {len(repeats)}."
        )
