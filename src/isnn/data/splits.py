"""Gives a dataset its training, validation and test rows: the user's own, the latest, or some that are drawn."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from isnn.data.dataset import Dataset
from isnn.data.folds import (
    BY_OVERLAP,
    NO_GROUPS,
    TEST,
    TRAIN,
    UNLABELLED,
    VAL,
    other_groups_advice,
    with_groups,
    with_validation_rows,
)
from isnn.data.relatives import first_copies
from isnn.errors import InputError
from isnn.graph.problem import SPLITS
from isnn.io.console import counted
from isnn.readers.contents import Contents
from isnn.readers.members import Subgraph
from isnn.readers.options import NONE
from isnn.readers.text import shown, some
from isnn.readers.times import latest_times

log = logging.getLogger(__name__)

_LATEST_SHARE = 0.2
# A model that trains on less than this share of the earlier rows says little about one that trains on all.
_LEAST_SHARE_KEPT = 0.25
_KEPT_TOGETHER = {
    "column": "Each group is kept together.",
    "folds": "Each of your folds is kept together.",
    "relatives": "Relatives, which are subgraphs that share many members, are kept together.",
}


def given_splits(contents: Contents) -> np.ndarray:
    """Return the user's splits. If there are none, every labelled subgraph is for training."""
    splits = np.where(contents.labels.any(axis=1), TRAIN, UNLABELLED).astype(np.int8)
    unlabelled = (subgraph for subgraph in contents.subgraphs if not subgraph.labels)
    if unused := next((subgraph for subgraph in unlabelled if subgraph.split in ("train", "val")), None):
        log.warning(f"{unused.where}: a subgraph in {unused.split} has no label. Such subgraphs are only predicted.")
    if _has_splits(contents):
        for row in np.flatnonzero(splits == TRAIN):
            subgraph = contents.subgraphs[row]
            if subgraph.split is None:
                raise InputError(f"{subgraph.where}: this labelled subgraph has no split, and others have one.")
            splits[row] = SPLITS.index(subgraph.split)
    return splits


def with_splits(dataset: Dataset, contents: Contents, groups: str | None, holds_out: bool, validates: bool) -> Dataset:
    """Return the dataset with its groups, and with the held-out rows that it lacks.

    Args:
        dataset: A dataset with the `given_splits`.
        contents: Its rows as they were read.
        groups: The choice of `with_groups`.
        holds_out: Without this, all labelled rows are for training, but for the user's test rows or the latest.
        validates: Without this, the validation rows are for training too. The test rows are the same either way.
    """
    validates = validates and holds_out
    if not validates:
        dataset = _training_also_on(dataset, VAL)
    if not len(dataset.rows("train")):
        raise InputError(f"{contents.source} has no training rows: no labelled subgraph has the split train.")
    dataset = _with_latest_tested(dataset, contents, keeps_splits=holds_out)
    dataset = with_groups(dataset, contents, groups)
    if dataset.grouping.tested_from is not None and dataset.kinship is not None:
        dataset = _without_relatives_of_the_latest(dataset, contents)
    if holds_out and not _has_splits(contents) and not dataset.grouping.own_test_rows:
        dataset = _with_drawn_splits(dataset, contents, validates)
    elif validates and not len(dataset.rows("val")):
        dataset = _with_drawn_validation_rows(dataset, contents)
    _check_classes(dataset, contents)
    _warn_of_several_labels_only_held_out(contents.subgraphs, dataset.labels, dataset.splits)
    _warn_of_repeats(dataset, contents.subgraphs)
    return dataset


def _has_splits(contents: Contents) -> bool:
    return any(subgraph.labels and subgraph.split for subgraph in contents.subgraphs)


def _training_also_on(dataset: Dataset, split: int) -> Dataset:
    return replace(dataset, splits=np.where(dataset.splits == split, TRAIN, dataset.splits).astype(np.int8))


def _with_latest_tested(dataset: Dataset, contents: Contents, keeps_splits: bool) -> Dataset:
    """Make about the latest fifth the test rows. Subgraphs of one time stay on one side.

    The user's own test rows come first. So do their folds, and splits that are kept, unless they named the column.
    """
    rows = np.flatnonzero(dataset.splits != UNLABELLED)
    subgraphs = [contents.subgraphs[row] for row in rows.tolist()]
    is_named = NONE not in contents.options.column.get("time", (NONE,))
    has_own_splits = bool(len(dataset.rows("test"))) or (keeps_splits and _has_splits(contents))
    has_own_design = has_own_splits or any(subgraph.fold for subgraph in subgraphs)
    if not is_named and (has_own_design or not any(subgraph.times for subgraph in subgraphs)):
        return dataset
    if len(dataset.rows("test")):
        ignore = contents.options.spell(column={"split": NONE})
        log.warning(f"{contents.source} has test rows, which stay as given. To test on the latest, give {ignore}.")
        return dataset
    times, cells = latest_times(subgraphs, contents.options.missing_values, _ignoring_time(contents))
    starts, sizes = np.unique(times[times >= 0], return_counts=True)
    if len(starts) < 2 and is_named:
        raise InputError(f"{contents.source}: no labelled subgraph is later than another. {_ignoring_time(contents)}")
    if len(starts) < 2:
        return dataset
    if undated := [subgraph.name for subgraph, time in zip(subgraphs, times, strict=True) if time < 0]:
        log.warning(
            f"No time is given for {counted(len(undated), 'labelled subgraph')}, which count as early: {some(undated)}."
        )
    later_shares = 1 - np.cumsum(sizes)[:-1] / sizes.sum()
    start = starts[1 + np.abs(later_shares - _LATEST_SHARE).argmin()]
    splits = dataset.splits.copy()
    splits[rows[times >= start]] = TEST
    log.info(f"The {(times >= start).sum():,} latest subgraphs, from {shown(cells[start])} on, are the test rows.")
    return replace(dataset, splits=splits, grouping=dataset.grouping.replace(tested_from=cells[start]))


