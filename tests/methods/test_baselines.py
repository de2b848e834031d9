"""The parts that make each baseline what it is, against plain restatements and worked examples."""

from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
import torch
from helpers import graph_of, learner_of, members_of, toy
from torch.nn.functional import elu
from torch_geometric.nn import GraphNorm

from isnn.graph.induced import components, degree_sequences, dtw_similarity
from isnn.graph.paths import random_walks, triangular_walk
from isnn.methods import sub2vec
from isnn.methods.ssnp.network import outside_nodes
from isnn.methods.subgnn.anchors import HALVES, NO_NODE, AnchorSettings, shared_anchors, subgraph_similarities
from isnn.methods.subgnn.walk_encoder import WalkEncoder
from isnn.nn.batches import pools_of

# A triangle 0-1-2, a tail 2-3-4-5, and the lone node 6.
EDGES = [(0, 1), (1, 2), (0, 2), (2, 3), (3, 4), (4, 5)]
GRAPH = graph_of(EDGES, 7)


def toy_problem():
    dataset = toy()
    return dataset.problem(dataset.features)


def glass_embeddings(learner, rows):
    (pool,) = pools_of(learner.pooling, [np.array(rows)], torch.device("cpu"))
    return learner.encoder.pooled(pool)


def test_glass_matches_its_equations_written_plainly():
    problem = toy_problem()
    learner = learner_of("glass", problem, label_ratio=0.8).double().eval()
    encoder, batch = learner.encoder, problem.members[[0, 4, 9]]
    for weight in encoder.parameters():
        weight.data += 0.1 * torch.randn_like(weight)
    members, links = (torch.tensor(matrix.toarray()).double() for matrix in (batch, problem.adjacency))
    label = members.amax(0)[:, None] > 0

    def norm(ours, values):
        theirs = GraphNorm(values.shape[1]).double()
        theirs.load_state_dict(ours.state_dict())
        return theirs(values)

    def mix(zero, one):
        return torch.where(label, 0.8 * one + 0.2 * zero, 0.8 * zero + 0.2 * one)

    values, outputs = encoder.features, []
    for index, layer in enumerate(encoder.layers):
        values = elu(norm(layer.input_norm, values)) if index else norm(layer.input_norm, values)
        messages = mix(elu(layer.maps.before0(values)), elu(layer.maps.before1(values)))
        joined = torch.cat([norm(layer.norm, links @ messages / links.sum(1, keepdim=True).clamp(min=1)), values], 1)
        values = mix(layer.maps.after0(joined), layer.maps.after1(joined))
        outputs.append(norm(encoder.output_norms[index], values))
    found, expected = glass_embeddings(learner, [0, 4, 9]), members @ torch.cat(outputs, 1)
    torch.testing.assert_close(found, expected, rtol=1e-5, atol=1e-5)
    gradients = (torch.autograd.grad(one.square().sum(), encoder.features) for one in (found, expected))
    torch.testing.assert_close(*gradients, rtol=1e-4, atol=1e-4)


def test_glass_returns_a_split_in_its_own_order():
    problem = toy_problem()
    learner = learner_of("glass", problem, label_ratio=0.5, batch_size=5).eval()  # at 0.5 labels have no effect
    torch.testing.assert_close(learner.embed("val"), glass_embeddings(learner, problem.rows("val")))


def test_walks_follow_edges_uniformly_and_a_lone_node_stays():
    walks = random_walks(GRAPH, np.array([2] * 3000 + [6]), 4, np.random.default_rng(0))
    assert walks[-1].tolist() == [6] * 4
    assert GRAPH[walks[:-1, :-1].ravel(), walks[:-1, 1:].ravel()].all()
    np.testing.assert_allclose(np.bincount(walks[:-1, 0]) / 3000, [1 / 3, 1 / 3, 0, 1 / 3], atol=0.03)


def test_ssnp_pools_only_the_visited_nodes_outside_each_subgraph():
    outside = outside_nodes(members_of([{1, 2}, {6}], 7), np.array([[0, 2], [3, 0], [6, 6]]))
    assert outside.toarray().tolist() == [[1, 0, 0, 1, 0, 0, 0], [0] * 7]
    assert outside.nnz == 2


