"""Finds the runs that a config no longer needs, and deletes them. Nothing else in the workflow deletes a run."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from isnn.io.console import counted
from isnn.runs.identity import RunIdentity, fewest_differences
from isnn.study.archive import open_archives
from isnn.study.config import Config
from isnn.study.datasets import PlannedDataset, slug
from isnn.study.folder_results import FolderResults
from isnn.study.job import RECORDS, RUNS, UNFINISHED, Job
from isnn.study.locks import hold_dataset_locks
from isnn.study.plan import Plan, make_plan


class Unneeded(NamedTuple):
    """The folder of a job that the config does not have."""

    folder: Path
    runs: int
    reason: str


def describe_pruning(config: Config) -> str:
    """List what `prune` would delete."""
    return _listing(_unneeded(_whole_plan(config)), "would be deleted")


def prune(config: Config) -> str:
    """Delete the runs that the config does not need, if it says `confirm`. Return what to tell the user."""
    plan = _whole_plan(config)
    if not config.confirm:
        unneeded = _unneeded(plan)
        advice = " Nothing was deleted. To delete them, add confirm=true after --config." if unneeded else ""
        return _listing(unneeded, "would be deleted") + advice
    hold_dataset_locks(plan.run_datasets.values())
    unneeded = _unneeded(plan)
    for folder, _, _ in unneeded:
        # The records go first, or a job that is needed again would count as forced.
        if folder.is_relative_to(RUNS):
            (RECORDS / f"{folder.relative_to(RUNS)}.json").unlink(missing_ok=True)
        shutil.rmtree(folder)
    return _listing(unneeded, "were deleted")


def _whole_plan(config: Config) -> Plan:
    return make_plan(config.model_copy(update={"methods": None}))


def _listing(unneeded: Sequence[Unneeded], fate: str) -> str:
    if not unneeded:
        return "This config needs every run on its datasets, so there is nothing to delete."
    lines = [f"{folder}: {counted(runs, 'run')}. {reason}" for folder, runs, reason in unneeded]
    total = sum(entry.runs for entry in unneeded)
    return "\n".join([*lines, f"These folders, with {counted(total, 'run')}, {fate}."])


def _unneeded(plan: Plan) -> list[Unneeded]:
    """Look at the config's own datasets alone. Of one that is not prepared, it can't be told which runs are needed."""
    results = FolderResults(open_archives(plan.config.reuse or ()))
    datasets = [dataset for dataset in plan.run_datasets.values() if results.summary(dataset)]
    return [entry for dataset in datasets for entry in _unneeded_on(dataset, plan, results)]


def _unneeded_on(dataset: PlannedDataset, plan: Plan, results: FolderResults) -> Iterator[Unneeded]:
    """A folder stays if it is a job's, or if it has a seed of a needed setting that no finished job has."""
    jobs = [job for job in plan.jobs.values() if job.dataset == dataset]
    wanted = [identity for job in jobs for identity in _possible_settings(job, results)]
    wanted_settings = {identity.setting_key for identity in wanted}
    finished = [job for job in jobs if job.records_file.exists() and (RUNS / job.key).exists()]
    held_runs = {identity.key for job in finished for identity in results.identities(job)}
    methods = {slug(name): method for name, method in plan.methods.items()}
    for folder in sorted([*(RUNS / dataset.slug).glob("*-*"), *(UNFINISHED / dataset.slug).glob("*-*")]):
        if f"{dataset.slug}/{folder.name}" in plan.jobs:
            continue
        seed_folders = sorted(folder.glob("seed*"))
        method = methods.get(folder.name.rpartition("-")[0])
        found = [results.stored_runs.identity_in(seed, method) for seed in seed_folders] if method else []
        runs = [run for run in found if run]
        if not any(run.setting_key in wanted_settings and run.key not in held_runs for run in runs):
            yield Unneeded(folder, len(seed_folders), _reason(runs, wanted))


def _possible_settings(job: Job, results: FolderResults) -> list[RunIdentity]:
    """Return a job's identities or, while its tuning has not chosen, one for each point that it could choose."""
    summary = results.summary(job.dataset)
    if summary and job.tuning and not results.choice_of(job):
        return [job.identity(job.seeds[0], summary, point) for point in job.tuning.points]
    return results.identities(job)


def _reason(runs: Sequence[RunIdentity], wanted: Sequence[RunIdentity]) -> str:
    alike = [identity for identity in wanted if runs and identity.method == runs[0].method]
    if not alike:
        return "The config has no such method."
    run = runs[0]
    pairs = [(run, identity.replace(seed=run.seed, fold=run.fold)) for identity in alike]
    if differences := fewest_differences(pairs):
        return f"The config asks for other settings: {'; '.join(differences)}."
    return "Another folder has the same runs."
