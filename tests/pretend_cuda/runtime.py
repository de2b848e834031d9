"""Stands in for `torch.cuda`, on a machine with one GPU."""

from contextlib import nullcontext
from types import SimpleNamespace

import torch

from pretend_cuda import graphs
from pretend_cuda.tensors import BACKEND, CudaAsBackend, EveryOperator, gpu

_PROPERTIES = SimpleNamespace(name="Pretend GPU", major=9, minor=0, total_memory=80 * 10**9)
_STREAM = SimpleNamespace(wait_stream=lambda other: None)


def _nothing(*args, **kwargs):
    return None


_TORCH_CUDA = {
    "_lazy_init": _nothing,
    "init": _nothing,
    "is_initialized": lambda: True,
    "is_available": lambda: True,
    "device_count": lambda: 1,
    "current_device": lambda: 0,
    "device": nullcontext,
    "get_device_name": lambda device=None: _PROPERTIES.name,
    "get_device_properties": lambda device: _PROPERTIES,
    "synchronize": lambda device=None: gpu.wait(),
    "reset_peak_memory_stats": _nothing,
    "max_memory_allocated": lambda device=None: 0,
    "max_memory_reserved": lambda device=None: 0,
    "manual_seed": gpu.generator.manual_seed,
    "get_rng_state": lambda device=None: gpu.generator.get_state(),
    "get_rng_state_all": lambda: [gpu.generator.get_state()],
    "set_rng_state": lambda state, device=None: gpu.generator.set_state(state),
    "Stream": lambda device=None: _STREAM,
    "current_stream": lambda: _STREAM,
    "stream": nullcontext,
    "CUDAGraph": graphs.Graph,
    "graph": graphs.capture,
}


def install():
    torch.utils.backend_registration._setup_privateuseone_for_python_backend(BACKEND)
    # `torch.tensor(..., device="cuda")` then makes its tensor on the host, and uploads it with an operator.
    torch._C._set_only_lift_cpu_tensors(True)
    torch.backends.cudnn.is_acceptable = lambda tensor: False
    torch.version.cuda = "13.0"
    vars(torch.cuda).update(_TORCH_CUDA)
    _keep_backward_passes_in_this_thread()
    CudaAsBackend().__enter__()
    EveryOperator().__enter__()


def _keep_backward_passes_in_this_thread():
    """The two modes hold for one thread, and autograd would give a GPU a thread of its own."""
    run_backward = torch.autograd._engine_run_backward

    def run_backward_here(*args, **kwargs):
        with torch.autograd.set_multithreading_enabled(False), CudaAsBackend():
            return run_backward(*args, **kwargs)

    torch.autograd._engine_run_backward = run_backward_here
