"""The files and parameters that the rules read, for the wildcards `dataset` and `job`.

A file in results/ is named after all that it is made from, so no change of a date or a parameter has to make it again.
Hence such an input is `ancient`, and a parameter's function takes `input`, which keeps Snakemake from tracking it.

`ancient` alone does not do. Snakemake 9 has two habits that `_declared` and `sources` work against:

- If it makes a missing ancient file, it runs every job that reads the file, even one that has finished.
- If it makes an existing ancient file again, it asks no job below that file whether it has to run.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from isnn.errors import RunError
from isnn.io.files import digest
from isnn.study.call import Call, refuse
from isnn.study.datasets import PlannedDataset
from isnn.study.folder_results import FolderResults
from isnn.study.job import RUNS, UNFINISHED, Job, Tuning
from isnn.study.plan import Plan

Wildcards = Any
Files = list[str]

UPSTREAM_ARCHIVE = Path("results/raw/upstream.zip")
_LINKS = Path("results/links")


def declarable(path: Path) -> str:
    """Return a user's path, or a link to it if Snakemake would read a {wildcard} or a <variable> in it.

    Snakemake has no way to escape either.
    """
    if set(str(path)).isdisjoint("{<"):
        return str(path)
    target = path.absolute()
    link = _LINKS / digest(str(target))[:16]
    link.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        link.symlink_to(target)
    return str(link)


class Lookup:
    """Finds what a rule's wildcards stand for in the plan."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        originals = [dataset.original for dataset in plan.datasets.values() if dataset.original]
        self._datasets = {dataset.slug: dataset for dataset in (*originals, *plan.datasets.values())}

    def dataset(self, wildcards: Wildcards) -> PlannedDataset:
        return self._datasets[wildcards.dataset]

    def job(self, wildcards: Wildcards) -> Job:
        return self.plan.jobs.get(_key(wildcards)) or _refuse_unplanned(wildcards)

    def tuning(self, wildcards: Wildcards) -> Tuning:
        return self.plan.tunings.get(_key(wildcards)) or _refuse_unplanned(wildcards)


def _key(wildcards: Wildcards) -> str:
    return f"{wildcards.dataset}/{wildcards.job}"


def _refuse_unplanned(wildcards: Wildcards) -> NoReturn:
    """On a cluster each job plans anew, and finds another plan if a user's file was edited in the meantime."""
    advice = "If a file was edited while the workflow ran, run it again."
    refuse(RunError(f"This config has no job {_key(wildcards)}. {advice}"))


class Params:
    """What the scripts are told. It is JSON, as a script's parameters are unpickled before it has found the library."""

    def __init__(self, lookup: Lookup) -> None:
        self._lookup = lookup
        self._config = lookup.plan.config.model_dump_json()

    def config(self, wildcards: Wildcards, input: Files) -> str:
        return self._config

    def dataset(self, wildcards: Wildcards, input: Files) -> str:
        return self._lookup.dataset(wildcards).model_dump_json()

    def job(self, wildcards: Wildcards, input: Files) -> str:
        return self._lookup.job(wildcards).model_dump_json()

    def job_in_words(self, wildcards: Wildcards, input: Files) -> str:
        return self._lookup.job(wildcards).description

    def tuning(self, wildcards: Wildcards, input: Files) -> str:
        return self._lookup.tuning(wildcards).model_dump_json()

    def tuning_in_words(self, wildcards: Wildcards, input: Files) -> str:
        return self._lookup.tuning(wildcards).base.description


