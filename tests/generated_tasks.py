"""Tasks whose rules are not those of the benchmark, for testing `auto`. Each subgraph is planted in one large graph."""

import networkx as nx
import numpy as np
import scipy.sparse as sp

import isnn

REGIONS, REGION_SIZE = 4, 100


class Planter:
    """A background of four dense regions. A planted piece has new nodes, so no two subgraphs share a member."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        chances = np.where(np.eye(REGIONS), 0.12, 0.002)
        self.graph = nx.Graph(nx.stochastic_block_model([REGION_SIZE] * REGIONS, chances, seed=seed).edges)
        self.subgraphs = []

    def seed(self):
        return int(self.rng.integers(2**31))

    def size(self):
        return int(self.rng.integers(7, 13))

    def tree(self, size=None):
        return nx.random_labeled_tree(size or self.size(), seed=self.seed())

    def anchors(self, region, count=2):
        return (region * REGION_SIZE + self.rng.choice(REGION_SIZE, count, replace=False)).tolist()

    def plant(self, piece, anchors_of=None):
        """Join each of the piece's nodes to two nodes of one region, unless `anchors_of` says otherwise."""
        start, region = max(self.graph) + 1, self.rng.integers(REGIONS)
        self.graph.add_edges_from((start + u, start + v, data) for u, v, data in piece.edges(data=True))
        for node in piece:
            anchors = anchors_of(node) if anchors_of else self.anchors(region)
            self.graph.add_edges_from((start + node, anchor) for anchor in anchors)
        self.subgraphs.append([start + node for node in piece])

    def dataset(self, labels, features=None):
        nodes = range(max(self.graph) + 1)
        self.graph.add_nodes_from(nodes)
        adjacency = sp.csr_array(nx.to_scipy_sparse_array(self.graph, nodes, float))
        splits = np.resize(["train", "train", "test", "train", "train", "test", "train", "val"], len(labels))
        return isnn.make_dataset(adjacency, self.subgraphs, labels, splits=splits, features=features)


def _with_chord(planter, fits):
    """Return a tree with one more edge, between two nodes at a distance that fits."""
    while True:
        tree = planter.tree()
        pairs = [(u, v) for u, others in nx.shortest_path_length(tree) for v, far in others.items() if fits(far)]
        if pairs:
            tree.add_edge(*pairs[planter.rng.integers(len(pairs))])
            return tree


def odd_cycle(planter):
    """One cycle, never a triangle, whose length is odd or even. Sizes and edge counts tell nothing."""
    odd = planter.rng.random() < 0.5
    planter.plant(_with_chord(planter, lambda far: far > 2 and far % 2 != odd))
    return str(odd)


def long_tree(planter):
    tree = planter.tree(12)
    planter.plant(tree)
    return str(nx.diameter(tree) > 6)


def place_xor_shape(planter):
    """Neither the region nor the shape tells anything alone."""
    region, is_star = planter.rng.integers(REGIONS), planter.rng.random() < 0.5
    piece = (nx.star_graph if is_star else nx.path_graph)(planter.size())
    planter.plant(piece, lambda node: planter.anchors(region))
    return str((region < 2) != is_star)


def region_of_the_hub(planter):
    """A star with one node in each region twice. Only the hub's region counts."""
    regions = planter.rng.permutation(8) % REGIONS
    planter.plant(nx.star_graph(7), lambda node: planter.anchors(regions[node]))
    return str(regions[0])


def common_neighbour(planter):
    """Whether four members meet at one outside node. Each member has two outer edges either way."""
    region, meets, tree = planter.rng.integers(REGIONS), planter.rng.random() < 0.5, planter.tree()
    anchors = np.reshape(planter.anchors(region, 2 * len(tree)), (-1, 2))
    anchors[: 4 * meets, 0] = anchors[0, 0]
    planter.plant(tree, lambda node: anchors[node].tolist())
    return str(meets)


