"""What `auto` leaves out of large data. Only the data's sizes decide, so a run repeats on any machine."""

from isnn.graph.coordinates import coordinate_count
from isnn.graph.hubs import HUB_DEGREE, SAMPLE_SIZE, costs_around
from isnn.graph.matrices import member_degrees, row_counts
from isnn.graph.problem import Problem
from isnn.graph.shape import MOST_DENSE_NODES
from isnn.io.console import counted
from isnn.methods.auto.params import Params
from isnn.methods.auto.task import has_many_small_classes

MOST_ATTRIBUTES = 128
# ISNN+ passes over the whole graph some thousand times.
MOST_FOR_ISNN_PLUS = {"nodes": 250_000, "edges": 10_000_000, "training subgraphs": 50_000, "classes": 300}
# The model `counterparties` costs by the edges at the training rows' members, times the classes.
MOST_WORK_OF_COUNTERPARTIES = 20_000_000


def left_out(problem: Problem, params: Params) -> list[str]:
    """Return a sentence for each thing that is left out for the data's size."""
    sentences = [
        *models_too_dear(problem).values(),
        _class_means(problem),
        _fewer_coordinates(problem, params),
        _fewer_features(problem),
        _parts_of_large_subgraphs(problem),
        _samples_of_hubs(problem),
    ]
    return [sentence for sentence in sentences if sentence]


def models_too_dear(problem: Problem) -> dict[str, str]:
    """Return the names of the models that are left out, each with a sentence that says why."""
    reasons = {"isnn_plus": _why_no_isnn_plus(problem), "counterparties": _why_no_counterparties(problem)}
    return {name: reason for name, reason in reasons.items() if reason}


def _why_no_isnn_plus(problem: Problem) -> str | None:
    sizes = {
        "nodes": problem.adjacency.shape[0],
        "edges": problem.adjacency.nnz // 2,
        "training subgraphs": len(problem.train_labels),
        "classes": problem.class_count,
    }
    for name, most in MOST_FOR_ISNN_PLUS.items():
        if sizes[name] > most:
            return (
                f"auto left out its model isnn_plus, which sees what lies many steps from a subgraph, as the data "
                f"has {sizes[name]:,} {name} and that model takes at most {most:,}."
            )
    return None


def _why_no_counterparties(problem: Problem) -> str | None:
    if problem.arrows is None:
        return None
    edges = int(costs_around(problem.adjacency, problem.members[problem.rows("train")], HUB_DEGREE).sum())
    if edges * problem.class_count <= MOST_WORK_OF_COUNTERPARTIES:
        return None
    return (
        f"auto left out its model counterparties, which sees which nodes send to a subgraph and receive from it, as "
        f"{edges:,} edges at the training subgraphs are too many for {problem.class_count:,} classes."
    )


def _class_means(problem: Problem) -> str | None:
    if not has_many_small_classes(problem.train_labels):
        return None
    return (
        f"As there are {problem.class_count:,} classes with few subgraphs in each, auto compared a subgraph with each "
        "class's mean in place of fitting logistic regressions, and gave each model one weight for all classes."
    )


def _fewer_coordinates(problem: Problem, params: Params) -> str | None:
    nodes = problem.adjacency.shape[0]
    width = coordinate_count(nodes, params.width)
    if width == params.width:
        return None
    return (
        f"auto described each node's place in the graph by {width} numbers, and not by {params.width}, as the graph "
        f"has {nodes:,} nodes."
    )


def _fewer_features(problem: Problem) -> str | None:
    count = problem.features.shape[1]
    if count <= MOST_ATTRIBUTES:
        return None
    return f"auto saw the {count:,} node features only through their first {MOST_ATTRIBUTES} principal components."


def _parts_of_large_subgraphs(problem: Problem) -> str | None:
    count = int((row_counts(problem.members) > MOST_DENSE_NODES).sum())
    if not count:
        return None
    return (
        f"In {counted(count, 'large subgraph')}, auto measured motifs, distances and spectra only among the "
        f"{MOST_DENSE_NODES} best connected members. Its other measures and models saw all members."
    )


def _samples_of_hubs(problem: Problem) -> str | None:
    adjacency, members = problem.adjacency, problem.members
    is_sampled = costs_around(adjacency, members, HUB_DEGREE) < member_degrees(adjacency, members)
    count = len(set(members.indices[is_sampled].tolist()))
    if not count:
        return None
    return (
        f"For {counted(count, 'member')} with over {HUB_DEGREE:,} neighbours, auto looked only at a sample of "
        f"{SAMPLE_SIZE} of them, and at those that another member of the subgraph has too."
    )
