"""Estimates a run's peak memory on the CPU, and refuses a run that this machine can't hold before it starts."""

import math
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple, Self

import yaml

from isnn.data.dataset import Dataset
from isnn.errors import InputError
from isnn.graph.coordinates import coordinate_count
from isnn.io.machine import machine_bytes
from isnn.runs.gpu_slots import machine_has_gpu
from isnn.runs.run import Run

# These stand beside the methods in memory.yaml.
READING, PRETRAINING, UNKNOWN_METHOD = "(reading)", "(pretraining)", "isnn"
# When a method does not fit, the first of these that does is suggested.
_SUGGESTED = ("auto", "membership")
_USUAL_WIDTH, _SMALL_GRAPH_NODES = 64, 250_000


class Sizes(NamedTuple):
    nodes: int
    edges: int
    subgraphs: int
    memberships: int
    classes: int
    features: int | None
    """The width of the dataset's own features, if it has any."""

    @classmethod
    def of(cls, summary: Mapping[str, Any]) -> Self:
        """Take the sizes from what `Dataset.summary` returns."""
        memberships = round(summary["subgraphs"] * summary["subgraph_size"]["mean"])
        counts = (summary[key] for key in ("nodes", "edges", "subgraphs"))
        return cls._make([*counts, memberships, len(summary["classes"]), summary["features"]])


@cache
def _bytes_each() -> dict[str, dict[str, float]]:
    return yaml.safe_load(files("isnn.methods").joinpath("memory.yaml").read_bytes())


def peak_bytes(work: str, sizes: Sizes, width: int = _USUAL_WIDTH) -> int:
    """Estimate the peak of a process that does this work: a method's implementation, READING or PRETRAINING."""
    table, small = _bytes_each(), sizes.nodes <= _SMALL_GRAPH_NODES
    # The share of pairs of subgraphs with an edge between them. S2N keeps at most a few in a hundred.
    touching = (sizes.memberships / max(sizes.subgraphs * sizes.nodes, 1)) ** 2 * (2 * sizes.edges + sizes.nodes)
    counts = {
        "base": 1,
        "node": sizes.nodes * width / _USUAL_WIDTH,
        "edge": sizes.edges,
        "subgraph": sizes.subgraphs,
        "membership": sizes.memberships,
        "node_and_class": sizes.nodes * sizes.classes,
        "subgraph_and_class": sizes.subgraphs * sizes.classes,
        "touching_pair": sizes.subgraphs**2 * min(touching, 0.03),
        "feature_value": sizes.nodes * (sizes.features or 0),
        # For a method that always has features, the cost of a node includes those of the usual width.
        "further_feature_value": sizes.nodes * max((sizes.features or 0) - _USUAL_WIDTH, 0),
        "subgraph_and_further_feature": sizes.subgraphs * max((sizes.features or 0) - _USUAL_WIDTH, 0),
        "feature_pair": (sizes.features or 0) ** 2,
        # `auto` gives the nodes of a large graph fewer coordinates each.
        "coordinate": sizes.nodes * coordinate_count(sizes.nodes, width),
        # `auto` runs ISNN+ on such graphs alone.
        "node_of_small_graph": sizes.nodes * small,
        "node_of_small_graph_and_class": sizes.nodes * sizes.classes * small,
    }
    each = table["(usual)"] | table.get(work, table[UNKNOWN_METHOD])
    return math.ceil(sum(cost * counts[name] for name, cost in each.items()))


def refuse_if_too_large(run: Run, dataset: Dataset, features_are_made: bool = False) -> None:
    """A run that may go to a GPU is never refused, as its network is then not in this memory."""
    features = None if dataset.features is None else dataset.features.shape[1]
    counts = (len(dataset.node_ids), dataset.adjacency.nnz // 2, len(dataset.splits), dataset.members.nnz)
    name, sizes, have = run.identity.method, Sizes(*counts, len(dataset.classes), features), machine_bytes()
    pretrains = run.identity.pretraining is not None and not features_are_made
    need = max(peak_bytes(run.method.name, sizes, run.params.width), peak_bytes(PRETRAINING, sizes) * pretrains)
    if need <= have or (run.resources.for_method(run.method).device != "cpu" and machine_has_gpu()):
        return
    fitting = {other: peak for other in _SUGGESTED if (peak := peak_bytes(other, sizes)) <= have and other != name}
    advice = [f"The method {other} needs about {peak / 1e9:,.1f} GB, and would fit." for other, peak in fitting.items()]
    raise InputError(
        f"{name} would need about {need / 1e9:,.1f} GB of memory for {sizes.nodes:,} nodes, {sizes.edges:,} edges, "
        f"{sizes.subgraphs:,} subgraphs and {sizes.classes:,} classes, and this machine has {have / 1e9:,.1f} GB. "
        f"{next(iter(advice), 'No other method would fit either.')} To try anyway, set the environment variable "
        f"ISNN_MEMORY_MB to more megabytes."
    )
