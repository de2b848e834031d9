"""SubGNN's anchor patches, and their similarity to each connected component of each subgraph.

Arrays are named `<channel>_<half>_<what>`. Their first axis is the component (or the subgraph, or absent if
all share them), then come the layer and the anchor.
"""

from collections.abc import Mapping
from itertools import product
from typing import Literal

import numpy as np
from pydantic import Field, PositiveInt
from scipy.sparse import csr_array

from isnn.graph.induced import components, degree_sequences, dtw_similarity
from isnn.graph.matrices import from_pairs, without_self_loops
from isnn.graph.paths import UNREACHED, closeness, hop_blocks, triangular_walk
from isnn.io.files import Arrays
from isnn.io.settings import CommaList, Fraction, Settings

HALVES = ("internal", "border")
NO_NODE = -1


class AnchorSettings(Settings):
    channels: CommaList[Literal["neighborhood", "position", "structure"]] = Field(
        default=[
            "neighborhood",
            "position",
            "structure",
        ],
        description="What the network sees of a subgraph, joined by commas: any of neighborhood, position and "
        "structure. In each channel, a subgraph takes messages from anchors, which are random nodes or "
        "small patches of the graph.",
    )
    layers: PositiveInt = Field(default=2, description="The number of layers that pass messages from anchors.")
    neighborhood_internal: PositiveInt = Field(
        default=12, description="The number of anchors inside the subgraph, in each layer of the neighborhood channel."
    )
    neighborhood_border: PositiveInt = Field(
        default=58, description="The number of anchors around the subgraph, in each layer of the neighborhood channel."
    )
    border_hops: PositiveInt = Field(
        default=1, description="The anchors around the subgraph are at most this many edges from it."
    )
    position_internal: PositiveInt = Field(
        default=66, description="The number of anchors inside the subgraph, in each layer of the position channel."
    )
    position_border: PositiveInt = Field(
        default=178, description="The number of anchors from the whole graph, in each layer of the position channel."
    )
    structure_patches: PositiveInt = Field(
        default=25, description="The number of patches in each layer of the structure channel."
    )
    patch_length: PositiveInt = Field(default=50, description="The length of the random walk whose nodes make a patch.")
    walks: PositiveInt = Field(default=5, description="The number of random walks by which a patch is read.")
    walk_length: PositiveInt = Field(default=10, description="The length of each of those walks.")
    beta: Fraction = Field(default=0.65, description="The probability that a step of a walk closes a triangle.")
    random_similarities: bool = Field(
        default=False,
        description="Whether messages are weighted at random, in place of by the subgraph's likeness to each anchor.",
    )

    def anchor_count(self, channel: str, half: str) -> int:
        return self.structure_patches if channel == "structure" else getattr(self, f"{channel}_{half}")


def shared_anchors(adjacency: csr_array, settings: AnchorSettings, rng: np.random.Generator) -> Arrays:
    """Return the anchors that are the same for every subgraph, and the seed for those that are not."""
    n = adjacency.shape[0]
    arrays = {
        "seed": rng.integers(2**31, size=1),
        "position_border_anchors": rng.integers(n, size=(settings.layers, settings.position_border)),
    }
    if "structure" not in settings.channels:
        return arrays
    adjacency = without_self_loops(adjacency)
    shape = (settings.layers, settings.structure_patches)
    patches = np.full((*shape, settings.patch_length), NO_NODE)
    walks = {half: np.full((*shape, settings.walks, settings.walk_length), NO_NODE) for half in HALVES}
    for place in np.ndindex(shape):
        everywhere = np.ones(n, bool)
        nodes = np.unique(
            triangular_walk(adjacency, int(rng.integers(n)), settings.patch_length, settings.beta, everywhere, rng)
        )
        patches[place][: len(nodes)] = nodes
        inside = np.isin(np.arange(n), nodes)
        # A border walk starts at a node of the patch that has an outside neighbour, and avoids the others.
        rim = nodes[adjacency[nodes] @ ~inside > 0]
        beyond = ~inside | np.isin(np.arange(n), rim)
        for half, starts, allowed in (("internal", nodes, inside), ("border", rim, beyond)):
            for row in walks[half][place] if len(starts) else ():
                walk = triangular_walk(adjacency, rng.choice(starts), settings.walk_length, settings.beta, allowed, rng)
                row[: len(walk)] = walk
    return arrays | {"structure_patches": patches} | {f"structure_{half}_walks": walks[half] for half in HALVES}


