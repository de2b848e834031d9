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
    explanations = model.explain(sets)
    correlations = []
    found = []
    for explanation in explanations:
        ((name, parts),) = explanation.items()
        probabilities = model.predict_proba([set(parts) - {member} for member in parts]).astype(float)
        column = list(model.classes_).index(name)
        odds = probabilities[:, column] / np.delete(probabilities, column, axis=1).sum(axis=1)
        correlations.append(spearmanr(list(parts.values()), -odds).statistic)
        # The parts come with the largest first.
        tenth = -(-len(parts) // 10)
        found.append(np.mean(np.argsort(odds)[:tenth] < tenth))
    print(f"Of {len(sets)} explanations, {sum(explanation.rough for explanation in explanations)} are rough.")
    print(f"The rank correlation is at least {min(correlations):.3f}, and {np.mean(correlations):.3f} on average.")
    print(f"The top tenth has at least {min(found):.0%} of the exact top tenth, and {np.mean(found):.0%} on average.")


if __name__ == "__main__":
    main()
