"""Tasks on a directed multigraph, whose classes differ in one thing only. Each subgraph is planted on new nodes."""

import networkx as nx
import numpy as np
import pandas as pd
from generated_tasks import REGIONS, Planter

import isnn


class DirectedPlanter(Planter):
    """The four regions of `Planter`, with their edges pointing at random."""

    def __init__(self, seed):
        super().__init__(seed)
        self.graph = nx.MultiDiGraph(self.turned(self.graph.edges))
        self.rows = []

    def turned(self, edges):
        return [(u, v) if self.rng.random() < 0.5 else (v, u) for u, v in edges]

    def plant_arrows(self, arrows, senders=None, receivers=None, attached=True, **covariates):
        """Plant these edges. Each node has a sender and a receiver in one region, unless other pairs are given."""
        start, region = max(self.graph) + 1, self.rng.integers(REGIONS)
        nodes = sorted({node for edge in arrows for node in edge})
        self.graph.add_edges_from((start + u, start + v) for u, v in arrows)
        usual = [list(zip(nodes, self.anchors(region, len(nodes)), strict=True)) if attached else [] for _ in "sr"]
        self.graph.add_edges_from((other, start + own) for own, other in (usual[0] if senders is None else senders))
        self.graph.add_edges_from((start + own, other) for own, other in (usual[1] if receivers is None else receivers))
        self.subgraphs.append([start + node for node in nodes])
        self.rows.append(covariates)

    def coin(self):
        return bool(self.rng.random() < 0.5)

    def noise(self):
        """Covariates that say nothing, with gaps."""
        age = self.rng.uniform(18, 90) if self.rng.random() < 0.9 else None
        return {"age": age, "site": self.rng.choice(["north", "south", "east", None]), "income": self.rng.lognormal()}


def chain_or_not(planter):
    """A path whose edges all point one way, or of which one inner edge is turned."""
    size, is_chain = planter.size(), planter.coin()
    arrows = [(node, node + 1) for node in range(size - 1)]
    if not is_chain:
        place = planter.rng.integers(1, size - 2)
        arrows[place] = arrows[place][::-1]
    planter.plant_arrows(arrows)
    return str(is_chain)


def fan_in_or_out(planter):
    """Both are the same tree, and one is the other reversed."""
    outward = planter.coin()
    tree = nx.star_graph(4)
    tree.add_edges_from((planter.rng.integers(node), node) for node in range(5, planter.size()))
    planter.plant_arrows([(u, v) if outward else (v, u) for u, v in nx.bfs_edges(tree, 0)])
    return str(outward)


def closed_cycle(planter):
    """A tree with one cycle, around which the edges lead back to the start or don't. All else points at random."""
    length, closes = int(planter.rng.integers(4, 7)), planter.coin()
    ring = [(node, (node + 1) % length) for node in range(length)]
    ring[0] = ring[0] if closes else ring[0][::-1]
    rest = [(planter.rng.integers(node), node) for node in range(length, length + 5)]
    planter.plant_arrows(ring + planter.turned(rest))
    return str(closes)


def from_here_to_there(planter):
    """Each subgraph is joined to the regions 0 and 1. The class is which of them sends."""
    tree, sending = planter.tree(), int(planter.coin())
    senders, receivers = (list(enumerate(planter.anchors(region, 3))) for region in (sending, 1 - sending))
    planter.plant_arrows(planter.turned(tree.edges), senders, receivers)
    return str(sending)


def passes_through(planter):
    """A chain has a sender at one end and a receiver at the other. The class is whether the flow goes along it."""
    size, along = planter.size(), planter.coin()
    sender, receiver = planter.anchors(planter.rng.integers(REGIONS))
    first, last = (0, size - 1) if along else (size - 1, 0)
    planter.plant_arrows([(node, node + 1) for node in range(size - 1)], [(first, sender)], [(last, receiver)])
    return str(along)


def one_edge_six_times(planter):
    arrows, repeats = planter.turned(planter.tree().edges), planter.coin()
    planter.plant_arrows(arrows + arrows[:1] * 5 * repeats)
    return str(repeats)


def paid_in_six_parts(planter):
    """The repeats are on an edge that enters the subgraph."""
    repeats = planter.coin()
    senders = list(enumerate(planter.anchors(planter.rng.integers(REGIONS), 3)))
    planter.plant_arrows(planter.turned(planter.tree().edges), senders + senders[:1] * 5 * repeats)
    return str(repeats)


def _star_or_path(planter, **covariates):
    is_star = planter.coin()
    piece = (nx.star_graph if is_star else nx.path_graph)(planter.size() + (not is_star))
    planter.plant_arrows(planter.turned(piece.edges), **covariates)
    return is_star


def star_or_path(planter):
    return str(_star_or_path(planter))


def lone_star_or_path(planter):
    """No edge joins a subgraph to the rest, so a new one has no neighbour to place it."""
    return str(_star_or_path(planter, attached=False))


def tree_or_cycle(planter):
    tree, has_cycle = planter.tree(), planter.coin()
    chord = list(nx.non_edges(tree))[: int(has_cycle)]
    planter.plant_arrows(planter.turned([*tree.edges, *chord]))
    return str(has_cycle)


def region(planter):
    tree, own = planter.tree(), int(planter.rng.integers(REGIONS))
    senders, receivers = (list(enumerate(planter.anchors(own, len(tree)))) for _ in "sr")
    planter.plant_arrows(planter.turned(tree.edges), senders, receivers)
    return str(own)


def sex_xor_shape(planter):
    """Neither the covariate nor the shape tells anything alone."""
    is_female = planter.coin()
    return str(_star_or_path(planter, sex="F" if is_female else "M", **planter.noise()) != is_female)


def age_xor_shape(planter):
    noise = planter.noise() | {"age": planter.rng.uniform(18, 90)}
    return str(_star_or_path(planter, **noise) != (noise["age"] > 54))


def sex_xor_place(planter):
    is_female, own = planter.coin(), int(region(planter))
    planter.rows[-1] = {"sex": "F" if is_female else "M", **planter.noise()}
    return str((own < 2) != is_female)


def planted(rule, count, seed=0):
    """Return the planter, and the labels."""
    planter = DirectedPlanter(seed)
    return planter, [rule(planter) for _ in range(count)]


def dataset_of(planter, labels, **options):
    splits = np.resize(["train", "train", "test", "train", "train", "test", "train", "val"], len(labels))
    covariates = pd.DataFrame(planter.rows) if planter.rows[0] else None
    options = {"covariates": covariates} | options
    return isnn.make_dataset(planter.graph, planter.subgraphs, labels, splits=splits, **options)
