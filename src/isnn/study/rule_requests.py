"""Where each of the rules' jobs runs, what it asks for, and when its turn comes."""

import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from isnn.runs.gpu_slots import machine_has_gpu
from isnn.runs.memory import PRETRAINING, READING
from isnn.study import costs
from isnn.study.call import Call
from isnn.study.config import Config
from isnn.study.rule_inputs import Files, Lookup, Wildcards

GPU_SHARE = "gpu_share"
"""The resource by which Snakemake fills one machine's GPUs. A job on a cluster takes none of it."""
ALL_GPUS = 1_000_000
"""How much of that resource a machine has. Snakemake needs the number before the GPUs have been counted."""

_STAGES_AN_EXPERIMENT = 10


class Machines(Protocol):
    """What is known of where the jobs run. `isnn.doctor.site.Site` finds it out."""

    @property
    def config(self) -> Config: ...
    @property
    def device(self) -> str: ...
    @property
    def gpu_count(self) -> int: ...
    @property
    def gpu_jobs(self) -> int: ...
    def within_time_limit(self, minutes: int, with_gpu: bool) -> int: ...


class Requests:
    """The rules' functions for `resources`, `threads`, `conda` and `priority`."""

    def __init__(self, lookup: Lookup, call: Call, site: Machines, environments: Path) -> None:
        self._lookup = lookup
        self._call = call
        self._site = site
        self._environments = environments

    # Where a job runs.

    def device(self, wildcards: Wildcards, input: Files | None = None) -> str:
        """Return the device of a job that trains, or that makes features. A dataset's own features are only copied."""
        if wildcards.get("job"):
            has_use_for_gpu = self._lookup.job(wildcards).method.uses_gpu
        else:
            has_use_for_gpu = not costs.sizes_of(self._lookup.dataset(wildcards)).features
        return self._site.device if has_use_for_gpu else "cpu"

    def _has_gpu(self, wildcards: Wildcards) -> bool:
        return self.device(wildcards) != "cpu"

    def on_cpu(self) -> dict[str, Any]:
        """Return the resources that say where the jobs of a rule with no use for a GPU run."""
        config = self._site.config
        named = {"slurm_partition": config.slurm_partition, "slurm_account": config.slurm_account}
        return {resource: name for resource, name in named.items() if name}

    def on_device(self) -> dict[str, Any]:
        """Return those of a rule whose jobs may have a GPU. One that is left out keeps a site's default."""
        config = self._site.config
        resources: dict[str, Any] = self.on_cpu() | {"gpu": self._gpu, GPU_SHARE: self._gpu_share}
        if config.slurm_gres:
            resources["gres"] = lambda wildcards: config.slurm_gres if self._asks_by_gres(wildcards) else ""
        if config.slurm_gpu_partition:
            resources["slurm_partition"] = lambda wildcards: config.partition_for(self._has_gpu(wildcards))
        return resources

    def _asks_by_gres(self, wildcards: Wildcards) -> bool:
        return self._has_gpu(wildcards) and bool(self._site.config.slurm_gres) and not self._call.runs_locally

    def _gpu(self, wildcards: Wildcards) -> int:
        """The SLURM plugin turns this into --gpus, which must not come on top of a site's --gres."""
        return int(self._has_gpu(wildcards) and not self._asks_by_gres(wildcards))

    def _gpu_share(self, wildcards: Wildcards) -> int:
        """A timed job takes a whole GPU, however many of the others share one."""
        if not self._has_gpu(wildcards) or not self._site.gpu_count:
            return 0
        is_timed = wildcards.get("job") and self._lookup.job(wildcards).timed
        return ALL_GPUS // (self._site.gpu_count if is_timed else self._site.gpu_jobs)

    def timing_threads(self, wildcards: Wildcards) -> int:
        """Without a GPU, a timed job claims every core of one machine. The run itself still uses `threads` of them."""
        return self._call.cores if self._claims_machine(wildcards) else self._site.config.threads

    def timing_places(self, wildcards: Wildcards) -> int:
        """Given `--jobs` as well as `--cores`, Snakemake counts jobs and no longer cores. So it claims all of those."""
        return (self._call.jobs or 1) if self._claims_machine(wildcards) else 1

    def _claims_machine(self, wildcards: Wildcards) -> bool:
        return self._call.runs_locally and not self._has_gpu(wildcards)

    def timing_slurm_options(self, wildcards: Wildcards) -> str:
        """Without a GPU, a timed job claims a whole node."""
        of_site = self._call.default_resource("slurm_extra") or ""
        return of_site if self._has_gpu(wildcards) else f"{of_site} --exclusive".strip()

    def environment(self, wildcards: Wildcards) -> str:
        if not self._has_gpu(wildcards):
            return str(self._environments / "cpu.yaml")
        if self._call.uses_conda and not machine_has_gpu():
            # conda installs a CUDA build only where it sees a driver, and a login node has none.
            # CUDA 12 runs on more drivers and older GPUs than CUDA 13.
            os.environ.setdefault("CONDA_OVERRIDE_CUDA", "12.9")
        return str(self._environments / "cuda.yaml")

    # Memory, in megabytes.

    def reading_memory(self, wildcards: Wildcards, attempt: int) -> int:
        return costs.memory_mb(self._lookup.dataset(wildcards), attempt, READING)

    def features_memory(self, wildcards: Wildcards, attempt: int) -> int:
        own = costs.memory_mb(self._lookup.dataset(wildcards), attempt, PRETRAINING)
        return own + self._cuda_memory(wildcards, attempt)

    def cpu_stage_memory(self, wildcards: Wildcards, attempt: int) -> int:
        return costs.job_memory_mb(self._lookup.job(wildcards), attempt)

    def training_memory(self, wildcards: Wildcards, attempt: int) -> int:
        return self.cpu_stage_memory(wildcards, attempt) + self._cuda_memory(wildcards, attempt)

    def _cuda_memory(self, wildcards: Wildcards, attempt: int) -> int:
        return 2 ** (attempt - 1) * costs.CUDA_HOST_MB if self._has_gpu(wildcards) else 0

    # Time, in minutes.

    def reading_time(self, wildcards: Wildcards, attempt: int) -> int:
        return self._minutes(100, attempt, with_gpu=False)

    def features_time(self, wildcards: Wildcards, attempt: int) -> int:
        seconds = 2 * self._site.config.features.epochs * costs.epoch_seconds(self._lookup.dataset(wildcards))
        return self._minutes(seconds, attempt, self._has_gpu(wildcards))

    def cpu_stage_time(self, wildcards: Wildcards, attempt: int) -> int:
        """A stage before training is given the time of 1,000 of ISNN's epochs for each seed."""
        job = self._lookup.job(wildcards)
        return self._minutes(1000 * len(job.seeds) * costs.epoch_seconds(job.dataset), attempt, with_gpu=False)

    def training_time(self, wildcards: Wildcards, attempt: int) -> int:
        job = self._lookup.job(wildcards)
        return self._minutes(len(job.seeds) * costs.run_seconds(job), attempt, self._has_gpu(wildcards))

    def _minutes(self, seconds: float, attempt: int, with_gpu: bool) -> int:
        return self._site.within_time_limit(costs.runtime_minutes(seconds, attempt), with_gpu)

    # Whose turn it is.

    @property
    def first(self) -> int:
        """The priority of the data, the choices and the tables, which take little time and for which others wait."""
        return _STAGES_AN_EXPERIMENT * len(self._lookup.plan.cells)

    def priority(self, stage: int) -> Callable[[Wildcards], int]:
        """An earlier experiment comes first. Within one a later stage does, so that no temporary files pile up."""

        def of_job(wildcards: Wildcards) -> int:
            return _STAGES_AN_EXPERIMENT * self._experiments_after[self._lookup.job(wildcards).key] + stage

        return of_job

    @cached_property
    def _experiments_after(self) -> dict[str, int]:
        """For each job, how many experiments come after the first that needs it."""
        plan = self._lookup.plan
        return {key: count for count, name in enumerate(reversed(plan.cells)) for key in plan.only([name]).jobs}
