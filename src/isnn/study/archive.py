"""Records that outlive results/. Each file is named after its content and never changes, so copies merge."""

import gzip
import json
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from isnn.errors import InputError
from isnn.io.files import atomic_writer, digest, read_arrays, read_info, read_json, write_arrays, write_json
from isnn.io.migrations import FORMAT_VERSION, check_version, upgrade_archive_config, upgrade_archive_file
from isnn.methods.registry import Implementation
from isnn.runs.identity import SCORING_VERSION, Pretraining, RunIdentity, fewest_differences
from isnn.runs.record import Record
from isnn.study.config import Config
from isnn.study.datasets import DatasetSummary, PlannedDataset
from isnn.study.job import Job
from isnn.workflow_files import WORKFLOW_ROOT

_SUFFIX = ".json.gz"


class Archive:
    """The records in a folder, to be looked up by identity."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.files: dict[Path, dict[str, Any]] = {}
        self._summaries: dict[str, DatasetSummary] = {}
        self._contents: dict[str, set[str | None]] = defaultdict(set)
        self._origins: dict[str, set[tuple[str, bool]]] = defaultdict(set)
        self._stored: dict[str, list[tuple[Path, dict[str, Any]]]] = defaultdict(list)
        self._records: dict[tuple[str, str], dict[object, Record]] = {}
        for path, shard in read_shards(folder).items():
            self._take_in(path, shard)

    def _take_in(self, path: Path, shard: dict[str, Any]) -> None:
        self.files[path] = shard
        self._records.clear()
        with _naming(path):
            for name, facts in shard["datasets"].items():
                self._add_dataset(name, DatasetSummary.model_validate(facts["summary"]), str(path))
                self._contents[name].add(facts["content"])
            for run in shard["runs"]:
                self._stored[run["method"]].append((path, run))
                self._origins[run["data"]["name"]].add((run["data"]["source"], run["data"]["swap_val_test"]))

    def summary(self, dataset: PlannedDataset, unhashed_too: bool) -> DatasetSummary | None:
        """Return what preparing this dataset gives, if the archive's runs were on it.

        With `unhashed_too`, the name alone decides where the archive has no hash of a user's files.
        """
        contents = self._contents[dataset.name]
        same_files = dataset.origin != "own" or dataset.content in contents or (unhashed_too and None in contents)
        same_origin = (dataset.origin, dataset.entry.swap_val_test) in self._origins[dataset.name]
        return self._summaries[dataset.name] if same_files and same_origin else None

    def find(self, identity: RunIdentity, method: Implementation) -> Record | None:
        return self._records_of(identity.method, method).get(identity.key)

    def versions_of(self, method: str) -> set[str]:
        return {run["method_version"] for _, run in self._stored[method] if "method_version" in run}

    def differences_from(self, identity: RunIdentity, method: Implementation) -> list[str]:
        """Say how the closest run of that method, data and seed differs from a run that is wanted, if there is any."""
        records = self._records_of(identity.method, method).values()
        alike = (identity.dataset_sha256, identity.seed, identity.fold)
        return fewest_differences(
            (record, identity) for record in records if (record.dataset_sha256, record.seed, record.fold) == alike
        )

    def _records_of(self, name: str, method: Implementation) -> dict[object, Record]:
        """Of several records of one run, keep a scored one, and then the latest. Scores play no part."""
        if (name, method.version) not in self._records:
            records = []
            for path, values in self._stored[name]:
                with _naming(path):
                    records.append(Record.from_stored(values, method))
            self._records[name, method.version] = {record.key: record for record in sorted(records, key=_precedence)}
        return self._records[name, method.version]

    def add(self, found: Sequence[tuple[Job, DatasetSummary, Record]], config: Config, experiments: list[str]) -> int:
        """Write the records that are new here as one more file, and return their number.

        The stored config selects these experiments, and those that it selected before.
        """
        datasets, runs = {}, {}
        for job, summary, record in sorted(found, key=lambda entry: _precedence(entry[2])):
            known = self.find(record, job.method.load())
            if known is None or _precedence(record) > _precedence(known):
                self._add_dataset(job.dataset.name, summary, "results/")
                datasets[job.dataset.name] = {"summary": summary.model_dump(), "content": job.dataset.content}
                runs[job.dataset.name, record.key] = _archived_form(record, job.dataset)
        if runs:
            path = write_shard(self.folder, datasets, list(runs.values()))
            self._take_in(path, _read_shard(path))
            if self._config_file.exists():
                experiments = [*experiments, *self.stored_config().selected_experiments]
            selected = [name for name in config.experiment_settings if name in experiments]
            write_json(self._config_file, {"config": config.protocol() | {"experiments": selected}})
        return len(runs)

    def features_file(self, dataset_sha256: str, pretraining: Pretraining) -> Path | None:
        """Return the node features that this archive's runs on that dataset had, if it has them."""
        return min(self.folder.rglob(f"{_features_prefix(dataset_sha256, pretraining)}*.safetensors"), default=None)

    def add_features(self, path: Path, dataset_sha256: str, pretraining: Pretraining) -> None:
        """Keep pretrained features that runs here had, as another processor or a GPU would not pretrain the same."""
        if read_info(path)["source"] != "pretrained" or self.features_file(dataset_sha256, pretraining):
            return
        arrays, info = read_arrays(path)
        sha256 = digest(arrays["features"])
        runs = (run for shard in self.files.values() for run in shard["runs"])
        if any(run["provenance"]["features_sha256"] == sha256 for run in runs):
            name = f"{_features_prefix(dataset_sha256, pretraining)}{sha256[:16]}.safetensors"
            write_arrays(self.folder / name, arrays, info)

    def stored_config(self) -> Config:
        """Return the whole protocol of the last export, whatever config.yaml says today."""
        content = read_json(self._config_file)
        if "config" not in content:
            raise InputError(f"{self._config_file} is not as `export` wrote it: it has no `config`. Copy it again.")
        return Config.parse(upgrade_archive_config(content), str(self._config_file))

    @property
    def _config_file(self) -> Path:
        return self.folder / "config.json"

    def _add_dataset(self, name: str, summary: DatasetSummary, source: str) -> None:
        if self._summaries.setdefault(name, summary).sha256 != summary.sha256:
            raise InputError(
                f"{source} has runs on other data or other splits than the rest of {self.folder}, under the "
                f"same name {name!r}. They can't be merged, so set the key `records` to another folder."
            )


