"""CUDA graphs: a capture changes no memory, and a replay runs the same kernels on the same memory, with no Python."""

from contextlib import contextmanager

import torch

from pretend_cuda.rules import name_of, tensors_in
from pretend_cuda.tensors import gpu

# Like views, these launch no kernel.
_ALLOCATIONS = {
    "empty",
    "empty_like",
    "empty_strided",
    "new_empty",
    "new_empty_strided",
    "_unsafe_view",
    "sparse_compressed_tensor",
}


class Graph:
    def __init__(self):
        self.calls = []
        self.memory_before = {}

    def record(self, operator, args, kwargs):
        """Run the operator, as later ones need its result's shape. `undo` takes its writes back."""
        for tensor in tensors_in([args, kwargs]):
            if tensor.layout == torch.strided:
                memory = tensor.untyped_storage()
                self.memory_before.setdefault(memory.data_ptr(), (memory, memory.clone()))
        result = operator(*args, **kwargs)
        if not operator.is_view and name_of(operator) not in _ALLOCATIONS:
            self.calls.append((operator, args, kwargs, result))
        return result

    def undo(self):
        with torch._C._DisableTorchDispatch():
            for memory, before in self.memory_before.values():
                memory.copy_(before)

    def replay(self):
        with torch._C._DisableTorchDispatch(), torch.no_grad():
            for operator, args, kwargs, result in self.calls:
                new_result = operator(*args, **kwargs)
                for old, new in zip(tensors_in(result), tensors_in(new_result), strict=True):
                    if old is not new:
                        old.copy_(new)


@contextmanager
def capture(graph, stream=None):
    gpu.graph = graph
    try:
        yield
    finally:
        gpu.graph = None
    graph.undo()
