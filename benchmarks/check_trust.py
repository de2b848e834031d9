"""Compares `trust` with how often the model is right, on folds that neither the model nor its record has seen."""

import argparse
import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

import isnn
from isnn.data.parts import drawn_folds
from isnn.evaluation.random_nodes import random_subgraphs
from isnn.graph.problem import SPLITS


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a dataset with one label for each subgraph")
    parser.add_argument("--edges")
    parser.add_argument("--subgraphs", action="append")
    parser.add_argument("--column", action="append")
    parser.add_argument("--groups")
    parser.add_argument("--folds", type=int, default=5)
    options = parser.parse_args(arguments)
    logging.getLogger("isnn").setLevel(logging.ERROR)

    reading = {name: getattr(options, name) for name in ("edges", "subgraphs", "column", "groups")}
    dataset = isnn.load_dataset(options.folder, unknown_nodes="drop", **reading)
    labelled = np.flatnonzero(dataset.labels.any(axis=1))
    groups = None if dataset.groups is None else dataset.groups[labelled]
    folds = np.full(len(dataset.labels), -1)
    folds[labelled] = drawn_folds(dataset.labels[labelled], groups, options.folds, seed=0)
    calls = pd.concat(calls_of_fold(dataset, folds, fold) for fold in range(options.folds))

    trusted = calls.dropna()
    bands = pd.cut(trusted["trust"], [0, 0.5, 0.7, 0.9, 1], include_lowest=True)
    for key in ("predicted", bands):
        by_key = trusted.groupby(key, observed=True)
        print(by_key[["probability", "trust", "right"]].mean().assign(calls=by_key.size()).round(2).to_string(), "\n")
    for name in ("probability", "trust"):
        print(f"The mean squared error of the {name} is {np.square(trusted[name] - trusted['right']).mean():.3f}.")
    print(f"Of {len(calls):,} held-out subgraphs, {len(trusted) / len(calls):.1%} have a trust.")
    print(f"{calls['unfamiliar'].mean():.1%} are unfamiliar, and {calls['random'].mean():.1%} of as many random ones.")


def calls_of_fold(dataset: isnn.Dataset, folds: np.ndarray, fold: int) -> pd.DataFrame:
    """Train without the fold, and describe each of its predictions. `random` is of a random subgraph of its size."""
    dataset = dataset.with_fold_held_out(folds, fold, validates=False)
    tested = dataset.rows("test")
    # The predictions of test rows would become part of the model's record.
    splits = dataset.splits.copy()
    splits[tested] = SPLITS.index("unlabelled")
    grouping = dataset.grouping.replace(own_test_rows=False)
    model = isnn.SubgraphClassifier().fit(replace(dataset, splits=splits, grouping=grouping))

    subgraphs = node_lists(dataset, dataset.members[tested])
    at_random = node_lists(dataset, random_subgraphs(dataset.members[tested], np.random.default_rng([1, fold])))
    predicted = model.predict(subgraphs)
    columns = [dataset.classes.index(str(name)) for name in predicted]
    return pd.DataFrame(
        {
            "predicted": predicted,
            "probability": model.predict_proba(subgraphs)[np.arange(len(tested)), columns],
            "trust": model.trust(subgraphs),
            "right": dataset.labels[tested, columns],
            "unfamiliar": model.unfamiliar(subgraphs),
            "random": model.unfamiliar(at_random),
        }
    )


def node_lists(dataset: isnn.Dataset, members: csr_array) -> list[list[str]]:
    return [[dataset.node_ids[node] for node in nodes] for nodes in np.split(members.indices, members.indptr[1:-1])]


if __name__ == "__main__":
    main()
