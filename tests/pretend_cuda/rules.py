"""Which calls of torch's operators CUDA refuses, and which make the host wait for the GPU."""

import torch
from torch.utils._pytree import tree_leaves

# The host needs a value from the GPU: the result itself, its size, or a code of error.
_READ_BACK = {
    "_local_scalar_dense",
    "equal",
    "nonzero",
    "masked_select",
    "_unique2",
    "_linalg_check_errors",
    "_linalg_eigh",
}
_INDEXING = {"index", "index_put", "index_put_", "_index_put_impl_"}
_TAKE_HOST_SCALARS = {"where", "fill_", "index_put_", "masked_fill_"}
_PRODUCTS = {"mm", "bmm", "addmm", "mv", "dot"}


def name_of(operator):
    return operator.__name__.partition(".")[0]


def tensors_in(values):
    return [value for value in tree_leaves(values) if torch.is_tensor(value)]


def waits_of(operator, args):
    """Return how often the host waits in this call. A mask has to be counted, and host indices to be uploaded."""
    name = name_of(operator)
    if name in _INDEXING:
        return sum(index.dtype == torch.bool or not index.is_cuda for index in tensors_in(args[1]))
    return int(name in _READ_BACK)


def refuse_as_cuda_would(operator, args, kwargs):
    """Check a call that has a tensor on the GPU, and that is no copy between devices."""
    name = name_of(operator)
    _refuse_host_tensors(operator, args, kwargs)
    if kwargs.get("generator") is not None:
        raise RuntimeError("Expected a 'cuda' device type for generator but found 'cpu'")
    if name in _PRODUCTS and not args[0].is_floating_point():
        raise RuntimeError(f"{operator} is not implemented for {args[0].dtype} on CUDA")
    if name == "_fused_adam_":
        _refuse_mixed_layouts(*args[:4])
    if name == "sparse_compressed_tensor":
        offsets, columns, values, shape = args[:4]
        # CUDA would not check this, and would compute something wrong.
        torch._validate_sparse_csr_tensor_args(offsets.held, columns.held, values.held, shape)


def _refuse_host_tensors(operator, args, kwargs):
    name = name_of(operator)
    # Indices may be on the host.
    operands = [args[0], args[2:]] if name in _INDEXING else [args, kwargs]
    takes_host_scalars = torch.Tag.pointwise in operator.tags or name in _TAKE_HOST_SCALARS
    for tensor in tensors_in(operands):
        if not tensor.is_cuda and not (takes_host_scalars and tensor.dim() == 0):
            raise RuntimeError(f"Expected all tensors to be on the same device, but {operator} got cuda and cpu")


def _refuse_mixed_layouts(weights, gradients, means, squares):
    for tensors in zip(weights, gradients, means, squares, strict=True):
        if len({_layout_of(tensor) for tensor in tensors}) > 1:
            raise RuntimeError("params, grads, exp_avgs, and exp_avg_sqs must have same dtype, device, and layout")


def _layout_of(tensor):
    strides = (stride for stride, length in zip(tensor.stride(), tensor.shape, strict=True) if length > 1)
    return tensor.dtype, *strides