def _ignoring_time(contents: Contents) -> str:
    return f"To ignore the column of times, give {contents.options.spell(column={'time': NONE})}."


def _without_relatives_of_the_latest(dataset: Dataset, contents: Contents) -> Dataset:
    earlier = len(dataset.rows("train"))
    dataset = dataset.without_relatives_of_test_rows()
    if len(dataset.rows("train")) >= _LEAST_SHARE_KEPT * earlier:
        return dataset
    has_groups = dataset.grouping.origin == "column"
    tie = "share a group, or many members," if has_groups else "share many members"
    option = contents.options.spell(groups=BY_OVERLAP if has_groups else NO_GROUPS)
    raise InputError(
        f"{contents.source} can't be tested on its latest subgraphs: {dataset.grouping.left_out:,} of the {earlier:,} "
        f"earlier ones {tie} with one of the latest, and leaving those out leaves too few to train on. "
        f"If new subgraphs will have such ties to old ones too, give {option}. {_ignoring_time(contents)}"
    )


def _with_drawn_splits(dataset: Dataset, contents: Contents, validates: bool) -> Dataset:
    dataset = _drawn(dataset, contents, test_rows_too=True)
    if not validates:
        dataset = _training_also_on(dataset, VAL)
    if dataset.parts_relatives:
        apart = dataset.without_relatives_of_test_rows()
        dataset = apart if len(apart.trained_classes) > 1 else _training_also_on(dataset, TEST)
    sizes = np.bincount(dataset.splits, minlength=len(SPLITS))
    if not sizes[TEST] and dataset.groups is not None:
        log.warning(f"{contents.source} has too few unrelated subgraphs to keep any for testing.")
    validation = f", {sizes[VAL]:,} for validation" if validates else ""
    note = ""
    if left_out := dataset.grouping.left_out:
        note = f" Training leaves out {counted(left_out, 'subgraph')} with many members in common with a tested one."
    log.info(
        f"{contents.source} gives no splits, so each class is split at random: "
        f"{sizes[TRAIN]:,} for training{validation} and {sizes[TEST]:,} for testing.{_kept_together(dataset)}{note}"
    )
    return dataset


def _with_drawn_validation_rows(dataset: Dataset, contents: Contents) -> Dataset:
    count = len(dataset.rows("train"))
    dataset = _drawn(dataset, contents, test_rows_too=False)
    log.info(
        f"{contents.source} has no validation rows, so {len(dataset.rows('val')):,} of the {count:,} training rows are "
        f"set aside for validation, from each class alike.{_kept_together(dataset)}"
    )
    return dataset


def _drawn(dataset: Dataset, contents: Contents, test_rows_too: bool) -> Dataset:
    try:
        return with_validation_rows(dataset, test_rows_too)
    except InputError as error:
        advice = other_groups_advice(dataset, contents.options.spell)
        raise InputError(f"{contents.source} has too few labelled subgraphs or groups. {error}{advice}") from None


def _kept_together(dataset: Dataset) -> str:
    return "" if dataset.groups is None else f" {_KEPT_TOGETHER[dataset.grouping.origin]}"


def _check_classes(dataset: Dataset, contents: Contents) -> None:
    classes = dataset.classes
    grouping = dataset.grouping
    trained = dataset.labels[dataset.rows("train")].any(axis=0)
    if trained.sum() < 2 and grouping.tested_from is not None:
        raise InputError(
            f"{contents.source} has fewer than two classes to train on before {shown(grouping.tested_from)}, where its "
            f"latest subgraphs start. {_ignoring_time(contents)}"
        )
    if trained.sum() < 2 and grouping.inseparable and grouping.origin == "column":
        raise InputError(
            f"The column {shown(grouping.column)} puts nearly all of a class into one group. Holding that group out "
            f"would leave nothing of the class to train on.{other_groups_advice(dataset, contents.options.spell)}"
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
    # Of the splits that are drawn here, only random ones have copies of test rows in training.
    if len(repeats) and (dataset.kinship is None or any(subgraph.split for subgraph in subgraphs)):
        row = labelled[repeats[0]]
        first = firsts[repeats[0]]
        here, there = (SPLITS[split] for split in dataset.splits[[row, first]])
        log.warning(
            f"{subgraphs[row].where}: this subgraph is in two splits: {here} here, and {there} at "
            f"{subgraphs[first].where}. In all, that is so for {counted(len(repeats), 'subgraph')}."
        )
