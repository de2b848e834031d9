"""How far an epoch of Algorithm 1 moved the parameters, for the history. No result depends on it."""

import torch
from torch import Tensor, nn

# The step of Z is measured on every 16th row. All rows would add several percent to an epoch.
_ROWS_PER_SAMPLE = 16


@torch.no_grad()
def sampled_parameters(network: nn.Module, z: Tensor) -> Tensor:
    """Return a copy of the parameters as one vector. The distance of two such vectors estimates the true one."""
    rows = z[::_ROWS_PER_SAMPLE]
    scale = (len(z) / len(rows)) ** 0.5
    others = [weight.ravel() for weight in network.parameters() if weight is not z]
    return torch.cat([(scale * rows).ravel(), *others])
