"""How ISNN+ pools a subgraph and places it among the landmarks. With the trained Z, that is all of a prediction."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import block_diag, csr_array

from isnn.graph import profiles
from isnn.graph.matrices import row_counts, scaled
from isnn.graph.pairs import row_blocks
from isnn.graph.problem import Problem
from isnn.io.files import Arrays
from isnn.methods.common.predictor import Predictor, channel_sum
from isnn.methods.isnn_plus import Params, views_of


def reach_of(problem: Problem, params: Params, members: csr_array, channel: int) -> np.ndarray:
    """Return the norm of the map from Θ to the sum of the members' Z."""
    if not params.alphas[channel]:
        return np.sqrt(row_counts(members))
    return np.linalg.norm(members @ problem.precomputed[f"noise{channel}"], axis=1)


def scales_of(problem: Problem, params: Params, members: csr_array) -> list[np.ndarray]:
    """Return for each channel what a subgraph's sum is multiplied by: one over its reach."""
    scales = []
    for channel in range(len(params.alphas)):
        if params.equal_reach:
            reach = reach_of(problem, params, members, channel)
        else:
            train = problem.members[problem.rows("train")]
            reach = np.full(members.shape[0], reach_of(problem, params, train, channel).mean())
        scales.append(1 / np.maximum(reach, 1e-6))
    return scales


def pool_of(problem: Problem, params: Params, members: csr_array) -> csr_array:
    """Return one block for each channel, whose rows sum the members and divide by the subgraph's reach."""
    blocks = [scaled(members, scale) for scale in scales_of(problem, params, members)]
    return csr_array(block_diag(blocks, format="csr"))


def landmark_map(
    problem: Problem, params: Params, later: Problem | None = None
) -> tuple[int, Callable[[csr_array], np.ndarray]]:
    """Return the number of directions among the landmarks, and the map from subgraphs to their coordinates.

    Those subgraphs may be of a `later` graph. The landmarks stay as they were in training.
    """
    scene = later or problem
    if not params.landmarks:
        return 0, lambda members: np.zeros((members.shape[0], 0), np.float32)
    arrays = problem.precomputed
    landmarks = views_of(problem, params, arrays["smoothed"], problem.members[arrays["landmarks"]])

    def from_landmarks(members: csr_array) -> np.ndarray:
        coordinates = np.empty((members.shape[0], arrays["basis"].shape[1]), np.float32)
        for rows in row_blocks(members.shape[0], len(arrays["basis"])):
            views = views_of(scene, params, scene.precomputed["smoothed"], members[rows])
            coordinates[rows] = profiles.similarity(views, landmarks, params.sharpness) @ arrays["basis"]
        return coordinates

    return arrays["basis"].shape[1], from_landmarks


def predictor(problem: Problem, params: Params, state: Arrays, later: Problem | None = None) -> Predictor:
    """For a `later` graph, the state's Z and that problem's precomputed arrays must cover its new nodes."""
    scene = later or problem
    channels = len(params.alphas)
    from_landmarks = landmark_map(problem, params, later)[1]
    on_nodes, of_landmarks = np.split(state["z"], [channels * scene.members.shape[1]])

    def embed(members: csr_array) -> np.ndarray:
        pooled = np.split(pool_of(scene, params, members) @ on_nodes, channels)
        return np.hstack([*pooled, from_landmarks(members) @ of_landmarks])

    return Predictor(embed, channel_sum(state["head.bias"]))
