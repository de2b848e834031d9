"""The state of results/ as a whole, for planning, and for the targets that are safe beside a running workflow."""

from collections.abc import Sequence
from pathlib import Path

from isnn.io.files import read_if_intact, read_json
from isnn.runs.identity import RunIdentity
from isnn.runs.record import AbsentRun, Record
from isnn.runs.run import Inputs, Run, RunFiles
from isnn.runs.scoring import score
from isnn.study.archive import Archive, find_in
from isnn.study.datasets import DatasetSummary, PlannedDataset
from isnn.study.execute import read_inputs
from isnn.study.job import UNFINISHED, Job, Tuning
from isnn.study.results import JobRecords, Results, read_summary
from isnn.study.stored_runs import StoredRuns
from isnn.study.tuning import Choice


class FolderResults(Results):
    """Every run that has finished in results/, also in a job that has not, and after them those of some archives."""

    def __init__(self, archives: Sequence[Archive]) -> None:
        super().__init__(archives)
        self.stored_runs = StoredRuns()
        self._inputs: dict[tuple[Path, ...], Inputs] = {}

    def summary(self, dataset: PlannedDataset) -> DatasetSummary | None:
        if dataset.name not in self._summaries:
            self._summaries[dataset.name] = read_summary(dataset.dataset_file)
        return super().summary(dataset)

    def is_archived(self, job: Job) -> bool:
        """Say whether the archives have all of a job's runs and of its tuning's, so that the job need not run."""
        if not self.archives or job.records_file.exists():
            return False
        if job.tuning and not all(map(self.is_archived, job.tuning.candidates)):
            return False
        identities = self.identities(job)
        return bool(identities) and all(find_in(self.archives, job, identity) for identity in identities)

    def reuses(self, job: Job) -> bool:
        """Say whether the archives have any of a job's runs."""
        return bool(self.archives) and any(find_in(self.archives, job, identity) for identity in self.identities(job))

    def seeds_left(self, job: Job) -> list[int]:
        """Return the seeds of a job that are still to be trained."""
        if job.records_file.exists():
            return []
        done = {
            identity.seed
            for identity in self.identities(job)
            if self._finished_folder(job, identity) or find_in(self.archives, job, identity)
        }
        return [seed for seed in job.seeds if seed not in done]

    def failures(self, job: Job) -> list[AbsentRun]:
        return [failure for seed in job.seeds if (failure := self._failure(job, seed))]

    def _failure(self, job: Job, seed: int) -> AbsentRun | None:
        noted = read_if_intact(RunFiles(UNFINISHED / job.key / f"seed{seed}").failure, read_json)
        return AbsentRun(status="failed", seed=seed, error=noted["error"]) if noted else None

    def _finished(self, job: Job) -> JobRecords | None:
        if job.key not in self._jobs and (content := read_if_intact(job.records_file, read_json)):
            self._jobs[job.key] = JobRecords.model_validate(content)
        return super()._finished(job)

    def _choose(self, tuning: Tuning) -> Choice | None:
        """The stored choice stands, even if its winner was trained again since and then had another score."""
        stored = read_if_intact(tuning.file, read_json)
        return Choice.model_validate(stored) if stored else super()._choose(tuning)

    def _finished_folder(self, job: Job, identity: RunIdentity) -> Path | None:
        folder = self.stored_runs.find(job.method, identity)
        return folder if folder and RunFiles(folder).outcome.exists() else None

    def _record(self, job: Job, identity: RunIdentity) -> Record | AbsentRun:
        if folder := self._finished_folder(job, identity):
            run = Run(identity, job.method.load(), folder)
            record = run.unscored_record()
            if record and not job.scored:
                return record
            if record and (inputs := self._inputs_of(job)):
                return score(run, inputs)
        return self._failure(job, identity.seed) or super()._record(job, identity)

    def _inputs_of(self, job: Job) -> Inputs | None:
        paths = tuple(job.data_files.values())
        if paths not in self._inputs and all(path.exists() for path in paths):
            self._inputs[paths] = read_inputs(job.data_files)
        return self._inputs.get(paths)
