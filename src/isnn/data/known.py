"""Fetches and reads the datasets that are known by name."""

import tempfile
from pathlib import Path

from isnn.data import published_tasks
from isnn.data.assemble import assemble
from isnn.data.catalogue import BENCHMARK_DATASETS, BLOB_IDS, GITHUB_URL, GLASS_FEATURES, SYNTHETIC_FILE
from isnn.data.dataset import Dataset
from isnn.data.download import fetch_by_sha256, fetch_dataset
from isnn.data.folder import DatasetReader
from isnn.data.folds import NO_GROUPS
from isnn.data.synthetic_sets import read_synthetic
from isnn.io.cache import cache_folder
from isnn.io.locks import locked
from isnn.readers.options import ReadOptions

_TASKS = {
    "tcga": published_tasks.read_tcga,
    "wikispeedia": published_tasks.read_wikispeedia,
    "cirrhosis": published_tasks.read_cirrhosis,
}


def load_known(name: str, mirror: str | None, groups: str | None) -> Dataset:
    """Return the dataset as the workflow has it. Its files are downloaded into the cache, once."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = (cache_folder() or Path(scratch)) / "datasets" / name
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder / ".lock", wait=True):
            _fetch_missing(name, folder, mirror)
        if name in BENCHMARK_DATASETS:
            return read_benchmark_dataset(name, folder, groups)
        dataset = DatasetReader(folder, as_published(ReadOptions()), groups or NO_GROUPS).read()
    # The published loaders swap the two splits when validation is the smaller.
    return dataset.with_val_and_test_swapped() if len(dataset.rows("val")) < len(dataset.rows("test")) else dataset


def _fetch_missing(name: str, folder: Path, mirror: str | None) -> None:
    if name in BLOB_IDS:
        missing = {file: blob_id for file, blob_id in BLOB_IDS[name].items() if not (folder / file).exists()}
        fetch_dataset(mirror or GITHUB_URL, name, missing, folder)
        return
    for file in BENCHMARK_DATASETS[name].sha256:
        if not (folder / file).exists():
            fetch_benchmark_file(name, file, folder / file, mirror)


def fetch_benchmark_file(name: str, file: str, target: Path, mirror: str | None) -> None:
    """Fetch one file of a dataset of the benchmark, or GLASS's features, from its source or a mirror."""
    known = (BENCHMARK_DATASETS | GLASS_FEATURES)[name]
    source = f"{mirror.rstrip('/')}/{name}/{file}" if mirror else known.source_of(file)
    fetch_by_sha256(source, target, known.sha256[file])


def read_benchmark_dataset(name: str, folder: Path, groups: str | None) -> Dataset:
    """By default, a dataset that has groups keeps them together, and any other is split at random."""
    known = BENCHMARK_DATASETS[name]
    if name in _TASKS:
        contents = _TASKS[name](folder)
        return assemble(contents, groups or (None if contents.subgraphs[0].group else NO_GROUPS))
    if SYNTHETIC_FILE in known.sha256:
        return read_synthetic(folder / SYNTHETIC_FILE, known.sha256[SYNTHETIC_FILE], groups or NO_GROUPS)
    return DatasetReader(folder, ReadOptions.parse(known.read_options, known.label), groups or NO_GROUPS).read()


def as_published(options: ReadOptions) -> ReadOptions:
    """The graphs of the paper, and those that isnn generates, are undirected however their rows are written."""
    return options.model_copy(update={"directed": bool(options.directed), "repeats": options.repeats or "once"})
