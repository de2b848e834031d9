"""The machine or the cluster on which a call of the workflow runs its jobs, and the checks before the first one."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from isnn.doctor import slurm, storage
from isnn.doctor.data import download_bytes
from isnn.doctor.gpus import Gpus, check_gpus, count_by_driver
from isnn.errors import InputError
from isnn.runs.gpu_slots import machine_has_gpu
from isnn.study import costs
from isnn.study.call import Call, refuse
from isnn.study.config import Config
from isnn.study.job import Job
from isnn.study.pace import Capacity
from isnn.study.plan import Plan


class Site:
    def __init__(self, config: Config, call: Call) -> None:
        self._call = call
        partition = config.slurm_partition or call.default_resource("slurm_partition")
        account = config.slurm_account or call.default_resource("slurm_account")
        self.config = config.model_copy(update={"slurm_partition": partition, "slurm_account": account})
        """Where it names no partition or account, it has those of a site's own profile."""

    @cached_property
    def device(self) -> str:
        """The device of the jobs that can use a GPU. A job that is given `cuda` uses a GPU or fails."""
        if self.config.device != "auto":
            return self.config.device
        return "cuda" if self.gpu_count or not self._call.runs_locally else "cpu"

    @cached_property
    def gpu_count(self) -> int:
        """How many of this machine's GPUs the jobs share. It is 0 if they run on the CPU, or on a cluster."""
        device = self.config.device
        if device == "cpu" or not self._call.runs_locally or (device == "auto" and not machine_has_gpu()):
            return 0
        if self._call.uses_conda:
            # The jobs have another torch than this process, so the driver's word has to do.
            return 1 if ":" in device else max(1, count_by_driver())
        return len(self._gpus.usable)

    @property
    def gpu_jobs(self) -> int:
        """How many jobs have one of those GPUs at once."""
        return (self._call.gpu_limit or self.gpu_count) if self.gpu_count else 0

    @property
    def capacity(self) -> Capacity:
        if not self._call.runs_locally:
            jobs = self._call.jobs or 1
            gpu_jobs = 0 if self.device == "cpu" else min(jobs, self._call.gpu_limit or jobs)
            return Capacity(jobs=jobs, gpu_jobs=gpu_jobs, on_cluster=True)
        jobs = self._call.jobs or max(1, self._call.cores // self.config.threads)
        jobs_per_gpu = math.ceil(self.gpu_jobs / self.gpu_count) if self.gpu_count else 1
        return Capacity(jobs=jobs, gpu_jobs=min(jobs, self.gpu_jobs), jobs_per_gpu=jobs_per_gpu)

    @cached_property
    def _gpus(self) -> Gpus:
        return check_gpus(self.config.device)

    def within_time_limit(self, minutes: int, with_gpu: bool) -> int:
        return slurm.within_time_limit(minutes, self.config, with_gpu) if self._call.submits_to_slurm else minutes

    def answer_status_queries(self, programs: Path) -> None:
        if self._call.submits_to_slurm:
            slurm.put_sacct_first(programs)

    def warnings(self, plan: Plan, jobs: Sequence[Job]) -> Iterator[str]:
        """Make those checks of `isnn doctor` that concern those jobs. Only a named device that fails stops them."""
        if not jobs:
            return
        largest_mb = self._largest_requests(jobs)
        findings = [storage.check_disk(download_bytes(plan)), storage.check_locks()]
        if self._call.submits_to_slurm:
            findings += slurm.check_slurm(self.config, {False: max(largest_mb.values())} | largest_mb)
        elif self._call.runs_locally:
            findings.append(storage.check_memory(max(largest_mb.values())))
        shown = ("problem", "note") if self._call.submits_to_slurm else ("problem",)
        yield from (str(finding) for finding in findings if finding.level in shown)
        if self._call.runs_locally and self.config.device != "cpu" and any(job.method.uses_gpu for job in jobs):
            yield from self._gpu_warnings()

    def _largest_requests(self, jobs: Sequence[Job]) -> dict[bool, int]:
        """Return the most megabytes that a job with a GPU asks for, under True, and one without."""
        largest: dict[bool, int] = {}
        for job in jobs:
            with_gpu = job.method.uses_gpu and self.device != "cpu"
            wanted = costs.job_memory_mb(job, 1) + costs.CUDA_HOST_MB * with_gpu
            largest[with_gpu] = max(largest.get(with_gpu, 0), wanted)
        return largest

    def _gpu_warnings(self) -> Iterator[str]:
        if self.config.device == "auto" and not machine_has_gpu():
            yield "No GPU was found, so every job runs on the CPU."
            return
        if self._call.uses_conda:
            return
        usable = self._gpus.usable
        problems = " ".join(str(finding) for finding in self._gpus.findings if finding.level == "problem")
        if not usable and self.config.device != "auto":
            refuse(InputError(problems))
        elif not usable:
            yield f"Every job runs on the CPU. {problems}"
        elif problems:
            yield f"Jobs use only the GPUs {usable}. {problems}"
