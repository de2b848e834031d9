"""Deals rows out into folds and splits, so that each part has its share of every class and no group is parted."""

from collections.abc import Sequence

import numpy as np

USUAL_FOLDS = 10


def drawn_folds(labels: np.ndarray, groups: np.ndarray | None, count: int, seed: int) -> np.ndarray:
    """Return one of `count` folds for each row."""
    if groups is not None:
        return grouped_parts(labels, groups, count, seed)
    folds = stratified_parts(labels, [1 / count] * count, seed)
    # Stratifying by label can leave a fold of a small dataset empty, which placing whole groups never does.
    if len(np.unique(folds)) < count:
        return grouped_parts(labels, np.arange(len(labels)), count, seed)
    return folds


def held_out_groups(labels: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    """Return a part for each row, where part 0 trains, and up to `count` others each have a tenth of the groups.

    Where it can, training keeps every class, and a row with several labels.
    """
    tenths = grouped_parts(labels, groups, 10)
    needed = np.column_stack([labels, labels.sum(axis=1) > 1])
    parts = np.zeros(len(labels), np.int8)
    for part in range(1, count + 1):
        left = np.unique(tenths[parts == 0])
        if len(left) < 2:
            break
        # The largest groups are in the first tenths, so of equal ones the last can best be spared.
        spared = max(left, key=lambda tenth: (needed[(parts == 0) & (tenths != tenth)].any(axis=0).sum(), tenth))
        parts[tenths == spared] = part
    return parts


def stratified_parts(labels: np.ndarray, shares: Sequence[float], seed: int = 0) -> np.ndarray:
    """Return a part for each row, by iterative stratification (Sechidis et al., 2011).

    The rarest label's rows are placed first, each in the part that most wants that label. A label's first row
    goes to the largest part, so every label occurs in training.
    """
    order = np.random.default_rng(seed).permutation(len(labels))
    wanted = np.outer(shares, labels.sum(axis=0))
    room = [share * len(labels) for share in shares]
    parts = np.full(len(labels), -1, np.int8)
    left = labels.sum(axis=0)
    while left.any():
        label = np.where(left > 0, left, len(labels) + 1).argmin()
        for row in order[labels[order, label] & (parts[order] < 0)]:
            # Each part gets its whole rows first. The overall sizes decide who gets the fractions.
            parts[row] = max(range(len(room)), key=lambda part: _claim(wanted[part, label], room[part]))
            wanted[parts[row]] -= labels[row]
            room[parts[row]] -= 1
            left -= labels[row]
    return parts


def _claim(wanted: float, room: float) -> tuple[float, float]:
    return (wanted if wanted > 0.6 else float(wanted > 1e-9) / 2), room


def grouped_parts(labels: np.ndarray, groups: np.ndarray, count: int, seed: int = 0) -> np.ndarray:
    """Return one of `count` equal parts for each row. A group stays whole, and classes are spread as well as it allows.

    The largest groups are placed first, each in the part that so far has the least of what the group brings.
    """
    group = np.unique(groups, return_inverse=True)[1]
    # The last column counts rows, so that the parts' sizes are evened out like a class.
    content = np.zeros((group.max() + 1, labels.shape[1] + 1), np.float32)
    np.add.at(content, group, np.column_stack([labels, np.ones(len(labels), bool)]))
    weighted = content / np.maximum(content.sum(axis=0), 1)
    order = np.random.default_rng(seed).permutation(len(content))
    held = np.zeros((count, content.shape[1]))
    parts = np.empty(len(content), np.int8)
    for placed in order[np.argsort(-content[order, -1], kind="stable")]:
        parts[placed] = (held @ weighted[placed]).argmin()
        held[parts[placed]] += content[placed]
    return parts[group]


def held_out_parts(labels: np.ndarray, shares: Sequence[float], groups: np.ndarray) -> np.ndarray:
    """Return a stratified part for each row, where part 0 trains and the others are held out.

    Copies, which share a group, stay together unless too few are distinct to fill the parts. From ten rows up no
    part is empty, and if any row has several labels, then one that trains has.
    """
    parts = _mended(stratified_parts(labels, shares), labels, labels.sum(axis=1) > 1, len(shares), len(labels))
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)
    if (parts == parts[first][group]).all():
        return parts
    group_labels = np.zeros((len(first), labels.shape[1]), bool)
    np.logical_or.at(group_labels, group, labels)
    several = np.bincount(group, labels.sum(axis=1) > 1) > 0
    grouped = _mended(stratified_parts(group_labels, shares), group_labels, several, len(shares), len(labels))
    return grouped[group] if set(grouped) >= set(parts) else parts


def _mended(parts: np.ndarray, labels: np.ndarray, several: np.ndarray, count: int, rows: int) -> np.ndarray:
    """Fill the parts that rounding left empty, and move a row with several labels into training."""
    left = []
    if several.any() and not several[parts == 0].any():
        left.append(parts[several.argmax()])
        parts[several.argmax()] = 0
    # Validation is needed however few the rows are.
    empty = [part for part in range(1, count if rows >= 10 else 2) if part not in parts and part not in left]
    for part in [*left, *empty]:
        trained = labels[parts == 0].sum(axis=0)
        # The row to give up is the one whose rarest label is the commonest in training.
        spare = np.where(labels, trained, len(labels)).min(axis=1) * (parts == 0)
        spare[np.flatnonzero(several & (parts == 0))[:1]] = 0
        if spare.max() > 1:
            parts[spare.argmax()] = part
    return parts
