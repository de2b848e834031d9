"""Fused Adam whose whole state, the learning rate's schedule too, is tensors on the device."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.optim.adam import adam


class Adam(nn.Module):
    """torch's own step of Adam, without the class `torch.optim.Adam`, which imports torch's compiler.

    With that class, 200 epochs of `isnn fit --method isnn` on `isnn example`'s data take 1.18 times as long.
    """

    lr: Tensor
    best_loss: Tensor
    stalled: Tensor

    def __init__(self, parameters: Iterable[nn.Parameter], lr: float, weight_decay: float = 0.0) -> None:
        super().__init__()
        self.weights = list(parameters)
        self.weight_decay = weight_decay
        self.register_buffer("lr", torch.tensor(lr))
        self.register_buffer("best_loss", torch.tensor(torch.inf))
        self.register_buffer("stalled", torch.tensor(0))
        for index, weight in enumerate(self.weights):
            self.register_buffer(f"mean{index}", torch.zeros_like(weight))
            self.register_buffer(f"square{index}", torch.zeros_like(weight))
            self.register_buffer(f"steps{index}", torch.tensor(0.0))

    @torch.no_grad()
    def step(self) -> None:
        """Apply the gradients, and clear them."""
        used = {index: weight.grad for index, weight in enumerate(self.weights) if weight.grad is not None}
        mean, square, steps = ([getattr(self, f"{name}{i}") for i in used] for name in ("mean", "square", "steps"))
        adam(
            [self.weights[index] for index in used],
            [gradient.contiguous() for gradient in used.values()],
            mean,
            square,
            [],
            steps,
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=self.lr,
            weight_decay=self.weight_decay,
            eps=1e-8,
            maximize=False,
        )
        for weight in self.weights:
            weight.grad = None

    @torch.no_grad()
    def cut_lr_on_plateau(self, loss: Tensor, factor: float, floor: float = 5e-5, patience: int = 10) -> None:
        """Do what torch's ReduceLROnPlateau does, without reading the loss back from the device."""
        improved = loss < self.best_loss * (1 - 1e-4)
        self.best_loss.copy_(torch.where(improved, loss, self.best_loss))
        self.stalled.add_(1).mul_(~improved)
        cut = self.stalled > patience
        self.lr.copy_(torch.where(cut & (self.lr > floor), (self.lr * factor).clamp(min=floor), self.lr))
        self.stalled.mul_(~cut)
