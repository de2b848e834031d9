"""Whether a plan's data is here, and if not, whether it can be had."""

from collections.abc import Iterator
from pathlib import Path

from isnn.data.catalogue import BENCHMARK_DATASETS, GITHUB_URL, UPSTREAM_URL
from isnn.data.download import is_url, local_path
from isnn.data.transfer import why_unreachable
from isnn.doctor.finding import Finding
from isnn.study.config import Config
from isnn.study.datasets import PlannedDataset
from isnn.study.plan import Plan

_ARCHIVE, _ARCHIVE_BYTES = Path("results/raw/upstream.zip"), 16 * 10**9


def check_data(plan: Plan, ask_servers: bool) -> Iterator[Finding]:
    present, unasked = [], []
    for dataset in plan.run_datasets.values():
        if not (sources := _sources_of_absent_files(dataset, plan.config)):
            present.append(dataset.name)
        elif is_url(sources[0]) and not ask_servers:
            unasked.append(dataset.name)
        else:
            yield _check_sources(dataset.name, sources)
    if present:
        yield Finding("ok", f"No download is needed for {', '.join(present)}.")
    if unasked:
        yield Finding(
            "note", f"{', '.join(unasked)} will be downloaded.", "To check that the servers answer, add: --downloads"
        )


def download_bytes(plan: Plan) -> int:
    """Return the size of the one download that is large enough to matter, if it is still to come."""
    absent = (one for one in plan.run_datasets.values() if one.origin == "upstream" and not plan.config.data_mirror)
    if not any(is_url(source) for one in absent for source in _sources_of_absent_files(one, plan.config)):
        return 0
    return max(0, _ARCHIVE_BYTES - sum(path.stat().st_size for path in _ARCHIVE.parent.glob(f".{_ARCHIVE.name}*")))


def _sources_of_absent_files(dataset: PlannedDataset, config: Config) -> list[str]:
    absent = [name for name in dataset.raw_files if not (dataset.raw_folder / name).exists()]
    if not absent or dataset.origin == "generated" or dataset.dataset_file.exists():
        return []
    if dataset.origin == "upstream" and not config.data_mirror:
        given = config.upstream_archive or UPSTREAM_URL
        return [str(_ARCHIVE) if is_url(given) and _ARCHIVE.exists() else given]
    if dataset.origin == "benchmark" and not config.data_mirror:
        return [BENCHMARK_DATASETS[dataset.source_name].source_of(name) for name in absent]
    base = (config.data_mirror or GITHUB_URL).rstrip("/")
    return [f"{base}/{dataset.settings_name}/{name}" for name in absent]


def _check_sources(name: str, sources: list[str]) -> Finding:
    for source in sources:
        if is_url(source):
            fault = why_unreachable(source)
        else:
            fault = None if local_path(source).is_file() else "there is no such file"
        if fault:
            remedy = "Copy the files to FOLDER/<dataset>/, and use: --config data_mirror=FOLDER"
            return Finding("problem", f"{name} can't be fetched from {source}: {fault}.", remedy)
    return Finding("ok", f"{name} can be fetched from {sources[0]}.")
