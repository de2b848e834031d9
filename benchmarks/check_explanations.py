"""Compares a model's explanations with leaving each member out and classifying the rest."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

import isnn


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="the folder of a model with one label for each subgraph")
    parser.add_argument("sets", type=Path, help="a GMT file")
    options = parser.parse_args(arguments)

    model = isnn.load_model(options.model).set_params(unknown_nodes="drop")
    sets = [line.split("\t")[2:] for line in options.sets.read_text(encoding="utf-8").splitlines()]
    correlations = []
    for explanation in model.explain(sets):
        ((name, parts),) = explanation.items()
        probabilities = model.predict_proba([set(parts) - {member} for member in parts])
        column = list(model.classes_).index(name)
        odds = probabilities[:, column] / np.delete(probabilities, column, axis=1).sum(axis=1)
        correlations.append(spearmanr(list(parts.values()), -odds).statistic)
    least, mean = min(correlations), np.mean(correlations)
    print(f"Rank correlations of {len(sets)} sets: at least {least:.3f}, and {mean:.3f} on average.")


if __name__ == "__main__":
    main()
