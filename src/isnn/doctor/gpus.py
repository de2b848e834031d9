"""The GPUs, as the driver sees them and as torch does, and the build of torch that suits them."""

import json
import re
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any, NamedTuple

from isnn.doctor.finding import Finding, gigabytes
from isnn.doctor.software import pip_install, tested_versions
from isnn.io.programs import ask
from isnn.runs.gpu_slots import listed_gpus


class _Build(NamedTuple):
    tag: str
    oldest_driver: int
    oldest_capability: float
    newest_capability: float

    def serves(self, capability: float) -> bool:
        return self.oldest_capability <= capability <= self.newest_capability


# The builds of the torch in envs/constraints.txt for x86-64. torch.cuda lists the compute capabilities of each,
# and NVIDIA's table of minor version compatibility the drivers.
_BUILDS = (_Build("cu130", 580, 7.5, 12.9), _Build("cu126", 525, 5.0, 9.0), _Build("cu129", 525, 7.5, 12.9))
# A first import of torch from a network filesystem can take minutes.
_PROBE_SECONDS = 300


class _DriverGpu(NamedTuple):
    name: str
    driver: str
    capability: float | None


class Gpus(NamedTuple):
    usable: list[int]
    """The indices of those that the request allows and that ran a kernel."""
    findings: list[Finding]


def check_gpus(device: str, python: str = sys.executable) -> Gpus:
    """Have that Python's torch run a kernel on each GPU. It is a process of its own, so a crash is a finding too."""
    probe = find_spec("isnn.runs.gpu_probe")
    assert probe and probe.origin
    answer = ask(python, "-P", probe.origin, seconds=_PROBE_SECONDS)
    if answer.complaint:
        remedy = f"Run: {pip_install('--force-reinstall', 'torch==' + tested_versions()['torch'], python=python)}"
        return Gpus([], [Finding("problem", f"torch does not start: {answer.complaint}.", remedy)])
    torch = json.loads(answer.output.splitlines()[-1])
    seen = _driver_gpus()
    findings = _describe(torch, seen, _remedy(torch, seen, python))
    usable = [index for index, gpu in enumerate(torch["gpus"]) if not gpu["fault"]]
    if device == "cpu":
        return Gpus([], [found._replace(level="note") if found.level == "problem" else found for found in findings])
    allowed = [index for index in usable if ":" not in device or index == int(device.removeprefix("cuda:"))]
    if device != "auto" and not allowed:
        findings.append(Finding("problem", f"device={device} names no GPU that works.", "Use: --config device=auto"))
    return Gpus(allowed, findings)


def _describe(torch: dict[str, Any], seen: Sequence[_DriverGpu], remedy: str) -> list[Finding]:
    build = f"torch {torch['version']}, " + (f"built for CUDA {torch['cuda']}" if torch["cuda"] else "with no CUDA")
    driver = f"driver {seen[0].driver}" if seen else "an unknown driver"
    if not torch["gpus"]:
        if seen and listed_gpus() != []:
            names = ", ".join(f"GPU {index} ({gpu.name})" for index, gpu in enumerate(seen))
            text = f"{build}, can't use {names} with {driver}: {torch['fault'] or 'it finds none'}."
            return [Finding("problem", text, remedy)]
        reason = "CUDA_VISIBLE_DEVICES hides every GPU" if seen else "No GPU was found"
        return [Finding("ok", f"{reason}, so runs here use the CPU. This is {build}.")]
    findings = []
    for index, gpu in enumerate(torch["gpus"]):
        major, minor = gpu["capability"]
        text = f"GPU {index} ({gpu['name']}, {gigabytes(gpu['memory_bytes'])}, capability {major}.{minor}, {driver})"
        if gpu["fault"]:
            findings.append(Finding("problem", f"{text} fails on {build}: {gpu['fault']}.", remedy))
        else:
            findings.append(Finding("ok", f"{text} passed a test with {build}."))
    return findings


def _remedy(torch: dict[str, Any], seen: Sequence[_DriverGpu], python: str) -> str:
    capabilities = [gpu.capability for gpu in seen if gpu.capability]
    builds = [build for build in _BUILDS if all(map(build.serves, capabilities))]
    if not builds:
        return "No build of torch serves all these GPUs. Choose some with CUDA_VISIBLE_DEVICES, or use device=cpu."
    driver = int(seen[0].driver.partition(".")[0]) if seen else _BUILDS[0].oldest_driver
    if not (tags := [build.tag for build in builds if driver >= build.oldest_driver]):
        oldest = min(build.oldest_driver for build in builds)
        return f"The NVIDIA driver must be {oldest} or later. Until it is upgraded, use: --config device=cpu"
    if f"cu{torch['cuda']}".replace(".", "") in tags:
        return "This build suits the GPU and its driver, so see whether the GPU is full or in error. Run: nvidia-smi"
    wanted = f"torch=={tested_versions()['torch']}+{tags[0]}"
    return f"Run: {pip_install(wanted, '--index-url', f'https://download.pytorch.org/whl/{tags[0]}', python=python)}"


def count_by_driver() -> int:
    """Return how many GPUs this process may use, without asking torch whether they work."""
    listed = listed_gpus()
    return len(_driver_gpus() if listed is None else listed)


def _driver_gpus() -> list[_DriverGpu]:
    """Return the GPUs that nvidia-smi describes. If one card is faulty, it fails and still describes the others."""
    # An old driver does not know the last of these fields.
    for fields in ("name,driver_version,compute_cap", "name,driver_version"):
        output = ask("nvidia-smi", f"--query-gpu={fields}", "--format=csv,noheader").output
        rows = re.findall(r"^(.+?), (\d[\d.]*)(?:, (\d+\.\d+))?", output, re.MULTILINE)
        if rows:
            return [
                _DriverGpu(name, driver, float(capability) if capability else None) for name, driver, capability in rows
            ]
    return []
