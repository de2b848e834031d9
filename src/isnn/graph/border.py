"""Numbers that describe how a subgraph is joined to the rest of the graph."""

import numpy as np
from scipy.sparse import csr_array

from isnn.graph.induced import MemberEdges
from isnn.graph.matrices import entry_rows, from_pairs, neighbour_counts, row_counts
from isnn.graph.shape import Columns, core_numbers, count_components, ratio, summaries


def node_standing(adjacency: csr_array) -> dict[str, np.ndarray]:
    """Return each node's degree and core number in the whole graph."""
    return {"degrees": neighbour_counts(adjacency).astype(np.int32), "cores": core_numbers(adjacency)}


def border_columns(edges: MemberEdges, members: csr_array, degrees: np.ndarray, cores: np.ndarray) -> Columns:
    """Describe each subgraph's border, given its `member_edges` and the `node_standing` of the graph."""
    count, nodes = members.shape
    owners = entry_rows(members)
    sizes = row_counts(members)
    leaves = edges.other < 0
    entries = edges.entry[leaves]
    weights = edges.weight[leaves]
    edges_each = edges.stands_for[leaves]
    # A neighbour counts once for each subgraph that it borders.
    keys = owners[entries].astype(np.int64) * nodes + edges.neighbour[leaves]
    keys, which, links = np.unique(keys, return_inverse=True, return_counts=True)
    bordered, neighbours = np.divmod(keys, nodes)
    neighbours_each = np.bincount(which, edges_each) / links
    outer = np.bincount(entries, edges_each, members.nnz)
    whole = degrees[members.indices]
    cut = np.bincount(owners, outer)
    border = np.bincount(bordered, neighbours_each, count)
    shared = np.bincount(bordered, neighbours_each * (links > 1), count)
    others = np.where(leaves, 0, edges.other)
    others[leaves] = members.nnz + which
    with_border = from_pairs(edges.entry, others, (members.nnz + len(keys),) * 2)
    pieces = np.bincount(count_components(with_border, owners)[0])
    return {
        "number of edges that leave it": cut,
        "weight of the edges that leave it": np.bincount(owners[entries], weights * edges_each, count),
        "conductance": ratio(cut, np.bincount(owners, whole)),
        "number of outside neighbours": border,
        "outside neighbours for each member": border / sizes,
        "number of outside neighbours that members share": shared,
        "share of outside neighbours that members share": ratio(shared, border),
        "share of members with no outer edge": np.bincount(owners, outer == 0) / sizes,
        "components within two steps": pieces,
        "components within two steps for each member": pieces / sizes,
        **summaries("outer degree", outer, owners, count),
        **summaries("share of a member's edges that leave it", ratio(outer, whole), owners, count),
        **summaries("log degree of a member in the graph", np.log1p(whole), owners, count),
        **summaries("core number of a member in the graph", cores[members.indices], owners, count),
        **summaries("number of members next to one outside neighbour", links, bordered, count, neighbours_each),
        **summaries(
            "log degree of an outside neighbour", np.log1p(degrees[neighbours]), bordered, count, neighbours_each
        ),
        **summaries("weight of an outer edge", weights, owners[entries], count, edges_each),
    }