def find_in(archives: Sequence[Archive], job: Job, identity: RunIdentity) -> Record | None:
    """Return the first record of a job's run that has the scores which the job needs."""
    for archive in archives:
        record = archive.find(identity, job.method.load())
        if record and (_is_scored(record) or not job.scored):
            return record
    return None


def committed_folders() -> list[Path]:
    """Return the archives for which the name `reference` stands. Each is named after its preset."""
    presets = (WORKFLOW_ROOT / "workflow/presets/committed.txt").read_text().split()
    return [WORKFLOW_ROOT / "records" / preset for preset in presets]


def open_archives(names: Sequence[str]) -> list[Archive]:
    folders = (committed_folders() if name == "reference" else [name] for name in names)
    return [open_archive(folder) for own in folders for folder in own]


def open_archive(folder: Path | str) -> Archive:
    """Open an archive that must have records."""
    archive = Archive(Path(folder).expanduser())
    if not archive.files:
        raise InputError(f"{archive.folder} has no records. The target `export` writes them.")
    return archive


def _features_prefix(dataset_sha256: str, pretraining: Pretraining) -> str:
    return f"features-{digest(dataset_sha256, pretraining.model_dump())[:16]}-"


def _is_scored(record: Record) -> bool:
    return bool(record.metrics) and record.scoring_version == SCORING_VERSION


def _precedence(record: Record) -> tuple[bool, str]:
    return _is_scored(record), record.provenance.finished


def _archived_form(record: Record, dataset: PlannedDataset) -> dict[str, Any]:
    unused = {name for name in ("metrics", "test", "curves", "map", "members") if not getattr(record, name)}
    if record.tuning_val_micro_f1 is None:
        unused.add("tuning_val_micro_f1")
    if record.test:
        record = record.replace(test=record.test.in_half_precision())
    data = {
        "name": dataset.name,
        "features": dataset.pretraining.settings.model_dump(),
        "source": dataset.origin,
        "swap_val_test": dataset.entry.swap_val_test,
        "folds": record.folds.count if record.folds else None,
    }
    return record.model_dump(mode="json", exclude=unused) | {"data": data}


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        cause = " ".join(repr(error).split())[:200]
        raise InputError(f"{path} is not as `export` wrote it ({cause}). Copy it again, or remove it.") from None


def write_shard(folder: Path, datasets: dict[str, Any], runs: list[dict[str, Any]]) -> Path:
    content = {"format_version": FORMAT_VERSION, "datasets": datasets, "runs": runs}
    text = json.dumps(content, separators=(",", ":"), allow_nan=False)
    path = folder / f"{digest(text)[:16]}{_SUFFIX}"
    with atomic_writer(path) as file:
        file.write(gzip.compress(text.encode(), mtime=0))
    return path


def read_shards(folder: Path) -> dict[Path, dict[str, Any]]:
    """Subfolders count, so another machine's folder can be dropped in whole. Hidden files don't."""
    return {path: _read_shard(path) for path in sorted(folder.rglob(f"[!.]*{_SUFFIX}"))}


def _read_shard(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(gzip.decompress(path.read_bytes()))
        check_version(path, content["format_version"])
    except InputError:
        raise
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is not a whole file of records ({error}). Copy it again, or remove it.") from None
    with _naming(path):
        return upgrade_archive_file(content)
