"""What the models see of a subgraph. No label is used, so all folds and seeds share these through the cache."""

import numpy as np
from scipy.sparse import csr_array

from isnn.graph.border import border_columns, node_standing
from isnn.graph.coordinates import coordinate_count, node_coordinates
from isnn.graph.direction import direction_columns, flow_columns, inner_arrows, outside_ends
from isnn.graph.growth import padded, placed_by_neighbours
from isnn.graph.hubs import HUB_DEGREE, Hubs, costs_around, hubs_around
from isnn.graph.induced import MemberEdges, blocks_of_subgraphs, induced_graphs, member_edges
from isnn.graph.matrices import entry_rows, pooled, pooling_matrix, row_counts, scaled
from isnn.graph.pairs import row_blocks, unit_rows
from isnn.graph.problem import Problem
from isnn.graph.repeats import repeat_columns
from isnn.graph.shape import Columns, quick_shape_columns, ratio, shape_columns, summaries
from isnn.graph.weights import inner_weight_columns, is_weighted, outer_weight_columns
from isnn.io.cache import cached
from isnn.io.files import Arrays
from isnn.methods.auto.covariates import CODE_WIDTH, covariate_views
from isnn.methods.auto.limits import MOST_ATTRIBUTES
from isnn.methods.auto.params import VERSION, Params

# Forests split on single columns, so they get only the leading ones of a wide view.
LEADING = 16
POOLED_VIEWS = ("place", "central_place", "attributes", "central_attributes", "extreme_attributes")


def node_tables(problem: Problem, params: Params) -> Arrays:
    """Return the degrees, core numbers, coordinates and attributes of all nodes.

    Two further entries say which degree makes a hub, and whether the weights of edges get descriptors of their own.
    """
    adjacency = problem.adjacency
    width = coordinate_count(adjacency.shape[0], params.width)
    tables = cached(
        "nodes",
        [VERSION, width, adjacency.data, adjacency.indices, adjacency.indptr],
        lambda: node_standing(adjacency) | {"coordinates": node_coordinates(adjacency, width)},
    )
    return tables | {
        "attributes": _attributes(problem.features),
        "hub_degree": np.array([HUB_DEGREE], np.float64),
        "describes_weights": np.array([is_weighted(adjacency)]),
    }


def later_tables(problem: Problem, tables: Arrays, later: Problem) -> Arrays:
    """Return the tables for a later graph. Old nodes keep their coordinates, and new ones are placed by those."""
    old_count = problem.adjacency.shape[0]
    coordinates = placed_by_neighbours(tables["coordinates"], later.adjacency)
    if len(coordinates) > old_count:
        coordinates[old_count:] = unit_rows(coordinates[old_count:])
    attributes = padded(tables["attributes"], len(coordinates)).copy()
    is_changed = padded((later.features[:old_count] != problem.features).any(axis=1), len(coordinates), True)
    if attributes.shape[1] and is_changed.any():
        attributes[is_changed] = _attributes(problem.features, later.features[is_changed])
    return tables | node_standing(later.adjacency) | {"coordinates": coordinates, "attributes": attributes}


def _attributes(features: np.ndarray, others: np.ndarray | None = None) -> np.ndarray:
    """Return the dataset's features, standardised, or their principal components if there are many.

    With `others`, return those rows as the same steps change them.
    """
    if not features.shape[1]:
        return features
    centre = features.mean(axis=0, dtype=np.float64).astype(np.float32)
    spread = features.std(axis=0, dtype=np.float64)
    scale = ratio(np.ones(len(spread)), spread).astype(np.float32)

    def standardised(rows: np.ndarray) -> np.ndarray:
        standard = rows - centre
        standard *= scale
        return standard

    wanted = standardised(features if others is None else others)
    if features.shape[1] <= MOST_ATTRIBUTES:
        return wanted
    from sklearn.utils.extmath import randomized_svd

    standard = wanted if others is None else standardised(features)
    return wanted @ randomized_svd(standard, MOST_ATTRIBUTES, random_state=0)[2].T


