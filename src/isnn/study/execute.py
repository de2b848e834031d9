"""What the rules of training do. Each stage's output is a folder with a subfolder for each of the job's seeds."""

import logging
import shutil
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from isnn.errors import DamagedFileError, RunError, explain
from isnn.io.files import link_or_copy, read_arrays, read_if_intact, write_json
from isnn.runs.driver import Stage, drive
from isnn.runs.identity import RunIdentity
from isnn.runs.memory import refuse_if_too_large
from isnn.runs.record import Record
from isnn.runs.run import Inputs, Resources, Run, RunFiles
from isnn.runs.scoring import score
from isnn.study.archive import Archive, find_in
from isnn.study.datasets import DatasetSummary
from isnn.study.heartbeat import with_heartbeat
from isnn.study.job import UNFINISHED, Job
from isnn.study.results import JobRecords
from isnn.study.stored_runs import StoredRuns
from isnn.study.tuning import Choice

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class JobInputs:
    """A job, with what its rule has read."""

    job: Job
    data_files: Mapping[str, Path]
    choice: Choice | None
    earlier_stages: Sequence[Path]
    archives: Sequence[Archive]

    @cached_property
    def data(self) -> Inputs:
        return read_inputs(self.data_files)

    @cached_property
    def summary(self) -> DatasetSummary:
        return DatasetSummary.model_validate(self.data.dataset.summary())

    @property
    def identities(self) -> list[RunIdentity]:
        return self.job.identities(self.summary, self.choice)


def read_inputs(files: Mapping[str, Path]) -> Inputs:
    """Read a job's data. A damaged file is set aside, so that the next call of the workflow makes it again."""
    try:
        return Inputs.read(dict(files))
    except DamagedFileError as error:
        for path in files.values():
            read_if_intact(path, read_arrays)
        raise RunError(f"{error} Run the same command again to make it anew.") from None


def resources_for(job: Job, resources: Resources) -> Resources:
    """All timed runs have the same conditions: a device to themselves, and no CUDA graph, which only some can use."""
    return replace(resources, exclusive=True, cuda_graph=False) if job.timed else resources


def run_stage(stage: Stage, inputs: JobInputs, output: Path, resources: Resources, saved_models: int) -> None:
    """Take each of a job's seeds through a stage. A seed that fails does not stop the others, but fails the job.

    The work is done in the job's folder under UNFINISHED, as Snakemake deletes the output of a job that is stopped.
    """
    job = inputs.job
    # A job that has its records runs only when it is forced, and then takes nothing over.
    is_forced = job.records_file.exists()
    stored_runs = StoredRuns()
    runs, failed_seeds = [], []
    for identity in inputs.identities:
        folder = _seed_folder(UNFINISHED / job.key, identity)
        run = Run(identity, job.method.load(), folder, resources, saves_model=identity.seed < saved_models)
        if not is_forced and not run.files.settings.exists():
            if earlier := stored_runs.find(job.method, identity):
                _take_over(RunFiles(earlier), run.files)
            elif find_in(inputs.archives, job, identity):
                continue
        runs.append(run)
        try:
            with with_heartbeat(run, stage) as watched_run:
                _advance(watched_run, stage, inputs)
        except Exception as error:
            _record_failure(run, error)
            failed_seeds.append(identity.seed)
    if failed_seeds:
        raise RunError(f"{job.description}: the seeds {failed_seeds} failed. The same command tries them again.")
    output.mkdir(parents=True, exist_ok=True)
    for run in runs:
        _link_into(_seed_folder(output, run.identity), _products(stage, run.files))


def _advance(run: Run, stage: Stage, inputs: JobInputs) -> None:
    if not run.finished():
        refuse_if_too_large(run, inputs.data.dataset, features_are_made=True)
        for earlier in inputs.earlier_stages:
            _link_into(run.folder, _files_in(_seed_folder(earlier, run.identity)))
    drive(run, lambda: inputs.data, until=stage)


def _products(stage: Stage, files: RunFiles) -> list[Path]:
    """Return the files that a stage hands on. A run that was taken over as finished may lack an early stage's."""
    if stage == "train":
        return _files_in(files.folder)
    products = {
        "precompute": [files.precomputed],
        "pretrain": [files.pretrained_state, files.embeddings],
        "hybrid_graph": [files.supernode_edges],
    }
    return [path for path in products[stage] if path.exists()]


def score_job(inputs: JobInputs, runs_folder: Path, records_file: Path) -> None:
    """Put a job's trained seeds in their lasting place, score them unless they only serve tuning, and record them."""
    job = inputs.job
    (trained,) = inputs.earlier_stages
    runs_folder.mkdir(parents=True, exist_ok=True)
    records: list[Record] = []
    for identity in inputs.identities:
        run = Run(identity, job.method.load(), _seed_folder(runs_folder, identity))
        _link_into(run.folder, _files_in(_seed_folder(trained, identity)))
        record = run.unscored_record()
        if record and job.scored:
            record = score(run, inputs.data)
        record = record or find_in(inputs.archives, job, identity)
        if record is None:
            shutil.rmtree(trained)
            raise RunError(f"Seed {identity.seed} of {job.key} is damaged or gone. Run the same command to redo it.")
        records.append(record)
    content = JobRecords(
        job=job.key, dataset=job.dataset.name, summary=inputs.summary, choice=inputs.choice, runs=records
    )
    write_json(records_file, content.model_dump(mode="json"))
    shutil.rmtree(UNFINISHED / job.key, ignore_errors=True)


def _take_over(source: RunFiles, target: RunFiles) -> None:
    """Link the files of the same run in another folder. The outcome marks a run as finished, so it comes last."""
    paths = [path for path in _files_in(source.folder) if path not in (source.settings, source.failure)]
    paths.sort(key=lambda path: path == source.outcome)
    # The other folder's job may be ending just now. The run then goes on from the files that were linked.
    with suppress(FileNotFoundError):
        _link_into(target.folder, paths)


def _seed_folder(job_folder: Path, identity: RunIdentity) -> Path:
    return job_folder / f"seed{identity.seed}"


def _files_in(folder: Path) -> list[Path]:
    return [path for path in folder.glob("[!.]*") if path.is_file()]


def _link_into(folder: Path, paths: Iterable[Path]) -> None:
    for path in paths:
        folder.mkdir(parents=True, exist_ok=True)
        link_or_copy(path, folder / path.name)


def _record_failure(run: Run, error: Exception) -> None:
    cause = explain(error)
    where = f"{run.identity.method}, seed {run.identity.seed}"
    log.error(f"{where}: {cause or 'unexpected failure'}", exc_info=cause is None)
    with suppress(OSError):  # The failure may be a full disk.
        write_json(run.files.failure, {"error": cause or repr(error)})