@pytest.mark.parametrize(("views", "each_epoch", "in_all"), [("ov", 1, 30), ("pv", 2, 2), ("pov", 2, 5)])
def test_ssnp_views(views, each_epoch, in_all):
    learner = learner_of("ssnp", toy_problem(), views=views, views_per_epoch=2, view_pool=5)
    rng = np.random.default_rng(0)
    epochs = [{view.toarray().tobytes() for view in learner.epoch_views(rng)} for _ in range(30)]
    assert {len(epoch) for epoch in epochs} == {each_epoch}
    assert len(set().union(*epochs)) == in_all
    assert learner.train_epoch()[0].isfinite()


def test_sub2vec_walks_cover_every_component_and_subgraphs_without_edges():
    members = members_of([{0, 1, 2, 4, 5}, {0, 3}, {6}], 7)
    words = sub2vec.documents(GRAPH, members, sub2vec.Params(), np.random.default_rng(0))
    assert [set(row) for row in words["neighborhood"].tolist()] == [{0, 1, 2, 4, 5}, {0, 3}, {6}]
    # Degree ÷ size is 2/5 in the triangle, which is bin 5, and 1/5 in the pair, which is bin 3.
    assert set(zip(words["neighborhood"][0], words["structure"][0], strict=True)) == {
        (0, 5),
        (1, 5),
        (2, 5),
        (4, 3),
        (5, 3),
    }
    assert set(words["structure"][1:].ravel()) == {0}


def test_components_and_degree_sequences():
    sets = members_of([{0, 2, 4, 5}, {6}, {2, 3}], 7)
    parts, owners = components(GRAPH, sets)
    assert [np.flatnonzero(row).tolist() for row in parts.toarray()] == [[0, 2], [4, 5], [6], [2, 3]]
    assert owners.tolist() == [0, 0, 1, 2]
    internal, border = ([one.tolist() for one in half] for half in degree_sequences(GRAPH, parts))
    assert (internal, border) == ([[1, 1], [1, 1], [0], [1, 1]], [[1, 2], [0, 1], [0], [1, 2]])


def test_dtw_matches_the_recurrence():
    rng = np.random.default_rng(0)
    first, second = ([np.sort(rng.integers(6, size=rng.integers(1, 7))) for _ in range(n)] for n in (12, 4))

    def warp(a, b):
        table = np.full((len(a) + 1, len(b) + 1), np.inf)
        table[0, 0] = 0
        for i, j in np.ndindex(len(a), len(b)):
            table[i + 1, j + 1] = abs(np.log((1 + a[i]) / (1 + b[j]))) + min(
                table[i, j], table[i + 1, j], table[i, j + 1]
            )
        return 1 / (1 + table[-1, -1])

    first.append(first[0])
    np.testing.assert_allclose(dtw_similarity(first, second), [[warp(a, b) for b in second] for a in first], rtol=1e-6)


def test_a_triangular_walk_closes_triangles_with_probability_beta():
    rng = np.random.default_rng(0)
    walks = [triangular_walk(GRAPH, 0, 3, 0.65, np.arange(7) != 3, rng) for _ in range(2000)]
    assert np.mean([len(set(walk)) == 3 for walk in walks]) == pytest.approx(0.65, abs=0.03)
    assert 3 not in np.ravel(walks)