class Inputs:
    """The rules' input functions. Each gives no file to a job that has no use for it.

    Args:
        lookup: Of the whole plan.
        results: Tells which jobs the archives under `reuse` make needless.
        call: Tells what is forced.
        ancient: Snakemake's function of that name.
    """

    def __init__(self, lookup: Lookup, results: FolderResults, call: Call, ancient: Callable[[str], str]) -> None:
        self._lookup = lookup
        self._results = results
        self._call = call
        self._ancient = ancient

    # Of the rules that make data.

    def upstream_archive(self, wildcards: Wildcards) -> Files:
        """A mirror replaces the archive, and an archive that is already on the disk is not copied."""
        config = self._lookup.plan.config
        if config.data_mirror:
            return []
        given = config.upstream_archive
        path = Path(given).expanduser() if given and "://" not in given else UPSTREAM_ARCHIVE
        return self._made_into(self._lookup.dataset(wildcards).raw_folder / "subgraphs.pth", [path])

    def raw_files(self, wildcards: Wildcards) -> Files:
        dataset = self._lookup.dataset(wildcards)
        return self._made_into(dataset.dataset_file, [*map(Path, dataset.own_files), *_downloads(dataset)])

    def dataset_for_features(self, wildcards: Wildcards) -> Files:
        dataset = self._lookup.dataset(wildcards)
        return self._made_into(dataset.features_file, [dataset.dataset_file])

    def dataset_for_folds(self, wildcards: Wildcards) -> Files:
        dataset = self._lookup.dataset(wildcards)
        return self._made_into(dataset.folds_file, [dataset.dataset_file])

    # Of a job's stages.

    def dataset(self, wildcards: Wildcards) -> Files:
        return self._read_by_job(wildcards, "dataset")

    def features(self, wildcards: Wildcards) -> Files:
        return self._read_by_job(wildcards, "features")

    def folds(self, wildcards: Wildcards) -> Files:
        return self._read_by_job(wildcards, "folds")

    def choice(self, wildcards: Wildcards) -> Files:
        return self._read_by_job(wildcards, "choice")

    def precomputes(self, wildcards: Wildcards) -> bool:
        return self._lookup.job(wildcards).method.precomputes

    def pretrains(self, wildcards: Wildcards) -> bool:
        return self._lookup.job(wildcards).method.pretrains

    def is_timed(self, wildcards: Wildcards) -> bool:
        return self._lookup.job(wildcards).timed

    # Of the rule that chooses a grid's point.

    def dataset_for_choice(self, wildcards: Wildcards) -> Files:
        tuning = self._lookup.tuning(wildcards)
        return self._made_into(tuning.file, [tuning.base.dataset.dataset_file])

    def candidates_records(self, wildcards: Wildcards) -> Files:
        """A choice stands until its candidates are trained anew."""
        tuning = self._lookup.tuning(wildcards)
        records = self.records(tuning.candidates)
        if any(map(self._is_forced, tuning.candidates)):
            return records
        return self._made_into(tuning.file, map(Path, records))

    # Of the rules that render.

    def records(self, jobs: Iterable[Job]) -> Files:
        return [str(job.records_file) for job in self._to_run(jobs)]

    def runs(self, jobs: Iterable[Job]) -> Files:
        return [str(RUNS / job.key) for job in self._to_run(jobs)]

    def prepared_datasets(self, part: Plan) -> Files:
        """Leave out those that the archives describe and that no job needs."""
        needed = {job.dataset.name for job in self._to_run(part.jobs.values())}
        return [str(dataset.dataset_file) for name, dataset in part.main_datasets.items() if name in needed]

    def sources(self, part: Plan) -> Files:
        """Return the existing files from which some jobs' records come by way of an ancient input.

        A rule that is due names them, not as ancient. It then runs even in a call that makes one of them again,
        because that is forced or was left incomplete by a kill, and has every missing file in between made.
        """
        paths: list[Path] = []
        for job in self._to_run(part.jobs.values()):
            paths += _files_read_by(job).values()
            if not job.scored:
                paths.append(job.records_file)
        for dataset in part.run_datasets.values():
            paths += _downloads(dataset)
        if not self._lookup.plan.config.data_mirror:
            paths.append(UPSTREAM_ARCHIVE)
        return [str(path) for path in dict.fromkeys(paths) if path.exists()]

    def _to_run(self, jobs: Iterable[Job]) -> list[Job]:
        """A job whose runs are all in an archive that `reuse` names has no place in the graph of jobs."""
        return [job for job in jobs if not self._results.is_archived(job)]

    def _read_by_job(self, wildcards: Wildcards, name: str) -> Files:
        job = self._lookup.job(wildcards)
        path = _files_read_by(job).get(name)
        if path is None:
            return []
        if self._is_forced(job):
            # It runs whatever the dates are, and so must be reached from a job above it that is forced too.
            return [str(path)]
        return self._declared([path], is_finished=_has_finished(job))

    def _is_forced(self, job: Job) -> bool:
        return self._call.forces(*job.rules, str(job.records_file), str(RUNS / job.key))

    def _made_into(self, output: Path, paths: Iterable[Path]) -> Files:
        return self._declared(paths, is_finished=output.exists())

    def _declared(self, paths: Iterable[Path], is_finished: bool) -> Files:
        """A finished job does not name a deleted input, or it would run again when another job has that made."""
        if is_finished and not self._call.may_redo_finished_work:
            paths = filter(Path.exists, paths)
        return [self._ancient(declarable(path)) for path in paths]


def _files_read_by(job: Job) -> dict[str, Path]:
    return job.data_files | ({"choice": job.tuning.file} if job.tuning else {})


def _has_finished(job: Job) -> bool:
    return job.records_file.exists() and (RUNS / job.key).exists() and not (UNFINISHED / job.key).exists()


def _downloads(dataset: PlannedDataset) -> list[Path]:
    """Return the files from which a dataset is prepared, and which other rules make."""
    paths = [dataset.raw_folder / name for name in dataset.raw_files]
    if dataset.has_glass_features:
        paths.append(dataset.glass_features_file)
    if dataset.original:
        paths.append(dataset.embeddings_file)
    if dataset.original and not dataset.is_rebuilt_from_glass:
        paths.append(dataset.original.dataset_file)
    return paths
