"""Numbers that describe which way a subgraph's edges point, inside it and across its border."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from isnn.graph.induced import MemberEdges
from isnn.graph.matrices import entry_rows, pattern, row_counts, without_self_loops
from isnn.graph.shape import Columns, dense_columns, hop_counts, lead, ratio, summaries


def inner_arrows(outgoing: MemberEdges, members: csr_array) -> csr_array:
    """Return the subgraphs' own edges side by side, without self-loops. Node i is the i-th stored member."""
    return without_self_loops(outgoing.induced(members.nnz))


def outside_ends(edges: MemberEdges, members: csr_array) -> csr_array:
    """Return, for each subgraph, the outside nodes at the other ends of some edges, each with what it stands for."""
    leaves = edges.other < 0
    places = (entry_rows(members)[edges.entry[leaves]], edges.neighbour[leaves].astype(np.int32))
    stands_for = edges.stands_for[leaves].astype(np.float32)
    ends = csr_array((stands_for, places), shape=members.shape)
    # A node that is the end of several edges has been added up.
    ends.data /= csr_array((np.ones_like(stands_for), places), shape=members.shape).data
    return ends


def direction_columns(inner: csr_array, members: csr_array) -> Columns:
    """Describe the direction of each subgraph's own edges, given its `inner_arrows`."""
    owners = entry_rows(members)
    sizes = row_counts(members)
    count = len(sizes)
    tails = entry_rows(inner)
    sent = row_counts(inner)
    received = np.bincount(inner.indices, minlength=members.nnz)
    arrows = np.bincount(owners, sent)
    answered = np.bincount(owners, row_counts(pattern(inner).multiply(pattern(inner).T).tocsr()))
    weight_sent = inner.sum(axis=1, dtype=np.float64)
    weight_received = inner.sum(axis=0, dtype=np.float64)
    component = connected_components(inner, connection="strong")[1]
    component_size = np.bincount(component)[component]

    columns = {
        "number of directed edges": arrows,
        "reciprocity": ratio(answered, arrows),
        "share of edges on a directed cycle": ratio(
            np.bincount(owners[tails], component[tails] == component[inner.indices], count), arrows
        ),
        **summaries("inner out-degree", sent, owners, count),
        **summaries("inner in-degree", received, owners, count),
        **summaries("out-degree less in-degree", sent - received, owners, count),
        **summaries(
            "lead of what a member sends over what it receives inside",
            lead(weight_sent, weight_received),
            owners,
            count,
        ),
        **summaries("size of the strong component", component_size, owners, count),
        **summaries("growth of out-degree along an edge", sent[inner.indices] - sent[tails], owners[tails], count),
    }
    roles = {
        "sources": (sent > 0) & (received == 0),
        "sinks": (sent == 0) & (received > 0),
        "relays": (sent > 0) & (received > 0),
        "members on a directed cycle": component_size > 1,
    }
    for name, has_role in roles.items():
        columns[name] = np.bincount(owners, has_role)
        columns[f"share of {name}"] = columns[name] / sizes
    return columns | dense_columns(inner, sent + received, members, lambda links: _motifs(links) | _paths(links))


def flow_columns(
    outgoing: MemberEdges, incoming: MemberEdges, members: csr_array, arrows: csr_array, reversed_arrows: csr_array
) -> Columns:
    """Describe what flows into and out of each subgraph, given its `member_edges` in the graph and in its reverse."""
    owners = entry_rows(members)
    count = members.shape[0]
    outflow = _Side(outgoing, members)
    inflow = _Side(incoming, members)
    both = outflow.ends.minimum(inflow.ends).sum(axis=1, dtype=np.float64)
    columns = {
        "lead of outgoing over incoming edges in number": lead(
            np.bincount(owners, outflow.crossing), np.bincount(owners, inflow.crossing)
        ),
        "lead of outgoing over incoming edges in weight": lead(
            np.bincount(owners, outflow.weight), np.bincount(owners, inflow.weight)
        ),
        "senders that also receive": both,
        "share of outside neighbours that both send and receive": ratio(
            both, outflow.end_count + inflow.end_count - both
        ),
        "share of members that both send out and take in": np.bincount(owners, outflow.crossing * inflow.crossing > 0)
        / row_counts(members),
        **summaries(
            "lead of what a member sends out over what it takes in", lead(outflow.weight, inflow.weight), owners, count
        ),
        **summaries(
            "lead of what a member sends over what it receives in the graph",
            lead(outflow.whole_weight, inflow.whole_weight),
            owners,
            count,
        ),
    }
    for name, side in {"outflow": outflow, "inflow": inflow}.items():
        crossing = np.bincount(owners, side.crossing)
        ends = side.ends.indices
        of_ends = (entry_rows(side.ends), count, side.ends.data)
        columns |= {
            f"number of edges of the {name}": crossing,
            f"weight of the {name}": np.bincount(owners, side.weight),
            f"outside ends of the {name}": side.end_count,
            f"edges for each outside end of the {name}": ratio(crossing, side.end_count),
            f"share of the {name} at sources": ratio(np.bincount(owners, side.crossing * ~inflow.has_inner), crossing),
            f"share of the {name} at sinks": ratio(np.bincount(owners, side.crossing * ~outflow.has_inner), crossing),
            **summaries(f"number of edges of a member's {name}", side.crossing, owners, count),
            **summaries(f"weight of a member's {name}", side.weight, owners, count),
            **summaries(f"log out-degree of an end of the {name}", _log_degrees(arrows, ends), *of_ends),
            **summaries(f"log in-degree of an end of the {name}", _log_degrees(reversed_arrows, ends), *of_ends),
        }
    return columns


