"""Chooses the device that a run trains on. torch is imported only if that may be a GPU."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache

from isnn.errors import InputError
from isnn.runs.gpu_slots import claim_gpu, listed_gpus, machine_has_gpu
from isnn.runs.run import Resources

log = logging.getLogger(__name__)


@contextmanager
def one_device(resources: Resources) -> Iterator[Resources]:
    """Choose a device, and yield the resources with that device in place of the request.

    The choice is the least busy of the GPUs that the request allows and that run a kernel. It is claimed until the
    block ends, and every run that is given the yielded resources uses it. If there is no such GPU, `auto` gives the
    CPU, and `cuda` fails. Exclusive resources wait until they have a GPU to themselves.
    """
    if resources.holds_gpu:
        yield resources
        return
    count = usable_gpus(resources.device)
    if count == 0:
        yield replace(resources, device="cpu")
        return
    from isnn.runs.gpu_probe import kernel_fault

    names = listed_gpus() or [str(index) for index in range(count)]
    wanted = resources.device.partition(":")[2]
    candidates = [int(wanted)] if wanted else list(range(count))
    while candidates:
        with claim_gpu([names[index] for index in candidates], resources.exclusive) as place:
            index = candidates.pop(place)
            fault = kernel_fault(index)
            if fault is None:
                log.info(f"Using cuda:{index}, which is GPU {names[index]} of this machine.")
                yield replace(resources, device=f"cuda:{index}", holds_gpu=True)
                return
        log.info(f"GPU {names[index]} is not used: {fault}.")
    _do_without_gpu(resources.device, str(fault))
    yield replace(resources, device="cpu")


def usable_gpus(device: str) -> int:
    """Return how many CUDA devices the request may choose from. It is refused if it names one that CUDA can't reach."""
    request = re.fullmatch(r"auto|cpu|cuda(?::(\d+))?", device)
    if not request:
        raise InputError(f"Unknown device {device!r}. Use auto, cpu, cuda or cuda:N.")
    if device == "cpu":
        return 0
    import torch

    from isnn.runs.gpu_probe import runtime_fault

    if torch.cuda.device_count() and (fault := runtime_fault()):
        _do_without_gpu(device, fault)
        return 0
    count = torch.cuda.device_count()
    reason = f"{count} CUDA devices are visible" if torch.version.cuda else "this build of torch has no CUDA"
    if device != "auto" and int(request[1] or 0) >= count:
        raise InputError(
            f"The device {device!r} does not exist: {reason}. Use the device cpu, or one that `isnn doctor` lists."
        )
    if not count and machine_has_gpu():
        _do_without_gpu(device, reason)
    return count


def _do_without_gpu(device: str, fault: str) -> None:
    advice = "`isnn doctor` says how to mend that."
    if device != "auto":
        raise InputError(f"torch can't use the device {device!r}: {fault}. {advice} Or use the device cpu.")
    _warn_once(f"The CPU is used, as torch can't use this machine's GPUs: {fault}. {advice}")


@cache
def _warn_once(message: str) -> None:
    log.warning(message)
