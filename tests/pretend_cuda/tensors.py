"""The pretend GPU's tensors, and how an operator runs on them."""

from contextlib import contextmanager, nullcontext

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map_only

from pretend_cuda import lstm
from pretend_cuda.rules import name_of, refuse_as_cuda_would, tensors_in, waits_of

# Autograd can't run on `cuda` without a driver. So torch's C++ side sees a backend of this name, and Python sees cuda.
BACKEND = "pretend"
HOST = torch.device("cpu")


class Gpu:
    """What the device remembers between operators."""

    def __init__(self):
        self.generator = torch.Generator()
        self.waits = 0
        self.graph = None  # The CUDA graph that is being captured, if any.

    def wait(self, times=1):
        if times and self.graph is not None:
            raise RuntimeError("CUDA error: operation not permitted when stream is capturing")
        self.waits += times

    @contextmanager
    def own_random_numbers(self):
        """Let the CPU's kernels draw from the GPU's generator."""
        of_host = torch.get_rng_state()
        torch.set_rng_state(self.generator.get_state())
        yield
        self.generator.set_state(torch.get_rng_state())
        torch.set_rng_state(of_host)


gpu = Gpu()


class GpuTensor(torch.Tensor):
    """Its values are in the CPU tensor `held`."""

    __torch_function__ = torch._C._disabled_torch_function_impl
    device = torch.device("cuda", 0)
    is_cuda = True

    @staticmethod
    def __new__(cls, held):
        is_dense = held.layout == torch.strided
        layout = {"strides": held.stride(), "storage_offset": held.storage_offset()} if is_dense else {}
        backend = torch.device(BACKEND, 0)
        tensor = torch.Tensor._make_wrapper_subclass(cls, held.shape, dtype=held.dtype, device=backend, **layout)
        tensor.held = held
        return tensor

    @classmethod
    def __torch_dispatch__(cls, operator, types, args=(), kwargs=None):
        return run(operator, args, kwargs or {})

    # With these two, `Module.to` keeps each parameter's identity, as it does for CUDA.
    def __tensor_flatten__(self):
        return ["held"], None

    @staticmethod
    def __tensor_unflatten__(parts, *_):
        return GpuTensor(parts["held"])

    def numpy(self, *, force=False):
        if not force:
            raise TypeError("can't convert cuda:0 device type tensor to numpy. Use Tensor.cpu() first.")
        return self.detach().cpu().numpy()

    def tolist(self):
        return self.cpu().tolist()

    def __repr__(self):
        return f"GpuTensor({self.held})"


class CudaAsBackend(TorchFunctionMode):
    """Gives torch's functions the pretend backend wherever they are given `cuda`."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        if function is not torch.device:
            args = [_as_backend(value) for value in args]
            kwargs = {key: _as_backend(value) for key, value in kwargs.items()}
        return function(*args, **kwargs)


def _as_backend(value):
    names_cuda = isinstance(value, torch.device | str) and str(value).startswith("cuda")
    return torch.device(BACKEND, 0) if names_cuda else value


class EveryOperator(TorchDispatchMode):
    """Catches the operators that make a GPU tensor from none, such as an upload."""

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        return run(operator, args, kwargs or {})


def run(operator, args, kwargs):
    name = name_of(operator)
    on_gpu = [tensor for tensor in tensors_in([args, kwargs]) if tensor.is_cuda]
    named_device = args[0].device if name == "copy_" else kwargs.get("device")
    ends_on_gpu = bool(on_gpu) if named_device is None else named_device.type in ("cuda", BACKEND)
    if not on_gpu and not ends_on_gpu:
        return operator(*args, **kwargs)

    if name in ("_to_copy", "copy_"):
        _note_copy(name, args, kwargs, ends_on_gpu)
    elif on_gpu and not name.endswith("_like"):
        refuse_as_cuda_would(operator, args, kwargs)
        gpu.wait(waits_of(operator, args))

    result = _run_on_held(operator, args, kwargs)
    if not ends_on_gpu:
        return result
    # An operator that works in place returns the very tensors that it was given.
    given = {id(tensor.held): tensor for tensor in on_gpu} if operator._schema.is_mutable else {}
    return tree_map_only(torch.Tensor, lambda held: given[id(held)] if id(held) in given else GpuTensor(held), result)


def _note_copy(name, args, kwargs, ends_on_gpu):
    source = args[1] if name == "copy_" else args[0]
    if source.is_cuda == ends_on_gpu:
        return
    non_blocking = kwargs.get("non_blocking") or args[2:] == (True,)
    # Only an upload can go on without the host, and no copy between devices may be part of a CUDA graph.
    if not (ends_on_gpu and non_blocking) or gpu.graph is not None:
        gpu.wait()


def _run_on_held(operator, args, kwargs):
    args, kwargs = tree_map_only(GpuTensor, lambda tensor: tensor.held, (args, kwargs))
    if "device" in kwargs:
        kwargs = kwargs | {"device": HOST}
    kernel = lstm.KERNELS.get(name_of(operator), operator)
    is_random = torch.Tag.nondeterministic_seeded in operator.tags
    with gpu.own_random_numbers() if is_random else nullcontext():
        if gpu.graph is None:
            return kernel(*args, **kwargs)
        return gpu.graph.record(operator, args, kwargs)
