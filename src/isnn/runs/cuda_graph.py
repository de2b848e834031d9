"""The option `cuda_graph`: an epoch is recorded once, and then replayed with a single launch.

Without it, an epoch of ISNN at PPI-BP's size takes ten times as long on an H100.
"""

import gc
from collections.abc import Callable
from functools import cache

import torch

_EAGER_EPOCHS = 3


@cache
def _side_stream(gpu: int) -> torch.cuda.Stream:
    """cuBLAS keeps a workspace for each stream that it has seen, so all runs on one GPU share this one."""
    return torch.cuda.Stream(gpu)


class EpochGraph:
    """Runs a few epochs as usual, records the next as a CUDA graph, and replays that from then on."""

    def __init__(self) -> None:
        # It is a CUDA error to destroy a graph during a capture, so an earlier run's graph must be gone by then.
        gc.collect()
        self.graph = torch.cuda.CUDAGraph()
        self.stream = _side_stream(torch.cuda.current_device())
        self.calls = 0

    def run(self, epoch: Callable[[], None]) -> None:
        """Carry out one epoch. Every call must be given the same function."""
        self.calls += 1
        if self.calls <= _EAGER_EPOCHS:
            # Libraries must have set up their workspaces, on a side stream, before a capture.
            self.stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self.stream):
                epoch()
            torch.cuda.current_stream().wait_stream(self.stream)
            return
        if self.calls == _EAGER_EPOCHS + 1:
            with torch.cuda.graph(self.graph, stream=self.stream):
                epoch()
        # A capture runs nothing, so the captured epoch is replayed too.
        self.graph.replay()
