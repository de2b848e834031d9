"""SLURM's partitions and accounting, and whether it would take the workflow's jobs. Nothing is submitted."""

import getpass
import os
import re
import shlex
import shutil
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from isnn.doctor.finding import Finding
from isnn.io.programs import Answer, ask
from isnn.study.config import Config

_MOST_TRIALS = 5


class Partition(NamedTuple):
    name: str
    is_default: bool
    has_gpus: bool
    minutes: int | None
    """Its time limit."""

    def __str__(self) -> str:
        limit = "no time limit" if self.minutes is None else f"at most {self.minutes:,} minutes"
        default = "default, " if self.is_default else ""
        return f"{self.name} ({default}{'GPUs' if self.has_gpus else 'no GPUs'}, {limit})"


@cache
def _sinfo() -> Answer:
    return ask("sinfo", "--noheader", "--format=%P|%l|%G")


def partitions() -> dict[str, Partition]:
    found: dict[str, Partition] = {}
    # A partition has one line for each kind of node.
    for marked, limit, resources in re.findall(r"^(.+)\|(.+)\|(.*)$", _sinfo().output, re.MULTILINE):
        name = marked.removesuffix("*")
        has_gpus = "gpu" in resources or (name in found and found[name].has_gpus)
        found[name] = Partition(name, marked != name, has_gpus, _minutes(limit))
    return found


def _minutes(limit: str) -> int | None:
    parts = re.fullmatch(r"(?:(\d+)-)?(?:(\d+):)?(\d+):\d+", limit)
    return 24 * 60 * int(parts[1] or 0) + 60 * int(parts[2] or 0) + int(parts[3]) if parts else None


def _partition_name(config: Config, gpu: bool) -> str | None:
    default = next((name for name, partition in partitions().items() if partition.is_default), None)
    return config.partition_for(gpu) or default


def within_time_limit(minutes: int, config: Config, gpu: bool) -> int:
    """A job that asks for more than its partition allows is refused, or at many sites waits for ever."""
    known = partitions()
    names = (_partition_name(config, gpu) or "").split(",")
    return min([minutes, *(limit for name in names if name in known and (limit := known[name].minutes))])


def check_slurm(config: Config, job_mb: dict[bool, int]) -> Iterator[Finding]:
    """`job_mb` has the largest request for memory among the jobs with a GPU, under True, and those without."""
    named = config.slurm_partition or config.slurm_gpu_partition or config.slurm_account or config.slurm_gres
    if not partitions():
        if not shutil.which("sinfo") and not named:
            yield Finding("ok", "There is no SLURM here, so jobs run on this machine.")
        else:
            text = f"SLURM does not answer: {_sinfo().complaint or 'it has no partitions'}."
            yield Finding("problem" if named else "note", text, "On the cluster's login node, run: sinfo")
        return
    yield Finding("ok", f"SLURM has the partitions {', '.join(map(str, partitions().values()))}.")
    answer = ask("sacctmgr", "-nP", "show", "associations", f"user={getpass.getuser()}", "format=account")
    accounts = [] if answer.complaint else sorted(set(answer.output.split()))
    if answer.complaint:
        yield Finding("ok", "SLURM keeps no accounts of jobs here, and the workflow needs none.")
    else:
        yield Finding("ok", f"SLURM has accounting, and your accounts are: {', '.join(accounts) or 'none'}.")
    for gpu, memory in job_mb.items():
        yield _try_job(config, gpu, memory, accounts)


def _try_job(config: Config, gpu: bool, memory: int, accounts: list[str]) -> Finding:
    """Ask whether SLURM would take a job. If not, look for an account or a partition with which it would."""

    def request(partition: str | None, account: str | None) -> list[str]:
        options = {"partition": partition, "account": account}
        if gpu:
            options |= {"gres": config.slurm_gres} if config.slurm_gres else {"gpus": "1"}
        return [*(f"--{option}={value}" for option, value in options.items() if value), f"--mem={memory}", "--time=5"]

    def trial(partition: str | None, account: str | None) -> list[str]:
        return ["sbatch", "--test-only", *request(partition, account), "--wrap=true"]

    name = _partition_name(config, gpu)
    account = config.slurm_account
    job = f"a job with {'a' if gpu else 'no'} GPU" + (f" in the partition {name}" if name else "")
    complaint = ask(*trial(name, account)).complaint
    if not complaint:
        look = f"To check such a node, run: {shlex.join(['srun', *request(name, account), 'isnn', 'doctor'])}"
        return Finding("ok", f"SLURM would take {job}.", look if gpu else None)

    text = f"SLURM would refuse {job}: {complaint}."
    suited = [partition for partition in partitions().values() if partition.has_gpus or not gpu]
    if not suited:
        return Finding("note", f"{text} This cluster has no GPUs.", "To run on its CPUs, add: --config device=cpu")
    for other in accounts[:_MOST_TRIALS]:
        if not ask(*trial(name, other)).complaint:
            return Finding("problem", text, f"Use: --config {shlex.quote(f'slurm_account={other}')}")
    suited.sort(key=lambda partition: (partition.has_gpus, not partition.is_default))
    for partition in suited[:_MOST_TRIALS]:
        if not ask(*trial(partition.name, account)).complaint:
            return Finding("problem", text, f"Use: --config {shlex.join(_settings_to_move(config, gpu, partition))}")
    remedy = f"Find out what your site requires, with: {shlex.join(trial(name, account))}"
    return Finding("problem", text, remedy + (" If that is a --gres, give it as slurm_gres." if gpu else ""))


def _settings_to_move(config: Config, gpu: bool, target: Partition) -> list[str]:
    """Return the settings that send the jobs with a GPU, or those without, to a partition, and leave the others."""
    if gpu:
        return [f"slurm_gpu_partition={target.name}"]
    settings = [f"slurm_partition={target.name}"]
    present = partitions().get(_partition_name(config, gpu) or "")
    if present and present.has_gpus and not config.slurm_gpu_partition:
        settings.append(f"slurm_gpu_partition={present.name}")
    return settings


def put_sacct_first(folder: Path) -> None:
    """Have the SLURM plugin call the `sacct` in that folder, which says why. It is told where the real one is."""
    os.environ.setdefault("ISNN_SACCT", shutil.which("sacct") or "false")
    os.environ["PATH"] = f"{folder}{os.pathsep}{os.environ['PATH']}"