class _Side:
    """The edges that start at the members, or those that end there. The ends are by subgraph, the rest by member."""

    def __init__(self, edges: MemberEdges, members: csr_array) -> None:
        crosses = edges.other < 0
        is_inner = ~crosses & (edges.other != edges.entry)
        weight = edges.weight * edges.stands_for
        self.crossing = np.bincount(edges.entry, edges.stands_for * crosses, members.nnz)
        self.weight = np.bincount(edges.entry, weight * crosses, members.nnz)
        self.whole_weight = np.bincount(edges.entry, weight, members.nnz)
        self.has_inner = np.bincount(edges.entry, is_inner, members.nnz) > 0
        self.ends = outside_ends(edges, members)
        self.end_count = self.ends.sum(axis=1, dtype=np.float64)


def _log_degrees(graph: csr_array, nodes: np.ndarray) -> np.ndarray:
    return np.log1p(graph.indptr[nodes + 1] - graph.indptr[nodes])


def _motifs(links: np.ndarray) -> Columns:
    """Count directed motifs, which may have further edges among their nodes, in a stack of dense matrices."""
    backward = links.transpose(0, 2, 1)
    off_diagonal = ~np.eye(links.shape[1], dtype=bool)
    sent = links.sum(2)
    received = links.sum(1)
    two_steps = links @ links * off_diagonal
    common_targets = links @ backward * off_diagonal
    answered = (links * backward).sum(2)
    # Two paths there and back make a cycle of four unless they pass through the same node.
    there_and_back = (two_steps * two_steps.transpose(0, 2, 1)).sum((1, 2)) - (answered * (answered - 1)).sum(1)
    counts = {
        "2-paths": two_steps.sum((1, 2)),
        "fans out": _pairs(sent).sum(1),
        "fans in": _pairs(received).sum(1),
        "directed 3-cycles": (two_steps * backward).sum((1, 2)) / 3,
        "feed-forward triangles": (two_steps * links).sum((1, 2)),
        "directed 4-cycles": there_and_back / 4,
        "pairs of parallel 2-paths": _pairs(two_steps).sum((1, 2)),
        "bi-fans": _pairs(common_targets).sum((1, 2)) / 2,
    }
    wedges = counts["2-paths"] + counts["fans out"] + counts["fans in"]
    return counts | {f"share of {name}": ratio(counts[name], wedges) for name in ("2-paths", "fans out", "fans in")}


def _pairs(counts: np.ndarray) -> np.ndarray:
    return counts * (counts - 1) / 2


def _paths(links: np.ndarray) -> Columns:
    distance = hop_counts(links)
    reaches = distance > 0
    others = max(links.shape[1] - 1, 1)
    return {
        "directed diameter": distance.max((1, 2)),
        "directed diameter for each member": distance.max((1, 2)) / others,
        "mean directed distance": ratio(distance.sum((1, 2)), reaches.sum((1, 2))),
        "share of pairs with a directed path": reaches.mean(1).sum(1) / others,
        "largest share of members that one reaches": reaches.sum(2).max(1) / others,
        "largest share of members that reach one": reaches.sum(1).max(1) / others,
    }
