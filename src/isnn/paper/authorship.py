"""Whose each method is, for a reader who is told to use it."""

from isnn.methods.registry import catalog

BASELINES = [
    *("mlp", "gcn_plain", "sub2vec", "glass", "subgnn", "ssnp"),
    *("ignn_plain", "eignn_plain", "soft_ignn", "soft_eignn"),
]
OUR_METHODS = ("auto", "isnn_plus")


def whose(method: str) -> str:
    """Return the words that complete a sentence such as "GLASS is …"."""
    if method not in catalog():
        return "your own method"
    if method in OUR_METHODS:
        return "this project's own method"
    if method == "isnn":
        return "the paper's own method"
    if method in BASELINES:
        return "one of the paper's baselines"
    return "a method from outside the paper's main comparison"
