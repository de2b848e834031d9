"""Makes all groups and folds, for `fit`, `evaluate`, the estimator and the workflow.

The user's groups stay whole, and relatives stay together. Where a split parts relatives all the same, training leaves
out those of the tested rows.
"""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from isnn.data.dataset import Dataset
from isnn.data.groups import (
    classes_in_one_group,
    classes_of_near_copies,
    column_groups,
    find_kinship,
    group_name,
    grouplike_column,
    with_relatives_together,
)
from isnn.data.parts import USUAL_FOLDS, drawn_folds, held_out_groups, held_out_parts
from isnn.data.relatives import first_copies
from isnn.errors import InputError
from isnn.graph.problem import SPLITS
from isnn.io.console import counted
from isnn.readers.contents import Contents
from isnn.readers.ids import natural_order
from isnn.readers.members import Subgraph
from isnn.readers.text import shown, some

log = logging.getLogger(__name__)

TRAIN, VAL, TEST, UNLABELLED = range(len(SPLITS))
BY_OVERLAP = "overlap"
NO_GROUPS = "none"
MOST_FOLDS = 100
# One fold tests, one validates, and at least one must train.
FEWEST_FOLDS = 3

Spell = Callable[..., str]
"""`ReadOptions.spell`, which writes the settings that a message advises as the user would type them."""


def with_groups(dataset: Dataset, contents: Contents, choice: str | None) -> Dataset:
    """Return the dataset with the user's folds, its kinship, and the groups that every split keeps whole.

    Args:
        dataset: A dataset with the user's own splits, in which every other labelled row is for training.
        contents: Its rows as they were read.
        choice: `overlap`, `none`, or the name of the column that the rows' groups were read from. By default the
            groups are those of the rows, or else their folds. Relatives count too, except with `none`.
    """
    labelled = np.flatnonzero(dataset.splits != UNLABELLED)
    rows = [contents.subgraphs[row] for row in labelled.tolist()]
    members = dataset.members[labelled]
    # Held-out labels must have no part in anything that training sees.
    labels = dataset.labels[labelled] & (dataset.splits[labelled, None] == TRAIN)
    fold_names, folds = _given_folds(rows)
    grouping = dataset.grouping.replace(fold_names=fold_names, own_test_rows=bool((dataset.splits == TEST).any()))

    groups = np.arange(len(rows))
    if choice not in (BY_OVERLAP, NO_GROUPS) and any(group_name(row.group) for row in rows):
        groups = column_groups(rows)
        grouping = grouping.replace(origin="column", column=choice or "group")
        _refuse_parted_groups(rows, groups, folds, contents.options.spell)
    elif choice not in (None, BY_OVERLAP, NO_GROUPS):
        raise InputError(f"The column {shown(choice)} gives no group for any labelled subgraph.")
    elif choice is None and FEWEST_FOLDS <= len(fold_names) <= MOST_FOLDS:
        groups = np.where(folds >= 0, folds, len(fold_names) + groups)
        grouping = grouping.replace(origin="folds")
    elif choice != NO_GROUPS:
        grouping = grouping.replace(origin="relatives")

    inseparable = np.zeros(len(dataset.classes), bool)
    if choice != NO_GROUPS and not (grouping.origin == "column" and contents.has_published_groups):
        kinship = find_kinship(members, labels, labelled, groups if grouping.origin == "column" else None)
        if grouping.origin != "folds":
            groups, kinship = with_relatives_together(kinship, labels)
        if fold_names:
            kinship = kinship.with_links_between(folds)
        inseparable = classes_of_near_copies(members, labels)
        grouping = grouping.replace(parted=int((kinship.parted_by(groups) | kinship.parted_by(folds)).sum()))
        dataset = replace(dataset, kinship=kinship)

    inseparable |= classes_in_one_group(labels, groups)
    column, is_parted = grouplike_column(rows, dataset.labels[labelled], groups)
    grouping = grouping.replace(
        inseparable=tuple(dataset.classes[place] for place in np.flatnonzero(inseparable)),
        grouplike_column=column,
        grouplike_values=len({group_name(row.other_columns.get(column)) for row in rows}) if column else 0,
        parts_grouplike_column=is_parted,
    )
    if len(np.unique(groups)) < len(rows):
        dataset = replace(dataset, groups=_for_all_rows(dataset, labelled, groups))
    if fold_names:
        dataset = replace(dataset, folds=_for_all_rows(dataset, labelled, folds))
    return replace(dataset, grouping=grouping)


def with_validation_rows(dataset: Dataset, test_rows_too: bool = False) -> Dataset:
    """Hold about a tenth of the training rows out for validation and, if asked, another for testing."""
    train = dataset.rows("train")
    labels = dataset.labels[train]
    shares = (0.8, 0.1, 0.1) if test_rows_too else (0.9, 0.1)
    if dataset.groups is None:
        parts = held_out_parts(labels, shares, first_copies(dataset.members[train]))
    else:
        parts = held_out_groups(labels, dataset.groups[train], len(shares) - 1)
    if not (parts == VAL).any():
        raise InputError(f"{_units(dataset, train)[0]}, too few to keep any for validation.")
    splits = dataset.splits.copy()
    splits[train] = parts
    return replace(dataset, splits=splits)


