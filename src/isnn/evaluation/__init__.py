"""How far a user can trust a model: cross-validation on their data, explained predictions, and the pages of both."""

MARK = "evaluation.json"
"""This file makes a folder an evaluation's, which then owns the names below."""
OWN_NAMES = (
    *(MARK, "report.html", "answer.json", "scores.csv", "predictions.csv", "mislabelled.csv"),
    *("markers.csv", "markers.graphml", "methods.md", "model", "tables", "figures", "runs", "data"),
)