def subgraph_similarities(
    adjacency: csr_array, members: csr_array, shared: Mapping[str, np.ndarray], settings: AnchorSettings
) -> Arrays:
    """Return each subgraph's components, own anchors and similarities. They don't depend on the other subgraphs."""
    adjacency = without_self_loops(adjacency)
    parts, owners = components(adjacency, members)
    node_sets = np.split(members.indices, members.indptr[1:-1])
    generators = [np.random.default_rng([*shared["seed"], *nodes]) for nodes in node_sets]
    arrays = {"component_starts": parts.indptr, "component_nodes": parts.indices, "component_owners": owners}
    for channel, half in product(settings.channels, HALVES):
        shape = (len(owners), settings.layers, settings.anchor_count(channel, half))
        arrays[f"{channel}_{half}_similarity"] = np.zeros(shape, np.float16)
        if channel == "neighborhood":
            arrays[f"{channel}_{half}_anchors"] = np.zeros(shape, np.int32)
    if "position" in settings.channels:
        size = (settings.layers, settings.position_internal)
        drawn = [rng.choice(nodes, size) for rng, nodes in zip(generators, node_sets, strict=True)]
        arrays["position_internal_anchors"] = np.stack(drawn)
    if {"position", "neighborhood"} & set(settings.channels):
        _fill_from_distances(arrays, adjacency, parts, shared, settings, generators)
    if "structure" in settings.channels:
        _fill_structure(arrays, adjacency, parts, shared["structure_patches"])
    if settings.random_similarities:
        for name in (name for name in arrays if name.endswith("_similarity")):
            for row, owner in zip(arrays[name], owners, strict=True):
                row[:] = generators[owner].random(row.shape)
    return arrays


def _fill_from_distances(
    arrays: Arrays,
    adjacency: csr_array,
    parts: csr_array,
    shared: Mapping[str, np.ndarray],
    settings: AnchorSettings,
    generators: list[np.random.Generator],
) -> None:
    limit = UNREACHED - 1 if "position" in settings.channels else min(settings.border_hops, UNREACHED - 1)
    for rows, block in hop_blocks(adjacency, parts, limit):
        for part, hops in enumerate(np.ascontiguousarray(block.T), rows.start):
            owner = arrays["component_owners"][part]
            anchors = {}
            if "position" in settings.channels:
                anchors["position_internal"] = arrays["position_internal_anchors"][owner]
                anchors["position_border"] = shared["position_border_anchors"]
            if "neighborhood" in settings.channels:
                near = np.flatnonzero(hops <= min(settings.border_hops, limit))
                for half, candidates in zip(HALVES, (near[hops[near] == 0], near[hops[near] > 0]), strict=True):
                    if len(candidates):
                        drawn = anchors[f"neighborhood_{half}"] = arrays[f"neighborhood_{half}_anchors"][part]
                        drawn[:] = generators[owner].choice(candidates, drawn.shape)
            for name, nodes in anchors.items():
                arrays[f"{name}_similarity"][part] = closeness(hops[nodes])


def _fill_structure(arrays: Arrays, adjacency: csr_array, parts: csr_array, patches: np.ndarray) -> None:
    patches = patches.reshape(-1, patches.shape[-1])
    rows, places = np.nonzero(patches != NO_NODE)
    patch_sets = from_pairs(rows, patches[rows, places], (len(patches), adjacency.shape[0]))
    sequences = zip(degree_sequences(adjacency, parts), degree_sequences(adjacency, patch_sets), strict=True)
    for half, (of_parts, of_patches) in zip(HALVES, sequences, strict=True):
        similarity = arrays[f"structure_{half}_similarity"]
        similarity[:] = dtw_similarity(of_parts, of_patches).reshape(similarity.shape)