def one_heavy_edge(planter):
    tree, heavy = planter.tree(), planter.rng.random() < 0.5
    weights = planter.rng.uniform(0.5, 2, len(tree) - 1)
    weights[0] += 2 * heavy
    nx.set_edge_attributes(tree, dict(zip(tree.edges, weights, strict=True)), "weight")
    planter.plant(tree)
    return str(heavy)


def three_labels(planter):
    """One label follows from place, one from a motif and one from size."""
    region, closed = planter.rng.integers(REGIONS), planter.rng.random() < 0.4
    piece = _with_chord(planter, (lambda far: far == 2) if closed else (lambda far: far > 2))
    planter.plant(piece, lambda node: planter.anchors(region))
    holds = {"west": region < 2, "triangle": closed, "large": len(piece) > 9, "any": True}
    return [name for name, true in holds.items() if true]


def rare_square(planter):
    """One subgraph in 30 has a 4-cycle, and the others have a longer cycle or a triangle."""
    rare = planter.rng.random() < 1 / 30
    planter.plant(_with_chord(planter, (lambda far: far == 3) if rare else (lambda far: far == 2 or far > 3)))
    return "rare" if rare else "usual"


def noisy_region(planter):
    """The label is the region seven times in ten, so no method can be right more often than 77.5%."""
    region = planter.rng.integers(REGIONS)
    planter.plant(planter.tree(), lambda node: planter.anchors(region))
    return str(region if planter.rng.random() < 0.7 else planter.rng.integers(REGIONS))


def no_rule(planter):
    planter.plant(planter.tree())
    return str(planter.rng.random() < 0.25)


def generate(rule, count, seed=0):
    planter = Planter(seed)
    return planter.dataset([rule(planter) for _ in range(count)])


def one_extreme_feature(count, seed=0):
    """The label is whether any member's third feature is above 1.5. The other seven features are noise."""
    planter = Planter(seed)
    for _ in range(count):
        planter.plant(planter.tree())
    features = planter.rng.normal(size=(max(planter.graph) + 1, 8))
    return planter.dataset([str(features[nodes, 2].max() > 1.5) for nodes in planter.subgraphs], features)


def far_feature(count, distance, leaves, seed=0):
    """A subgraph begins a path, whose last node has the only feature. `leaves` more nodes make the degrees uneven."""
    rng, length = np.random.default_rng(seed), 3 + distance
    graph = nx.disjoint_union_all([nx.path_graph(length)] * count)
    graph.add_edges_from(enumerate(rng.integers(len(graph), size=leaves).tolist(), len(graph)))
    starts, labels = np.arange(count) * length, rng.integers(2, size=count)
    features = np.zeros((len(graph), 2))
    features[starts + length - 1, labels] = 1
    adjacency = sp.csr_array(nx.to_scipy_sparse_array(graph, range(len(graph)), float))
    subgraphs = (starts[:, None] + np.arange(3)).tolist()
    splits = np.resize(["train", "train", "train", "val", "test"], count)
    return isnn.make_dataset(adjacency, subgraphs, labels, splits=splits, features=features)


def far_relatives(count, distance, seed=0):
    """Each of `count` stars has a class. Its four arms end in subgraphs, which lie `distance` steps from each other."""
    arm = distance // 2
    star = nx.Graph()
    for first in range(1, 4 * arm + 1, arm):
        nx.add_path(star, [0, *range(first, first + arm)])
    graph = nx.disjoint_union_all([star] * count)
    subgraphs = [[start + arm * (number + 1)] for start in range(0, len(graph), len(star)) for number in range(4)]
    labels = np.random.default_rng(seed).integers(2, size=count).repeat(4)
    adjacency = sp.csr_array(nx.to_scipy_sparse_array(graph, range(len(graph)), float))
    return isnn.make_dataset(adjacency, subgraphs, labels, splits=["train", "train", "train", "test"] * count)
