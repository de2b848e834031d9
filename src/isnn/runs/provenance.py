"""What a run records about the software and the machine."""

import json
import os
import platform
import re
import resource
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import PackageNotFoundError, distributions, version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from isnn.runs.run import Resources

if TYPE_CHECKING:
    import torch

_PACKAGES = ("isnn", "torch", "torch-geometric", "numpy", "scipy", "scikit-learn", "gensim", "dtaidistance")


def provenance(resources: Resources, device: "torch.device | None" = None) -> dict[str, Any]:
    """A method that is fitted once has no device, and never imports torch."""
    gpu, gpu_bytes = _gpu_and_its_peak(device)
    return {
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        **software(),
        "hardware": {
            "system": f"{platform.system()} {platform.machine()}",
            "cpu": cpu_name(),
            "cores": os.cpu_count(),
            "gpu": gpu,
        },
        "device": device.type if device else "cpu",
        "threads": resources.threads,
        "exclusive": resources.exclusive,
        "cuda_graph": gpu is not None and resources.cuda_graph,
        "peak_memory_bytes": peak_memory(),
        "peak_gpu_memory_bytes": gpu_bytes,
    }


def timing_conditions(resources: Resources, device: "torch.device") -> dict[str, Any]:
    """Return what two times must have in common to be added up."""
    gpu, _ = _gpu_and_its_peak(device)
    return {
        "cpu": cpu_name(),
        "gpu": gpu,
        "threads": resources.threads,
        # A timed run never uses one. An earlier release's could, and its checkpoint then differs here.
        "cuda_graph": False,
    }


def _gpu_and_its_peak(device: "torch.device | None") -> tuple[str | None, int | None]:
    """Return the GPU's name, and the most bytes that the run has held on it."""
    if device is None or device.type != "cuda":
        return None, None
    import torch

    return torch.cuda.get_device_name(device), torch.cuda.max_memory_allocated(device)


def software() -> dict[str, Any]:
    """Return the commit and the libraries' versions. They are looked up once in a process."""
    return {"commit": _commit(), "versions": _versions()}


def peak_memory() -> int:
    """Return the peak of this process so far, in bytes."""
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    # On Linux, `getrusage` would give the parent's peak where that is higher, as a process inherits it.
    (kilobytes,) = re.findall(r"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_text())
    return 1024 * int(kilobytes)


def cpu_name() -> str:
    """Name the processor. A virtual machine gives one name to several generations, so its numbers are added."""
    info = Path("/proc/cpuinfo")
    fields = dict(re.findall(r"^(.+?)\s*: (.*)", info.read_text(), re.MULTILINE)) if info.exists() else {}
    name = fields.get("model name", platform.processor())
    if "cpu family" in fields and "model" in fields:
        return f"{name} (family {fields['cpu family']}, model {fields['model']})"
    return name


@cache
def _versions() -> dict[str, str | None]:
    versions: dict[str, str | None] = {"python": platform.python_version()}
    for package in _PACKAGES:
        try:
            versions[package] = version(package)
        except PackageNotFoundError:
            versions[package] = None
    return versions


@cache
def _commit() -> str | None:
    """Return the checkout's commit, with -dirty if it has changes, or the commit that pip installed.

    A wheel has none.
    """
    root = Path(__file__).parents[3]
    if not (root / ".git").exists() or not shutil.which("git"):
        origins = (package.read_text("direct_url.json") for package in distributions(name="isnn"))
        return json.loads(next(origins, None) or "{}").get("vcs_info", {}).get("commit_id")
    command = ["git", "-C", str(root), "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip() or None
