"""ISNN in a torch loop of your own. Give it a known dataset's name or a folder: python own_loop.py ppi_bp"""

import sys
from functools import partial

import torch
from torch import nn

import isnn

WIDTH, GAMMA = 64, 0.001


def train(source: str, epochs: int = 200, pretrain_epochs: int = 40) -> float:
    """Return the test accuracy at the epoch that is best on validation. Each subgraph must have one label."""
    torch.manual_seed(0)
    dataset = isnn.load_dataset(source)
    data = dataset.to_pyg()
    x = 0.03 * torch.randn(data.num_nodes, WIDTH) if data.x is None else data.x
    train_labels = data.y[data.train_mask]

    graph = isnn.HybridGraph(data.edge_index, data.members, data.num_nodes, data.edge_weight)
    operator = isnn.ImplicitOperator(x.shape[1], WIDTH)
    z = nn.Parameter(torch.zeros(graph.size, WIDTH))
    head = nn.Sequential(
        nn.Linear(2 * WIDTH, WIDTH), nn.BatchNorm1d(WIDTH), nn.ReLU(), nn.Linear(WIDTH, len(dataset.classes))
    )
    optimiser = torch.optim.Adam([z, *operator.parameters(), *head.parameters()], lr=0.005)

    def logits(mask: torch.Tensor) -> torch.Tensor:
        return head(torch.cat([graph.pooled(z), graph.supernodes(z)], dim=1)[mask])

    best_accuracy = -1.0
    for epoch in range(epochs):
        if epoch == pretrain_epochs:
            graph = graph.with_label_aware_edges(z, data.train_mask, train_labels)
        head.train()
        loss = nn.functional.cross_entropy(logits(data.train_mask), train_labels)
        penalty = isnn.bilevel_penalty(partial(operator, x=x, graph=graph), z)
        optimiser.zero_grad()
        (loss + GAMMA * penalty).backward()
        optimiser.step()

        head.eval()
        with torch.no_grad():
            accuracy = (logits(data.val_mask).argmax(dim=1) == data.y[data.val_mask]).float().mean().item()
            if epoch >= pretrain_epochs and accuracy > best_accuracy:
                best_accuracy = accuracy
                predicted = logits(data.test_mask).argmax(dim=1)
    return (predicted == data.y[data.test_mask]).float().mean().item()


if __name__ == "__main__":
    print(f"The test accuracy is {train(sys.argv[1]):.3f}.")
