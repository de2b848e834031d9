"""Layers that several methods share."""

import torch
from torch import Tensor, nn


def classifier(inputs: int, width: int, classes: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, width), nn.BatchNorm1d(width), nn.ReLU(), nn.Linear(width, classes))


def glorot(rows: int, columns: int) -> nn.Parameter:
    return nn.Parameter(nn.init.xavier_uniform_(torch.empty(rows, columns)))


def dropout_scale(rate: float, training: bool) -> float:
    """Return what the entries that are kept are multiplied by. The rate is rounded to 1/256."""
    return 256 / (256 - min(round(256 * rate), 255)) if training else 1.0


def dropout_mask(values: Tensor, rate: float) -> Tensor:
    """Return 1 for each entry that is kept, and 0 for the others.

    On the CPU, one 64-bit draw decides eight entries, and with torch's draw for each, GLASS takes 1.5 times
    as long on PPI-BP.
    """
    dropped = min(round(256 * rate), 255)
    if not values.is_cpu:
        return torch.empty_like(values).bernoulli_(1 - dropped / 256)
    words = torch.empty(-(-values.numel() // 8), dtype=torch.int64).random_(-(2**63), None)
    return words.view(torch.uint8)[: values.numel()].view(values.shape).ge_(dropped).to(values.dtype)


def dropout(values: Tensor, rate: float, training: bool) -> Tensor:
    scale = dropout_scale(rate, training)
    return values if scale == 1 else values * dropout_mask(values, rate).mul_(scale)
