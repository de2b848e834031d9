"""Where the workflow keeps its runs.

A run's folder is named after its settings, code and data, and is no rule's output. So Snakemake never deletes
it, more seeds add to it, and any two jobs that need the same run share it.
"""

from functools import cache
from pathlib import Path

from isnn.experiments.datasets import slug
from isnn.experiments.job import Job
from isnn.storage import digest, read_json
from isnn.training.run import Inputs, Resources, Run, RunSpec


@cache
def inputs_of(dataset_file: str, features_file: str) -> Inputs:
    return Inputs(Path(dataset_file), Path(features_file))


def can_start(job: Job) -> bool:
    return all(Path(file).exists() for file in (job.dataset_file, job.features_file, job.tuning_file) if file)


def runs_of(job: Job, resources: Resources | None = None, saved_models: int = 0) -> list[Run]:
    params = dict(job.params)
    if job.tuning_file:
        chosen = read_json(Path(job.tuning_file))["chosen"]
        params |= {key: chosen[key] for key in job.tuned_keys}
    inputs = inputs_of(job.dataset_file, job.features_file)
    name = digest(job.method, job.code, params, job.epochs, job.timed, job.shuffled, inputs.identity)[:12]
    folder = Path("results/runs") / slug(job.dataset) / f"{slug(job.method)}-{name}"
    return [
        Run(
            RunSpec(job.method, job.source, params, seed, job.epochs, job.timed, job.shuffled),
            inputs,
            folder / f"seed{seed}",
            resources or Resources(),
            saves_model=seed < saved_models,
        )
        for seed in range(job.seeds)
    ]
