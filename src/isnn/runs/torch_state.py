"""Sets torch up for isnn's work, and puts back what the caller had."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import torch
from threadpoolctl import threadpool_limits

from isnn.nn.modes import torch_defaults, torch_threads
from isnn.runs.devices import one_device
from isnn.runs.run import Resources


@contextmanager
def compute_device(resources: Resources) -> Iterator[torch.device]:
    """Yield the device to train on. The caller's modes, thread counts and random state return when the block ends."""
    with ExitStack() as stack:
        stack.enter_context(torch_defaults())
        device = torch.device(stack.enter_context(one_device(resources)).device)
        gpus = [device] if device.type == "cuda" else []
        if gpus:
            stack.enter_context(torch.cuda.device(device))
            torch.cuda.reset_peak_memory_stats(device)
        stack.enter_context(torch.random.fork_rng(gpus, device_type="cuda"))
        stack.enter_context(threadpool_limits(resources.threads, user_api="blas"))
        stack.enter_context(torch_threads(resources.threads))
        _show_allocator_a_large_block()
        yield device


def _show_allocator_a_large_block() -> None:
    """Make a block of 30 MB and free it, untouched. This changes no setting of the caller's process.

    glibc keeps freed memory for reuse up to twice the largest such block that it has seen (mallopt(3)). Otherwise it
    hands an epoch's arrays back to the system each time, and in the library ISNN takes 1.5 times as long on PPI-BP.
    """
    torch.empty(30 << 20, dtype=torch.uint8)


def seed_generators(seed: int, device: torch.device | None = None) -> None:
    """Seed the CPU's generator and that of one device. `torch.manual_seed` would reseed every GPU of the caller."""
    torch.default_generator.manual_seed(seed)
    if device is not None and device.type == "cuda":
        with torch.cuda.device(device):
            torch.cuda.manual_seed(seed)
