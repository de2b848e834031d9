"""How SubGNN encodes an anchor patch, from random walks on it."""

import warnings

import torch
from torch import Tensor, nn

# The LSTM's working memory for this many walks stays in a processor's cache.
_WALKS_AT_ONCE = 200


class WalkEncoder(nn.Module):
    """A patch is the sum over its walks of a bidirectional LSTM's last output.

    The LSTM runs a layer at a time. Run whole, it makes SubGNN take 1.2 times as long on PPI-BP. On a GPU it would also
    draw its dropout from cuDNN's own generator, which no checkpoint holds.
    """

    def __init__(self, width: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.lstm = nn.LSTM(width, width, layers, batch_first=True, dropout=dropout * (layers > 1), bidirectional=True)
        self.output = nn.Linear(2 * width, width)

    def forward(self, walks: Tensor) -> Tensor:
        last = self.last_output(walks.flatten(0, -3))
        return self.output(last).unflatten(0, walks.shape[:-2]).sum(-2)

    def last_output(self, walks: Tensor) -> Tensor:
        steps = walks.transpose(0, 1).contiguous()
        last_layer = self.lstm.num_layers - 1
        for layer in range(last_layer):
            steps = self._run(steps, layer, "", "_reverse")
            steps = nn.functional.dropout(steps, self.lstm.dropout, self.training)
        forwards = self._run(steps, last_layer, "")[-1]
        # At a walk's end the reverse direction has seen one step, so its other steps are not needed.
        backwards = self._run(steps[-1:], last_layer, "_reverse")[0]
        return torch.cat([forwards, backwards], dim=1)

    def _run(self, steps: Tensor, layer: int, *directions: str) -> Tensor:
        """Run one layer on steps × walks × features, with the weights of one direction or of both."""
        names = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        weights = [getattr(self.lstm, f"{name}_l{layer}{direction}") for direction in directions for name in names]
        parts = steps.split(_WALKS_AT_ONCE, dim=1) if steps.is_cpu else [steps]
        outputs = []
        with warnings.catch_warnings():
            # cuDNN copies a layer's few weights into one block, and says so each time.
            warnings.filterwarnings("ignore", "RNN module weights are not part of single contiguous chunk")
            for part in parts:
                zeros = part.new_zeros(len(directions), part.shape[1], self.lstm.hidden_size)
                output, _, _ = torch.lstm(
                    part,
                    (zeros, zeros),
                    weights,
                    has_biases=True,
                    num_layers=1,
                    dropout=0.0,
                    train=self.training,
                    bidirectional=len(directions) == 2,
                    batch_first=False,
                )
                outputs.append(output)
        return torch.cat(outputs, dim=1)