def views_of_problem(problem: Problem, tables: Arrays) -> Arrays:
    """Return the views of all of the problem's subgraphs."""
    graphs = [graph for graph in (problem.adjacency, problem.arrows, problem.edge_repeats) if graph is not None]
    sources = [part for graph in graphs for part in (graph.data, graph.indices, graph.indptr)]
    sources += [problem.members.indices, problem.members.indptr, problem.features]
    sources += [tables["coordinates"].shape, tables["hub_degree"], problem.arrows is None]
    views = cached("views", [VERSION, *sources], lambda: views_of(problem, problem.members, tables))
    if problem.covariates is None:
        return views
    return views | covariate_views(problem, problem.covariates, CODE_WIDTH)


def views_of(problem: Problem, members: csr_array, tables: Arrays) -> Arrays:
    """Return each view that the graph gives, with one row a subgraph. A row costs by its own size and border."""
    width = tables["coordinates"].shape[1] + tables["attributes"].shape[1]
    hub_degree = tables["hub_degree"].item()
    parts = []
    for block in blocks_of_subgraphs(problem.adjacency, members, costs_around(problem.adjacency, members, hub_degree)):
        for rows in row_blocks(block.shape[0], width * block.nnz // block.shape[0]):
            views, described = _views_of_block(problem, block[rows], tables)
            views |= {name: _matrix(columns) for name, columns in described.items()}
            parts.append({name: view.astype(np.float32) for name, view in views.items()})
    return {name: np.vstack([part[name] for part in parts]) for name in parts[0]}


def descriptor_names(problem: Problem, tables: Arrays) -> dict[str, list[str]]:
    """Return the names of the columns, in words, of each view that holds descriptors."""
    smallest = problem.members[[row_counts(problem.members).argmin()]]
    return {view: list(columns) for view, columns in _views_of_block(problem, smallest, tables)[1].items()}


def views_of_rests(adjacency: csr_array, rests: csr_array, tables: Arrays, of_whole: Arrays) -> Arrays:
    """Return the views of what is left of one subgraph without a few members, given the views of the whole.

    They keep the whole's border, direction, repeats, motifs, distances and spectra, which take nearly all of the time.
    """
    induced = induced_graphs(adjacency, rests)
    views = {name: view.repeat(rests.shape[0], axis=0) for name, view in of_whole.items()}
    quick = _matrix(quick_shape_columns(induced, rests))
    views["shape"][:, : quick.shape[1]] = quick
    return views | {name: view.astype(np.float32) for name, view in _pooled_views(rests, induced, tables).items()}


def _pooled_views(members: csr_array, induced: csr_array, tables: Arrays) -> Arrays:
    """Return the views that pool the members' own rows of the tables, given the subgraphs' `induced_graphs`."""
    owners = entry_rows(members)
    mean = pooling_matrix(members, "mean")
    # This weights members by how central they are, which shows where the hub lies and what it is like.
    centrality = (row_counts(induced) + 0.1) ** 2
    central = csr_array((centrality / np.bincount(owners, centrality)[owners], mean.indices, mean.indptr), mean.shape)
    attributes = tables["attributes"][members.indices]
    extremes = [end.reduceat(attributes, members.indptr[:-1]) for end in (np.minimum, np.maximum)]
    return {
        "place": pooled(mean, tables["coordinates"]),
        "central_place": pooled(central, tables["coordinates"]),
        "attributes": pooled(mean, tables["attributes"]),
        "central_attributes": pooled(central, tables["attributes"]),
        "extreme_attributes": np.hstack(extremes),
    }


def _views_of_block(problem: Problem, members: csr_array, tables: Arrays) -> tuple[Arrays, dict[str, Columns]]:
    """Return the views that pool rows of the nodes' tables, and those whose columns are named descriptors."""
    hubs = hubs_around(problem.adjacency, members, tables["hub_degree"].item())
    edges = member_edges(problem.adjacency, members, hubs)
    induced = edges.induced(members.nnz)
    pooled_views = _pooled_views(members, induced, tables)
    described = {
        "shape": shape_columns(induced, members),
        "border": border_columns(edges, members, tables["degrees"], tables["cores"]),
    }
    described["border"] |= _cohesion(edges, members, tables["coordinates"], pooled_views["place"])
    if problem.edge_repeats is not None:
        inner, outer = _repeats(problem, members, hubs)
        described["shape"] |= inner
        described["border"] |= outer
    if tables["describes_weights"].item():
        described["shape"] |= inner_weight_columns(induced, members)
        described["border"] |= outer_weight_columns(edges, members)
    if problem.arrows is not None:
        outgoing = member_edges(problem.arrows, members, hubs)
        incoming = member_edges(problem.reversed_arrows, members, hubs)
        arrows = inner_arrows(outgoing, members)
        described["direction"] = direction_columns(arrows, members)
        described["flows"] = flow_columns(outgoing, incoming, members, problem.arrows, problem.reversed_arrows)
        pooled_views |= _pooled_by_direction(outgoing, incoming, arrows, members, tables)
    return pooled_views, described


def _cohesion(edges: MemberEdges, members: csr_array, coordinates: np.ndarray, centres: np.ndarray) -> Columns:
    """Describe how close together each subgraph's members lie in the graph."""
    owners = entry_rows(members)
    count = members.shape[0]
    places = coordinates[members.indices]
    inside = edges.other >= 0
    first, second = (places[end[inside], :LEADING] for end in (edges.entry, edges.other))
    to_centre = (places * centres[owners]).sum(1)
    along_edges = (first * second).sum(1)
    return {
        **summaries("closeness of a member to its centre", to_centre, owners, count),
        **summaries("closeness of the ends of an inner edge", along_edges, owners[edges.entry[inside]], count),
    }


def _pooled_by_direction(
    outgoing: MemberEdges, incoming: MemberEdges, inner: csr_array, members: csr_array, tables: Arrays
) -> Arrays:
    # Pooled with these weights, a table gives its mean change along the subgraph's own arrows.
    surplus = np.bincount(inner.indices, minlength=members.nnz) - row_counts(inner)
    arrow_counts = np.bincount(entry_rows(members), row_counts(inner))
    heading = scaled(
        csr_array((surplus * 1.0, members.indices, members.indptr), members.shape), 1 / arrow_counts.clip(1)
    )
    pools = {
        "senders": _as_means(outside_ends(incoming, members)),
        "receivers": _as_means(outside_ends(outgoing, members)),
        "heading": heading,
    }
    return {
        **{f"{name}_place": pooled(pool, tables["coordinates"]) for name, pool in pools.items()},
        **{f"{name}_attributes": pooled(pool, tables["attributes"]) for name, pool in pools.items()},
    }


def _as_means(ends: csr_array) -> csr_array:
    return scaled(ends, 1 / ends.sum(axis=1, dtype=np.float64).clip(min=1))


def _repeats(problem: Problem, members: csr_array, hubs: Hubs) -> tuple[Columns, Columns]:
    """Describe how often each subgraph's own edges occur, and how often those across its border do."""
    assert problem.edge_repeats is not None

    def columns(name: str, graph: csr_array, repeats: csr_array, inside: bool) -> Columns:
        found = [member_edges(matrix, members, hubs) for matrix in (graph, repeats)]
        all_edges, repeated = (edges.only((edges.other >= 0) == inside) for edges in found)
        return repeat_columns(name, all_edges, repeated, members)

    if problem.arrows is None:
        inner = columns("inner edge", problem.adjacency, problem.edge_repeats, inside=True)
        outer = columns("outer edge", problem.adjacency, problem.edge_repeats, inside=False)
    else:
        inner = columns("inner edge", problem.arrows, problem.edge_repeats, inside=True)
        outer = columns("outgoing edge", problem.arrows, problem.edge_repeats, inside=False)
        outer |= columns("incoming edge", problem.reversed_arrows, problem.reversed_edge_repeats, inside=False)
    return inner, outer


def tamed(view: np.ndarray) -> np.ndarray:
    """Shrink large values, as counts of motifs run over many orders of magnitude."""
    return np.arcsinh(view, dtype=np.float64)


def _matrix(columns: Columns) -> np.ndarray:
    """Rounding keeps a forest from splitting on the noise in an eigenvalue that is 0."""
    return np.column_stack(list(columns.values())).round(6)