def make_folds(dataset: Dataset, rows: np.ndarray, count: int | None, seed: int, spell: Spell) -> np.ndarray:
    """Return each subgraph's fold, or -1 if it is not among `rows`.

    Args:
        dataset: A dataset from `with_groups`. Its own folds are taken if it has any.
        rows: The labelled rows to put into folds.
        count: The number of folds that the user asked for, if any.
        seed: The seed that draws the folds.
        spell: How to write advice.
    """
    folds = np.full(len(dataset.labels), -1, np.int8)
    if dataset.folds is not None:
        _check_given_folds(dataset, rows[dataset.folds[rows] < 0], count, spell)
        folds[rows] = dataset.folds[rows]
        return folds

    count = _fold_count(dataset, rows, count, spell)
    groups = None if dataset.groups is None else dataset.groups[rows]
    folds[rows] = drawn_folds(dataset.labels[rows], groups, count, seed)
    return folds


def other_groups_advice(dataset: Dataset, spell: Spell) -> str:
    """Return a sentence for the end of a message that the user's groups can't be split."""
    if dataset.grouping.origin != "column":
        return ""
    return f" To keep together only the subgraphs that share many members, give {spell(groups=BY_OVERLAP)}."


def _for_all_rows(dataset: Dataset, labelled: np.ndarray, values: np.ndarray) -> np.ndarray:
    result = np.full(len(dataset.labels), -1, np.int32)
    result[labelled] = values
    return result


def _given_folds(subgraphs: Sequence[Subgraph]) -> tuple[tuple[str, ...], np.ndarray]:
    """Return the names of the user's folds, and each subgraph's fold or -1. A test row needs none."""
    cells = [group_name(subgraph.fold) for subgraph in subgraphs]
    used = (cell for cell, subgraph in zip(cells, subgraphs, strict=True) if cell and subgraph.split != "test")
    names = tuple(sorted(set(used), key=natural_order))
    numbers = {name: number for number, name in enumerate(names)}
    return names, np.array([numbers.get(cell or "", -1) for cell in cells])


def _check_given_folds(dataset: Dataset, without_fold: np.ndarray, count: int | None, spell: Spell) -> None:
    names = dataset.grouping.fold_names
    found = f"The column of folds has {counted(len(names), 'value')} ({some(names)})"
    ignore = f"To ignore the column, give {spell(column={'fold': 'none'})}."
    if not FEWEST_FOLDS <= len(names) <= MOST_FOLDS:
        raise InputError(f"{found}, and there must be {FEWEST_FOLDS} to {MOST_FOLDS} folds. {ignore}")
    if lacking := [dataset.subgraph_ids[row] for row in without_fold if dataset.splits[row] != TEST]:
        raise InputError(f"These subgraphs have a label and no fold, and others have one: {some(lacking)}. {ignore}")
    if count and count != len(names):
        raise InputError(f"{found}, and {count} folds are asked for. Give {spell(folds=str(len(names)))}. {ignore}")


def _refuse_parted_groups(subgraphs: Sequence[Subgraph], groups: np.ndarray, folds: np.ndarray, spell: Spell) -> None:
    firsts: dict[int, int] = {}
    for row in np.flatnonzero(folds >= 0).tolist():
        first = firsts.setdefault(groups[row], row)
        if folds[row] != folds[first]:
            subgraph = subgraphs[row]
            other = subgraphs[first]
            raise InputError(
                f"{subgraph.where}: {shown(subgraph.name)} and {shown(other.name)} are in one group, but in the folds "
                f"{subgraph.fold} and {other.fold}. Give {spell(groups=NO_GROUPS)} to keep the folds, or "
                f"{spell(column={'fold': 'none'})} to keep the groups."
            )


def _units(dataset: Dataset, rows: np.ndarray) -> tuple[str, int]:
    """Return a sentence on how many groups or single subgraphs there are to split, and their number."""
    if dataset.groups is None:
        return f"There are {len(rows)} labelled subgraphs", len(rows)
    count = len(np.unique(dataset.groups[rows]))
    if dataset.grouping.origin == "column":
        return f"The column {shown(dataset.grouping.column)} makes {counted(count, 'group')}", count
    return f"Subgraphs that share many members stay together, which makes {counted(count, 'group')}", count


def _fold_count(dataset: Dataset, rows: np.ndarray, wanted: int | None, spell: Spell) -> int:
    found, units = _units(dataset, rows)
    if units < FEWEST_FOLDS:
        advice = other_groups_advice(dataset, spell)
        raise InputError(f"{found}, and cross-validation needs at least {FEWEST_FOLDS}.{advice}")
    if wanted and units < wanted:
        raise InputError(f"{found}, too few for {wanted} folds. Give {spell(folds=str(units))} or less.")
    if not wanted and units < USUAL_FOLDS:
        log.info(f"{found}, so there are {units} folds and not {USUAL_FOLDS}.")
    return wanted or min(units, USUAL_FOLDS)