def test_subgnn_anchors_and_similarities_on_a_small_graph():
    settings = AnchorSettings(border_hops=2, position_border=30, structure_patches=8, patch_length=3, walk_length=4)
    shared = shared_anchors(GRAPH, settings, np.random.default_rng(0))
    arrays = shared | subgraph_similarities(GRAPH, members_of([{0, 1, 5}, {6}], 7), shared, settings)
    # The components are {0, 1}, {5} and {6}.
    closeness = np.array(
        [[1, 1, 1 / 2, 1 / 3, 1 / 4, 1 / 5, 0], [1 / 5, 1 / 5, 1 / 4, 1 / 3, 1 / 2, 1, 0], [0] * 6 + [1]]
    )
    assert [set(one.ravel()) for one in arrays["neighborhood_internal_anchors"]] == [{0, 1}, {5}, {6}]
    assert [set(one.ravel()) for one in arrays["neighborhood_border_anchors"][:2]] == [{2, 3}, {3, 4}]
    assert [set(one.ravel()) for one in arrays["position_internal_anchors"]] == [{0, 1, 5}, {6}]
    for part, owner in enumerate([0, 0, 1]):
        for name, anchors in {
            "neighborhood_internal": arrays["neighborhood_internal_anchors"][part],
            "neighborhood_border": arrays["neighborhood_border_anchors"][part],
            "position_internal": arrays["position_internal_anchors"][owner],
            "position_border": arrays["position_border_anchors"],
        }.items():
            np.testing.assert_allclose(arrays[f"{name}_similarity"][part], closeness[part][anchors], atol=1e-3)

    graph = nx.Graph([*EDGES])
    graph.add_node(6)
    for place in np.ndindex(2, 8):
        patch = set(arrays["structure_patches"][place]) - {NO_NODE}
        interior = {node for node in patch if set(graph[node]) <= patch}
        internal, border = (arrays[f"structure_{half}_walks"][place] for half in HALVES)
        assert set(internal.ravel()) - {NO_NODE} <= patch
        assert not interior & set(border.ravel())
        assert all(graph.has_edge(u, v) for walk in [*internal, *border] for u, v in pairwise(walk) if v != NO_NODE)
        degrees = np.sort([degree for _, degree in graph.subgraph(patch).degree])
        expected = dtw_similarity([np.array([1, 1])], [degrees])[0, 0]
        assert arrays["structure_internal_similarity"][0][place] == pytest.approx(expected, abs=1e-3)


def test_subgnn_matches_message_passing_written_plainly():
    learner = learner_of("subgnn", toy_problem()).eval()
    arrays, nodes, row = learner.problem.precomputed, learner.features, learner.problem.rows("val")[1]
    patches, total = learner._patches(), 0
    for part in np.flatnonzero(arrays["component_owners"] == row):
        start = nodes[arrays["component_nodes"][slice(*arrays["component_starts"][part : part + 2])]].sum(0)
        outputs = [start]
        for channel in ("neighborhood", "position", "structure"):
            for index, half in enumerate(HALVES):
                state, name = start, f"{channel}_{half}"
                owner = {"neighborhood": part, "position": row if half == "internal" else ...}.get(channel)
                anchors = patches[index] if channel == "structure" else nodes[arrays[f"{name}_anchors"][owner]]
                messages = torch.tensor(arrays[f"{name}_similarity"][part]).float()[..., None] * anchors
                for layer in range(2):
                    if channel == "neighborhood":
                        state = learner.updates[f"{half}{layer}"](torch.cat([state, messages[layer].sum(0)])).relu()
                    else:
                        state = learner.readouts[f"{name}{layer}"](messages[layer]).relu().ravel()
                    outputs.append(state)
        total = total + torch.cat(outputs)
    torch.testing.assert_close(learner.embed("val")[1], total)


def test_subgnn_random_keeps_the_anchors_and_replaces_every_similarity():
    real, random = (learner_of(name, toy_problem()).problem.precomputed for name in ("subgnn", "subgnn_random"))
    for name in real:
        if name.endswith("_similarity"):
            assert (random[name].mean(), random[name].astype(float).std()) == pytest.approx((0.5, 0.289), abs=0.04)
        else:
            np.testing.assert_array_equal(real[name], random[name])


@pytest.mark.parametrize("layers", [1, 2, 3])
def test_subgnns_shortened_lstm_gives_what_torchs_whole_one_does_with_the_same_dropout(layers):
    encoder, walks, found = WalkEncoder(6, layers, 0.3), torch.randn(230, 5, 6, requires_grad=True), []
    for last_output in (encoder.last_output, lambda values: encoder.lstm(values)[0][:, -1]):
        torch.manual_seed(1)
        output = last_output(walks)
        found.append((output, torch.autograd.grad(output.square().sum(), [walks, *encoder.lstm.parameters()])))
    torch.testing.assert_close(*found, rtol=1e-4, atol=1e-4)
