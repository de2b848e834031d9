"""ISNN in a torch loop of your own. Give it a folder, such as the one that `isnn example` writes, or a known dataset.

Each subgraph must have one label.
"""

import sys
from functools import partial
from typing import NamedTuple

import torch
from torch import nn
from torch_geometric.data import Data
from torch_geometric.transforms import AddLaplacianEigenvectorPE

import isnn

WIDTH = 32
# The graph reaches the classifier only through the penalty that γ weights. With a small γ, the model memorises which
# nodes occur in which class. That works only if new subgraphs share members with the training ones, so both are tried.
GAMMAS = (0.001, 1.0)


class Trained(NamedTuple):
    val_accuracy: float
    predicted: torch.Tensor
    """The classes of the test subgraphs."""


def eigenvectors(data: Data) -> torch.Tensor:
    """Return features that say where in the graph each node lies."""
    start = torch.rand(data.num_nodes).numpy()  # Without it, the solver would draw one that no seed fixes.
    transform = AddLaplacianEigenvectorPE(k=8, is_undirected=data.is_undirected(), v0=start)
    vectors = transform(data).laplacian_eigenvector_pe
    return vectors / vectors.std()


def train(data: Data, gamma: float, epochs: int, pretrain_epochs: int) -> Trained:
    """Train by the paper's Algorithm 1, and keep the epoch that is best on validation."""
    train_labels = data.y[data.train_mask]
    classes = int(train_labels.max()) + 1
    graph = isnn.HybridGraph(data.edge_index, data.members, data.num_nodes, data.edge_weight)
    operator = isnn.ImplicitOperator(data.num_features, WIDTH)
    z = nn.Parameter(torch.zeros(graph.size, WIDTH))
    head = nn.Sequential(nn.Linear(2 * WIDTH, WIDTH), nn.BatchNorm1d(WIDTH), nn.ReLU(), nn.Linear(WIDTH, classes))
    optimiser = torch.optim.Adam([z, *operator.parameters(), *head.parameters()], lr=0.005)

    def logits(mask: torch.Tensor) -> torch.Tensor:
        return head(torch.cat([graph.pooled(z), graph.supernodes(z)], dim=1)[mask])

    best = None
    for epoch in range(epochs):
        if epoch == pretrain_epochs:
            graph = graph.with_label_aware_edges(z, data.train_mask, train_labels)
        head.train()
        loss = nn.functional.cross_entropy(logits(data.train_mask), train_labels)
        penalty = isnn.bilevel_penalty(partial(operator, x=data.x, graph=graph), z)
        optimiser.zero_grad()
        (loss + gamma * penalty).backward()
        optimiser.step()

        head.eval()
        with torch.no_grad():
            val_accuracy = accuracy(logits(data.val_mask).argmax(dim=1), data.y[data.val_mask])
            if epoch >= pretrain_epochs and (best is None or val_accuracy > best.val_accuracy):
                best = Trained(val_accuracy, logits(data.test_mask).argmax(dim=1))
    return best


def accuracy(predicted: torch.Tensor, labels: torch.Tensor) -> float:
    return (predicted == labels).float().mean().item()


def evaluate(source: str, epochs: int = 200, pretrain_epochs: int = 40) -> float:
    """Return the test accuracy of the γ that is best on validation."""
    torch.manual_seed(0)
    data = isnn.load_dataset(source).to_pyg()
    if data.x is None:
        data.x = eigenvectors(data)
    trials = [train(data, gamma, epochs, pretrain_epochs) for gamma in GAMMAS]
    chosen = max(trials, key=lambda trial: trial.val_accuracy)
    return accuracy(chosen.predicted, data.y[data.test_mask])


if __name__ == "__main__":
    print(f"The test accuracy is {evaluate(sys.argv[1]):.3f}.")
