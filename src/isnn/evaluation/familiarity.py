"""Finds the new subgraphs about which a model's record says nothing, and says why.

A subgraph is unfamiliar if it is of another kind than the training subgraphs, or if something that the model relies on
is missing from it or far outside training.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from isnn.data.dataset import Dataset
from isnn.evaluation.random_nodes import RandomNodesTest
from isnn.evaluation.reliance import Reliance
from isnn.graph.induced import induced_graphs, member_degrees
from isnn.graph.matrices import entry_rows, pattern, row_counts
from isnn.graph.pairs import nearest
from isnn.io.files import Arrays
from isnn.runs.saved_model import SavedModel

# A model has learned what a gap in a covariate means if this share of the training subgraphs have one.
_USUAL_SHARE_OF_GAPS = 0.1
_LEAST_SHARE_OF_OLD_NODES = 0.25
_VIEWS_OF_COVARIATES = ("covariates", "categories")

Finding = tuple[str, np.ndarray]
"""A reason, and for each subgraph whether it applies."""


class NewSubgraphs(NamedTuple):
    members: csr_array
    coverage: np.ndarray
    """The share of each one's members that the graph has."""
    covariates: np.ndarray | None
    views: Arrays


def unfamiliar_because(model: SavedModel, new: NewSubgraphs) -> list[str]:
    """Return for each subgraph the first reason why it is unfamiliar, or an empty text."""
    reliance = Reliance(model)
    findings = [
        *_of_size(model.dataset, new),
        *_of_covariates(model, new, reliance),
        *_of_new_nodes(model, new, reliance),
        ("it looks like random nodes", RandomNodesTest(model.dataset).looks_random(model.graph.adjacency, new.members)),
        *_of_views(model, new, reliance),
    ]
    reasons, flags = zip(*findings, strict=True)
    return np.select(flags, reasons, "").tolist()


def _of_size(dataset: Dataset, new: NewSubgraphs) -> Iterator[Finding]:
    train = dataset.rows("train")
    trained = row_counts(dataset.members)[train]
    dropped = 0 if dataset.dropped is None else dataset.dropped[train]
    yield "the graph lacks most of its members", 2 * new.coverage < np.median(trained / (trained + dropped))
    sizes = row_counts(new.members)
    yield "it is far larger than any training subgraph", sizes > 2 * trained.max()
    yield "it is far smaller than any training subgraph", 2 * sizes < trained.min()


def _of_covariates(model: SavedModel, new: NewSubgraphs, reliance: Reliance) -> Iterator[Finding]:
    if model.covariates is None or new.covariates is None:
        return
    all_trained = model.covariates.values[model.dataset.rows("train")]
    for column, covariate in enumerate(model.covariates.columns):
        trained = all_trained[:, column]
        values = new.covariates[:, column]
        known = trained[~np.isnan(trained)]
        is_gap = np.isnan(values)
        if covariate.categories is None and len(known):
            is_outside = _is_far_beyond(known, values) | _is_of_another_magnitude(known, values)
        else:
            is_outside = ~is_gap & ~np.isin(values, known)
        is_missing = is_gap & (np.isnan(trained).mean() < _USUAL_SHARE_OF_GAPS)
        if (is_missing | is_outside).any() and reliance.on_covariate(column):
            yield f"its covariate {covariate.name} is empty", is_missing
            yield f"its covariate {covariate.name} is unlike any in training", is_outside


def _of_new_nodes(model: SavedModel, new: NewSubgraphs, reliance: Reliance) -> Iterator[Finding]:
    """A node of a later graph gets its place from the old nodes near it, and its features too if none are given."""
    old_count = len(model.dataset.node_ids)
    old_members = np.bincount(entry_rows(new.members), new.members.indices < old_count) / row_counts(new.members)
    mostly_new = old_members < 0.5
    if not mostly_new.any():
        return
    old_neighbours = _share_of_old_neighbours(model.graph.adjacency, new.members, old_count)
    has_no_place = np.maximum(old_members, old_neighbours) < _LEAST_SHARE_OF_OLD_NODES
    if has_no_place.any() and _relies_on("place", new.views, reliance):
        yield "it has no place in the graph of training", has_no_place
    if model.guessed_features and _relies_on("node features", new.views, reliance):
        yield "most of its members have no features", mostly_new


def _share_of_old_neighbours(adjacency: csr_array, members: csr_array, old_count: int) -> np.ndarray:
    """Return the share of the edges that leave each subgraph which end at an old node. It is 0 if none leave."""
    is_old = (np.arange(adjacency.shape[0]) < old_count).astype(np.float32)
    inside = pattern(induced_graphs(adjacency, members))
    leaving = member_degrees(adjacency, members) - row_counts(inside)
    to_old = (pattern(adjacency) @ is_old)[members.indices] - inside @ is_old[members.indices]
    owners = entry_rows(members)
    return np.bincount(owners, to_old) / np.bincount(owners, leaving).clip(min=1)


def _of_views(model: SavedModel, new: NewSubgraphs, reliance: Reliance) -> Iterator[Finding]:
    """Compare what the model sees of the graph with what it sees in a sample of the training subgraphs."""
    if not new.views:
        return
    trained = reliance.views
    by_subject = {_subject(name): np.zeros(len(view), bool) for name, view in new.views.items()}
    by_subject["place"] = _lies_apart(trained["place"], new.views["place"])
    for name, view in new.views.items():
        subject = _subject(name)
        if subject in ("node features", "edges"):
            # Counts, such as those of triangles, have long tails. So only their magnitude is judged.
            is_far = _is_of_another_magnitude if subject == "edges" else _is_far_beyond
            # No model can have learned from a column that never varied.
            varies = np.ptp(trained[name], axis=0) > 0
            by_subject[subject] |= is_far(trained[name][:, varies], view[:, varies]).any(axis=1)
    if _edge_counts(model.dataset.adjacency, model.dataset.members[model.dataset.rows("train")]).all():
        by_subject["edges"] |= _edge_counts(model.graph.adjacency, new.members) == 0
    for subject, flags in by_subject.items():
        if flags.any() and _relies_on(subject, new.views, reliance):
            yield f"it is far from the training subgraphs in its {subject}", flags


def _edge_counts(adjacency: csr_array, members: csr_array) -> np.ndarray:
    return members @ row_counts(adjacency)


def _subject(view: str) -> str:
    """Return what a view describes, in a user's words."""
    if view.endswith("place"):
        return "place"
    if view.endswith("attributes"):
        return "node features"
    return "covariates" if view in _VIEWS_OF_COVARIATES else "edges"


def _relies_on(subject: str, views: Arrays, reliance: Reliance) -> bool:
    """A model that shows no views may rely on anything. Some models look up the members' own places and features."""
    names = [name for name in views if _subject(name) == subject]
    return not views or reliance.on_views(names, with_members=subject != "edges")


def _lies_apart(trained: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Say which places are under half as like any trained one as the loneliest of those is like another."""
    loneliest = nearest(trained, trained, 2)[1][:, -1].min()
    return 2 * nearest(places, trained)[1][:, 0] < loneliest


def _is_far_beyond(trained: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Say which values lie beyond the trained ones by more than the width of their range. A gap does not."""
    low = trained.min(axis=0)
    high = trained.max(axis=0)
    return (values > high + (high - low)) | (values < low - (high - low))


def _is_of_another_magnitude(trained: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Say which values are over ten times the largest trained one, or under a tenth of the smallest, but not 0."""
    is_huge = np.abs(values) > 10 * np.abs(trained).max(axis=0)
    is_tiny = (values > 0) & (10 * values < trained.min(axis=0))
    return is_huge | is_tiny
